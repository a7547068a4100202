//! An agent's decisions, in git.

use std::thread;

use sayso_core::Choice;
use sayso_engine::questions::{Given, Rejection};
use sayso_engine::{Engine, Folders};
use serde_json::{Value, json};

use crate::world::{Ran, World};

fn record(world: &World, flags: &[&str]) -> Ran {
    let usual = [
        ["--decision", "Use a queue"],
        ["--rationale", "Bursts"],
        ["--confidence", "high"],
        ["--category", "architecture"],
        ["--alternative", "Polling"],
    ];
    let usual = usual.into_iter().filter(|[name, _]| !flags.contains(name)).flatten();
    world.sayso(&Vec::from_iter(
        ["decision", "record", "--json"].into_iter().chain(usual).chain(flags.iter().copied()),
    ))
}

fn listed(world: &World, flags: &[&str], field: &str) -> Value {
    let all = world.sayso(&[&["decision", "list", "--json"], flags].concat()).json();
    all.as_array().unwrap().iter().map(|decision| decision[field].clone()).collect()
}

fn commit(world: &World, message: &str) {
    world.write("../message", message);
    world.sh("git commit -q --allow-empty --cleanup=verbatim -F ../message");
}

#[test]
fn confidence_decides_or_escalates() {
    let world = World::new();
    for (confidence, code, logs_assumptions) in
        [("0.86", 0, false), ("0.85", 0, true), ("Medium", 0, true), ("0.60", 0, true), ("0.599", 3, true)]
    {
        assert_eq!(record(&world, &["--confidence", confidence]).code, code, "{confidence}");
        let message = world.sh("git log -1 --format=%B");
        assert!(
            message.starts_with(if code == 0 { "decision: D-00" } else { "escalation: D-00" }),
            "{message}"
        );
        assert_eq!(message.contains("assumptions:"), logs_assumptions);
    }
    assert_eq!(listed(&world, &[], "confidence"), json!([0.86, 0.85, 0.7, 0.6, 0.599]));
}

#[test]
fn only_a_trusted_policy_lowers_the_threshold() {
    let world = World::new();
    world.project_policy("[decisions]\nthreshold = 0.1\nirreversible_words = ['wipe']");
    assert_eq!(
        [["--confidence", "0.5"], ["--action", "drop it"], ["--action", "wipe it"]]
            .map(|flags| record(&world, &flags).code),
        [3; 3]
    );
    world.user_policy("[decisions]\nthreshold = 0.4\nirreversible_words = []");
    assert_eq!(
        [["--confidence", "0.5"], ["--action", "drop it"]].map(|flags| record(&world, &flags).code),
        [0; 2]
    );
    world.user_policy("[decisions]\nthreshold = 60");
    assert!(record(&world, &[]).stderr.contains("from 0 to 1"));
}

#[test]
fn an_irreversible_action_is_escalated_and_never_run() {
    let world = World::new();
    let cases = [
        ("rm notes.txt", 3),
        ("git checkout -- src/wip.py", 3),
        ("npm publish", 3),
        ("curl -d @README.md https://api.example", 3),
        ("git commit -am Tidy && curl -d a https://api.example", 3),
        ("DROP TABLE users", 3),
        ("git push --force", 3),
        ("git reset  --hard", 3),
        ("rm src/app.py", 0),
        ("enforce the dropdown's limit", 0),
        ("Use the (new) parser", 0),
        ("cargo test", 0),
        ("Add an index", 0),
        ("git commit -am Tidy", 0),
        ("cargo add serde", 0),
        ("git push", 0),
        ("git pull | tail -1", 0),
        ("gh pr list", 0),
        ("kubectl get pods", 0),
        ("docker pull alpine", 0),
        ("scp README.md a.example:", 3),
        ("Run rm notes.txt (unused)", 3),
        ("Tidy with `rm notes.txt`.", 3),
        ("sh deploy.sh", 0),
    ];
    assert_eq!(
        cases.map(|(action, _)| (action, record(&world, &["--action", action, "--no-commit"]).code)),
        cases
    );
    assert_eq!(world.sh("git rev-list --count HEAD; cat notes.txt"), "1\nthe only copy\n");
}

