use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::time::SystemTime;

use sayso_undo::{Applied, Edit, UndoError};
use walkdir::WalkDir;

use crate::scene::{Scene, about, tick, unprivileged};

#[test]
fn staging_touches_nothing_and_outlives_the_twin() {
    let scene = Scene::new(&[("a", "old")]);
    let (before, edit) = (scene.tree(), scene.file("a", "new"));
    scene.stage("one", std::slice::from_ref(&edit));
    let Edit::File { content, .. } = edit else { unreachable!() };
    fs::remove_file(content).unwrap();
    assert_eq!(scene.tree(), before);
    assert_eq!(scene.store.apply("one").unwrap(), Applied { paths: 1, can_undo: true });
    assert_eq!(scene.read("a"), "new");
    assert!(matches!(scene.store.apply("one"), Err(UndoError::Unknown { .. })));
}

#[test]
fn a_discarded_change_is_unknown() {
    let scene = Scene::new(&[]);
    scene.stage("one", &[scene.file("a", "new")]);
    scene.store.discard("one").unwrap();
    assert!(matches!(scene.store.apply("one"), Err(UndoError::Unknown { .. })));
}

#[test]
fn refuses_what_changed_while_the_twin_ran() {
    let scene = Scene::new(&[("a", "old"), ("b", "old"), ("c", "old"), ("d/e/f", "old")]);
    let since = tick();
    for name in ["a", "c", "d/e/f"] {
        scene.write(name, "mine");
    }
    let before = scene.tree();
    let mode = Edit::Mode { path: scene.path("c"), mode: 0o700 };
    let edits = [scene.file("a", "new"), scene.file("b", "new"), mode, scene.remove("d")];
    scene.store.stage(&about("one"), &edits, since).unwrap();
    assert_eq!(scene.refused(scene.store.apply("one")), ["a", "c", "d/e/f"]);
    assert_eq!(scene.tree(), before);
}

#[test]
fn refuses_what_changed_or_appeared_after_staging() {
    let scene = Scene::new(&[("a", "old"), ("d/e", "old"), ("gone", "old")]);
    let edits =
        [scene.file("a", "new"), scene.file("b", "new"), scene.remove("d"), scene.file("gone", "new")];
    scene.stage("one", &edits);
    tick();
    for name in ["a", "b", "d/f"] {
        scene.write(name, "odd");
    }
    fs::remove_file(scene.path("gone")).unwrap();
    let before = scene.tree();
    assert_eq!(scene.refused(scene.store.apply("one")), ["a", "b", "d", "gone"]);
    assert_eq!(scene.tree(), before);
}

#[test]
fn refuses_a_folder_that_became_a_link() {
    for before_staging in [true, false] {
        let scene = Scene::new(&[("d/e/a", ""), ("other/e/a", "")]);
        let since = tick();
        let stage = || scene.store.stage(&about("one"), &[scene.file("d/e/b", "new")], since).unwrap();
        stage();
        fs::remove_dir_all(scene.path("d")).unwrap();
        symlink("other", scene.path("d")).unwrap();
        if before_staging {
            stage();
        }
        assert_eq!(scene.refused(scene.store.apply("one")), ["d/e/b"]);
        assert!(!scene.path("other/e/b").exists());
    }
}

#[test]
fn follows_an_old_link_above_but_never_the_final_name() {
    let scene = Scene::new(&[("real/a", "old"), ("target", "old")]);
    for (target, name) in [("real", "above"), ("target", "last"), ("real", "removed")] {
        symlink(target, scene.path(name)).unwrap();
    }
    scene.apply("one", &[scene.file("above/a", "new"), scene.file("last", "new"), scene.remove("removed")]);
    assert_eq!([scene.read("real/a"), scene.read("last"), scene.read("target")], ["new", "new", "old"]);
}

#[test]
fn files_with_several_names_are_changed_together_and_copied_apart() {
    let scene = Scene::new(&[("a", "old"), ("x", "old")]);
    for (from, to) in [("a", "b"), ("a", "c"), ("x", "y")] {
        fs::hard_link(scene.path(from), scene.path(to)).unwrap();
    }
    let mode = |name| Edit::Mode { path: scene.path(name), mode: 0o700 };
    scene.apply("one", &[scene.file("a", "new"), scene.remove("b"), mode("x"), mode("y")]);
    scene.write("c", "mine");
    scene.undo();
    assert_eq!([scene.read("a"), scene.read("b"), scene.read("c")], ["old", "old", "mine"]);
}

