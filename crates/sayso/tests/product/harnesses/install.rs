//! `install`, `uninstall` and `doctor`.

use std::fs;

use serde_json::{Value, json};

use super::HARNESSES;
use crate::world::{World, finish};

impl World {
    fn home_file(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap()
    }

    /// The status and the detail.
    fn diagnosis(&self, harness: &str) -> String {
        let report = self.sayso(&["doctor", "--json"]).json();
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == harness);
        check.map_or(String::new(), |check| {
            format!("{} {}", check["status"].as_str().unwrap(), check["detail"])
        })
    }

    #[track_caller]
    fn change(&self, arguments: &[&str]) -> Value {
        self.sayso(&[arguments, &["--json"]].concat()).json()["change"].take()
    }
}

#[test]
fn each_hook_can_be_installed_switched_to_watching_and_removed() {
    let world = World::new();
    for harness in HARNESSES {
        for (arguments, change, diagnosis) in [
            (&["install", harness][..], "added", "ok "),
            (&["install", harness], "unchanged", "ok "),
            (&["install", harness, "--watch"], "updated", "only watches"),
            (&["install", harness], "updated", "ok "),
            (&["uninstall", harness], "removed", "not installed"),
            (&["uninstall", harness], "unchanged", "not installed"),
        ] {
            assert_eq!(world.change(arguments), change, "{arguments:?}");
            let found = world.diagnosis(harness);
            assert!(found.contains(diagnosis) && !found.starts_with("fault"), "{arguments:?}: {found}");
        }
    }
    assert_eq!(world.sh("cd ~; grep -rl sayso .codex .gemini .config .cursor .copilot || true"), "");
}

#[test]
fn the_documented_files_are_written_for_cursor_and_copilot() {
    let world = World::new();
    let hook = |harness, file| {
        world.sayso(&["install", harness]);
        let settings: Value = serde_json::from_str(&world.home_file(file)).unwrap();
        assert_eq!(settings["version"], 1);
        (
            settings["hooks"]["preToolUse"].clone(),
            format!("{} hook {harness}", shlex::try_quote(env!("CARGO_BIN_EXE_sayso")).unwrap()),
        )
    };
    let (found, command) = hook("cursor", ".cursor/hooks.json");
    assert_eq!(found, json!([{ "type": "command", "command": command, "timeout": 30, "failClosed": true }]));
    let (found, command) = hook("copilot", ".copilot/hooks/sayso.json");
    assert_eq!(found, json!([{ "type": "command", "bash": command, "timeoutSec": 30 }]));
}

#[test]
fn with_no_name_every_harness_that_is_present_is_hooked() {
    let world = World::new();
    let install =
        || finish(world.program(&["install", "--json"]).env("PATH", world.project.join("bin")), b"");
    let ran = install();
    assert!(ran.code == 2 && ran.stderr.contains("name one of claude-code, codex"), "{}", ran.stderr);

    world.write("../.codex/hooks.json", "{");
    world.write("../.cursor/mcp.json", "{}");
    world.write("bin/opencode", "");
    let ran = install();
    assert!(ran.code == 2 && ran.stderr.contains("hooks.json:1"), "{}", ran.stderr);
    let reports = ran.json()["harnesses"].take();
    let changes = Vec::from_iter(
        reports.as_array().unwrap().iter().map(|report| json!([report["harness"], report["change"]])),
    );
    assert_eq!(changes, [json!(["codex", null]), json!(["opencode", "added"]), json!(["cursor", "added"])]);
    assert!(world.diagnosis("codex").starts_with("note"));

    world.write("../.codex/hooks.json", "");
    assert_eq!(world.sayso(&["uninstall"]).code, 0);
    assert!(world.diagnosis("cursor").contains("not installed"));
}

