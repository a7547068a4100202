use std::fs;
use std::io::Write;

use sayso_undo::{Fate, UndoError, Undoing};

use crate::scene::{LATEST, Scene};

#[test]
fn brings_back_files_links_and_folders() {
    for is_sealed in [true, false] {
        let scene = Scene::new(&[("d/a", "old")]);
        fs::create_dir(scene.path("d/empty")).unwrap();
        std::os::unix::fs::symlink("a", scene.path("d/link")).unwrap();
        scene.chmod("d/a", 0o751);
        scene.chmod("d/empty", 0o710);
        let before = scene.tree();
        scene.keep("one", Fate::Removed, &["d/a", "d/empty", "d/link", "d/missing", "d"]);
        fs::remove_dir_all(scene.path("d")).unwrap();
        if is_sealed {
            assert_eq!(scene.store.seal("one").unwrap(), 4);
        }
        assert_eq!(scene.undo().restored.len(), 4);
        assert_eq!(scene.tree(), before);
    }
}

#[test]
fn the_first_copy_wins_and_a_torn_line_costs_nothing() {
    let scene = Scene::new(&[("a", "first"), ("d/b", "first")]);
    scene.keep("one", Fate::Overwritten, &["a"]);
    scene.write("a", "second");
    let steps = fs::File::options().append(true).open(scene.state.join("undo/records/one/steps.jsonl"));
    steps.unwrap().write_all(b"\n{\"path\":\"/to").unwrap();
    scene.keep("one", Fate::Overwritten, &["a", "d/b"]);
    fs::remove_dir_all(scene.path("d")).unwrap();
    assert_eq!(scene.store.list().unwrap()[0].paths, 2);
    scene.undo();
    assert_eq!([scene.read("a"), scene.read("d/b")], ["first", "first"]);
}

#[test]
fn sealing_drops_what_the_command_left_alone() {
    let scene = Scene::new(&[("a", "old"), ("b", "older")]);
    scene.keep("idle", Fate::Removed, &["a"]);
    assert_eq!([scene.store.seal("idle").unwrap(), scene.store.seal("unknown").unwrap()], [0, 0]);
    scene.keep("one", Fate::Overwritten, &["a", "b"]);
    scene.write("a", "new");
    scene.store.seal_call("another call").unwrap();
    scene.store.seal_call("call/one").unwrap();
    let listed: Vec<_> =
        scene.store.list().unwrap().into_iter().map(|kept| (kept.id, kept.paths, kept.bytes)).collect();
    assert_eq!(listed, [("one".to_owned(), 1, 3)]);
    scene.write("a", "mine");
    assert_eq!(scene.store.seal("one").unwrap(), 1);
    assert_eq!(scene.refused(scene.store.undo(&LATEST)), ["a"]);
}

#[test]
fn an_unsealed_path_that_differs_goes_by_its_fate() {
    let cases = [
        (Fate::Removed, false, "other"),
        (Fate::Reverted, false, "other"),
        (Fate::Reverted, true, "old"),
        (Fate::Overwritten, false, "old"),
    ];
    for (fate, is_replaceable, expected) in cases {
        let scene = Scene::new(&[("a", "old")]);
        scene.keep("one", fate, &["a"]);
        scene.write("a", "other");
        let undone = scene.store.undo(&Undoing { is_replaceable: &|_| is_replaceable, ..LATEST });
        assert_eq!(scene.read("a"), expected, "{fate:?}");
        assert_eq!(matches!(undone, Err(UndoError::NewerWork { .. })), expected == "other", "{fate:?}");
    }
}

#[test]
fn a_command_that_never_ran_is_passed_over() {
    let scene = Scene::new(&[("a", "old")]);
    scene.apply("one", &[scene.file("b", "new")]);
    scene.keep("two", Fate::Removed, &["a"]);
    assert_eq!(scene.undo().id, "one");
    assert!(matches!(scene.undo_id("two"), Err(UndoError::Nothing)));
}

#[test]
fn an_applied_change_supersedes_copies_under_its_id() {
    let scene = Scene::new(&[("a", "old")]);
    let before = scene.tree();
    scene.keep("one", Fate::Removed, &["a"]);
    scene.apply("one", &[scene.remove("a"), scene.file("b", "new")]);
    scene.store.seal_call("call/one").unwrap();
    scene.undo();
    assert_eq!(scene.tree(), before);
}

#[test]
fn the_hot_paths_create_nothing() {
    let scene = Scene::new(&[]);
    scene.store.seal_call("call").unwrap();
    assert!(scene.store.recover().unwrap().is_empty() && scene.ids().is_empty());
    assert!(!scene.state.join("undo").exists());
}
