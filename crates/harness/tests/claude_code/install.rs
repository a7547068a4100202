use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use sayso_harness::{CLAUDE_CODE, Change, Mode, SettingsError, Status};
use serde_json::{Value, json};
use tempfile::TempDir;

fn install(file: &Path, program: &Path) -> Result<Change, SettingsError> {
    CLAUDE_CODE.hooks().install(file, program, Mode::Enforce)
}

fn uninstall(file: &Path) -> Result<Change, SettingsError> {
    CLAUDE_CODE.hooks().uninstall(file)
}

fn status(file: &Path) -> Result<Option<Status>, SettingsError> {
    CLAUDE_CODE.hooks().status(file)
}

fn sayso() -> &'static Path {
    Path::new("/bin/sayso")
}

fn settings(text: &str) -> (TempDir, PathBuf) {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("settings.json");
    fs::write(&file, text).unwrap();
    (dir, file)
}

fn read(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn hook(command: &str) -> Value {
    json!({ "type": "command", "command": command, "timeout": 30, "onFailure": "block" })
}

fn with_groups(groups: Value) -> Value {
    json!({ "hooks": { "PreToolUse": groups } })
}

fn with_other_hooks(mut values: Value, command: &str) -> Value {
    for event in ["PostToolUse", "PostToolUseFailure"] {
        let hook = json!({ "type": "command", "command": command, "timeout": 30 });
        values["hooks"][event] = json!([{ "matcher": "*", "hooks": [hook] }]);
    }
    values["hooks"]["UserPromptSubmit"] =
        json!([{ "hooks": [{ "type": "command", "command": command, "timeout": 30 }] }]);
    values["hooks"]["UserPromptExpansion"] = json!([{ "hooks": [hook(command)] }]);
    values["hooks"]["SessionEnd"] =
        json!([{ "hooks": [{ "type": "command", "command": command, "timeout": 3 }] }]);
    values
}

fn installed() -> Value {
    let command = "/bin/sayso hook claude-code";
    with_other_hooks(with_groups(json!([{ "matcher": "*", "hooks": [hook(command)] }])), command)
}

#[test]
fn only_install_creates_the_file() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join(".claude/settings.json");
    assert_eq!((status(&file).unwrap(), uninstall(&file).unwrap()), (None, Change::Unchanged));
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    assert_eq!([(); 2].map(|()| install(&file, sayso()).unwrap()), [Change::Added, Change::Unchanged]);
    assert_eq!(read(&file), installed());
    assert_eq!([(); 2].map(|()| uninstall(&file).unwrap()), [Change::Removed, Change::Unchanged]);
    assert_eq!(read(&file), json!({}));
}

#[test]
fn blank_and_marked_files_read_like_clean_ones() {
    for text in ["", " \n", "\u{feff}", "\u{feff}{\r\n}\r\n"] {
        let (_dir, file) = settings(text);
        install(&file, sayso()).unwrap();
        assert_eq!(read(&file), installed());
    }
}

#[test]
fn uninstall_gives_back_the_same_bytes() {
    let others =
        ["/sayso/gate hook claude-code", "echo sayso hook claude-code", "sayso hook claude-code2"].map(hook);
    let groups = json!([{ "matcher": "*", "hooks": others }, { "matcher": "Edit", "hooks": [] }]);
    for hooks in [
        json!({ "Stop": [], "PreToolUse": groups, "PostToolUse": groups, "Notification": [] }),
        json!({ "Stop": [] }),
    ] {
        let clean = format!("{:#}\n", json!({ "z": "é", "hooks": hooks, "b": [1, 0.5], "a": null }));
        for text in [clean.replace("  ", "\t"), clean.replace('\n', "\r\n"), clean] {
            let (_dir, file) = settings(&text);
            assert_eq!(install(&file, sayso()).unwrap(), Change::Added);
            assert_eq!(uninstall(&file).unwrap(), Change::Removed);
            assert_eq!(fs::read_to_string(&file).unwrap(), text);
        }
    }
}

#[test]
fn a_moved_program_is_updated_in_place() {
    let around = |command| with_groups(json!([{ "hooks": [hook("a"), hook(command), hook("b")] }]));
    let (_dir, file) = settings(&around("/old/sayso hook claude-code --policy p").to_string());
    assert_eq!(install(&file, sayso()).unwrap(), Change::Updated);
    let command = "/bin/sayso hook claude-code --policy p";
    assert_eq!(read(&file), with_other_hooks(around(command), command));
}

