use std::fs;
use std::path::Path;

use sayso_harness::claude_code::added_folders;
use serde_json::{Value, json};
use tempfile::TempDir;

fn listing(folders: Value) -> String {
    json!({ "permissions": { "additionalDirectories": folders } }).to_string()
}

/// The folders that the user's, the local and the committed settings add, with the temporary folder as `TMP`.
fn added(user: &str, local: &str, committed: &str) -> Vec<String> {
    let dir = TempDir::new().unwrap();
    let project = dir.path().join("project");
    fs::create_dir_all(project.join(".claude")).unwrap();
    fs::write(dir.path().join("settings.json"), user).unwrap();
    fs::write(project.join(".claude/settings.local.json"), local).unwrap();
    fs::write(project.join(".claude/settings.json"), committed).unwrap();
    let folders = added_folders(Path::new("/home/me"), dir.path(), &project);
    folders.iter().map(|folder| folder.replace(dir.path().to_str().unwrap(), "TMP")).collect()
}

#[test]
fn folders_come_from_the_persons_own_settings() {
    let user = format!("\u{feff}{}\r\n", listing(json!(["/data/", "~/notes", 7, ""])));
    let local = listing(json!(["../docs", "/data"]));
    assert_eq!(added(&user, &local, &listing(json!(["/etc"]))), ["/data", "/home/me/notes", "TMP/docs"]);
}

#[test]
fn unreadable_settings_add_nothing() {
    for text in ["", "{}", r#"{"permissions":{"additionalDirectories":["/a""#, &listing(json!("/a"))] {
        assert_eq!(added(text, text, ""), [""; 0]);
    }
    let empty = TempDir::new().unwrap();
    assert_eq!(added_folders(empty.path(), empty.path(), empty.path()), [""; 0]);
}