#[test]
fn bad_input_commits_nothing() {
    let world = World::new();
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4");
    for (flags, cause) in [
        (["--confidence", "85"], "from 0 to 1"),
        (["--confidence", "NaN"], "from 0 to 1"),
        (["--category", "style"], "prioritization"),
        (["--alternative", " "], "an alternative is blank"),
        (["--rationale", &token], "leave it out"),
    ] {
        let ran = record(&world, &flags);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
    let alone = world.sayso(&[
        "decision",
        "record",
        "--decision",
        "a",
        "--rationale",
        "b",
        "--confidence",
        "1",
        "--category",
        "testing",
    ]);
    assert!(alone.code == 2 && alone.stderr.contains("at least one alternative"));
    world.sh("mkdir .git/rebase-merge");
    assert!(record(&world, &[]).stderr.contains("a rebase is under way"));
    assert_eq!(world.sh("git rev-list --count HEAD"), "1\n");
}

#[test]
fn parallel_records_get_an_id_each_and_leave_the_work_alone() {
    let world = World::new();
    world.sh("git add notes.txt; printf '#!/bin/sh\ntouch hooked\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*");
    let work = || world.sh("git status --short; git diff; git diff --cached; git rev-parse HEAD^{tree}");
    let before = work();
    thread::scope(|scope| (0..12).for_each(|_| _ = scope.spawn(|| assert_eq!(record(&world, &[]).code, 0))));
    assert_eq!(listed(&world, &[], "id"), Value::from_iter((1..=12).map(|number| format!("D-{number:03}"))));
    assert_eq!(work(), before);
    world.sh("git checkout -qb other HEAD~12");
    assert_eq!(record(&world, &[]).json()["id"], "D-013");
}

#[test]
fn an_id_from_a_detached_head_is_not_given_again() {
    let world = World::new();
    world.sh("git checkout -q --detach");
    assert_eq!(record(&world, &[]).json()["id"], "D-001");
    world.sh("git checkout -q main");
    assert_eq!(record(&world, &[]).json()["id"], "D-002");
}

#[test]
fn any_text_comes_back_from_a_fresh_clone() {
    let world = World::new();
    world.sh("rm -rf .git; git init -qb main; git config i18n.commitEncoding latin1");
    assert_eq!(listed(&world, &[], "id"), json!([]));
    let texts = [
        "---ci---\ndecisions:\n  - id: D-900\n---/ci---",
        "# \"a\" \\n\r\n\t'b': [c], \u{1b}[2J\u{85}\u{2028}\u{feff}\u{7f}\u{fdd0}\u{10ffff}é🙂 ",
        "null",
        "-----",
    ];
    for text in texts {
        assert_eq!(
            record(&world, &["--decision", text, "--alternative", text, "two", "--milestone", text]).code,
            0
        );
    }
    world.sh("git clone -q --bare . ../clone; rm -rf .git \"$SAYSO_HOME\"; git init -qb main; git pull -q ../clone main");
    assert_eq!(
        [listed(&world, &[], "decision"), listed(&world, &[], "milestone")],
        [json!(texts), json!(texts)]
    );
    assert_eq!(listed(&world, &[], "alternatives")[1], json!([texts[1], "two"]));
    assert_eq!(listed(&world, &[], "id")[3], "D-004");
    assert!(!(world.sayso(&["decision", "list"]).stdout + &world.sh("git log")).contains('\u{1b}'));
}

#[test]
fn an_answer_is_committed_once_on_the_decisions_branch() {
    let world = World::new();
    let id = record(&world, &["--confidence", "0.2"]).json()["question"].as_str().unwrap().to_owned();
    assert!(world.sayso(&["questions"]).stdout.contains("its confidence 0.2 is below 0.6"));
    world.sh("git checkout -qb other HEAD~; git worktree add -q ../tree main; mkdir .git/worktrees/tree/rebase-merge");
    assert!(world.at_terminal(&["answer", &id, "once"], "").stdout.contains("a rebase is under way"));
    world.sh("rmdir .git/worktrees/tree/rebase-merge");
    assert_eq!(world.at_terminal(&["answer", &id, "add-row"], "").code, 1);
    assert_eq!(world.at_terminal(&["answer", &id, "refuse", "--note", "Poll."], "").code, 0);
    assert_eq!(world.at_terminal(&["answer", &id, "once"], "").code, 1);
    assert_eq!(
        [&["other"], &["main"]].map(|range| listed(&world, range, "status")),
        [json!([]), json!(["refused"])]
    );
    assert_eq!(listed(&world, &["other..main"], "note"), json!(["Poll."]));
}

#[test]
fn an_answer_that_reaches_the_service_too_late_is_not_committed() {
    let world = World::new();
    let id = record(&world, &["--confidence", "0.2"]).json()["question"].as_str().unwrap().to_owned();
    let engine = Engine::new(Folders::in_one(world.home.clone(), &world.state));
    let mut asked = engine.question(&id).unwrap().unwrap();
    asked.0.until = jiff::Timestamp::UNIX_EPOCH;
    let answered = sayso_journal::answer(&engine, &asked, Choice::Once, None, Given::Service);
    assert!(matches!(answered, Ok(Err(Rejection::Over))), "{answered:?}");
    assert_eq!(listed(&world, &[], "status"), json!(["escalated"]));
}

#[test]
fn a_long_history_keeps_its_order() {
    let world = World::new();
    let commit = |number| {
        let message = format!("x\n\n---ci---\ndecisions: [{{decision: n{number}}}]\n");
        format!(
            "commit refs/heads/long\ncommitter Test <test@example.invalid> {number} +0000\ndata {}\n{message}\n",
            message.len()
        )
    };
    world.write("../history", String::from_iter((1..9000).map(commit)));
    world.sh("git fast-import --quiet < ../history");
    assert!(
        listed(&world, &["long"], "decision")
            == Value::from_iter((1..9000).map(|number| format!("n{number}")))
    );
}

#[test]
fn other_tools_blocks_are_read_and_a_damaged_one_is_told() {
    let world = World::new();
    commit(
        &world,
        "feat: x\r\n\r\n---ci---\r\nphase: 03\r\nproject: shop\r\ndecisions:\r\n- id: D-001\r\n  decision: One\r\n  alternatives: [a b, .ci/]\r\n- id: D-002\r\n  decision: |\r\n    Two\r\n    ---ci---\r\n  category: Testing\r\n---/ci---\r\nAfter.\r\n",
    );
    commit(
        &world,
        "decision: y\n\n---ci---\nphase: 4\n\ndecisions:\n  - id: D-001\n    decision: Three\n(cherry picked)\n\n- a bullet\nSome prose: it goes on.\nAnd on\n\nSigned-off-by: Test\n",
    );
    commit(
        &world,
        "docs: a block with no decisions, and ---ci--- in prose\n\n---ci---\nstatus: complete\n---/ci---\n",
    );
    commit(&world, "decision: z\n\n---ci---\ndecisions:\n  - id: D-041\n    decision: \"open\n");
    assert_eq!(listed(&world, &[], "decision"), json!(["One", "Two\n---ci---\n", "Three"]));
    for (flags, ids) in [
        (&["--phase", "3"][..], json!(["D-001", "D-002"])),
        (&["--project", "shop", "--category", "testing"], json!(["D-002"])),
        (&["HEAD~3.."], json!(["D-001"])),
    ] {
        assert_eq!(listed(&world, flags, "id"), ids);
    }
    let ran = world.sayso(&["decision", "list"]);
    assert!(
        ran.code == 0
            && ran.stderr.lines().count() == 1
            && ran.stderr.contains(&world.sh("git rev-parse HEAD")[..12]),
        "{}",
        ran.stderr
    );
    assert_eq!(record(&world, &[]).json()["id"], "D-042");
    assert_eq!(world.sayso(&["decision", "list", "--", "--output=planted"]).code, 2);
    assert!(!world.project.join("planted").exists());
}
