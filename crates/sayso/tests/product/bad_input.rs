//! Limits, and input that must not end in an allow.

use std::time::Duration;

use sayso::Decision;

use crate::world::World;

#[test]
fn too_long_or_too_deep_is_denied_with_the_cause() {
    let world = World::new();
    let nested = |depth: usize| format!("{}ls{}", "echo $(".repeat(depth), ")".repeat(depth));
    for (command, cause) in
        [("echo a;".repeat(150_000), "1 MiB"), (nested(65), "64"), ("ls\0".to_owned(), "NUL")]
    {
        let verdict = world.decide(&command);
        assert_eq!((verdict.decision, verdict.row.as_str()), (Decision::Deny, "unreadable"));
        assert!(verdict.summary.contains(cause), "{}", verdict.summary);
    }
    assert_eq!(world.decide(&nested(64)).decision, Decision::Allow);
    assert_eq!(world.decide(&format!("{}ls", "eval ".repeat(200))).decision, Decision::Deny);
}

#[test]
fn the_end_of_a_long_command_is_still_read() {
    let command = format!("{}rm notes.txt", "echo 'a long but harmless line of text'\n".repeat(20_000));
    assert_eq!(World::new().decide(&command).row, "only-copy");
}

#[test]
fn what_cannot_be_examined_asks() {
    let world = World::new();
    let doubling = format!("a=xx; {}echo", "a=$a$a; ".repeat(60));
    let loops = format!("{}:{}", "for i in 1 2 3 4 5 6 7 8; do ".repeat(12), "; done".repeat(12));
    for command in ["touch {1..999999999}", &doubling, &loops] {
        assert_eq!(world.decide(command).decision, Decision::Ask, "{command}");
    }
    world.sh("mkdir many; cd many; seq 3000 | xargs touch");
    let hurried = world.engine().with_deadline(Duration::ZERO);
    assert_eq!(hurried.decide(&world.request("rm -r many")).unwrap().row, "too-large");
    assert_eq!(world.decide("rm -r many").decision, Decision::Allow);
}

#[test]
fn a_folder_that_is_moved_into_itself_does_not_grow() {
    let verdict = World::new().decide("mkdir box; cd box; mv a a $$ a b $$b $$ c $$ a d $$ a e");
    assert_ne!(verdict.row, "too-large", "{}", verdict.summary);
}

#[test]
fn a_function_that_calls_itself_twice_is_not_followed_to_the_limit() {
    let verdict = World::new().decide("f() { f; f; }; f");
    assert!(
        verdict.row == "unreadable" && verdict.facts.effects.iter().all(|fact| fact.row != "too-large"),
        "{verdict:?}"
    );
}

#[test]
fn a_long_list_of_effects_is_summarised_but_all_judged() {
    let world = World::new();
    world.sh("mkdir many; cd many; seq 500 | xargs touch; echo work > zzz");
    let verdict = world.decide("rm -r many");
    assert_eq!((verdict.decision, verdict.facts.effects[0].target.as_str()), (Decision::Ask, "many/zzz"));
    assert!(verdict.facts.effects.len() <= 100 && verdict.facts.effects_omitted > 400);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_not_overlooked() {
    let world = World::new();
    world.sh(r"echo work > docs/$(printf 'caf\351')");
    world.expect("ask    rm -r docs\nask    rm docs/*");
}

#[test]
fn a_state_folder_that_cannot_be_written_is_an_error() {
    let world = World::new();
    world.write(&world.state, "a file in the way");
    let ran = world.sayso(&["decide", "ls"]);
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("state"), "{}", ran.stderr);
}
