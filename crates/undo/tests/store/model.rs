//! Random edits, checked against a tree in memory.

use std::path::PathBuf;

use fastrand::Rng;
use sayso_undo::Edit;

use crate::scene::{Item, Scene, Tree, time};

/// Few names, so that edits collide; `a.b` sorts between `a` and `a/x` as text but not as a path.
const NAMES: [&str; 5] = ["a", "a.b", "b", "c", "d"];

/// Makes `count` random edits to `tree`, and gives them.
pub fn random_edits(scene: &Scene, tree: &mut Tree, rng: &mut Rng, count: usize) -> Vec<Edit> {
    let mut edits = Vec::new();
    while edits.len() < count {
        let folders =
            tree.iter().filter(|(_, item)| matches!(item, Item::Folder { .. })).map(|(path, _)| path);
        let folders: Vec<_> = folders.chain([&scene.root]).collect();
        let path = rng.choice(folders).unwrap().join(rng.choice(NAMES).unwrap());
        let modified = time(rng.u64(..1 << 30));
        let file_mode = rng.choice([0o644, 0o600, 0o755, 0o444]).unwrap();
        match (rng.u8(..4), tree.get_mut(&path)) {
            (0, Some(_)) => edits.push(remove(tree, path)),
            (1, Some(Item::File { mode, .. })) => {
                *mode = file_mode;
                edits.push(Edit::Mode { path, mode: file_mode });
            }
            (2, Some(Item::File { modified: old, .. })) => {
                *old = modified;
                edits.push(Edit::Touch { path, modified });
            }
            (1 | 2, Some(Item::Folder { mode })) => {
                *mode = rng.choice([0o755, 0o700, 0o750]).unwrap();
                edits.push(Edit::Mode { path, mode: *mode });
            }
            (_, found) => {
                if found.is_some_and(|item| rng.bool() || !matches!(item, Item::File { .. })) {
                    edits.push(remove(tree, path.clone()));
                }
                let text = rng.u8(..20).to_string();
                let target = PathBuf::from(rng.choice(NAMES).unwrap());
                let (edit, item) = match rng.u8(..6) {
                    0 => (Edit::Link { path: path.clone(), target: target.clone() }, Item::Link(target)),
                    1 | 2 => (Edit::Folder { path: path.clone(), mode: 0o755 }, Item::Folder { mode: 0o755 }),
                    _ => (
                        Edit::File {
                            path: path.clone(),
                            content: scene.content(&text),
                            mode: file_mode,
                            modified,
                        },
                        Item::File { text, mode: file_mode, modified },
                    ),
                };
                tree.insert(path, item);
                edits.push(edit);
            }
        }
    }
    edits
}

fn remove(tree: &mut Tree, path: PathBuf) -> Edit {
    tree.retain(|other, _| !other.starts_with(&path));
    Edit::Remove { path }
}

#[test]
fn applying_equals_the_model_and_undoing_retraces_it() {
    for seed in 0..60 {
        let scene = if seed % 2 == 0 { Scene::new(&[]) } else { Scene::apart() };
        let (mut rng, mut tree, mut history) = (Rng::with_seed(seed), Tree::new(), Vec::new());
        for (id, count) in [("one", 30), ("two", 15), ("three", 5)] {
            let before = tree.clone();
            let applied = scene.apply(id, &random_edits(&scene, &mut tree, &mut rng, count));
            assert_eq!(scene.tree(), tree, "seed {seed}, applying {id}");
            history.extend((applied.paths > 0).then(|| (before, tree.clone())));
        }
        let mut redos = Vec::new();
        for (before, after) in history.into_iter().rev() {
            redos.push((scene.undo().redo.unwrap(), after));
            assert_eq!(scene.tree(), before, "seed {seed}, undoing");
        }
        for (redo, after) in redos.into_iter().rev() {
            scene.undo_id(&redo).unwrap();
            assert_eq!(scene.tree(), after, "seed {seed}, redoing");
        }
    }
}
