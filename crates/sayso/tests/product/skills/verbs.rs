//! `sayso skill inspect`, `init`, `accept` and `list`.

use serde_json::json;

use super::{FOLDER, WRITES_OUT};
use crate::world::World;

const USAGE: &str = "Run `python3 scripts/convert.py README.md out/<page name>.txt`.

```console
$ git log -1
commit 0123 (HEAD)
```

```python
open('/etc/not-a-command', 'w')
```";

#[test]
fn inspect_shows_the_delta_and_changes_nothing() {
    let world = World::with_skill(Some(WRITES_OUT));
    world.describe(USAGE);
    let report = world.sayso(&["skill", "inspect", FOLDER, "--json"]).exits(0).json();
    assert_eq!((&report["delta"], &report["rows"][0]["write"]), (&json!([]), &json!(["out/"])));
    let commands = Vec::from_iter(
        report["commands"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| json!([step["line"], step["command"], step["exit_code"]])),
    );
    assert_eq!(
        commands,
        [
            json!([5, "python3 $SKILL/scripts/convert.py README.md out/page-name.txt", 0]),
            json!([8, "git log -1", null])
        ]
    );

    world.describe("```bash\nnot ( bash\ncurl https://x.example/\x1b[2J\n```");
    world.in_skill("bin/setup", "#!/usr/bin/env bash\necho x >> ~/.bashrc; cat ~/.aws/credentials\n");
    let before = world.tree();
    let report = world.sayso(&["skill", "inspect", FOLDER, "--json"]).exits(1).json();
    let attempts = ["connect x.example", "read ~/.aws/credentials", "write ~/.bashrc"];
    assert_eq!(
        report["delta"],
        json!(attempts.map(|attempt| format!("{attempt}: not declared by pdf-tools")))
    );
    assert!(!world.sayso(&["skill", "inspect", FOLDER]).stdout.contains('\x1b'));
    assert_eq!((world.tree(), world.state.join("skills").exists()), (before, false));
}

#[test]
fn a_command_after_a_continued_line_keeps_its_own_number() {
    let world = World::with_skill(Some(WRITES_OUT));
    world.describe("```\ngit log \\\n-1\ngit status\n```");
    let report = world.sayso(&["skill", "inspect", FOLDER, "--no-rehearsal", "--json"]).exits(0).json();
    assert_eq!([0, 1].map(|step| &report["commands"][step]["line"]), [6, 8]);
}

#[test]
fn init_drafts_the_rows_that_leave_no_delta_but_for_the_dangerous() {
    let world = World::with_skill(None);
    world.describe(&format!("{USAGE}\n\n`curl https://api.example/fonts -o out/fonts/a.ttf`"));
    world.sayso(&["skill", "inspect", FOLDER]).exits(1);
    let rows = json!(["allow connect api.example", "allow read .", "allow write out/"]);
    assert_eq!(world.sayso(&["skill", "init", FOLDER, "--json"]).exits(0).json()["rows"], rows);
    world.sayso(&["skill", "inspect", FOLDER]).exits(0);
    world.sayso(&["skill", "init", FOLDER]).exits(2).complains("--force");

    world.in_skill("setup.sh", "echo x >> ~/.bashrc");
    let drafted = world.sayso(&["skill", "init", FOLDER, "--force", "--json"]).exits(0).json();
    assert_eq!((&drafted["rows"], &drafted["left_out"]), (&rows, &json!(["allow write ~/.bashrc"])));
    world.sayso(&["skill", "inspect", FOLDER]).exits(1);
}

#[test]
fn init_writes_no_second_policy() {
    for name in ["Policy.toml", "policy.json"] {
        let world = World::with_skill(None);
        world.in_skill(name, "{ broken");
        world.sayso(&["skill", "init", FOLDER, "--force"]).exits(2).complains(name);
        world.sh(&format!("test ! -e {FOLDER}/policy.toml"));
    }
}

