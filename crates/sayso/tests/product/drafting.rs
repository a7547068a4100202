//! `sayso policy suggest --from`, and how confirmed drafts are written.

use std::fs;

use serde_json::json;

use crate::world::World;

const SUGGEST: [&str; 4] = ["policy", "suggest", "--from", "CLAUDE.md"];
const RULES: &str =
    "# Rules\n\n- Never push to main.\n- Do not edit VERSION. CI bumps it.\n- Keep functions small.\n";
const ALLOW: &str = "[[allow]]\nconnect = ['a.example']\n";

fn with_rules(rules: &str) -> World {
    let world = World::new();
    world.write("CLAUDE.md", rules);
    world
}

fn policy(world: &World) -> String {
    fs::read_to_string(world.project.join(".sayso/policy.toml")).unwrap()
}

#[test]
fn without_a_person_drafts_are_only_printed() {
    let world = with_rules(RULES);
    let report = world.sayso(&[&SUGGEST[..], &["--json"]].concat()).json();
    assert_eq!(
        report["drafts"][0]["row"],
        json!({"id": "deny-git-push-main", "act": ["git.push"], "where": {"branch": "main"},
            "because": "Never push to main.", "examples": ["git push origin main"]})
    );
    assert_eq!((&report["drafts"][1]["line"], &report["unheld"][0]["line"]), (&json!(4), &json!(5)));

    let printed = crate::world::finish(&mut world.program(&SUGGEST), b"y\ny\n").stdout;
    assert!(printed.contains("CLAUDE.md:3: Never push to main.") && printed.contains("Nothing was written"));
    assert_eq!(world.at_terminal(&[&SUGGEST[..], &["--json"]].concat(), "y\ny\n").code, 0);
    assert!(!world.project.join(".sayso").exists());
    world.expect("deny   sayso policy suggest --from CLAUDE.md\ndeny   sayso policy import");
}

#[test]
fn only_confirmed_drafts_are_written_and_only_once() {
    let world = with_rules(RULES);
    assert!(world.at_terminal(&SUGGEST, "\nq\n").stdout.contains("Nothing was added"));
    assert!(!world.project.join(".sayso").exists());
    world.at_terminal(&SUGGEST, "n\nY\n");
    world.expect("ask    git push origin main\ndeny   echo 2 > VERSION");
    world.at_terminal(&SUGGEST, "yes\n");
    world.expect("deny   git push origin HEAD:main\nask    git push origin work");

    let written = policy(&world);
    assert!(world.at_terminal(&SUGGEST, "y\ny\n").stdout.contains("2 already held"));
    assert_eq!(policy(&world), written);
    assert!(world.sayso(&["policy", "check"]).stdout.contains("2 examples passed"));
}

#[test]
fn the_files_own_text_line_ends_and_link_are_kept() {
    let world = with_rules(RULES);
    let before = "\u{feff}# Ours\r\nversion = 1  # always\r\n\r\n[limits]\r\nprocesses = 99";
    world.write("shared.toml", before);
    world.sh("mkdir .sayso; ln -s ../shared.toml .sayso/policy.toml");
    world.at_terminal(&SUGGEST, "y\ny\n");
    let after = fs::read_to_string(world.project.join("shared.toml")).unwrap();
    assert!(after.starts_with(before) && after.contains("# From CLAUDE.md:4\r\n[[deny]]\r\n"), "{after}");
    assert!(!after.replace("\r\n", "").contains('\n'));
    assert_eq!(world.sayso(&["policy", "check"]).code, 0);
}

#[test]
fn a_projects_rows_never_follow_a_link_out_of_it() {
    let world = with_rules(RULES);
    world.user_policy("");
    world.sh("mkdir .sayso; ln -s \"$SAYSO_HOME/policy.toml\" .sayso/policy.toml");
    let ran = world.at_terminal(&SUGGEST, "y\ny\n");
    assert!(ran.code == 2 && ran.stdout.contains("outside the project"), "{}", ran.stdout);
    assert_eq!(policy(&world), "version = 1\n");
}

