//! Which copies a verdict calls for.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use sayso_core::machine::{Copies, Files, Git, Kind, Strays};
use sayso_core::{Effect, Judged, Op, path};
use sayso_undo::{Doomed, Fate};

use crate::local::Local;
use crate::workspace::work_tree;

/// All that a command would remove or replace, if any of it is an only copy. Half a folder would be no undo.
pub fn doomed(judged: &[Judged<'_>], machine: &Local<'_>) -> Vec<Doomed> {
    let effects = || judged.iter().map(|judged| &judged.effect);
    if !effects().any(|effect| effect.loss.is_some()) {
        return Vec::new();
    }
    let is_gits = effects().any(|effect| effect.op == Op::Act && effect.target == "git.local");
    let mut doomed = Vec::new();
    for effect @ Effect { op, target, loss, .. } in effects() {
        let file = loss.as_ref().map_or(target, |loss| &loss.subject);
        let fate = match op {
            Op::Delete if loss.is_some() || !machine.looks_disposable(file) => Fate::Removed,
            Op::Write if loss.is_some() && file != target => Fate::Removed,
            Op::Write if loss.is_some() && is_gits => Fate::Reverted,
            Op::Write if loss.is_some() => Fate::Overwritten,
            _ => continue,
        };
        // A lost folder, such as a `.git`, stands for files that were not listed.
        let mut open = Vec::from_iter(file.starts_with('/').then(|| Path::new(file).to_owned()));
        while let Some(path) = open.pop() {
            let Ok(found) = fs::symlink_metadata(&path) else { continue };
            if found.is_dir() && effect.loss.is_some() {
                open.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|child| child.path()));
            }
            doomed.push(Doomed { path, fate });
        }
    }
    if is_gits {
        let removed = effects().filter(|effect| effect.op == Op::Delete).map(|effect| effect.target.as_str());
        let folders = emptied_folders(&removed.collect(), machine);
        doomed.extend(folders.into_iter().map(|folder| Doomed { path: folder.into(), fate: Fate::Removed }));
    }
    doomed
}

/// The untracked folders that hold no file but those `removed`. `git clean` takes them too, though no effect names them.
fn emptied_folders(removed: &BTreeSet<&str>, machine: &Local<'_>) -> Vec<String> {
    let parents: BTreeSet<&str> = removed.iter().filter_map(|file| path::parent(file)).collect();
    let mut emptied = Vec::new();
    for top in parents.into_iter().filter_map(work_tree).collect::<BTreeSet<_>>() {
        let folders = |which| -> BTreeSet<String> {
            let strays = machine.strays(top, &[], which).unwrap_or_default();
            strays.iter().filter_map(|stray| stray.strip_suffix('/')).map(str::to_owned).collect()
        };
        let clearing = Clearing { removed, ignored: folders(Strays::Ignored), machine };
        for folder in folders(Strays::Both) {
            clearing.empties(folder, &mut emptied);
        }
    }
    emptied
}

struct Clearing<'a> {
    removed: &'a BTreeSet<&'a str>,
    ignored: BTreeSet<String>,
    machine: &'a Local<'a>,
}

impl Clearing<'_> {
    /// Whether `folder` is left with no file. Each folder in it that is, itself included, is added to `emptied`.
    fn empties(&self, folder: String, emptied: &mut Vec<String>) -> bool {
        // An ignored folder or a clone may be huge, and a command that removes one has an effect for it.
        if self.ignored.contains(&folder) || work_tree(&folder) == Some(&folder) {
            return false;
        }
        let Ok(children) = self.machine.list(&folder) else { return false };
        let mut is_emptied = true;
        for (name, kind) in children {
            let child = path::join(&folder, &name);
            is_emptied &= match kind {
                Kind::Folder => self.empties(child, emptied),
                _ => self.removed.contains(child.as_str()),
            };
        }
        emptied.extend(is_emptied.then_some(folder));
        is_emptied
    }
}
