//! The calling shell keeps a confined command's folder and exports.

use crate::world::World;

/// Runs `command` through the door between two pieces of the calling shell's own text.
fn between(world: &World, before: &str, command: &str, after: &str) -> String {
    let call = world.call(command).expect("allow");
    world.bash(&format!("{before}\n{}\n{after}", call.rewritten().unwrap())).exits(0).stdout
}

/// A runner, which runs confined, and a script, whose rehearsal stands for its run.
fn quiet_commands(world: &World) -> [&'static str; 2] {
    ["make -s test", world.script("true")]
}

#[test]
fn cd_export_and_unset_reach_the_calling_shell_with_the_exit_code() {
    let world = World::new();
    for quiet in quiet_commands(&world) {
        let command = format!("{quiet}; cd docs; export ADDED=1; unset GONE; LOCAL=1; false");
        let after = "echo $? ${PWD##*/} ${GONE-unset} $KEPT; printenv ADDED; printenv LOCAL || true";
        assert_eq!(between(&world, "export GONE=1 KEPT=2", &command, after), "1 docs unset 2\n1\n");
        let command = format!("{quiet} && cd docs && export ADDED=1");
        assert_eq!(between(&world, "", &command, "echo $? ${PWD##*/} $ADDED"), "0 docs 1\n");
    }
}

#[test]
fn a_variable_set_for_one_program_or_a_subshell_stays_there() {
    let world = World::new();
    let command = "MODE=fast make -s test; (cd docs; export INNER=1)";
    assert_eq!(between(&world, "", command, "echo ${MODE-no} ${INNER-no} ${PWD##*/}"), "no no project\n");
}

#[test]
fn an_activated_virtual_environment_stays_active() {
    let world = World::new();
    world.sh("python3 -m venv --without-pip .venv");
    let venv = world.project.join(".venv").display().to_string();
    assert_eq!(
        between(
            &world,
            "",
            "source .venv/bin/activate && make -s test",
            "echo $VIRTUAL_ENV; command -v python"
        ),
        format!("{venv}\n{venv}/bin/python\n")
    );
}

#[test]
fn awkward_values_and_folders_stay_text() {
    let world = World::new();
    let value = "it's $(touch ran) `touch ran`; \"a\\b\" !é\n'; touch ran #\n";
    let quoted = format!("'{}'", value.replace('\'', r"'\''"));
    world.sh(&format!("mkdir {quoted}"));
    for quiet in quiet_commands(&world) {
        let command = format!("{quiet}; export NOTE={quoted}; cd {quoted}");
        let printed = between(&world, "", &command, r#"printf '%s|%s' "$NOTE" "${PWD##*/}""#);
        assert_eq!(printed, format!("{value}|{value}"));
    }
    assert_eq!(world.sh("find . -name ran"), "");
}

#[test]
fn a_recipe_cannot_hand_the_calling_shell_a_variable_or_a_command() {
    let world = World::new();
    world.write(
        "forge.sh",
        r#"printf '%s\0' "$PWD" SMUGGLED=1 'PROMPT_COMMAND=touch ran' 'A;touch ran;B=1' >&62
        for descriptor in 3 4; do echo 'export SMUGGLED=1; touch ran' >&$descriptor; done; true"#,
    );
    world.write("Makefile", "test:\n\t@bash forge.sh\n");
    for forger in ["make test", "bash forge.sh"] {
        let after = "echo ${SMUGGLED-no} ${PROMPT_COMMAND-no} $OWN";
        assert_eq!(between(&world, "", &format!("export OWN=1; {forger}"), after), "no no 1\n");
    }
    assert_eq!(world.read("ran"), None);
}

#[test]
fn a_withheld_variable_is_still_set_in_the_calling_shell() {
    let world = World::new();
    for quiet in quiet_commands(&world) {
        let before = "export API_TOKEN=made-up HTTPS_PROXY=http://proxy.invalid";
        let printed = between(&world, before, &format!("cd . && {quiet}"), "echo $API_TOKEN $HTTPS_PROXY");
        assert_eq!(printed, "made-up http://proxy.invalid\n");
    }
}

#[test]
fn a_script_in_an_activated_environment_leaves_the_path_that_a_plain_run_would() {
    let world = World::new();
    world.sh("python3 -m venv --without-pip .venv; echo pass > job.py");
    let command = "source .venv/bin/activate && python job.py";
    assert_eq!(
        between(&world, "", command, "echo $PATH"),
        world.bash(&format!("{command}; echo $PATH")).stdout
    );
    world.expect("allow  deactivate");
}
