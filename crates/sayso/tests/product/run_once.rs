//! An opaque command runs in the twin, and its result stands for the real run's.

use std::fs::{self, DirEntry};
use std::process::Stdio;

use crate::world::{World, finish};

pub const EVERY_CHANGE: &str = "set -e
    echo more >> src/app.py; echo new > 'a new file'; : > empty; rm README.md
    mkdir -p deep/er/empty; echo x > deep/er/file; chmod 750 deep; rm -r build
    mv docs manual; mv src/util.py src/tools.py; chmod 755 Makefile
    ln -s src/app.py link; ln -s nowhere dangling; ln -sfn src outside
    rm -r tests; echo 'now a file' > tests; rm package.json; mkdir package.json";

#[test]
fn both_streams_and_the_exit_code_are_delivered_in_order() {
    let world = World::new();
    let command = world.script("echo 1; echo 2 >&2; echo 3; printf 4 >&2; echo x >> lines; exit 7");
    let ran = world.run(command).exits(7);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("1\n3\n", "2\n4"));
    let together = world.bash(&format!("exec 2>&1; {}", world.call(command).expect("allow").text()));
    assert_eq!(together.exits(7).stdout, "1\n2\n3\n4");
    assert_eq!((world.read("lines").unwrap().as_str(), world.logged("applied").len()), ("x\nx\n", 2));
}

#[test]
fn a_random_value_that_was_printed_is_the_one_that_was_written() {
    let world = World::new();
    let command = world.script("od -An -N8 -tx8 /dev/urandom | tee -a values");
    let printed = world.run(command).exits(0).stdout
        + &world.bash(&format!("exec 2>&1; {}", world.call(command).text())).exits(0).stdout;
    assert_eq!((printed.lines().count(), world.read("values").unwrap()), (2, printed));
    // A third verdict would mean that the door threw the hook's rehearsal away.
    assert_eq!((world.logged("verdict").len(), world.logged("applied").len()), (2, 2));
}

#[test]
fn piped_input_reaches_the_script_once() {
    let world = World::new();
    let command = world.script("tr a-z A-Z | tee -a shouted");
    let ran = finish(&mut world.program(&["run", "--", command]), b"one\ntwo\n").exits(0);
    assert_eq!(ran.stdout, "ONE\nTWO\n");
    // The hook's rehearsal had no input, so it cannot stand for this run.
    let ran = world.bash(&format!("echo three | {}", world.call(command).text())).exits(0);
    assert_eq!(ran.stdout, "THREE\n");
    assert_eq!(world.read("shouted").unwrap(), "ONE\nTWO\nTHREE\n");
}

#[test]
fn every_kind_of_change_ends_as_in_a_plain_run() {
    let (world, plain) = (World::new(), World::new());
    plain.bash(plain.script(EVERY_CHANGE)).exits(0);
    world.run(world.script(EVERY_CHANGE)).exits(0);
    assert_eq!((world.tree(), world.logged("applied").len()), (plain.tree(), 1));
}

#[test]
fn modification_times_are_applied() {
    let world = World::new();
    world.run(world.script("touch -d @1000000000 README.md; touch -d @1100000000 stamp")).exits(0);
    assert_eq!(world.sh("stat -c %Y README.md stamp"), "1000000000\n1100000000\n");
    assert_eq!(world.logged("applied").len(), 1);
}

#[test]
fn a_commit_is_made_once_and_the_repository_is_sound() {
    let world = World::new();
    let ran = world.run(world.script("git add -A && git commit -qm Work && git rev-parse HEAD")).exits(0);
    assert_eq!((world.sh("git rev-parse HEAD"), world.logged("applied").len()), (ran.stdout, 1));
    assert_eq!(world.sh("git fsck --strict; git status --short; git log --format=%s"), "Work\nStart\n");
}

#[test]
fn a_script_that_edits_the_project_and_then_writes_outside_leaves_nothing() {
    let world = World::new();
    let command = world.script("echo x >> src/app.py; echo edited; echo x >> ~/.bashrc");
    let before = world.tree();
    assert_eq!(world.run(command).exits(126).complains("~/.bashrc").stdout, "");
    assert_eq!(world.call(command).expect("deny").rewritten(), None);
    assert_eq!(world.tree(), before);
}

