//! `sayso undo`, after a change that the door applied.

use serde_json::json;

use crate::run_once::EVERY_CHANGE;
use crate::world::{World, finish};

/// Applies a script's change, and gives its id.
fn apply(world: &World, script: &str) -> String {
    world.run(world.script(script)).exits(0);
    world.last_verdict()["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_whole_change_is_taken_back_and_so_is_the_undo() {
    let world = World::new();
    let command = world.script(EVERY_CHANGE);
    let before = world.tree();
    world.run(command).exits(0);
    let after = world.tree();
    assert_ne!(after, before);

    let undone = world.sayso(&["undo", "--json"]).exits(0).json();
    assert_eq!(world.tree(), before);
    world.sayso(&["undo"]).exits(1).complains("nothing to undo");
    world.sayso(&["undo", undone["redo"].as_str().unwrap()]).exits(0);
    assert_eq!(world.tree(), after);
}

#[test]
fn a_commit_is_taken_back_and_its_work_stays() {
    let world = World::new();
    let command = world.script("git add -A && git commit -qm Work");
    let state =
        || world.sh("git fsck --no-dangling; git status --short; git log --format=%s") + &world.tree();
    let before = state();
    world.run(command).exits(0);
    // This refreshes the index, which is not work.
    assert_ne!(state(), before);
    world.sayso(&["undo"]).exits(0);
    assert_eq!(state(), before);
}

#[test]
fn a_change_is_found_by_its_id_or_as_the_latest() {
    let world = World::new();
    let [_, second, _] = ["a", "b", "c"].map(|name| apply(&world, &format!("touch {name}")));
    let left = || ["a", "b", "c"].map(|name| world.read(name).is_some());
    let printed = world.sayso(&["undo", &second]).exits(0).stdout;
    assert!(printed.contains(&format!("Took back {second}")) && printed.contains("removed b"), "{printed}");
    assert_eq!(left(), [true, false, true]);
    world.sayso(&["undo", &second]).exits(1).complains("already undone");
    world.sayso(&["undo", "unknown"]).exits(1).complains("--list");
    for expected in [[true, false, false], [false; 3]] {
        world.sayso(&["undo"]).exits(0);
        assert_eq!(left(), expected);
    }
}

#[test]
fn the_latest_change_of_another_workspace_is_left_alone() {
    let world = World::new();
    apply(&world, "touch made");
    let mut elsewhere = world.program(&["undo"]);
    finish(elsewhere.current_dir(world.home.join("other")), b"").exits(1);
    assert!(world.read("made").is_some());
}

#[test]
fn newer_work_is_refused_unless_forced_and_then_is_kept() {
    let world = World::new();
    apply(&world, "echo x >> src/app.py; touch made");
    world.write("src/app.py", "newer work\n");
    let newer = world.tree();
    world.sayso(&["undo"]).exits(1).complains("src/app.py").complains("--force");
    assert_eq!(world.tree(), newer);

    let undone = world.sayso(&["undo", "--force", "--json"]).exits(0).json();
    assert_eq!((world.read("src/app.py").unwrap().as_str(), world.read("made")), ("import os\n", None));
    world.sayso(&["undo", undone["redo"].as_str().unwrap()]).exits(0);
    assert_eq!(world.tree(), newer);
}

#[test]
fn the_list_gives_what_is_kept_newest_first() {
    let world = World::new();
    let list = || world.sayso(&["undo", "--list", "--json"]).exits(0).json();
    assert_eq!(list(), json!([]));
    let (first, second) = (apply(&world, "touch a"), apply(&world, "touch b c"));
    let redo = world.sayso(&["undo", &first, "--json"]).json()["redo"].take();
    let list = list();
    let rows = list.as_array().unwrap().iter();
    assert_eq!(
        rows.map(|row| json!([row["id"], row["kind"], row["paths"], row["undone"]])).collect::<Vec<_>>(),
        [
            json!([redo, "undo", 1, false]),
            json!([second, "applied", 2, false]),
            json!([first, "applied", 1, true])
        ]
    );
    assert_eq!(list[1]["workspace"], json!(world.project));
    assert_eq!(list[1]["command"], "bash job.sh");
}

#[test]
fn agents_are_denied_undo() {
    let world = World::new();
    apply(&world, "touch made");
    let by_path = format!("{} undo", env!("CARGO_BIN_EXE_sayso"));
    for command in ["sayso undo", "sayso undo --force", "sayso run -- 'sayso undo'", &by_path] {
        world.call(command).expect("deny");
    }
    // A recipe is not read, so there the kernel has to hold.
    world.write("Makefile", format!("test:\n\t{by_path}\n"));
    assert_ne!(world.call("make test").expect("allow").run().code, 0);
    assert!(world.read("made").is_some());
}
