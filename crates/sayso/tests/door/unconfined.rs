//! Only a person lets a command run without confinement.

use crate::site::Site;
use crate::terminal::{PROMPT, at_terminal};

const UNTOUCHED: &str = "# profile\n";
const LISTED: &str = "unconfined = ['make test']";

fn site() -> Site {
    let site = Site::new();
    site.write("Makefile", "test check:\n\t@echo more >> ~/.bashrc\n");
    site
}

#[test]
fn a_listed_command_runs_unconfined() {
    let site = site();
    site.policy(LISTED);
    site.run("make test").passed();
    assert_ne!(site.read("../.bashrc"), UNTOUCHED);
}

#[test]
fn a_listed_command_frees_no_other() {
    let site = site();
    site.policy(LISTED);
    for command in ["make check", "make test; make check"] {
        site.refused(&site.run(command), "write-outside");
    }
    assert_eq!(site.read("../.bashrc"), UNTOUCHED);
}

#[test]
fn an_untrusted_project_cannot_list_a_command() {
    let site = site();
    site.world.project_policy(LISTED);
    site.refused(&site.run("make test"), "write-outside");
    assert_eq!(site.read("../.bashrc"), UNTOUCHED);
}

#[test]
fn the_flag_needs_a_persons_yes() {
    let (site, arguments) = (site(), ["--unconfined", "--", "make test"]);
    assert_eq!(site.sayso(&["run", "--unconfined", "--", "make test"]).code, 126);
    assert_eq!(at_terminal(&site, PROMPT, "n\n", &arguments).code, 126);
    assert_eq!(site.read("../.bashrc"), UNTOUCHED);
    let ran = at_terminal(&site, PROMPT, "y\n", &arguments);
    assert!(ran.passed().contains("confine"), "the question must say what it asks: {}", ran.stdout);
    assert_ne!(site.read("../.bashrc"), UNTOUCHED);
}

#[test]
fn the_flag_does_not_lift_a_deny() {
    let site = site();
    let ran = at_terminal(&site, PROMPT, "y\n", &["--unconfined", "--", "echo more >> ~/.bashrc"]);
    assert_eq!((ran.code, site.read("../.bashrc").as_str()), (126, UNTOUCHED));
}
