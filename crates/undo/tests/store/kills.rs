//! Real SIGKILLs of a child process, which is this binary again.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use fastrand::Rng;
use sayso_undo::{Limits, Store, Undoing};

use crate::model::random_edits;
use crate::scene::{FORCED, LATEST, Scene, Tree};

/// Where a kill lands is up to the scheduler, so rounds go on until enough have landed well.
const MOST_ROUNDS: u64 = 600;

#[test]
#[ignore = "the process that the other tests kill"]
fn child() {
    let Some(state) = env::var_os("UNDO_TEST_STATE") else { return };
    let store = Store::new(Path::new(&state), Limits::default());
    match env::var("UNDO_TEST_VERB").unwrap().as_str() {
        "apply" => assert!(store.apply("two").unwrap().can_undo),
        "undo" => assert_eq!(store.undo(&LATEST).unwrap().id, "two"),
        _ => assert!(store.recover().unwrap().len() <= 1),
    }
}

fn spawn(scene: &Scene, verb: &str) -> Child {
    Command::new(env::current_exe().unwrap())
        .args(["--exact", "kills::child", "--ignored"])
        .env("UNDO_TEST_STATE", &scene.state)
        .env("UNDO_TEST_VERB", verb)
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

/// Kills the child some microseconds after `is_due`, unless it succeeds first.
fn kill(scene: &Scene, verb: &str, delay: u64, is_due: impl Fn() -> bool) {
    let mut child = spawn(scene, verb);
    while !is_due() && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_micros(20));
    }
    thread::sleep(Duration::from_micros(delay));
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code().unwrap_or(0), 0, "{verb} failed");
}

/// Comes true when the next process gets to one of these paths, picked at random.
fn progress(paths: Vec<&Path>, rng: &mut Rng) -> impl Fn() -> bool + use<> {
    let path = rng.choice(paths).map(Path::to_owned);
    let look = move || fs::symlink_metadata(path.as_ref()?).and_then(|found| found.modified()).ok();
    let first = look();
    move || look() != first
}

fn differences<'a>(one: &'a Tree, other: &'a Tree) -> Vec<&'a Path> {
    one.keys()
        .chain(other.keys())
        .filter(|&path| one.get(path) != other.get(path))
        .map(|path| &**path)
        .collect()
}

fn survives_kills(verb: &str) {
    let (mut half_done, mut half_recovered, mut finished) = (0, 0, 0);
    for seed in 0..MOST_ROUNDS {
        let scene = if seed % 3 == 0 { Scene::apart() } else { Scene::new(&[]) };
        let (mut rng, mut from) = (Rng::with_seed(seed), Tree::new());
        scene.apply("one", &random_edits(&scene, &mut from, &mut rng, 80));
        let mut to = from.clone();
        scene.stage("two", &random_edits(&scene, &mut to, &mut rng, 80));
        if verb == "undo" {
            scene.store.apply("two").unwrap();
            (from, to) = (to, from);
        }
        let (journal, delay) = (scene.state.join("undo/journal/record.json"), rng.u64(..300));
        match seed % 4 {
            0 => kill(&scene, verb, delay * 5, || journal.exists()),
            1 => kill(&scene, verb, 0, || {
                fs::read_to_string(&journal).is_ok_and(|text| text.contains("\"done\""))
            }),
            _ => kill(&scene, verb, delay, progress(differences(&from, &to), &mut rng)),
        }
        let mut torn = scene.tree();
        half_done += usize::from(torn != from && torn != to);
        for _ in 0..2 {
            kill(&scene, "recover", 0, progress(differences(&torn, &from), &mut rng));
            let now = scene.tree();
            half_recovered += usize::from(now != torn && now != from && now != to);
            torn = now;
        }
        assert!(
            scene.store.recover().unwrap().iter().all(|recovered| recovered.left.is_empty()),
            "seed {seed}"
        );
        let now = scene.tree();
        assert!(now == from || now == to, "seed {seed}: {:?}", differences(&now, &from));
        finished += usize::from(now == to);
        // The records must agree with the files.
        if (now == to) == (verb == "apply") {
            assert_eq!(scene.undo().id, "two", "seed {seed}");
        }
        assert_eq!(scene.undo().id, "one", "seed {seed}");
        assert_eq!(scene.tree(), Tree::new(), "seed {seed}");
        if half_done >= 20 && half_recovered >= 8 && finished >= 4 {
            return;
        }
    }
    panic!(
        "too few kills landed: {half_done} half done, {half_recovered} half recovered, {finished} finished"
    );
}

#[test]
fn a_killed_apply_ends_wholly_before_or_after() {
    survives_kills("apply");
}

#[test]
fn a_killed_undo_ends_wholly_before_or_after() {
    survives_kills("undo");
}

#[test]
fn recovery_leaves_what_a_person_edited_and_keeps_the_copy() {
    let names: Vec<_> = (0..200).map(|number| format!("f{number:03}")).collect();
    let is_half_way = |scene: &Scene| {
        let mut edits = vec![scene.file("added", "new")];
        for name in &names {
            scene.write(name, "old");
            edits.push(scene.file(name, "new"));
        }
        scene.stage("two", &edits);
        let is_new = |name| fs::read(scene.path(name)).is_ok_and(|bytes| bytes == b"new");
        kill(scene, "apply", 0, || is_new("f000"));
        !is_new("f199")
    };
    let scene = (0..MOST_ROUNDS).map(|_| Scene::new(&[])).find(is_half_way).unwrap();
    for name in ["added", "f000", "f199"] {
        scene.write(name, "mine");
    }
    let recovered = scene.store.recover().unwrap().remove(0);
    assert!(
        recovered.to_string().starts_with("rolled back the interrupted change of \"make two\"; edited since")
    );
    assert!(recovered.left.starts_with(&[scene.path("added"), scene.path("f000")]));
    assert_eq!(
        ["added", "f000", "f001", "f199"].map(|name| scene.read(name)),
        ["mine", "mine", "old", "mine"]
    );
    assert_eq!(scene.tree().len(), names.len() + 1);
    scene.store.undo(&Undoing { id: recovered.kept_as.as_deref(), ..FORCED }).unwrap();
    assert_eq!(scene.read("f000"), "old");
}
