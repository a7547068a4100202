use std::fs;

use sayso_undo::{Edit, Kind, UndoError, Undoing};

use crate::scene::{FORCED, LATEST, Scene, backdate, time};

#[test]
fn repeated_undos_walk_backwards_within_the_workspace() {
    let scene = Scene::new(&[("a", "first")]);
    scene.apply("one", &[scene.file("a", "second"), scene.file("b", "added")]);
    scene.apply("two", &[scene.file("a", "third")]);
    assert!(matches!(
        scene.store.undo(&Undoing { workspace: "elsewhere", ..LATEST }),
        Err(UndoError::Nothing)
    ));
    assert_eq!((scene.undo().id.as_str(), scene.read("a").as_str()), ("two", "second"));
    let undone = scene.undo();
    assert_eq!((undone.restored, undone.removed), (vec![scene.path("a")], vec![scene.path("b")]));
    assert_eq!(scene.read("a"), "first");
    assert!(matches!(scene.store.undo(&LATEST), Err(UndoError::Nothing)));
    assert!(matches!(scene.undo_id("one"), Err(UndoError::AlreadyUndone { .. })));
    let listed: Vec<_> =
        scene.store.list().unwrap().iter().map(|summary| (summary.kind, summary.undone)).collect();
    assert_eq!(
        listed,
        [(Kind::Undo, false), (Kind::Undo, false), (Kind::Applied, true), (Kind::Applied, true)]
    );
}

#[test]
fn a_redone_change_can_be_undone_again() {
    let scene = Scene::new(&[("a", "old")]);
    scene.apply("one", &[scene.file("a", "new")]);
    scene.undo_id(&scene.undo().redo.unwrap()).unwrap();
    assert_eq!(scene.read("a"), "new");
    assert_eq!((scene.undo().id.as_str(), scene.read("a").as_str()), ("one", "old"));
}

#[test]
fn newer_work_stops_it_all_and_force_loses_nothing() {
    let scene = Scene::new(&[("a", "old"), ("b", "old"), ("c", "old")]);
    let before = scene.tree();
    scene.apply(
        "one",
        &[scene.file("a", "new"), scene.file("b", "new"), scene.remove("c"), scene.file("d", "new")],
    );
    for name in ["a", "c", "d"] {
        // The size and time are those that the change left.
        scene.write(name, "odd");
        backdate(&scene.path(name));
    }
    let edited = scene.tree();
    assert_eq!(scene.refused(scene.store.undo(&LATEST)), ["a", "c", "d"]);
    assert_eq!(scene.tree(), edited);
    let redo = scene.store.undo(&FORCED).unwrap().redo.unwrap();
    assert_eq!(scene.tree(), before);
    scene.undo_id(&redo).unwrap();
    assert_eq!(scene.tree(), edited);
}

#[test]
fn a_cache_is_not_newer_work() {
    let scene = Scene::new(&[]);
    scene.apply("one", &[scene.file("cache", "new")]);
    scene.write("cache", "later");
    scene.store.undo(&Undoing { is_incidental: &|path| path.ends_with("cache"), ..LATEST }).unwrap();
    assert!(scene.tree().is_empty());
}

#[test]
fn a_created_folder_stays_with_the_files_it_gained() {
    let scene = Scene::new(&[]);
    let folders = ["d", "d/e", "d/empty"].map(|name| scene.folder(name, 0o755));
    scene.apply("one", &[&folders[..], &[scene.file("d/e/a", "new")]].concat());
    scene.write("d/e/mine", "mine");
    scene.undo();
    assert_eq!(
        Vec::from_iter(scene.tree().into_keys()),
        ["d", "d/e", "d/e/mine"].map(|name| scene.path(name))
    );
}

#[test]
fn a_file_does_not_return_over_a_folder_that_gained_files() {
    let scene = Scene::new(&[("a", "old")]);
    scene.apply("one", &[scene.remove("a"), scene.folder("a", 0o755), scene.file("a/b", "new")]);
    scene.write("a/mine", "mine");
    assert_eq!(scene.refused(scene.store.undo(&LATEST)), ["a/mine"]);
    let redo = scene.store.undo(&FORCED).unwrap().redo.unwrap();
    assert_eq!(scene.read("a"), "old");
    scene.undo_id(&redo).unwrap();
    assert_eq!(scene.read("a/mine"), "mine");
}

#[test]
fn nothing_returns_through_a_link() {
    let scene = Scene::new(&[("d/a", "old"), ("other/b", "")]);
    scene.apply("one", &[scene.remove("d/a")]);
    fs::remove_dir(scene.path("d")).unwrap();
    std::os::unix::fs::symlink("other", scene.path("d")).unwrap();
    assert_eq!(scene.refused(scene.store.undo(&LATEST)), ["d"]);
    scene.store.undo(&FORCED).unwrap();
    assert!(scene.read("d/a") == "old" && !scene.path("other/a").exists());
}

#[test]
fn git_objects_stay() {
    let scene = Scene::new(&[(".git/objects/info/packs", ""), (".git/HEAD", "old")]);
    let objects = [scene.folder(".git/objects/ab", 0o755), scene.file(".git/objects/ab/cd", "object")];
    scene.apply("one", &[&objects[..], &[scene.file(".git/HEAD", "new")]].concat());
    scene.store.undo(&FORCED).unwrap();
    assert_eq!([scene.read(".git/HEAD"), scene.read(".git/objects/ab/cd")], ["old", "object"]);
}

#[test]
fn folders_get_their_times_back() {
    let scene = Scene::new(&[("removed/a", ""), ("touched/a", "")]);
    let times =
        || ["removed", "touched"].map(|name| fs::metadata(scene.path(name)).unwrap().modified().unwrap());
    let before = times();
    scene.apply(
        "one",
        &[scene.remove("removed"), Edit::Touch { path: scene.path("touched"), modified: time(5) }],
    );
    assert_eq!(fs::metadata(scene.path("touched")).unwrap().modified().unwrap(), time(5));
    scene.undo();
    assert_eq!(times(), before);
}
