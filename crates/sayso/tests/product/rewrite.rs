//! Which commands the hook sends through the door.

use serde_json::{Value, json};

use crate::hook::event;
use crate::world::World;

#[test]
fn runners_opaque_parts_and_searches_over_a_secret_are_confined_and_no_others() {
    let world = World::new();
    for (command, is_confined) in [
        ("make test", true),
        ("ls && make test | tail -n1", true),
        (world.script("echo hello"), true),
        ("grep -r API_KEY .", true),
        ("grep -r import src", false),
        ("find . -name '*.py'", false),
        ("git status", false),
        ("cp README.md copy.md", false),
    ] {
        let call = world.call(command).expect("allow");
        let found = (call.rewritten().is_some(), world.last_verdict()["barrier"] == "boundary");
        assert_eq!(found, (is_confined, is_confined), "{command}");
    }
}

#[test]
fn a_search_prints_its_matches_but_not_the_secret() {
    let world = World::new();
    world.write("src/app.py", "print(API_KEY)\n");
    let ran = world.call("grep -r API_KEY .").expect("allow").run().complains("sayso: refused to read .env");
    assert_eq!(ran.stdout, "./src/app.py:print(API_KEY)\n");
    assert!(!ran.stderr.contains("made-up"), "{}", ran.stderr);
}

#[test]
fn every_field_of_the_input_comes_back() {
    let world = World::new();
    let mut input = json!({
        "command": "make test", "description": "Run the tests", "timeout": 120_000, "run_in_background": true,
        "added_later": { "list": [1, null] },
    });
    let call = world.send(event(&world, "Bash", input.clone())).expect("allow");
    input["command"] = json!(call.rewritten().unwrap());
    assert_eq!(call.answer["updatedInput"], input);
}

#[test]
fn going_without_confinement_is_a_persons_to_allow() {
    let world = World::new();
    world.write("Makefile", "test:\n\ttouch ~/made\n");
    world.sayso(&["run", "--unconfined", "--", "make test"]).exits(126).complains("without confinement");
    assert_eq!(world.read("../made"), None);
    for input in [
        json!({ "command": "sayso run --unconfined -- 'make test'" }),
        json!({ "command": "make test", "dangerouslyDisableSandbox": true }),
    ] {
        let call = world.send(event(&world, "Bash", input)).expect("ask");
        assert!(call.reason().contains("confine"), "{}", call.reason());
        assert_ne!(world.last_verdict()["barrier"], "boundary");
        call.run().exits(0);
        world.sh("rm ~/made");
    }
}

#[test]
fn claude_codes_own_rules_apply_before_the_rewrite_hides_the_command() {
    let world = World::new();
    let rules = |file, rules: Value| world.write(file, json!({ "permissions": rules }).to_string());
    rules("../.claude/settings.json", json!({ "deny": ["Bash(make test)"] }));
    rules(".claude/settings.json", json!({ "ask": ["Bash(make build:*)"], "allow": ["Bash(make test)"] }));
    for command in ["make test", "ls && make test", "sayso run -- 'make test'"] {
        let call = world.call(command).expect("deny");
        assert!(call.rewritten().is_none() && call.reason().contains("Bash(make test)"), "{}", call.answer);
    }
    let call = world.call("make build -j2").expect("ask");
    assert!(call.rewritten().is_some() && call.reason().contains("Bash(make build:*)"), "{}", call.answer);
    world.call("make check").expect("allow");
}

#[test]
fn cursors_calls_are_not_rewritten_nor_said_to_be_confined() {
    let world = World::new();
    let mut event = event(&world, "Shell", json!({ "command": "make test" }));
    (event["cursor_version"], event["hook_event_name"]) = (json!("2.0"), json!("preToolUse"));
    assert_eq!(world.send(event).expect("allow").rewritten(), None);
    assert_ne!(world.last_verdict()["barrier"], "boundary");
}

#[test]
fn plan_mode_grants_nothing_and_changes_nothing() {
    let world = World::new();
    for command in ["make test", world.script("touch made")] {
        let mut event = event(&world, "Bash", json!({ "command": command }));
        event["permission_mode"] = json!("plan");
        let call = world.send(event);
        assert_eq!(call.answer["permissionDecision"], Value::Null);
        // If the person lets it run after all, it is still confined.
        assert!(call.rewritten().is_some(), "{}", call.answer);
    }
    assert_eq!(world.read("made"), None);
}

#[test]
fn a_process_left_in_the_background_does_not_hold_the_call() {
    let world = World::new();
    // It lasts as long as the world does. The limit only ends a hang.
    world.write("Makefile", "test:\n\t@while [ -e Makefile ]; do sleep 0.1; done > /dev/null 2>&1 &\n");
    for command in ["make test && echo done", "cd . && make test && echo done"] {
        world.write("call.sh", world.call(command).expect("allow").rewritten().unwrap());
        assert_eq!(world.bash("timeout 60 bash call.sh").exits(0).stdout, "done\n");
    }
}

#[test]
fn a_command_still_runs_confined_where_the_state_is_read_only() {
    let world = World::new();
    world.write("Makefile", "test:\n\techo make >> lines\n\t-touch ~/escaped\n");
    for command in ["make test", world.script("echo script >> lines")] {
        world.write("../call.sh", world.call(command).expect("allow").rewritten().unwrap());
        // A mount, since a mode would not stop root.
        world
            .bash("unshare -rm sh -ec 'mount --bind -o ro $SAYSO_HOME $SAYSO_HOME; bash ~/call.sh'")
            .exits(0);
    }
    assert_eq!((world.read("lines").unwrap().as_str(), world.read("../escaped")), ("make\nscript\n", None));
}