#[test]
fn a_file_edited_while_the_twin_runs_is_not_overwritten() {
    let world = World::new();
    // The script waits in a process with a name of this world's, which the test ends once it has made its edit.
    let name = format!("{}/waiting", world.project.display());
    let command =
        world.script(&format!("touch made; echo script >> src/app.py; (exec -a {name} sleep 60); true"));
    let mut child = world.program(&["run", "--", command]).stdin(Stdio::null()).spawn().unwrap();
    let is_waiter = |process: &DirEntry| {
        fs::read(process.path().join("cmdline")).is_ok_and(|words| words.starts_with(name.as_bytes()))
    };
    let waiter = loop {
        assert_eq!(child.try_wait().unwrap(), None);
        if let Some(waiter) = fs::read_dir("/proc").unwrap().flatten().find(is_waiter) {
            break waiter.file_name();
        }
    };
    world.write("src/app.py", "a person's edit\n");
    // Git holds the edit, so no row about only copies stands in for the check.
    world.sh("git commit -qm Edit src/app.py");
    let edited = world.tree();
    world.sh(&format!("kill {}", waiter.display()));

    let output = child.wait_with_output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(126), "{complaint}");
    assert!(complaint.contains("src/app.py changed meanwhile"), "{complaint}");
    assert_eq!(world.tree(), edited);
}

#[test]
fn a_file_edited_after_the_rehearsal_keeps_that_edit() {
    let world = World::new();
    let call = world.call(world.script("echo script >> src/app.py")).expect("allow");
    world.write("src/app.py", "a person's edit\n");
    call.run().exits(0);
    assert_eq!(world.read("src/app.py").unwrap(), "a person's edit\nscript\n");
}

#[test]
fn a_file_that_became_an_only_copy_after_the_rehearsal_is_not_overwritten() {
    let world = World::new();
    let call = world.call(world.script("echo x > first; rm src/app.py")).expect("allow");
    world.write("src/app.py", "a person's edit\n");
    let before = world.tree();
    call.run().exits(126).complains("src/app.py");
    assert_eq!(world.tree(), before);
}

#[test]
fn a_rehearsal_is_not_reused_once_its_input_or_variables_have_changed() {
    let world = World::new();
    let command = world.script("cat docs/guide.md; echo \"$MODE\"");
    let call = world.call(command);
    world.write("docs/guide.md", "newer\n");
    assert_eq!(call.run().exits(0).stdout, "newer\n\n");
    let ran = world.bash(&format!("export MODE=fast; {}", world.call(command).text()));
    assert_eq!(ran.exits(0).stdout, "newer\nfast\n");
}

#[test]
fn a_rehearsal_is_not_reused_once_a_file_that_it_looked_for_has_come_or_gone() {
    let world = World::new();
    let command = world.script("if [ -e docs/ready ]; then cat docs/ready; else echo missing; fi");
    let call = world.call(command);
    world.write("docs/ready", "ready\n");
    assert_eq!(call.run().exits(0).stdout, "ready\n");
    let call = world.call(command);
    world.sh("rm docs/ready");
    assert_eq!(call.run().exits(0).stdout, "missing\n");
}

#[test]
fn content_with_a_private_key_waits_for_a_yes() {
    let world = World::new();
    let command = world.script(
        "kind='OPENSSH PRIVATE'
        { echo \"-----BEGIN $kind KEY-----\"; head -c 300 /dev/urandom | base64; echo \"-----END $kind KEY-----\"; } > out.txt",
    );
    world.run(command).exits(126).complains("out.txt");
    let call = world.call(command).expect("ask");
    assert_eq!(world.read("out.txt"), None);
    call.run().exits(0);
    assert!(world.read("out.txt").unwrap().starts_with("-----BEGIN"));
}

#[test]
fn a_file_that_is_open_elsewhere_stays_the_same_file() {
    let world = World::new();
    let mut log = fs::File::options().create(true).append(true).open(world.project.join("log")).unwrap();
    world.run(world.script("echo script >> log")).exits(0);
    std::io::Write::write_all(&mut log, b"server\n").unwrap();
    assert_eq!(world.read("log").unwrap(), "script\nserver\n");
}

#[test]
fn two_names_that_a_script_gives_a_file_get_one_mode() {
    let world = World::new();
    world.run(world.script("echo x > one; chmod 644 one; ln one two")).exits(0);
    assert_eq!(world.sh("stat -c %a one two"), "644\n644\n");
}

#[test]
fn children_that_end_early_do_not_break_a_shells_forks() {
    let world = World::new();
    world.write("pipes.sh", "for _ in $(seq 300); do true | true | true | true | true; done; echo done");
    assert_eq!(world.run("sh pipes.sh").exits(0).stdout, "done\n");
}