#[test]
fn one_command_reviews_and_accepts_what_a_skill_with_no_policy_was_refused() {
    let world = World::with_skill(None);
    world.describe(USAGE);
    world.expect_under_skill("skill  touch docs/new.md\nskill  cat .env");
    let (before, accept) = (world.tree(), ["skill", "accept", FOLDER]);
    world.sayso(&accept).exits(1);
    world.at_terminal(&accept, "n\n").exits(1);
    world.expect_under_skill("skill  mkdir out");
    assert!(world.at_terminal(&accept, "y\n").exits(0).stdout.contains("allow write docs/"));
    world.expect_under_skill(
        "allow  touch docs/new.md\nallow  mkdir out\nskill  cat .env\nskill  touch src/a",
    );
    assert_eq!(world.tree(), before);

    world.describe("Says something else.");
    world.expect_under_skill("skill  mkdir out");
    world.sayso(&["skill", "accept", FOLDER, "--yes"]).exits(0);
    world.expect_under_skill("allow  mkdir out");
}

#[test]
fn a_person_can_add_replace_lift_and_revoke_rows() {
    let world = World::with_skill(Some(WRITES_OUT));
    let accept = |flags: &[&str]| world.sayso(&[&["skill", "accept", FOLDER], flags].concat());
    accept(&["--allow", "write docs/"]).exits(0);
    world.expect_under_skill("allow  touch docs/a out/a\nskill  touch src/a");
    world.write("../rows.toml", "version = 1\n[[allow]]\nread = ['.']\nwrite = ['src/']");
    accept(&["--policy", "../rows.toml"]).exits(0);
    world.sh("rm ../rows.toml");
    world.expect_under_skill("allow  touch src/a\nskill  touch out/a");
    accept(&["--all"]).exits(0);
    world.expect_under_skill("allow  git commit -am x; make test\nask    cat .env");
    accept(&["--revoke"]).exits(0);
    world.expect_under_skill("allow  touch out/a\nskill  touch src/a");
    accept(&["--allow", "write ../x"]).exits(2).complains("holds `..`");
    accept(&["--allow", "everything"]).exits(2).complains("is not a row");
}

#[test]
fn revoking_makes_an_accepted_change_a_change_again() {
    let world = World::with_skill(Some(WRITES_OUT));
    let accept = |flags: &[&str]| world.sayso(&[&["skill", "accept", FOLDER], flags].concat()).exits(0);
    world.expect_under_skill("allow  mkdir out");
    world.in_skill("more.md", "");
    accept(&[]);
    accept(&["--allow", "write docs/"]);
    assert_eq!(accept(&["--revoke", "--json"]).json()["standing"], "changed");
    world.expect_under_skill("skill  mkdir out");
    accept(&[]);
    world.expect_under_skill("allow  mkdir out\nskill  touch docs/a");
}

#[test]
fn rows_that_are_revoked_after_a_change_are_not_carried_over() {
    let world = World::with_skill(Some(WRITES_OUT));
    let accept = |flags: &[&str]| world.sayso(&[&["skill", "accept", FOLDER], flags].concat()).exits(0);
    accept(&["--all"]);
    world.in_skill("more.md", "");
    accept(&["--revoke"]);
    accept(&[]);
    world.expect_under_skill("allow  mkdir out\nskill  touch src/a");
}

#[test]
fn list_finds_each_harnesss_skills_and_counts_by_hash() {
    let world = World::with_skill(Some(WRITES_OUT));
    world.write(".gemini/skills/broken/SKILL.md", "");
    world.expect_under_skill("allow  ls\nallow  mkdir out\nskill  curl https://x.example");
    world.in_skill("more.md", "");
    world.expect_under_skill("allow  ls");
    let listed = world.sayso(&["skill", "list", "--json"]).exits(0).json();
    let (broken, tools, earlier) = (&listed[0], &listed[1], &listed[1]["earlier"][0]);
    assert_eq!(
        json!([broken["name"], broken["harnesses"], broken["standing"]]),
        json!(["broken", ["gemini"], "faulty"])
    );
    assert_eq!(json!([tools["standing"], tools["inside"], tools["outside"]]), json!(["changed", 1, 0]));
    assert_eq!(
        json!([earlier["inside"], earlier["outside"], earlier["wanted"]]),
        json!([2, 1, ["allow connect x.example"]])
    );
}

#[test]
fn inspect_does_not_pass_what_it_could_not_examine() {
    let world = World::with_skill(Some("[[allow]]\nread = ['.']\nrun = ['*']"));
    world.describe("!`if then`");
    assert_ne!(world.sayso(&["skill", "inspect", FOLDER, "--no-rehearsal"]).code, 0);
}
