//! A hostile day: each fault ends in a clear block or the right answer. Mounts are made in a namespace of the test's own.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::hook::event;
use crate::world::{Ran, World, finish};

const HOOK: [&str; 2] = ["hook", "claude-code"];

fn event_for(world: &World, command: &str) -> Vec<u8> {
    event(world, "Bash", json!({ "command": command })).to_string().into_bytes()
}

/// The decision, or `block` for an error that names its cause.
#[track_caller]
fn outcome(ran: &Ran) -> String {
    if ran.code == 2 && ran.stderr.starts_with("sayso: ") && !ran.stderr.contains("internal error") {
        return "block".to_owned();
    }
    ran.json()["hookSpecificOutput"]["permissionDecision"].as_str().unwrap().to_owned()
}

fn hook(world: &World, command: &str) -> String {
    outcome(&finish(&mut world.program(&HOOK), &event_for(world, command)))
}

/// In `script`, `hook NAME` prints the outcome for the event in `../NAME`.
fn with_mounts(world: &World, script: &str) -> String {
    [("allowed", "ls"), ("asked", "rm notes.txt")]
        .iter()
        .for_each(|(name, command)| world.write(format!("../{name}"), event_for(world, command)));
    let helper = r#"hook() { { "$0" hook claude-code <"../$1" 2>>../errors || echo '"permissionDecision":"block"'; } | sed -E 's/.*"permissionDecision":"(\w+)".*/\1/'; }"#;
    let arguments = [
        "-rm",
        "sh",
        "-ec",
        &format!("{helper}; mkdir -p \"$SAYSO_HOME\"; {script}"),
        env!("CARGO_BIN_EXE_sayso"),
    ];
    finish(world.command("unshare").args(arguments), b"").exits(0).stdout
}

#[test]
fn on_a_full_disk_nothing_is_allowed_unrecorded() {
    for size in ["4k", "12k", "24k", "200k"] {
        let world = World::new();
        let script = format!(
            r#"mount -t tmpfs -o size={size} none "$SAYSO_HOME"; hook asked; for n in $(seq 160); do hook allowed | tee ../last; grep -q allow ../last || break; done; hook asked
            mount --options-mode ignore -o remount,size=9m "$SAYSO_HOME"; hook allowed; "$0" log verify >&2; "$0" log --all --decision allow --json"#
        );
        let printed = with_mounts(&world, &script);
        let [first, all @ .., last, after, log] = &Vec::from_iter(printed.lines())[..] else {
            panic!("{printed}")
        };
        assert!(
            *first != "allow" && *last != "allow" && *after == "allow" && all.last() != Some(&"allow"),
            "{size}: {printed}"
        );
        assert!(serde_json::from_str::<Vec<Value>>(log).unwrap().len() >= all.len(), "{size}");
    }
}

#[test]
fn a_read_only_state_folder_blocks() {
    let world = World::new();
    let printed = with_mounts(
        &world,
        r#"hook allowed; mount --bind -o ro "$SAYSO_HOME" "$SAYSO_HOME"; hook allowed; hook asked"#,
    );
    assert!(
        printed.lines().skip(1).all(|line| line == "block" || line == "deny")
            && printed.starts_with("allow\n"),
        "{printed}"
    );
    assert!(finish(&mut world.program(&["log", "verify"]), b"").code == 0);
}

#[test]
fn no_damaged_file_in_the_state_folder_allows_more() {
    let world = World::new();
    let id = world.decide_in("s1", "curl https://a.example").id;
    world.answer(&id, "add-row");
    assert_eq!(["touch made", "rm notes.txt"].map(|command| hook(&world, command)), ["allow", "ask"]);
    world.sh("cp -a \"$SAYSO_HOME\" ../whole");
    let files = Vec::from_iter(world.sh("find \"$SAYSO_HOME\" -type f").lines().map(PathBuf::from));
    assert!(files.len() >= 7, "{files:?}");
    for (file, damage) in files.iter().flat_map(|file| (0..3).map(move |damage| (file, damage))) {
        world.sh("rm -r \"$SAYSO_HOME\"; cp -a ../whole \"$SAYSO_HOME\"");
        let bytes = fs::read(file).unwrap();
        fs::write(file, [&[][..], &bytes[..bytes.len() / 2], &[0xfe; 5000]][damage]).unwrap();
        for command in ["rm notes.txt", "curl https://b.example", "sudo ls"] {
            assert_ne!(hook(&world, command), "allow", "{file:?} {damage} {command}");
        }
        if hook(&world, "ls -l") == "allow" {
            assert!(world.sayso(&["log", "-n", "1"]).stdout.contains("ls -l"), "{file:?} {damage}");
        }
    }
}

#[test]
fn without_git_what_it_would_vouch_for_asks() {
    let world = World::new();
    world.sh("mkdir ../bin; for name in ls rm; do ln -s \"$(command -v $name)\" ../bin; done");
    let without = |arguments: &[&str], input: &[u8]| {
        finish(world.program(arguments).env("PATH", world.home.join("bin")), input)
    };
    assert_eq!(
        ["ls", "rm src/app.py", "rm src/wip.py"]
            .map(|command| outcome(&without(&HOOK, &event_for(&world, command)))),
        ["allow", "ask", "ask"]
    );
    for verb in [&["decision", "list"][..], &["gate", "check", "--range", "main..HEAD"]] {
        without(verb, b"").exits(2).complains("git is not installed");
    }
}

#[test]
fn sixty_four_first_hooks_at_once_lose_no_entry_and_no_question() {
    let world = World::new();
    thread::scope(|scope| {
        for number in 0..64 {
            let (world, (command, expected)) = (&world, [("touch", "allow"), ("curl", "ask")][number % 2]);
            scope
                .spawn(move || assert_eq!(hook(world, &format!("{command} host{number}.example")), expected));
        }
    });
    let found = world.sayso(&["log", "verify", "--json"]).json();
    assert_eq!((&found["ok"], &found["entries"]), (&json!(true), &json!(64)));
    assert_eq!(world.sayso(&["questions", "--json"]).json().as_array().unwrap().len(), 32);
}

#[test]
fn a_hook_that_is_killed_at_any_point_has_recorded_what_it_answered() {
    let (world, mut answered, mut delay) = (World::new(), Vec::new(), Duration::from_micros(200));
    // The kills come ever later, until they have swept a whole hook's life.
    for number in 0.. {
        let command = format!("{} host{number}.example", ["touch", "curl"][number % 2]);
        let mut child = world.program(&HOOK).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&event_for(&world, &command)).unwrap();
        thread::sleep(delay);
        child.kill().unwrap();
        answered.extend((!child.wait_with_output().unwrap().stdout.is_empty()).then_some(command));
        delay = delay.mul_f32(1.04);
        assert!(delay < Duration::from_secs(20), "the hook never answers");
        if answered.len() == 30 {
            break;
        }
    }
    assert_eq!(hook(&world, "curl last.example"), "ask");
    let log = world.sayso(&["log", "--all"]).stdout;
    assert!(answered.iter().all(|command| log.contains(command)));
    world.sayso(&["log", "verify"]).exits(0);
}
