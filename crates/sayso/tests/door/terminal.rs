//! At a terminal the command has it, and an ask is put to the person.

use crate::site::{SAYSO, Site};
use crate::world::{Ran, finish};

pub const PROMPT: &str = "[y/N]";

/// Runs `sayso run` on a terminal, and types `keys` when `cue` shows. The screen is the output.
pub fn at_terminal(site: &Site, cue: &str, keys: &str, arguments: &[&str]) -> Ran {
    let driver = ["python3", "-c", include_str!("programs/terminal.py"), cue, keys, SAYSO, "run"];
    finish(&mut site.command(&[&driver, arguments].concat()), b"")
}

#[test]
fn the_command_has_the_terminal() {
    let site = Site::new();
    site.write(
        "recipe.sh",
        "test -t 0; test -t 1; test -t 2; echo name? > /dev/tty; read name; echo hello $name",
    );
    let ran = at_terminal(&site, "name?", "Ada\n", &["make test"]);
    assert_eq!(ran.passed(), "name?\nAda\nhello Ada\n");
}

#[test]
fn the_terminal_has_a_name() {
    let site = Site::new();
    site.write("recipe.sh", "name=$(tty); echo hello > $name");
    assert_eq!(at_terminal(&site, "", "", &["make test"]).passed(), "hello\n");
}

#[test]
fn control_c_reaches_the_command() {
    let site = Site::new();
    // GNU make fails with "No child processes" if its recipe ends before its own handler has run.
    site.write("recipe.sh", "trap 'echo interrupted; sleep 1; exit' INT; echo ready; read line");
    let ran = at_terminal(&site, "ready", "\x03", &["make test"]);
    assert_eq!((ran.code, ran.stdout.matches("interrupted").count()), (130, 1), "{}", ran.shown());
}

#[test]
fn a_yes_runs_the_command_once() {
    let site = Site::new();
    let ran = at_terminal(&site, PROMPT, "y\n", &["cat .env"]);
    assert!(ran.passed().ends_with("API_KEY=made-up\n"), "{}", ran.shown());
    assert_eq!(site.ledger("answer")[0]["answer"], "once");
    assert_eq!(site.run("cat .env").code, 126);
}

#[test]
fn a_yes_opens_only_what_was_asked() {
    let site = Site::new();
    site.write("recipe.sh", "cat ~/.aws/credentials");
    let ran = at_terminal(&site, PROMPT, "y\n", &["cat ~/other/more.txt; make test"]);
    assert!(ran.stdout.contains("more\nsayso: refused to read ~/.aws/credentials"), "{}", ran.shown());
    assert!(!ran.stdout.contains("made-up"));
}

#[test]
fn anything_but_a_yes_runs_nothing() {
    let site = Site::new();
    for keys in ["n\n", "\n", "yeah, no\n", "\x04"] {
        let ran = at_terminal(&site, PROMPT, keys, &["touch ran; cat .env"]);
        assert_eq!((ran.code, site.has("ran")), (126, false), "{}", ran.shown());
    }
    let answers = site.ledger("answer");
    assert_eq!(answers.iter().filter(|entry| entry["answer"] == "refuse").count(), 4);
}

#[test]
fn a_deny_is_not_put_to_the_person() {
    let ran = at_terminal(&Site::new(), PROMPT, "y\n", &["echo more >> ~/.bashrc"]);
    assert!(ran.code == 126 && !ran.stdout.contains(PROMPT), "{}", ran.shown());
}
