//! `sayso undo`, after a destructive call that Sayso did not run itself.

use serde_json::json;

use crate::hook::event;
use crate::world::World;

/// With and without the event that tells Sayso what the call left.
fn comes_back_after_a_yes(command: &str) {
    for is_end_heard in [true, false] {
        let world = World::new();
        world.write("drafts/deep/idea.txt", "an idea\n");
        world.sh("mkdir -p src/empty drafts/empty/too; chmod 750 drafts/deep; chmod 755 src/wip.py");
        let before = world.tree();
        let call = world.call(command).expect("ask");
        assert!(call.reason().contains("sayso undo"), "{}", call.reason());
        call.run().exits(0);
        assert_ne!(world.tree(), before);
        if is_end_heard {
            call.report_end();
        }
        world.sayso(&["undo"]).exits(0);
        assert_eq!(world.tree(), before, "the end was heard: {is_end_heard}");
    }
}

#[test]
fn a_removed_folder_comes_back() {
    comes_back_after_a_yes("rm -rf src");
}

#[test]
fn edits_that_a_checkout_dropped_come_back() {
    comes_back_after_a_yes("git checkout -- src/wip.py");
}

#[test]
fn edits_that_a_hard_reset_dropped_come_back() {
    comes_back_after_a_yes("git reset --hard");
}

#[test]
fn files_that_git_cleaned_come_back() {
    comes_back_after_a_yes("git clean -fd drafts notes.txt");
}

#[test]
fn empty_folders_that_git_cleaned_come_back() {
    comes_back_after_a_yes("git clean -fd");
}

#[test]
fn a_file_that_a_redirect_overwrote_comes_back() {
    comes_back_after_a_yes("echo gone > notes.txt");
}

#[test]
fn a_file_that_the_write_tool_overwrote_comes_back() {
    for is_end_heard in [true, false] {
        let world = World::new();
        let input = json!({ "file_path": world.project.join("notes.txt"), "content": "gone\n" });
        let call = world.send(event(&world, "Write", input)).expect("ask");
        world.write("notes.txt", "gone\n");
        if is_end_heard {
            call.report_end();
        }
        world.sayso(&["undo"]).exits(0);
        assert_eq!(world.read("notes.txt").unwrap(), "the only copy\n");
    }
}

#[test]
fn work_done_after_the_call_is_not_overwritten() {
    for (command, is_end_heard) in
        [("echo gone > src/wip.py", true), ("rm src/wip.py", false), ("git reset --hard", false)]
    {
        let world = World::new();
        let call = world.call(command).expect("ask");
        call.run().exits(0);
        if is_end_heard {
            call.report_end();
        }
        world.write("src/wip.py", "newer work\n");
        world.sayso(&["undo"]).exits(1).complains("src/wip.py");
        assert_eq!(world.read("src/wip.py").unwrap(), "newer work\n");
    }
}

#[test]
fn what_a_delete_row_let_go_comes_back() {
    let world = World::new();
    world.user_policy("[[allow]]\ndelete = ['notes.txt']");
    let (by_hook, by_door) =
        (|| world.call("rm notes.txt").expect("allow").run(), || world.run("rm notes.txt"));
    for remove in [&by_hook as &dyn Fn() -> _, &by_door] {
        remove().exits(0);
        assert_eq!(world.read("notes.txt"), None);
        world.sayso(&["undo"]).exits(0);
        assert_eq!(world.read("notes.txt").unwrap(), "the only copy\n");
    }
}

#[test]
fn a_refused_question_leaves_nothing_to_undo() {
    let world = World::new();
    let before = world.tree();
    world.call("rm -rf src").expect("ask");
    world.run("rm notes.txt").exits(126);
    world.sayso(&["undo"]).exits(1).complains("nothing to undo");
    assert_eq!(world.tree(), before);
}

#[test]
fn undo_does_not_drop_work_done_after_a_refused_overwrite() {
    let world = World::new();
    world.call("echo gone > notes.txt").expect("ask");
    let input =
        json!({ "file_path": world.project.join("notes.txt"), "old_string": "only", "new_string": "best" });
    let edit = world.send(event(&world, "Edit", input)).expect("allow");
    world.write("notes.txt", "the best copy\n");
    edit.report_end();
    world.sayso(&["undo"]).exits(1);
    assert_eq!(world.read("notes.txt").unwrap(), "the best copy\n");
}

#[test]
fn the_question_says_when_a_copy_will_not_fit() {
    let world = World::new();
    world.user_policy("[limits]\nundo_mb = 1");
    world.write("data.bin", vec![7; 2 << 20]);
    let call = world.call("rm data.bin").expect("ask");
    assert!(
        call.reason().contains("will not fit") && !call.reason().contains("keeps a copy"),
        "{}",
        call.reason()
    );
    call.run().exits(0);
    world.sayso(&["undo"]).exits(1).complains("nothing to undo");
}
