//! Deletions, file by file, with what each would lose.

use sayso_core::machine::{Kind, Node};
use sayso_core::{Effect, Op, Undo, path};

use super::locate::Located;
use crate::shell::Shell;

impl Shell<'_> {
    /// Deletes what `text` names. A folder goes only if `recursive`.
    pub fn delete(&mut self, text: &str, recursive: bool) {
        let targets = self.targets(text, Op::Delete, false);
        for located in &targets {
            let path = located.path.as_str();
            let folder = self.may_be_folder(path);
            let effect = Effect { folder, ..located.effect(Op::Delete) };
            if (self.scene.is_refused)(path) {
                self.record(Effect { undo: Undo::No, ..effect });
            } else if folder && !recursive && !(self.is_unseen(path) && self.real(path).is_none()) {
                self.record(effect);
            } else {
                let may_hold = self.real(path).map_or(self.is_unseen(path), |node| is_content(path, &node));
                let loss = may_hold.then(|| self.scene.machine.loss(path, path)).flatten();
                self.record(effect.losing(loss));
                if folder {
                    self.delete_beneath(path);
                }
                self.lose_moved_in(path);
            }
            self.note_removed(path, targets.len() == 1 && (recursive || !folder));
        }
    }

    fn delete_beneath(&mut self, folder: &str) {
        let places = self.scene.places;
        for kept in places.sayso.iter().chain([&places.home]).filter(|kept| path::is_within(kept, folder)) {
            self.record(Effect { folder: true, undo: Undo::No, ..Effect::new(Op::Delete, kept) });
        }
        for (path, kind) in self.walk(folder) {
            let is_repository = path::name(&path) == ".git";
            let holds_content = (kind == Kind::File || is_repository) && self.real(&path).is_some();
            let loss = holds_content.then(|| self.scene.machine.loss(&path, folder)).flatten();
            // A clone that loses nothing is just more files.
            if !is_repository || loss.is_some() {
                let effect = Located::exactly(&path).effect(Op::Delete);
                self.record(
                    Effect { folder: kind == Kind::Folder, scope: Some(folder.to_owned()), ..effect }
                        .losing(loss),
                );
            }
        }
    }

    /// Loses whatever an earlier part moved to `path` or beneath it.
    pub fn lose_moved_in(&mut self, path: &str) {
        for (at, origin) in self.overlay.moved_around(path) {
            if self.spend(1)
                && let Some(loss) = self.scene.machine.loss(&origin, &origin)
            {
                self.record(Located::exactly(&at).effect(Op::Delete).losing(Some(loss)));
            }
        }
    }

    pub(super) fn note_removed(&mut self, path: &str, surely: bool) {
        self.removed.insert(path.to_owned());
        self.state.certain.doubt_folders_in(path);
        if surely {
            self.state.certain.note_gone(path);
        }
    }

    pub(super) fn was_removed(&self, path: &str) -> bool {
        self.removed.contains(path)
    }
}

fn is_content(path: &str, node: &Node) -> bool {
    matches!(node, Node::File { .. }) || path::name(path) == ".git"
}
