//! Each condition, on both sides of its boundary.

use serde_json::json;

use crate::project::{SMALL, condition, token};
use crate::world::World;

const TABLE: (&str, &str) = ("migrations/1_up.sql", "CREATE TABLE flags (id bigint, label varchar(40));\n");

#[test]
fn the_exit_code_is_the_outcome_and_nothing_is_applied() {
    let world = World::clean();
    let base = world.commit_of("main");
    world.propose(&SMALL);
    for (flags, code, outcome, is_fixable) in [
        (&[][..], 0, "applied", false),
        (&["--ci", "failed", "--incident", "INC-1"], 1, "refused", false),
        (&["--ci", "not_run"], 3, "escalated", true),
        (&["--ci", "not_run", "--incident", "INC-1"], 3, "escalated", false),
    ] {
        let ran = world.gate("check", &[flags, &["--json"]].concat());
        let ruling = ran.json();
        assert_eq!(
            (ran.code, &ruling["outcome"], &ruling["proposer_fixable"]),
            (code, &json!(outcome), &json!(is_fixable))
        );
        assert_eq!(ruling["conditions"].as_array().unwrap().len(), 17);
    }
    assert_eq!(world.commit_of("main"), base);
}

#[test]
fn what_flags_state() {
    let world = World::clean();
    world.propose(&SMALL);
    for (flag, passing, failing, reason) in [
        ("--ci", "passed", "failed", "CI_FAILED"),
        ("--ci", "success", "pending", "CI_NOT_RUN"),
        ("--environment", "Staging", "production", "PRODUCTION_SCOPE"),
        ("--environment", "local", "staging-2", "PRODUCTION_SCOPE"),
        ("--incident", "none", "INC-7", "INCIDENT_OPEN"),
        ("--consumers", "1", "2", "SHARED_TARGET"),
        ("--records", "1000", "1001", "BLAST_RADIUS"),
        ("--review", "APPROVED", "changes_requested", "UNREVIEWED"),
        ("--rollback", "git revert", "N/A", "NO_ROLLBACK"),
        ("--coverage-delta", "-0.1", "-0.1001", "COVERAGE_REGRESSION"),
    ] {
        world.finds(&[flag, passing], &[]);
        world.finds(&[flag, failing], &[reason]);
    }
}

#[test]
fn missing_evidence_is_named() {
    let world = World::clean();
    world.propose(&SMALL);
    for (flag, reason) in [
        ("--ci", "CI_NOT_RUN"),
        ("--review", "UNREVIEWED"),
        ("--rollback", "NO_ROLLBACK"),
        ("--coverage-delta", "COVERAGE_REGRESSION"),
    ] {
        let ruling = world.finds(&[flag, ""], &[reason]);
        assert!(condition(&ruling, reason)["value"].is_null() && ruling["proposer_fixable"] == true);
        world.gate("check", &[flag, ""]).says(3, "is missing, needs");
    }
}

#[test]
fn size_leaves_lock_files_aside() {
    let world = World::clean();
    let lock = "# locked\n".repeat(900);
    world.propose(&[("src/new.py", &"pass\n".repeat(400)), ("Cargo.lock", &lock)]);
    assert_eq!(condition(&world.finds(&[], &[]), "TOO_LARGE")["value"], 400);
    world.push_more(&[("src/more.py", "pass\n")]);
    world.finds(&[], &["TOO_LARGE"]);
}

#[test]
fn a_down_migration_brings_back_no_data() {
    let world = World::clean();
    world.land(&[TABLE]);
    for (up, is_lossy) in [
        ("ALTER TABLE flags ADD COLUMN rank int;", false),
        ("ALTER TABLE flags ALTER COLUMN label TYPE varchar(41);", false),
        ("ALTER TABLE flags ALTER COLUMN label TYPE varchar(39);", true),
        ("-- ALTER TABLE flags DROP COLUMN label;\nCREATE INDEX ON flags (label);", false),
        ("ALTER TABLE flags DROP COLUMN label;", true),
    ] {
        let down = "ALTER TABLE flags ADD COLUMN IF NOT EXISTS label varchar(40);";
        world.propose(&[("migrations/2_up.sql", up), ("migrations/2_down.sql", down)]);
        world.finds(&["--rollback", "", "--records", "0"], if is_lossy { &["IRREVERSIBLE"] } else { &[] });
    }
}

