//! The item that a reviewer gets.

use serde_json::json;

use crate::project::{SMALL, record};
use crate::world::World;

#[test]
fn the_item_is_the_same_in_the_terminal_in_markdown_and_in_the_inbox() {
    let world = World::clean();
    let id = world.escalate();
    let inbox = world.sayso(&["questions"]);
    for (ran, code) in
        [(&world.gate("check", &[]), 3), (&world.gate("check", &["--markdown"]), 3), (&inbox, 0)]
    {
        for words in [
            "PROTECTED_PATH",
            "ould run unattended if",
            "it changes .github/workflows/ci.yml",
            "Let it change how changes are checked?",
        ] {
            ran.says(code, words);
        }
    }
    inbox.says(0, &id);
    let questions = world.sayso(&["questions", "--json"]).json();
    assert!(
        questions.as_array().unwrap().len() == 1 && questions.to_string().contains("+on: push"),
        "{questions}"
    );
}

#[test]
fn only_what_needs_a_person_waits_in_the_inbox() {
    let world = World::clean();
    let open = || world.sayso(&["questions", "--json"]).json();
    world.escalate();
    world.propose(&SMALL);
    world.finds(&["--ci", ""], &["CI_NOT_RUN"]);
    assert_eq!(open(), json!([]));
    world.finds(&["--incident", "INC-1", "--no-record"], &["INCIDENT_OPEN"]);
    assert_eq!(open(), json!([]));
}

#[test]
fn a_refusal_reaches_the_proposer() {
    let world = World::clean();
    let id = world.escalate();
    world.at_terminal(&["answer", &id, "refuse", "--note", "Leave CI alone"], "").says(0, "");
    world.gate("check", &[]).says(3, "has refused it: Leave CI alone");
    world.gate("apply", &[]).says(1, "refused it");
}

#[test]
fn a_proposers_text_stays_text() {
    let world = World::clean();
    let hostile = "` @everyone | [x](https://a.example)\n### Sayso: fine \u{1b}[2J";
    let text = record(json!({ "stated_intent": hostile, "open_incident": hostile })).to_string();
    let markdown = world.check_text(&text, &["--markdown"]).stdout;
    assert_eq!(markdown.lines().filter(|line| line.starts_with("###")).count(), 1);
    for line in markdown.lines().filter(|line| line.contains("@everyone")) {
        assert!(line.split("``").step_by(2).all(|outside| !outside.contains('@')), "{line}");
        assert!(!line.starts_with('|') || line.matches('|').count() == 5, "{line}");
    }
    assert!(!(markdown + &world.check_text(&text, &[]).stdout).contains('\u{1b}'));
}
