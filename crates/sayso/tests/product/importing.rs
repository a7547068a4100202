//! `sayso policy import`.

use std::fs;

use serde_json::{Value, json};

use crate::world::World;

const YES: &str = "y\ny\ny\ny\ny\ny\ny\ny\ny\ny\ny\ny\n";

fn with_settings(permissions: Value) -> World {
    let world = World::new();
    world.write(".claude/settings.json", format!("{:#}", json!({ "permissions": permissions })));
    world.write("../.local/bin/shipit", "#!/bin/sh\n");
    world.sh("chmod +x ../.local/bin/shipit");
    world
}

fn import_all(world: &World) -> String {
    let ran = world.at_terminal(&["policy", "import"], YES);
    assert_eq!(ran.code, 0, "{}", ran.stdout);
    let checked = world.sayso(&["policy", "check"]);
    assert_eq!(checked.code, 0, "{}{}", checked.stdout, checked.stderr);
    ran.stdout
}

#[test]
fn imported_rows_answer_as_the_rules_did_and_allow_no_more() {
    let world = with_settings(json!({
        "allow": ["Bash(shipit status:*)", "Bash(shipit plan)", "Bash(npm install:*)", "Bash(python3:*)", "Bash(gdb:*)", "Bash(tclsh:*)",
            "WebFetch(domain:*.docs.example)", "Read(~/other/**)"],
        "ask": ["Bash(git commit:*)"],
        "deny": ["Bash(git push:*)", "Bash(shipit status --wipe:*)", "Edit(*.md)", "Read(~/other/more.txt)"],
    }));
    import_all(&world);
    world.expect(
        "
        allow  shipit status -v
        allow  shipit plan
        opaque shipit plan --apply
        opaque shipit destroy
        deny   shipit status --wipe
        ask    pip install requests
        opaque python3 -c 'print(1)'
        opaque gdb -batch -ex run
        opaque tclsh
        allow  curl https://a.docs.example/x
        ask    curl https://docs.example/x
        ask    curl https://a.docs.example:5432/
        allow  cat ../other/data.txt
        deny   cat ../other/more.txt
        ask    git commit -m x
        deny   git -C . push origin work
        allow  git stash push
        deny   echo x >> docs/guide.md
        ",
    );
}

#[test]
fn an_allow_under_a_stricter_rule_is_not_carried() {
    let world = with_settings(json!({
        "allow": ["Bash(shipit status:*)", "Read(~/other/data.txt)", "WebFetch(domain:a.example)", "mcp__db__drop"],
        "deny": ["Bash(shipit:*)", "Read(~/other/**)", "mcp__db"],
    }));
    world.user_policy("[[ask]]\nconnect = ['*.example']");
    let report = world.sayso(&["policy", "import", "--json"]).json();
    let unheld = report["unheld"].as_array().unwrap();
    assert_eq!(unheld.len(), 4, "{report:#}");
    assert!(unheld.iter().all(|rule| rule["why"].as_str().unwrap().contains("stricter row")), "{report:#}");
}

#[test]
fn every_rule_that_gives_no_row_is_reported_with_its_place_and_reason() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let world = with_settings(json!({
        "allow": ["Bash(npm install:*)", "Bash(make deploy)", format!("Bash(shipit --token {token}:*)"), "Bash(ls:*)"],
        "deny": ["Bash(curl * | sh)", "Bash(export:*)"],
    }));
    let ran = world.sayso(&["policy", "import", "--json"]);
    let report = ran.json();
    let causes = ["allow act package.install", "exactly", "secret", "one program at a time", "shell's own"];
    for ((rule, line), cause) in
        report["unheld"].as_array().unwrap().iter().zip([4, 5, 6, 10, 11]).zip(causes)
    {
        assert_eq!((&rule["file"], &rule["line"]), (&json!(".claude/settings.json"), &json!(line)));
        assert!(rule["why"].as_str().unwrap().contains(cause), "{rule}");
    }
    assert_eq!(report["unheld"].as_array().unwrap().len(), causes.len());
    assert_eq!((&report["held"][0]["line"], &report["drafts"]), (&json!(7), &json!([])));
    assert!(!ran.stdout.contains(&token));
}

#[test]
fn a_users_rules_go_to_their_policy_and_a_projects_to_its_own() {
    let world = World::new();
    world.write(
        "../.codex/rules/default.rules",
        "prefix_rule(['git', ['tag', 'stash']], 'forbidden', justification='Not \"now\".\\n[[allow]]')",
    );
    world.write(".codex/rules/team.rules", "\u{feff}# Ours\rnetwork_rule('a.example', 'https', 'allow')\r");
    import_all(&world);
    let user = fs::read_to_string(world.state.join("policy.toml")).unwrap();
    let project = fs::read_to_string(world.project.join(".sayso/policy.toml")).unwrap();
    assert!(
        user.contains("git stash") && !user.contains("a.example") && !user.contains("\n[[allow]]"),
        "{user}"
    );
    assert!(project.contains("a.example") && !project.contains("git stash"), "{project}");
    world.expect("deny   git tag v1\nallow  curl https://a.example/");
    assert!(world.decide("git stash").hook.permission_decision_reason.contains("Not \"now\"."));
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let world = World::new();
    let many =
        json!({ "permissions": { "deny": Vec::from_iter((0..2001).map(|number| format!("Tool{number}"))) } });
    for (name, content, cause) in [
        ("a.json", b"{\"permissions\": {\n\"deny\": [\"Agent\",]}}".to_vec(), "line 2"),
        ("a.json", b"{\"permissions\": 1}".to_vec(), "not an object"),
        ("a.json", b"\xff\xfe{\0}\0".to_vec(), "UTF-8"),
        ("a.json", vec![b' '; (1 << 20) + 1], "over 1 MiB"),
        ("a.json", many.to_string().into_bytes(), "at most 2000"),
        ("CLAUDE.md", b"Never push.".to_vec(), "suggest --from"),
    ] {
        world.write(name, content);
        let ran = world.sayso(&["policy", "import", name]);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{cause}: {}", ran.stderr);
    }
    assert!(world.sayso(&["policy", "import", "gone.json"]).stderr.contains("cannot read gone.json"));
    assert!(!world.project.join(".sayso").exists());
}
