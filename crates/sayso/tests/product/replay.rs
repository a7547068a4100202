//! `sayso replay` and `sayso stats`.

use serde_json::{Value, json};

use crate::questions::FETCH;
use crate::world::World;

const COMMANDS: [&str; 6] =
    ["ls", "touch ran", FETCH, "curl https://api.example/b", "sudo ls", "bash job.sh"];

fn claude_code_line(world: &World, number: usize, command: &str) -> String {
    let call = json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": "Bash", "input": { "command": command } });
    let line = json!({
        "type": "assistant", "sessionId": "one", "cwd": world.project, "timestamp": "2026-01-02T03:04:05Z",
        "message": { "role": "assistant", "content": [call] },
    });
    format!("{line}\n")
}

fn with_transcript(world: &World, commands: &[&str], tail: &str) {
    let lines = commands.iter().enumerate().map(|(number, command)| claude_code_line(world, number, command));
    world.write("../.claude/projects/app/one.jsonl", lines.collect::<String>() + tail);
}

fn counts(report: &Value) -> [u64; 3] {
    ["allow", "ask", "deny"].map(|decision| report[decision].as_u64().unwrap())
}

#[test]
fn transcripts_are_judged_and_nothing_is_run_or_recorded() {
    let world = World::new();
    world.script("touch ran");
    with_transcript(&world, &COMMANDS, "");
    let before = world.tree();
    let report = world.sayso(&["replay", "--json"]).exits(0).json();
    assert_eq!(
        (&report["source"], counts(&report), &report["needs_rehearsal"]),
        (&json!("transcripts"), [2, 3, 1], &json!(1))
    );
    assert_eq!(
        report["causes"][0],
        json!({ "row": "network", "count": 2, "example": FETCH, "needs": [{ "row": "allow connect api.example", "count": 2 }] })
    );
    assert_eq!((world.tree(), world.state.exists()), (before, false));
    assert_eq!(world.sayso(&["replay", "--json", "--since", "2026-02-01"]).json()["total"], 0);
}

#[test]
fn a_damaged_line_is_skipped_with_a_warning() {
    let world = World::new();
    with_transcript(&world, &["ls"], &format!("{{\"torn\n{}", claude_code_line(&world, 9, "pwd")));
    let report = world.sayso(&["replay", "--json"]).exits(0).complains("one.jsonl:2").json();
    assert_eq!((counts(&report), &report["skipped"]), ([2, 0, 0], &json!(1)));

    world.expect("allow  ls\nallow  pwd\nallow  id");
    world.sh("sed -i '2s/.*/torn/' $SAYSO_HOME/ledger/*.jsonl");
    for verb in ["replay", "stats"] {
        assert_eq!(counts(&world.sayso(&[verb, "--json"]).exits(0).complains(".jsonl:2").json()), [2, 0, 0]);
    }
    world.sayso(&["replay", "missing.jsonl"]).exits(2).complains("cannot read missing.jsonl");
}

#[test]
fn a_long_replay_shows_progress() {
    let world = World::new();
    with_transcript(&world, &["ls"; 10_001], "");
    let ran = world.sayso(&["replay", "../.claude", "--json"]).exits(0).complains("replayed 10000 calls");
    assert_eq!(counts(&ran.json()), [10_001, 0, 0]);
}

#[test]
fn a_token_in_a_transcript_is_masked() {
    let world = World::new();
    let token = ["ghp_", "0123456789abcdefghijABCDEFGHIJ012345"].concat();
    with_transcript(&world, &[&format!("curl https://api.example/\x1b[2J -u me:{token}")], "");
    let shown = world.sayso(&["replay"]).stdout;
    assert!(shown.contains("api.example") && !shown.contains(&token) && !shown.contains('\x1b'), "{shown}");
}

#[test]
fn a_policy_edit_shows_what_it_changes() {
    let world = World::new();
    world.script("true");
    COMMANDS.iter().chain(&["rm notes.txt"]).for_each(|command| drop(world.decide(command)));
    // A file that has gone since is no change of the policy's.
    world.sh("rm notes.txt");
    let rows = "[[allow]]\nconnect = ['api.example']\n[[deny]]\nid = 'no-ran'\nwrite = ['ran']";
    let changes = |arguments: &[&str]| {
        let report = world.sayso(&[&["replay", "--json"], arguments].concat()).exits(0).json();
        let changes = report["changes"].as_array().unwrap().iter();
        changes
            .map(|change| {
                ["command", "before", "after"].map(|field| change[field].as_str().unwrap()).join(" | ")
            })
            .collect::<Vec<_>>()
    };
    let wanted = [
        "touch ran | allow | deny",
        "curl https://api.example/a | ask | allow",
        "curl https://api.example/b | ask | allow",
    ];
    assert!(changes(&[]).is_empty());
    world.write("../edited.toml", format!("version = 1\n{rows}"));
    assert_eq!(changes(&["--policy", "../edited.toml"]), wanted);
    world.user_policy(rows);
    assert_eq!(changes(&[]), wanted);
    world.user_policy("[[alow]]");
    world.sayso(&["replay"]).exits(2).complains("policy.toml:2");
}

#[test]
fn stats_count_the_questions_that_remain_by_cause() {
    let world = World::new();
    assert_eq!(world.sayso(&["stats", "--json"]).exits(0).json()["total"], 0);
    let ids = ["ls", FETCH, FETCH, "cat .env", "sudo ls"].map(|command| world.decide(command).id);
    let causes = || {
        let stats = world.sayso(&["stats", "--json"]).json();
        assert_eq!(counts(&stats), [1, 3, 1]);
        stats["causes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|cause| format!("{} {}", cause["count"], cause["row"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(causes(), ["2 \"network\"", "1 \"secret\""]);
    world.answer(&ids[1], "add-row");
    assert_eq!(causes(), ["1 \"secret\""]);
    assert!(
        world
            .sayso(&["stats"])
            .stdout
            .starts_with("5 verdicts: 1 allowed, 3 asked, 1 denied; 60 questions in 100.")
    );
}
