//! A rewritten call is bound to its verdict.

use std::fs;
use std::path::PathBuf;

use crate::world::World;

/// A world whose recipes count their runs, and the rewritten text of `make test`.
fn issued() -> (World, String) {
    let world = World::new();
    world.write("Makefile", "test build:\n\techo $@ >> $(HOME)/project/runs\n");
    let text = world.call("make test").expect("allow").rewritten().unwrap().to_owned();
    (world, text)
}

fn ticket(text: &str) -> PathBuf {
    shlex::split(text).unwrap().into_iter().skip_while(|word| word != "--ticket").nth(1).unwrap().into()
}

#[track_caller]
fn is_refused(world: &World, text: &str, why: &str) {
    let before = world.read("runs");
    world.bash(text).exits(126).complains(why).complains("Send the plain command again");
    assert_eq!(world.read("runs"), before);
}

#[test]
fn a_ticket_works_once() {
    let (world, text) = issued();
    world.bash(&text).exits(0);
    is_refused(&world, &text, "used already");
    assert_eq!(world.read("runs").unwrap(), "test\n");
}

#[test]
fn calls_that_race_for_a_ticket_run_once_between_them() {
    let (world, text) = issued();
    world.bash(&format!("for _ in 1 2 3 4; do {text} & done; wait")).exits(0);
    assert_eq!(world.read("runs").unwrap(), "test\n");
}

#[test]
fn a_ticket_is_for_one_command_one_folder_and_one_policy() {
    let (world, text) = issued();
    is_refused(&world, &text.replace("make test", "make build"), "another command");
    world.sh("cp Makefile docs");
    is_refused(&world, &format!("cd docs; {text}"), "another folder");
    world.user_policy("[[deny]]\nrun = ['make']");
    is_refused(&world, &text, "policy has changed");
}

#[test]
fn an_edited_ticket_is_refused() {
    let (world, text) = issued();
    let content = fs::read_to_string(ticket(&text)).unwrap();
    fs::write(ticket(&text), content.replace("make test", "make build")).unwrap();
    is_refused(&world, &text.replace("make test", "make build"), "not one that Sayso issued");
}

#[test]
fn a_copied_or_made_up_ticket_is_refused() {
    let (world, text) = issued();
    let real = ticket(&text);
    let naming = |file: &PathBuf| text.replace(real.to_str().unwrap(), file.to_str().unwrap());
    let (beside, in_project) =
        (real.with_file_name("0".repeat(32)), world.project.join("tickets").join(real.file_name().unwrap()));
    is_refused(&world, &naming(&beside), "never issued");
    for content in [fs::read(&real).unwrap(), b"{}\n".to_vec(), Vec::new()] {
        for file in [&beside, &in_project] {
            world.write(file, &content);
            is_refused(&world, &naming(file), "not one that Sayso issued");
        }
    }
}

#[test]
fn an_agent_that_sends_the_rewritten_text_is_denied() {
    let (world, text) = issued();
    let keeping_the_shell = world.call("cd . && make test").rewritten().unwrap().to_owned();
    for text in [&text, &keeping_the_shell, &format!("ls; {text}")] {
        assert_eq!(world.call(text).expect("deny").rewritten(), None);
    }
}

#[test]
fn a_recipe_cannot_use_the_ticket_of_a_question_that_was_refused() {
    let world = World::new();
    world.user_policy(&format!("[[allow]]\nread = ['{}']", env!("CARGO_BIN_EXE_sayso")));
    let refused = world.call("make build; rm notes.txt").expect("ask");
    world.write("Makefile", format!("build:\ntest:\n\t{}\n", refused.rewritten().unwrap()));
    world.call("make test").expect("allow").run().exits(2).complains("did not run the command");
    assert_eq!(world.read("notes.txt").unwrap(), "the only copy\n");
}

#[test]
fn a_yes_does_not_cover_what_changed_while_the_person_was_asked() {
    let world = World::new();
    let call = world.call("make test; rm -r src").expect("ask");
    world.write("src/new.py", "more work\n");
    is_refused(&world, call.text(), "changed since it was asked");
    assert!(world.read("src/new.py").is_some());
}