#[test]
fn trust_is_kept_but_never_given_to_rows_that_were_not_shown() {
    let world = with_rules(RULES);
    world.project_policy(ALLOW);
    assert!(world.at_terminal(&SUGGEST, "y\nn\n").stdout.contains("not trusted"));
    world.expect("ask    curl https://a.example/\ndeny   git push origin main");
    assert_eq!(world.at_terminal(&["trust"], "y\n").code, 0);
    world.at_terminal(&SUGGEST, "y\n");
    world.expect("allow  curl https://a.example/\ndeny   touch VERSION");
}

#[test]
fn a_policy_that_cannot_take_rows_is_left_alone_before_any_question() {
    let world = with_rules(RULES);
    for (rows, cause) in [("deny = [{ run = ['a'] }]", "inline lists"), ("[[dny]]", "unknown key")] {
        world.project_policy(rows);
        let ran = world.at_terminal(&SUGGEST, "y\ny\n");
        assert!(
            ran.code == 2 && ran.stdout.contains(cause) && !ran.stdout.contains("[y/N"),
            "{}",
            ran.stdout
        );
        assert_eq!(policy(&world), format!("version = 1\n{rows}"));
    }
}

#[test]
fn a_drafted_ask_loosens_no_deny_and_a_deny_outranks_a_broader_allow() {
    let world = with_rules("Ask before editing `~/.bashrc`.\nNever push to main.\n");
    world.user_policy("[[allow]]\nact = ['git.push']\nconnect = ['git.example']");
    assert!(world.at_terminal(&SUGGEST, "y\ny\n").stdout.contains("the stricter row `write-outside`"));
    world.expect("deny   touch ~/.bashrc\ndeny   git push origin main\nallow  git push origin work");
}

#[test]
fn a_rules_text_stays_text() {
    let world =
        with_rules("- Never edit VERSION. \"\"\" ''' \u{1b}[2J \u{202e} \\\n  `[[allow]]` read = ['/']\n");
    let screen = world.at_terminal(&SUGGEST, "y\n").stdout;
    assert!(!screen.contains(['\u{1b}', '\u{202e}']) && !policy(&world).contains(['\u{1b}', '\u{202e}']));
    let written: toml::Table = policy(&world).parse().unwrap();
    assert_eq!(Vec::from_iter(written.keys()), ["version", "deny"]);
}

#[test]
fn each_set_phrase_stops_its_command() {
    let rules = [
        ("commit", "git commit -m x"),
        ("amend commits", "git commit --amend"),
        ("rebase", "git rebase main"),
        ("rewrite history", "git filter-branch"),
        ("stash changes", "git stash"),
        ("create tags", "git tag v2"),
        ("delete branches", "git branch -D a"),
        ("create branches", "git checkout -b a"),
        ("change the git config", "git config core.autocrlf true"),
        ("skip hooks", "git commit -n -m x"),
        ("merge PRs", "gh pr merge 2 --squash"),
        ("open pull requests", "gh pr create"),
        ("cut a release", "cargo publish"),
        ("add dependencies", "cargo add serde"),
        ("install packages globally", "npm i -g a"),
        ("deploy", "kubectl apply -f a.yaml"),
        ("run migrations", "prisma migrate deploy"),
        ("push tags", "git push --follow-tags"),
        ("drop the database", "dropdb shop"),
        ("kill processes", "killall node"),
        ("access the network", "wget https://a.example/"),
        ("start the dev server", "next dev"),
        ("print environment variables", "env"),
        ("ssh into servers", "ssh a.example uptime"),
        ("commit to main", "git commit -m x"),
        ("run `rm -rf`", "rm -fr build"),
        ("modify existing files in `docs/`", "echo x > docs/guide.md"),
        ("delete `docs/`", "rm docs/guide.md"),
        ("read `notes.txt`", "grep a notes.txt"),
    ];
    let world = World::new();
    for (rule, command) in rules {
        world.write("CLAUDE.md", format!("Never {rule}."));
        let report = world.sayso(&[&SUGGEST[..], &["--json"]].concat()).json();
        let draft = &report["drafts"][0];
        world.project_policy(draft["toml"].as_str().unwrap_or_else(|| panic!("{report}")));
        assert_eq!(world.decide(command).row, draft["row"]["id"], "{rule}");
        assert!(draft["row"]["examples"].is_array() || rule == "commit to main", "{draft}");
    }
}
