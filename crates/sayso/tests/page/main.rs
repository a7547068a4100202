//! The web page in Chromium, against a real service. The tests are the `*.test.mjs` files beside this one.
//!
//! `scripts/test` installs Node, Chromium and Playwright. Commands are only decided, and never run.
#![cfg(test)]
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn the_page_works_in_chromium() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/page");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let tests = Vec::from_iter(files.filter(|path| path.to_string_lossy().ends_with(".test.mjs")));
    assert!(!tests.is_empty());
    let output = Command::new("node")
        .args(["--test", "--test-reporter=spec", "--test-concurrency=2"])
        .args(tests)
        .env("SAYSO_PROGRAM", env!("CARGO_BIN_EXE_sayso"))
        .output()
        .expect("Node is missing: run scripts/test, which installs it");
    print!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "a test of the page failed");
}