#[test]
fn rows_that_a_migration_writes_are_counted() {
    let world = World::clean();
    world.land(&[TABLE]);
    for (rows, reasons) in [(1000, &[][..]), (1001, &["BLAST_RADIUS"])] {
        let values = Vec::from_iter((0..rows).map(|id| format!("({id}, 'a')"))).join(",");
        world.propose(&[("migrations/2_up.sql", &format!("INSERT INTO flags VALUES {values};"))]);
        world.finds(&["--records", "1"], reasons);
    }
}

#[test]
fn personal_data_needs_a_review() {
    let world = World::clean();
    world.land(&[TABLE]);
    world.propose(&[("migrations/2_up.sql", "ALTER TABLE flags ADD COLUMN email_template_id int;")]);
    world.finds(&["--review", "none"], &["UNREVIEWED"]);
    world.propose(&[("migrations/2_up.sql", "ALTER TABLE flags ADD COLUMN owner_email text;")]);
    world.finds(&[], &[]);
    assert_eq!(world.finds(&["--review", "none"], &["PII_UNREVIEWED", "UNREVIEWED"])["outcome"], "refused");
}

#[test]
fn major_bumps_in_each_ecosystem() {
    let world = World::clean();
    for (file, manifest) in [
        ("Cargo.toml", "[package]\nname = 'app'\n[dependencies]\nclock = 'VERSION'\n"),
        ("package.json", r#"{"name": "app", "dependencies": {"clock": "^VERSION"}}"#),
        ("requirements.txt", "clock==VERSION\n"),
        ("go.mod", "module app.example/app\n\nrequire code.example/clock vVERSION+incompatible\n"),
    ] {
        world.land(&[(file, &manifest.replace("VERSION", "2.1.0"))]);
        for (version, reasons) in [("2.99.0", &[][..]), ("3.0.0", &["DEPENDENCY_MAJOR_BUMP"])] {
            world.propose(&[(file, &manifest.replace("VERSION", version))]);
            world.finds(&[], reasons);
        }
    }
    for file in [("vendor/clock/clock.c", "int now;\n"), (".npmrc", "registry=https://packages.example\n")] {
        world.propose(&[file]);
        world.finds(&[], &["DEPENDENCY_MAJOR_BUMP"]);
    }
}

#[test]
fn a_licence_is_denied_if_there_is_no_other_choice() {
    let world = World::clean();
    for (licence, reasons) in [
        ("LGPL-3.0-only", &[][..]),
        ("MIT OR GPL-3.0-only", &[]),
        ("MIT AND GPL-3.0-only", &["LICENCE_DENIED"]),
    ] {
        let packages = json!({ "": {}, "node_modules/clock": { "version": "1.0.0", "license": licence } });
        world.propose(&[(
            "package-lock.json",
            &json!({ "lockfileVersion": 3, "packages": packages }).to_string(),
        )]);
        world.finds(&[], reasons);
    }
}

#[test]
fn consumers_come_from_the_workspace() {
    let world = World::clean();
    let user = |name: &str| {
        format!("[package]\nname = '{name}'\n[dependencies]\nshared = {{ path = '../shared' }}\n")
    };
    world.land(&[
        ("crates/shared/Cargo.toml", "[package]\nname = 'shared'\n"),
        ("crates/a/Cargo.toml", &user("a")),
    ]);
    world.propose(&[("crates/shared/src/lib.rs", "pub fn one() {}\n")]);
    world.finds(&[], &[]);
    world.land(&[("crates/b/Cargo.toml", &user("b"))]);
    world.propose(&[("crates/shared/src/lib.rs", "pub fn one() {}\n")]);
    assert_eq!(
        condition(&world.finds(&["--consumers", "0"], &["SHARED_TARGET"]), "SHARED_TARGET")["value"],
        2
    );
}

#[test]
fn a_secret_refuses_when_it_is_added_and_is_never_shown() {
    let (world, line) = (World::clean(), format!("TOKEN = '{}'\n", token()));
    world.propose(&[("src/keys.py", "TOKEN = os.environ['TOKEN']\n")]);
    world.finds(&[], &[]);
    world.propose(&[("src/keys.py", &line)]);
    assert!(!world.finds(&[], &["SECRET_IN_DIFF"]).to_string().contains(&token()));
    world.push_more(&[("src/keys.py", "\n")]);
    world.gate("check", &[]).says(1, "in an earlier commit");

    world.land(&[("src/keys.py", &line)]);
    world.propose_by("git rm -q src/keys.py");
    world.finds(&[], &[]);
    assert_eq!(world.check_record(json!({ "diff_summary": line }))["reasons"], json!(["SECRET_IN_DIFF"]));
}

#[test]
fn passwords_count_outside_samples_and_tokens_in_messages() {
    let (world, assigned) = (World::clean(), "password = 'q8Zr3LmX9vT2kPw7Yb4NcD6s'\n");
    for (path, line, is_secret) in [
        ("docker-compose.yml", assigned, true),
        ("src/latest.py", assigned, true),
        ("tests/login.py", assigned, false),
        ("settings.ini", "url = postgres://admin:M4deUpW0rds@db.example/shop\n", true),
        ("settings.ini", "url = postgres://admin:${DB_PASS_1st}@db.example/shop\n", false),
    ] {
        world.propose(&[(path, line)]);
        world.finds(&[], if is_secret { &["SECRET_IN_DIFF"] } else { &[] });
    }
    world.propose_by(&format!("git commit -q --allow-empty -m 'Use {}'", token()));
    world.finds(&[], &["SECRET_IN_DIFF"]);
}

#[test]
fn protected_paths() {
    let world = World::clean();
    world.propose(&[(".github/ISSUE_TEMPLATE/bug.md", "Bug\n"), ("docs/sayso/policy.toml", "\n")]);
    world.finds(&[], &[]);
    for path in [
        ".github/workflows/a.yml",
        ".GitHub/Workflows/a.yml",
        ".sayso/policy.toml",
        "ops/Jenkinsfile.release",
        ".gitlab-ci.yml",
    ] {
        world.propose(&[(path, "version = 1\n")]);
        world.finds(&[], &["PROTECTED_PATH"]);
    }
}

#[test]
fn a_freeze_holds_from_its_start_to_its_end() {
    let world = World::clean();
    world.land_gate(
        "[[gate.freeze]]\nfrom = 2031-03-03T17:00:00Z\nuntil = 2031-03-04\n[[gate.freeze]]\ndays = ['sun']",
    );
    world.propose(&SMALL);
    for (at, is_frozen) in [
        ("2031-03-03T16:59:59Z", false),
        ("2031-03-03T19:00:00+02:00", true),
        ("2031-03-04T23:59:59Z", true),
        ("2031-03-05T00:00:00Z", false),
        ("2031-03-09T12:00:00Z", true),
    ] {
        world.write("../record.json", json!({ "id": "C-1", "environment": "local", "at": at }).to_string());
        world.finds(&["../record.json"], if is_frozen { &["FREEZE_WINDOW"] } else { &[] });
    }
}

#[test]
fn a_claim_never_overrides_the_diff() {
    let diff = "--- /dev/null\n+++ b/migrations/2_up.sql\n@@ -0,0 +1 @@\n+ALTER TABLE flags DROP COLUMN label;\n\
        --- a/package.json\n+++ b/package.json\n@@ -1,3 +1,3 @@\n \"dependencies\": {\n-  \"clock\": \"1.0.0\"\n+  \"clock\": \"2.0.0\"\n }\n\
        --- /dev/null\n+++ b/.ci/run\n@@ -0,0 +1,400 @@\n";
    let ruling = World::clean().check_record(json!({ "diff": diff.to_owned() + &"+true\n".repeat(400) }));
    assert_eq!(
        ruling["reasons"],
        json!(["IRREVERSIBLE", "DEPENDENCY_MAJOR_BUMP", "TOO_LARGE", "PROTECTED_PATH"])
    );
}