#[test]
fn an_installation_without_finish_hooks_counts_and_is_upgraded() {
    let (_dir, file) = settings(&with_groups(installed()["hooks"]["PreToolUse"].clone()).to_string());
    let before = status(&file).unwrap().unwrap();
    assert_eq!((before.program.as_path(), before.sees_endings), (sayso(), false));
    assert_eq!(install(&file, sayso()).unwrap(), Change::Updated);
    assert_eq!(status(&file).unwrap(), Some(Status { sees_endings: true, ..before }));
    assert_eq!(read(&file), installed());
}

#[test]
fn finish_hooks_left_alone_are_removed() {
    let (_dir, file) = settings(&with_other_hooks(json!({}), "sayso hook claude-code").to_string());
    assert_eq!(status(&file).unwrap(), None);
    assert_eq!((uninstall(&file).unwrap(), read(&file)), (Change::Removed, json!({})));
}

#[test]
fn weakened_hooks_are_reported_and_mended() {
    let weak = json!({ "type": "command", "command": "sayso hook claude-code" });
    let values = with_groups(
        json!([{ "matcher": "Bash", "hooks": [weak, hook("a")] }, { "matcher": "Read", "hooks": [weak] }]),
    );
    let (_dir, file) = settings(&values.to_string());
    let expected = |program: &str, sound| {
        Some(Status {
            program: program.into(),
            mode: Mode::Enforce,
            blocks_on_failure: sound,
            covers_every_tool: sound,
            sees_endings: sound,
        })
    };
    assert_eq!(status(&file).unwrap(), expected("sayso", false));
    assert_eq!(install(&file, sayso()).unwrap(), Change::Updated);
    assert_eq!(status(&file).unwrap(), expected("/bin/sayso", true));
    let groups = json!([{ "matcher": "Bash", "hooks": [hook("a")] }, installed()["hooks"]["PreToolUse"][0]]);
    assert_eq!(read(&file)["hooks"]["PreToolUse"], groups);
}

#[test]
fn an_awkward_path_is_one_shell_word() {
    let (_dir, file) = settings("");
    let program = Path::new("/Users/o'neil/my $tools/sayso");
    assert!(install(&file, Path::new("/bin/gate")).unwrap_err().to_string().contains("must hold `sayso`"));
    install(&file, program).unwrap();
    assert_eq!(status(&file).unwrap().unwrap().program, program);
}

#[test]
fn links_and_modes_are_kept() {
    let (dir, file) = settings("{}");
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    for (link, target) in [("link.json", "settings.json"), ("dangling.json", "dotfiles/new.json")] {
        let link = dir.path().join(link);
        symlink(target, &link).unwrap();
        install(&link, sayso()).unwrap();
        assert!(link.is_symlink());
        assert_eq!(read(&dir.path().join(target)), installed());
    }
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_broken_file_is_refused_and_kept() {
    for (text, line, cause) in [
        ("{\n\"a\": 1,\n}", 3, "trailing comma"),
        ("{\"hooks\": {\n\"PostToolUse\": 1}}", 2, "expected a sequence"),
        ("{\n// Mine\n}", 2, "no comments"),
        ("[]", 1, "an object of settings"),
        ("{\n\"hooks\": []}", 2, "`hooks` to be an object"),
        ("{\"hooks\": {},\n\"hooks\": {}}", 2, "duplicate field `hooks`"),
        ("{\"hooks\": {\n\n\"PreToolUse\": {}}}", 3, "expected a sequence"),
        ("{\"hooks\": {\"PreToolUse\": [\n\"x\"]}}", 2, "a list of `hooks`"),
        ("{\"hooks\": {\"PreToolUse\": [\n{\"command\": \"x\"}]}}", 2, "missing field `hooks`"),
    ] {
        let (_dir, file) = settings(text);
        for error in
            [install(&file, sayso()).unwrap_err(), uninstall(&file).unwrap_err(), status(&file).unwrap_err()]
        {
            let message = error.to_string();
            assert!(
                message.contains(&format!("settings.json:{line}: ")) && message.contains(cause),
                "{message}"
            );
        }
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}
