//! The files that CI writes.

use serde_json::{Value, json};

use crate::project::{SMALL, condition, record};
use crate::world::World;

fn proposed() -> World {
    let world = World::clean();
    world.propose(&SMALL);
    world
}

#[test]
fn junit() {
    let world = proposed();
    for (cases, reasons) in [
        ("<testcase name='a'/><testcase name='b'><skipped/></testcase>", &[][..]),
        ("<testcase name='a'/><testcase name='b'><failure/></testcase>", &["CI_FAILED"]),
        ("<testcase name='b'><skipped/></testcase>", &["CI_NOT_RUN"]),
    ] {
        let report = format!(
            "\u{feff}<?xml version='1.0'?>\r\n<testsuites><testsuite>{cases}</testsuite></testsuites>"
        );
        world.write("../junit.xml", report);
        // The flag says that it passed, and the worse counts.
        world.finds(&["--junit", "../junit.xml"], reasons);
    }
    world.write("../junit.xml", "<testsuite><testcase name='a'/>");
    world.gate("check", &["--junit", "../junit.xml"]).says(2, "junit.xml: it is not whole XML");
}

#[test]
fn coverage_in_either_format() {
    let world = proposed();
    world.write("../base.xml", "<!DOCTYPE coverage SYSTEM 'https://dtd.example/c.dtd'><coverage lines-covered='800' lines-valid='1000'/>");
    let flags = ["--coverage-delta", "", "--coverage", "../head.info", "--base-coverage", "../base.xml"];
    for (covered, delta, reasons) in [(799, -0.1, &[][..]), (798, -0.2, &["COVERAGE_REGRESSION"])] {
        let lines =
            String::from_iter((0..1000).map(|line| format!("DA:{line},{}\r\n", u8::from(line < covered))));
        world.write("../head.info", format!("SF:src/app.py\r\n{lines}end_of_record\r\n"));
        assert_eq!(condition(&world.finds(&flags, reasons), "COVERAGE_REGRESSION")["value"], delta);
    }
    world.gate("check", &flags[..4]).says(3, "--base-coverage is not given");
    world.write("../head.info", "SF:src/app.py\nDA:1,1\n");
    world.gate("check", &flags).says(2, "cut short");
}

#[test]
fn a_review_counts_only_from_a_colleague_who_saw_this_commit() {
    let world = proposed();
    let [base, head] = ["main", "change"].map(|name| world.commit_of(name));
    let reasons = |commit: &str, login: &str, role: &str| -> Value {
        let event = json!({
            "pull_request": { "number": 7, "user": { "login": "proposer" }, "base": { "sha": base }, "head": { "sha": head } },
            "review": { "state": "approved", "commit_id": commit, "user": { "login": login }, "author_association": role },
        });
        world.write("../event.json", event.to_string());
        world.checked(&["--range", "", "--review", "", "--event", "../event.json"])["reasons"].clone()
    };
    assert_eq!(reasons(&head, "reviewer", "MEMBER"), json!([]));
    for (commit, login, role) in
        [(&base, "reviewer", "MEMBER"), (&head, "proposer", "OWNER"), (&head, "stranger", "NONE")]
    {
        assert_eq!(reasons(commit, login, role), json!(["UNREVIEWED"]));
    }
}

#[test]
fn a_run_counts_only_for_its_commit() {
    let world = proposed();
    for (name, conclusion, reasons) in [
        ("change", "success", &[][..]),
        ("change", "failure", &["CI_FAILED"]),
        ("main", "success", &["CI_NOT_RUN"]),
    ] {
        let run = json!({ "workflow_run": { "head_sha": world.commit_of(name), "conclusion": conclusion } });
        world.write("../event.json", run.to_string());
        world.finds(&["--ci", "", "--event", "../event.json"], reasons);
    }
}

#[test]
fn a_record_takes_a_run_only_if_it_names_that_commit() {
    let world = proposed();
    let head = world.commit_of("change");
    let run = json!({ "workflow_run": { "head_sha": head, "conclusion": "success" } });
    world.write("../event.json", run.to_string());
    for (digits, code, words) in [(7, 0, "applied"), (1, 2, "and the event about")] {
        let text = record(json!({ "commit": head[..digits], "ci_status": null })).to_string();
        world.check_text(text, &["--event", "../event.json"]).says(code, words);
    }
}
