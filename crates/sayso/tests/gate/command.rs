//! Applying by the policy's command. It only writes in the scratch project.

use std::fs;

use serde_json::json;

use crate::project::{SMALL, record};
use crate::world::{Ran, World, finish};

const SECRET: &str = "made-up-and-plain";

fn deploying(command: &str) -> World {
    let world = World::clean();
    world.land(&[("Makefile", "build:\n\t@echo \"using $$SAYSO_CREDENTIAL$$DEPLOY_TOKEN\"\n\t@echo \"$$SAYSO_CHANGE $$SAYSO_CREDENTIAL\" >> deployed\n")]);
    world.user_policy(&format!(
        "[[allow]]\nenv = ['SAYSO_CREDENTIAL']\n[gate]\ncommand = '{command}'\ncredentials = ['env:DEPLOY_TOKEN']"
    ));
    world
}

fn apply(world: &World, credential: &str) -> Ran {
    world.write("../record.json", record(json!({ "credential": credential })).to_string());
    finish(
        world.program(&["gate", "apply", "../record.json"]).env("DEPLOY_TOKEN", SECRET).env("OTHER", "other"),
        b"",
    )
}

#[test]
fn the_command_gets_the_credential_and_nothing_shows_it() {
    let world = deploying("make build");
    let ran = apply(&world, "env:DEPLOY_TOKEN");
    ran.says(0, "using [masked]\n");
    apply(&world, "env:DEPLOY_TOKEN").says(1, "applied already");
    assert_eq!(fs::read_to_string(world.project.join("deployed")).unwrap(), format!("C-1 {SECRET}\n"));
    assert!(!(ran.stdout + &ran.stderr).contains(SECRET));
    assert_eq!(world.sh(&format!("grep -rl {SECRET} \"$SAYSO_HOME\" || true")), "");
}

#[test]
fn a_record_cannot_choose_another_secret() {
    let world = deploying("make build");
    for credential in ["env:OTHER", "file:~/.aws/credentials", SECRET] {
        let ran = apply(&world, credential);
        ran.says(1, "is not one of the references");
        assert!(!ran.stderr.contains(SECRET));
    }
    assert!(!world.project.join("deployed").exists());
}

#[test]
fn the_command_goes_through_the_door() {
    let world = deploying("echo changed >> ~/.bashrc");
    apply(&world, "env:DEPLOY_TOKEN").says(1, "the door did not run the command");
    assert_eq!(world.sh("cat ~/.bashrc"), "# profile\n");
}

#[test]
fn a_command_that_fails_is_reported() {
    apply(&deploying("false"), "env:DEPLOY_TOKEN").says(1, "ended with 1");
}

#[test]
fn the_command_runs_only_on_the_commit_that_was_decided() {
    let world = deploying("make build");
    world.propose(&SMALL);
    world.gate("apply", &[]).says(1, "so check out");
    world.sh("git checkout -q change; touch GNUmakefile");
    world.gate("apply", &[]).says(1, "holds what is not in");
    world.sh("rm GNUmakefile");
    world.gate("apply", &["--range", &format!("{}..change", world.commit_of("main"))]).says(2, "as `target`");
    assert!(!world.project.join("deployed").exists());
    world.gate("apply", &[]).says(0, "the command has run");
}

#[test]
fn a_base_that_has_moved_on_stops_the_command() {
    let world = deploying("make build");
    world.land_gate("target = 'main'");
    world.propose(&SMALL);
    let range = format!("{}..change", world.commit_of("main"));
    world.land_gate("target = 'main'\n[[gate.freeze]]\nfrom = 2020-01-01");
    world.sh("git checkout -q change");
    world.gate("apply", &["--range", &range]).says(1, "the change was decided against");
}

#[test]
fn the_commands_recipes_are_protected() {
    let world = deploying("make build");
    world.propose(&[("Makefile", "build:\n\ttrue\n")]);
    world.finds(&[], &["PROTECTED_PATH"]);
}
