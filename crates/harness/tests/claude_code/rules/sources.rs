use std::fs;

use sayso_core::Decision;
use sayso_harness::OwnRule;

use super::{Machine, PROJECT_SETTINGS, USER_SETTINGS, listing};

#[test]
fn every_layer_is_read_and_named() {
    for file in [
        "managed/managed-settings.json",
        "managed/managed-settings.d/10-team.json",
        "home/.claude/remote-settings.json",
        USER_SETTINGS,
        PROJECT_SETTINGS,
        "repo/project/.claude/settings.local.json",
        "repo/.claude/settings.local.json",
    ] {
        let machine = Machine::with(file, "ask", "Bash(ls)");
        let expected = OwnRule { decision: Decision::Ask, rule: "Bash(ls)".into(), file: machine.path(file) };
        assert_eq!(machine.running("ls"), Some(expected));
    }
    for file in ["managed/managed-settings.d/.hidden.json", "managed/managed-settings.d/old.json.bak"] {
        assert_eq!(Machine::with(file, "ask", "Bash(ls)").running("ls"), None);
    }
}

#[test]
fn a_worktree_has_the_local_settings_of_its_main_checkout() {
    let machine = Machine::with("main/.claude/settings.local.json", "deny", "Bash(ls)");
    assert_eq!(machine.running("ls"), None);
    machine.write("repo/project/.git", "gitdir: ../../main/.git/worktrees/project\n");
    machine.write("main/.git/worktrees/project/commondir", "../..\n");
    assert_eq!(machine.running("ls").unwrap().file, machine.path("main/.claude/settings.local.json"));
}

#[test]
fn deny_beats_ask_in_any_layer() {
    let machine = Machine::with("managed/managed-settings.json", "ask", "Bash");
    machine.write(USER_SETTINGS, &listing("deny", "Bash(rm *)"));
    let decisions = ["ls; rm a", "ls"].map(|command| machine.running(command).unwrap().decision);
    assert_eq!(decisions, [Decision::Deny, Decision::Ask]);
}

#[test]
fn marked_files_count_and_broken_ones_hide_no_other() {
    let machine = Machine::new();
    machine.write(USER_SETTINGS, "\u{feff}{\r\n\"permissions\": {\"ask\": [7, \"Bash\"]}\r\n}\r\n");
    fs::create_dir_all(machine.path("managed/managed-settings.json")).unwrap();
    for text in ["", "[]", r#"{"permissions": {"deny": ["Bash",]}}"#, r#"{"permissions": {"deny": 1}}"#] {
        machine.write(PROJECT_SETTINGS, text);
        assert_eq!(machine.running("ls").unwrap().file, machine.path(USER_SETTINGS));
    }
}