#[test]
fn doctor_notices_a_hook_that_is_installed_but_off() {
    for (harness, damage, cause) in [
        ("codex", "rm ~/.codex/config.toml", "is not trusted"),
        ("codex", "sed -i.old 's/30/31/' ~/.codex/hooks.json", "has changed"),
        ("gemini", "sed -i.old 's/30000/30/' ~/.gemini/settings.json", "or is slow"),
        ("codex", "echo 'enabled = false' >> ~/.codex/config.toml", "is disabled"),
        ("codex", "mkdir .codex; echo 'features.hooks = false' > .codex/config.toml", "features.hooks"),
        (
            "codex",
            r#"sed -i.old '2s/$/"Stop": [{"hooks": [{"type": "http"}]}],/' ~/.codex/hooks.json"#,
            "`http`",
        ),
        (
            "gemini",
            r#"mkdir .gemini; echo '{"hooksConfig": {"enabled": false}}' > .gemini/settings.json"#,
            "enabled",
        ),
        (
            "gemini",
            r#"sed -i.old 's/"type"/"name": "gate", &/; 1s/$/"hooksConfig": {"disabled": ["gate"]},/' ~/.gemini/settings.json"#,
            "disabled",
        ),
        ("gemini", r#"sed -i.old 's/"\.\*"/"read_file"/' ~/.gemini/settings.json"#, "every tool"),
        ("gemini", r#"echo "{\"$HOME\": \"DO_NOT_TRUST\"}" > ~/.gemini/trustedFolders.json"#, "untrusted"),
        ("opencode", "echo '}' >> ~/.config/opencode/plugins/sayso.js", "broken plugin"),
        ("cursor", "sed -i.old 's/true/false/' ~/.cursor/hooks.json", "when it fails"),
        ("cursor", r#"sed -i.old 's|"/|"/gone/|' ~/.cursor/hooks.json"#, "is gone"),
        (
            "copilot",
            r#"mkdir -p .github/copilot; echo '{"disableAllHooks": true}' > .github/copilot/settings.json"#,
            "disableAllHooks",
        ),
    ] {
        let world = World::new();
        world.sayso(&["install", harness]);
        world.sh(damage);
        let found = world.diagnosis(harness);
        assert!(found.starts_with("fault") && found.contains(cause), "{damage}: {found}");
        if found.contains("`sayso install") {
            world.sayso(&["install", harness]);
            assert!(world.diagnosis(harness).starts_with("ok"), "{damage}");
        }
    }
}

#[test]
fn comments_and_line_endings_survive() {
    let gemini = "// Mine\n{\n  \"hooks\": {\n    \"BeforeTool\": [\n      // Also mine\n      { \"hooks\": [] }\n    ]\n  } /* last */\n}\n";
    let codex = "# Mine\nmodel = 'x' # too\n\n[features]\napps = false\n";
    for (harness, file, clean) in
        [("gemini", ".gemini/settings.json", gemini), ("codex", ".codex/config.toml", codex)]
    {
        for text in [clean.to_owned(), clean.replace('\n', "\r\n"), format!("\u{feff}{clean}")] {
            let world = World::new();
            world.write(world.home.join(file), &text);
            assert_eq!(world.change(&["install", harness]), "added");
            assert!(world.diagnosis(harness).starts_with("ok"));
            assert_eq!(world.change(&["uninstall", harness]), "removed");
            assert_eq!(world.home_file(file), text.trim_start_matches('\u{feff}'));
        }
    }
}

#[test]
fn what_would_be_lost_is_refused_and_kept() {
    let commented =
        "{\"hooks\": {\"AfterTool\": [{\"hooks\": [\n// Mine\n{\"command\": \"/old/sayso hook gemini\"}]}]}}";
    for (harness, file, text, cause) in [
        ("gemini", ".gemini/settings.json", commented, "settings.json:2: this comment"),
        ("codex", ".codex/config.toml", "a = 1\n[b\n", "config.toml:2"),
        ("codex", ".codex/config.toml", "a = 1\nhooks = 2\n", "config.toml:2"),
        ("opencode", ".config/opencode/plugins/sayso.js", "export {}", "not Sayso's plugin"),
        ("cursor", ".cursor/hooks.json", "{\"hooks\": {\n\"preToolUse\": [1]}}", "hooks.json:2"),
    ] {
        let world = World::new();
        world.write(world.home.join(file), text);
        let before = world.sh("cd ~; find .[cg]* -type f -exec cksum {} +");
        let ran = world.sayso(&["install", harness]);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
        assert_eq!(world.sh("cd ~; find .[cg]* -type f -exec cksum {} +"), before);
    }
}

#[test]
fn the_users_other_codex_hooks_keep_their_trust_when_they_move() {
    let world = World::new();
    world.sayso(&["install", "codex"]);
    let mut settings: Value = serde_json::from_str(&world.home_file(".codex/hooks.json")).unwrap();
    let own = json!({ "hooks": [{ "type": "command", "command": "mine" }] });
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().push(own);
    world.write("../.codex/hooks.json", settings.to_string());
    let file = world.home.join(".codex/hooks.json");
    let record = |group| {
        format!("[hooks.state.\"{}:pre_tool_use:{group}:0\"]\ntrusted_hash = \"mine\"\n", file.display())
    };
    world.write("../.codex/config.toml", world.home_file(".codex/config.toml") + &record(1));

    world.sayso(&["uninstall", "codex"]);
    assert_eq!(world.home_file(".codex/config.toml").trim_start(), record(0));
}

#[test]
fn install_is_seen_by_doctor_and_undone_by_uninstall() {
    let world = World::new();
    world.write("../.claude/settings.json", "{\"model\": \"x\"}");
    let hook_status = || {
        world.sayso(&["doctor", "--json"]).json()["checks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|check| check["name"] == "claude-code")
            .unwrap()["status"]
            .clone()
    };
    assert_eq!(hook_status(), "note");
    for change in ["added", "unchanged"] {
        assert_eq!(world.sayso(&["install", "claude-code", "--json"]).json()["change"], change);
    }
    assert_eq!((hook_status(), world.sayso(&["doctor"]).code), (json!("ok"), 0));
    world.write("../.claude/remote-settings.json", "{\"allowManagedHooksOnly\": true}");
    assert_eq!(hook_status(), "fault");
    world.write("../.claude/remote-settings.json", "{}");
    world.write(".claude/settings.json", "{\"disableAllHooks\": true}");
    assert_eq!((hook_status(), world.sayso(&["doctor"]).code), (json!("fault"), 1));
    assert_eq!(world.sayso(&["uninstall", "claude-code"]).code, 0);
    assert_eq!(
        serde_json::from_str::<Value>(&world.sh("cat ~/.claude/settings.json")).unwrap(),
        json!({"model": "x"})
    );
}
