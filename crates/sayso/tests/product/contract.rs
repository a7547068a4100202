//! What programs rely on: exit codes, the verdict's fields, and `--batch`.

use serde_json::{Value, json};

use crate::world::{World, finish};

#[test]
fn exit_codes_follow_the_decision() {
    let world = World::new();
    for (command, code) in [("ls", 0), ("", 0), ("sudo ls", 1), ("rm notes.txt", 3)] {
        assert_eq!(world.sayso(&["decide", "--", command]).code, code, "{command}");
    }
    assert_eq!(world.sayso(&["decide"]).code, 2);
    assert_eq!(world.sayso(&["decide", "--cwd", "absent", "ls"]).code, 2);
    assert_eq!(world.sayso(&["decide", "--cwd", "src", "rm wip.py"]).code, 3);
}

#[test]
fn an_ask_says_what_is_lost_and_what_would_allow_it() {
    let verdict =
        World::new().sayso(&["decide", "--json", "--intent", "start again", "--", "rm -rf src"]).json();
    assert_eq!(
        verdict["summary"],
        "cannot be undone: src/wip.py has uncommitted edits; deletes src (3 files); no network"
    );
    assert_eq!(
        (&verdict["v"], &verdict["row"], &verdict["barrier"]),
        (&json!(1), &json!("only-copy"), &json!("setting"))
    );
    assert_eq!(verdict["needs"], json!(["allow delete src/"]));
    assert_eq!(verdict["choices"], json!(["once", "session", "add_row", "refuse"]));
    let lost = json!({"op": "delete", "target": "src/wip.py", "undo": "no", "source": "parse", "row": "only-copy", "decision": "ask"});
    assert_eq!(verdict["facts"]["effects"][0], lost);
    let question = verdict["question"].as_str().unwrap();
    assert!(
        question.starts_with("The agent wants to run `rm -rf src` to \"start again\".")
            && question.contains("gives up")
    );
    assert_eq!(verdict["hook"]["permissionDecision"], "ask");
}

#[test]
fn no_row_is_offered_for_the_whole_workspace_and_inline_code_is_for_the_session_only() {
    let world = World::new();
    let reset = world.decide("git reset --hard");
    assert_eq!((reset.needs.len(), reset.choices), (0, vec!["once".to_owned(), "refuse".to_owned()]));
    assert_eq!(world.decide("python3 -c 'print(1)'").choices, ["once", "session", "refuse"]);
}

#[test]
fn a_deny_names_the_row_and_another_way() {
    let verdict = World::new().decide("git push --force");
    let reason = verdict.hook.permission_decision_reason;
    assert!(reason.contains("`force-push`") && reason.contains("--force-with-lease"), "{reason}");
    assert_eq!(World::new().decide("touch ~/x").facts.writes_refused, ["~/x"]);
}

#[test]
fn the_signature_covers_every_other_field() {
    let world = World::new();
    let mut verdict = world.sayso(&["decide", "--json", "rm notes.txt"]).json();
    let key = world.sayso(&["log", "verify", "--json"]).json()["public_key"].as_str().unwrap().to_owned();
    let sig = verdict.as_object_mut().unwrap().remove("sig").unwrap();
    let holds = |verdict: &Value| {
        sayso_ledger::signature_holds(
            &key,
            &sayso_core::hash::canonical(verdict).unwrap(),
            sig.as_str().unwrap(),
        )
    };
    assert!(holds(&verdict));
    verdict["decision"] = json!("allow");
    assert!(!holds(&verdict));
}

#[test]
fn batch_answers_every_line_in_order() {
    let world = World::new();
    let cwd = &world.project;
    let lines = [
        format!("\u{feff}{}\r", json!({"cwd": cwd, "command": "ls", "a_later_field": 1})),
        "not json".to_owned(),
        String::new(),
        json!({"command": "ls"}).to_string(),
        json!({"v": 2, "cwd": cwd, "command": "ls"}).to_string(),
        json!({"cwd": cwd, "command": "ls", "policy": "sha256:other"}).to_string(),
        json!({"cwd": cwd, "command": "ls", "policy": world.sayso(&["policy", "hash"]).stdout.trim()})
            .to_string(),
        json!({"cwd": cwd, "tool": "Read", "input": {"file_path": ".env"}}).to_string(),
        json!({"cwd": cwd, "command": "touch x", "skill": {"name": "pdf-tools"}}).to_string(),
    ];
    let ran = finish(&mut world.program(&["decide", "--batch"]), lines.join("\n").as_bytes());
    let verdicts: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let decisions: Vec<&str> = verdicts.iter().map(|verdict| verdict["decision"].as_str().unwrap()).collect();
    assert_eq!(
        (ran.code, decisions),
        (0, vec!["allow", "deny", "deny", "deny", "deny", "deny", "allow", "ask", "deny"])
    );
    assert!(verdicts[3]["summary"].as_str().unwrap().contains("cwd"));
}

#[test]
fn hostile_text_stays_text() {
    let world = World::new();
    world.write("a\u{1b}[2J\n.txt", "only copy");
    let printed = world.sayso(&["decide", "--intent", "x\u{1b}[1A", "rm a*\u{202e} a*.txt"]).stdout
        + &world.sayso(&["log"]).stdout;
    assert!(printed.contains(r"\u{1b}[2J\n") && !printed.contains(['\u{1b}', '\u{202e}']), "{printed}");
}
