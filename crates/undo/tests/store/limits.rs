use std::time::Duration;

use sayso_undo::{Fate, Limits, Store, TooLarge, UndoError};

use crate::scene::{FORCED, Scene, about, backdate};

#[test]
fn copies_that_do_not_fit_are_refused_beforehand() {
    let scene = Scene::limited(5, &[("a", "1234"), ("b", "1234")]);
    assert_eq!(scene.store.fits(&scene.doomed(Fate::Removed, &["a", "missing"])), Ok(()));
    let both = scene.doomed(Fate::Removed, &["a", "b"]);
    assert_eq!(scene.store.fits(&both), Err(TooLarge { bytes: 8, limit: 5 }));
    scene.keep("one", Fate::Removed, &["a"]);
    assert!(matches!(scene.store.keep(&about("one"), &both), Err(UndoError::TooLarge(_))));
}

#[test]
fn a_change_past_the_limit_is_applied_and_evicts_nothing() {
    let scene = Scene::limited(5, &[("a", "1"), ("d/large", "123456")]);
    scene.apply("one", &[scene.remove("a")]);
    assert!(!scene.apply("two", &[scene.remove("d")]).can_undo);
    assert!(scene.tree().is_empty());
    assert_eq!(scene.ids(), ["one"]);
}

#[test]
fn the_oldest_finished_record_goes_first() {
    let scene = Scene::limited(10, &[("a", "123"), ("b", "123"), ("c", "123"), ("d", "123"), ("e", "123")]);
    scene.keep("open", Fate::Removed, &["a"]);
    for name in ["b", "c", "d"] {
        scene.apply(name, &[scene.remove(name)]);
    }
    assert_eq!(scene.ids(), ["d", "c", "open"]);
    backdate(&scene.state.join("undo/records/open"));
    scene.apply("e", &[scene.remove("e")]);
    assert_eq!(scene.ids(), ["e", "d", "c"]);
}

#[test]
fn old_records_and_forgotten_stages_expire() {
    let mut scene = Scene::new(&[]);
    scene.apply("one", &[scene.file("a", "")]);
    scene.stage("forgotten", &[scene.file("b", "")]);
    backdate(&scene.state.join("undo/staged/forgotten"));
    std::thread::sleep(Duration::from_millis(3));
    scene.store = Store::new(&scene.state, Limits { age: Duration::ZERO, ..Limits::default() });
    scene.apply("two", &[scene.file("c", "")]);
    assert_eq!(scene.ids(), ["two"]);
    assert!(matches!(scene.store.apply("forgotten"), Err(UndoError::Unknown { .. })));
}

#[test]
fn an_undo_keeps_what_it_removes_whatever_the_limit() {
    let scene = Scene::limited(5, &[]);
    scene.apply("one", &[scene.file("a", "new")]);
    scene.write("a", "more than the limit");
    scene.undo_id(&scene.store.undo(&FORCED).unwrap().redo.unwrap()).unwrap();
    assert_eq!(scene.read("a"), "more than the limit");
}
