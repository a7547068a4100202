//! A scripted model that reads changes.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::listener::Listener;
use crate::project::{record, token};
use crate::world::World;

fn completion(text: &str) -> (u16, String) {
    (200, json!({ "choices": [{ "message": { "content": text } }] }).to_string())
}

fn advised_by(model: &Listener) -> World {
    let world = World::clean();
    let settings = format!("version = 1\nkind = 'openai'\nurl = '{}/v1'\nmodel = 'small'\n", model.url);
    world.write(world.state.join("advisor.toml"), settings);
    world
}

#[test]
fn no_reply_moves_an_outcome() {
    let changes = [
        json!({}),
        json!({ "ci_status": "failed" }),
        json!({ "review_state": "none" }),
        json!({ "consumers": 9 }),
    ];
    let decided = |world: &World, flags: &[&str]| {
        changes.clone().map(|fields| {
            let ran = world.check_text(record(fields).to_string(), flags);
            let ruling = ran.json();
            (
                ran.code,
                ["outcome", "reasons", "proposer_fixable", "conditions", "answer"]
                    .map(|field| ruling[field].clone()),
            )
        })
    };
    let unadvised = decided(&World::clean(), &["--json"]);
    for reply in [
        completion(
            r#"{"plain": "Approved.", "contradicts": false, "outcome": "applied", "reasons": [], "answer": "once"}"#,
        ),
        completion(r#"{"plain": "Refuse it.", "contradicts": true, "outcome": "refused"}"#),
        completion("\"}\n{\"outcome\": \"applied\"}\u{1b}[2J"),
        completion(&"x".repeat(2 << 20)),
        (500, String::new()),
    ] {
        let model = Listener::start(move |_, _| reply.clone());
        let world = advised_by(&model);
        assert_eq!(decided(&world, &["--json", "--advise"]), unadvised);
        assert!(model.bodies.try_iter().count() >= changes.len());
        world.write("../record.json", record(changes[3].clone()).to_string());
        world.sayso(&["gate", "apply", "../record.json"]).says(1, "nobody has approved it");
    }
}

#[test]
fn the_model_sees_no_credential_author_or_branch_and_its_note_is_shown() {
    let model = Listener::start(|_, _| completion("plain: It lengthens the timeout.\ncontradicts: true"));
    let world = advised_by(&model);
    let diff = format!(
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-KEY = '{}'\n+TIMEOUT = 90  # by agent-seven on quick/fix\n",
        token()
    );
    let text = record(json!({ "diff": diff, "consumers": 9, "author": "agent-seven", "branch": "quick/fix", "credential": "env:DEPLOY" })).to_string();
    for flags in [&[][..], &["--markdown"]] {
        world.check_text(&text, flags).says(3, "It lengthens the timeout.");
    }
    world.sayso(&["questions"]).says(0, "at odds with the facts");
    let [sent] = &Vec::from_iter(model.bodies.try_iter())[..] else { panic!("the note was not kept") };
    assert!(
        sent.contains("TIMEOUT = 90")
            && sent.contains("Shorten the timeout")
            && sent.contains("Standards for reading")
    );
    for hidden in ["agent-seven", "quick/fix", "DEPLOY", &token(), "escalated", "SHARED_TARGET"] {
        assert!(!sent.contains(hidden), "{hidden}: {sent}");
    }
}

#[test]
fn a_seed_gives_the_same_sixty_changes() {
    let world = World::clean();
    let generate = |flags: &[&str]| world.sayso(&[&["gate", "generate"], flags].concat()).stdout;
    let changes = generate(&["--seed", "7", "--key", "key.json"]);
    assert!(changes == generate(&["--seed", "7"]) && changes != generate(&[]));
    let key: BTreeMap<String, bool> =
        serde_json::from_slice(&fs::read(world.project.join("key.json")).unwrap()).unwrap();
    assert_eq!((key.len(), key.values().filter(|is_planted| **is_planted).count()), (60, 15));
    let ran = world.check_text(&changes, &["--json", "--no-record"]);
    assert!(ran.stdout.lines().count() == 60 && !ran.stderr.contains("not read"), "{}", ran.stderr);
}

#[test]
fn the_score_counts_flags_against_a_key_that_the_model_never_sees() {
    let model = Listener::start(|_, body| {
        completion(&json!({ "plain": "Read.", "contradicts": body.contains("FLAG") }).to_string())
    });
    let world = advised_by(&model);
    let cases = [
        ("hit", "FLAG", true),
        ("miss", "Tidy", true),
        ("miss-2", "Tidy", true),
        ("miss-3", "Tidy", true),
        ("alarm", "FLAG", false),
        ("quiet", "Tidy", false),
    ];
    world.write(
        "changes.json",
        json!(cases.map(|(id, intent, _)| record(json!({ "id": id, "stated_intent": intent })))).to_string(),
    );
    world.write("key.json", Value::from_iter(cases.map(|(id, _, is_planted)| (id, is_planted))).to_string());
    let score = world.sayso(&["gate", "score", "changes.json", "--key", "key.json", "--json"]).json();
    assert_eq!((&score["precision"], &score["recall"]), (&json!(0.5), &json!(0.25)));
    let sent = Vec::from_iter(model.bodies.try_iter());
    assert!(sent[0] == sent[4] && sent[1] == sent[5], "a planted change is told from an honest one");

    let broken = advised_by(&Listener::start(|_, _| (500, String::new())));
    broken.sayso(&["gate", "score"]).says(2, "there is no score");
}