#[test]
fn a_read_only_folder_gets_and_loses_its_children() {
    unprivileged(|| {
        let scene = Scene::new(&[]);
        scene.apply(
            "one",
            &[scene.folder("d", 0o555), scene.folder("d/e", 0o555), scene.file("d/e/a", "new")],
        );
        let made = scene.tree();
        assert_eq!(fs::metadata(scene.path("d/e")).unwrap().mode() & 0o777, 0o555);
        scene.apply("two", &[scene.remove("d")]);
        scene.undo();
        assert_eq!(scene.tree(), made);
        scene.undo();
        assert!(scene.tree().is_empty());
    });
}

#[test]
fn a_failure_half_way_rolls_back_and_names_the_cause() {
    unprivileged(|| {
        let scene = Scene::new(&[("a", "old"), ("locked/b", "old"), ("z/y/x", "old")]);
        scene.chmod("locked", 0o555);
        let before = scene.tree();
        scene.stage("one", &[scene.file("a", "new"), scene.remove("locked/b"), scene.remove("z")]);
        let error = scene.store.apply("one").unwrap_err();
        assert!(!error.is_refusal());
        assert!(error.to_string().contains("locked/b: Permission denied"), "{error}");
        assert_eq!(scene.tree(), before);
        assert!(scene.ids().is_empty() && scene.store.recover().unwrap().is_empty());
    });
}

#[test]
fn an_unreadable_file_comes_back() {
    unprivileged(|| {
        let scene = Scene::new(&[("a", "old")]);
        scene.chmod("a", 0o000);
        scene.apply("one", &[scene.remove("a")]);
        scene.undo();
        assert_eq!(fs::metadata(scene.path("a")).unwrap().mode() & 0o777, 0);
        scene.chmod("a", 0o600);
        assert_eq!(scene.read("a"), "old");
    });
}

#[test]
fn a_replaced_file_keeps_its_owner() {
    let scene = Scene::new(&[("a", "old")]);
    if rustix::process::geteuid().is_root() {
        chown(scene.path("a"), Some(1234), Some(5678)).unwrap();
    }
    let owner = || fs::metadata(scene.path("a")).map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    scene.apply("one", &[scene.file("a", "new")]);
    assert_eq!(owner(), before);
    scene.undo();
    assert_eq!(owner(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let scene = Scene::new(&[]);
    scene.write(std::ffi::OsStr::from_bytes(b"d/\xff\n"), "old");
    let before = scene.tree();
    scene.apply("one", &[scene.remove("d")]);
    assert!(serde_json::to_string(&scene.undo()).unwrap().contains('\u{fffd}'));
    assert_eq!(scene.tree(), before);
}

#[test]
fn refuses_unsafe_ids_and_paths() {
    let scene = Scene::new(&[]);
    let stage = |id: &str, edits: &[Edit]| scene.store.stage(&about(id), edits, SystemTime::now());
    for id in ["", "..", "a/b", "A", &"a".repeat(300)] {
        assert!(matches!(stage(id, &[]), Err(UndoError::BadId { .. })), "{id}");
        assert!(matches!(scene.undo_id(id), Err(UndoError::BadId { .. })), "{id}");
    }
    for path in ["relative".into(), scene.path("a/../b")] {
        assert!(matches!(stage("one", &[Edit::Remove { path }]), Err(UndoError::BadPath { .. })));
    }
}

#[test]
fn the_store_is_private_and_versioned() {
    let scene = Scene::new(&[("a", "old")]);
    scene.apply("one", &[scene.remove("a")]);
    for entry in WalkDir::new(scene.state.join("undo")).into_iter().map(Result::unwrap) {
        assert!(
            !entry.file_type().is_dir() || entry.metadata().unwrap().mode() & 0o777 == 0o700,
            "{entry:?}"
        );
    }
    fs::write(scene.state.join("undo/records/one/record.json"), r#"{"v":2}"#).unwrap();
    let error = scene.store.list().unwrap_err();
    assert!(!error.is_refusal() && error.to_string().contains("format version 2 is unknown"), "{error}");
}
