//! `sayso log`.

use serde_json::json;

use crate::hook::event;
use crate::world::{World, finish};

#[test]
fn the_log_filters_and_verify_finds_an_edit() {
    let world = World::new();
    for (session, command) in [("a", "ls"), ("a", "sudo ls"), ("b", "rm notes.txt")] {
        world.decide_in(session, command);
    }
    let count = |filter: &[&str]| {
        world.sayso(&[&["log", "--json"], filter].concat()).json().as_array().unwrap().len()
    };
    let filters: [&[&str]; 8] = [
        &[],
        &["--decision", "deny"],
        &["--session", "a"],
        &["--row", "only-copy"],
        &["--grep", "ls"],
        &["--since", "1d"],
        &["--since", "2999-01-01"],
        &["-n", "1"],
    ];
    assert_eq!(filters.map(count), [3, 1, 2, 1, 2, 3, 0, 1]);
    assert_eq!(world.sayso(&["log", "verify"]).code, 0);
    world.sh(
        "cd \"$SAYSO_HOME\"/ledger; for f in *.jsonl; do sed s/sudo/true/ $f > edited; mv edited $f; done",
    );
    let ran = world.sayso(&["log", "verify"]);
    assert!(ran.code == 1 && ran.stdout.contains(".jsonl:2"), "{}", ran.stdout);
}

#[test]
fn no_token_or_file_content_reaches_the_state_folder() {
    let world = World::new();
    let token = ["ghp", "_", "k3Vq9ZxT1mB7dL0sR5nW8yC2hJ6fP4aE9uGt"].concat();
    for command in [
        "curl -H 'Authorization: Bearer X' api.example",
        "git clone https://me:X@git.example/a",
        "X",
        "PAGER='less X' git log",
        "cat ~/X",
        "sort --X",
    ] {
        let mut request = world.request(&command.replace('X', &token));
        request.intent = Some(format!("use {token}"));
        world.engine().decide(&request).unwrap();
    }
    world.decide("make --token plain-words-only");
    let write = event(&world, "Write", json!({"file_path": "a.txt", "content": "private words"}));
    finish(&mut world.program(&["hook", "claude-code"]), write.to_string().as_bytes());
    let stored = world.sh("find \"$SAYSO_HOME\" -type f -exec cat {} +");
    assert!(
        stored.contains("[masked]")
            && !stored.contains(&token[4..])
            && !stored.contains("private words")
            && !stored.contains("plain-words"),
        "{stored}"
    );
}
