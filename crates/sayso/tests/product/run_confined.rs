//! An opaque command that cannot finish in the twin runs confined instead, and for real only once.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use crate::world::World;

/// Allows a server that answers `pong`. Gives shell text that calls it, and the lines that it heard.
fn server(world: &World) -> (String, Receiver<String>) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    world.user_policy(&format!("[[allow]]\nconnect = ['localhost:{port}']"));
    let (hear, heard) = channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut line = String::new();
            BufReader::new(&stream).read_line(&mut line).unwrap();
            hear.send(line).unwrap();
            stream.write_all(b"pong\n").unwrap();
        }
    });
    (format!("exec 5<> /dev/tcp/127.0.0.1/{port} || exit 1; echo ping >&5; head -n1 <&5"), heard)
}

#[test]
fn a_script_that_needs_an_allowed_server_reaches_it_once() {
    let world = World::new();
    let (ping, heard) = server(&world);
    let command = world.script(&format!("echo x >> lines; {ping}"));
    assert_eq!(world.run(command).exits(0).stdout, "pong\n");
    assert_eq!(world.call(command).expect("allow").run().exits(0).stdout, "pong\n");
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["ping\n"; 2]);
    assert_eq!((world.read("lines").unwrap().as_str(), world.logged("applied").len()), ("x\nx\n", 0));
}

#[test]
fn what_the_twin_never_saw_may_not_remove_an_only_copy_or_write_outside() {
    let world = World::new();
    let (ping, _heard) = server(&world);
    let command = world.script(&format!("{ping}; rm notes.txt; echo x >> ~/.bashrc; rm README.md"));
    let ran = world.run(command).exits(0);
    for subject in ["notes.txt", "~/.bashrc"] {
        let explains = |line: &str| line.starts_with("sayso:") && line.contains(subject);
        assert!(ran.stderr.lines().any(explains), "{subject}: {}", ran.stderr);
    }
    assert_eq!(world.sh("cat notes.txt ~/.bashrc"), "the only copy\n# profile\n");
    assert_eq!(world.read("README.md"), None);
}

#[test]
fn a_script_whose_input_is_not_at_hand_gets_it_later() {
    let world = World::new();
    let command = world.script(
        "echo x >> lines; echo 'Name?'; read -r name; echo $name >> lines; [ $name ] && rm notes.txt",
    );
    let mut child = world.program(&["run", "--", command]).spawn().unwrap();
    // The answer is held back until the question shows, which only the real run's does.
    let mut question = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut question).unwrap();
    assert_eq!(question, "Name?\n");
    child.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
    let complaint = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert_eq!(world.read("lines").unwrap(), "x\nAda\n");
    assert!(world.read("notes.txt").is_some() && complaint.contains("only-copy"), "{complaint}");
}

#[test]
fn git_beside_a_runner_is_told_to_change_its_settings_alone() {
    let world = World::new();
    let ran = world.run("make test && git config user.name Someone").complains("on its own");
    assert!(!ran.stderr.contains("allow write"), "{}", ran.stderr);
}

#[test]
fn a_worktree_beside_a_runner_is_told_to_go_first() {
    let world = World::new();
    world.run("git worktree add -q .trees/a && make test").complains("on its own");
    world.run("git worktree prune; git worktree add -q .trees/b").exits(0);
    world.run("cd .trees/b && make test").exits(0);
}
