//! Writes.

use sayso_core::machine::Node;
use sayso_core::{Effect, Loss, Op, Undo, path, wildcard};

use super::locate::Located;
use crate::hole::TOKEN;
use crate::shell::Shell;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Put {
    /// What the file held is gone.
    Replace,
    /// It is changed in part.
    Append,
    /// It is only added to, at its end.
    Extend,
    Folder,
}

impl Shell<'_> {
    pub fn write(&mut self, text: &str, put: Put) {
        for located in self.targets(text, Op::Write, true) {
            self.write_at(&located, put);
        }
    }

    pub(super) fn write_at(&mut self, located: &Located, put: Put) {
        let path = located.path.as_str();
        let real = self.real(path);
        let folder =
            (put == Put::Folder && !matches!(real, Some(Node::File { .. }))) || self.may_be_folder(path);
        let loss =
            (put == Put::Replace && !(self.scene.is_refused)(path)).then(|| self.overwritten(path)).flatten();
        let may_be_there = real.is_some() || self.is_unseen(path);
        let undo = if may_be_there && matches!(put, Put::Append | Put::Extend) {
            Undo::WithEffort
        } else {
            Undo::Yes
        };
        let appends = put == Put::Extend || (!may_be_there && !crate::hole::has_holes(path));
        self.reading.writes.entry(path.to_owned()).or_default().0 += 1;
        self.record(Effect { undo, folder, appends, ..located.effect(Op::Write) }.losing(loss));
        if real.is_none() && !self.overlay.holds(path) {
            self.reading.created.push(wildcard::escape(path).replace(TOKEN, "*"));
        }
        if real != Some(Node::Folder) {
            self.overlay.update(path, |made| {
                made.folder |= folder;
                made.file |= !folder;
                made.replaced |= put == Put::Replace;
            });
        }
    }

    /// Whether a file could be at `path` although none is seen. A name from `mktemp` is new.
    pub(super) fn is_unseen(&self, path: &str) -> bool {
        let is_new =
            |at: &str| (at.contains(TOKEN) || path::name(at).contains("XXX")) && self.overlay.holds(at);
        self.is_blind() && !path::ancestors(path).any(is_new)
    }

    /// Notes the size of a file that was just written with `bytes`.
    pub fn note_size(&mut self, path: &str, put: Put, bytes: u64) {
        let kept = match self.real(path) {
            Some(Node::File { size, .. }) if put == Put::Extend => size,
            _ => 0,
        };
        if let Some((_, size)) = self.reading.writes.get_mut(path) {
            *size = Some(kept + bytes);
        }
    }

    /// What replacing the file at `path` would lose.
    fn overwritten(&mut self, path: &str) -> Option<Loss> {
        let here = self
            .real(path)
            .map_or(self.is_unseen(path), |node| matches!(node, Node::File { .. }))
            .then(|| path.to_owned())
            .filter(|file| !self.scene.machine.is_rewritable(file));
        let moved = path::ancestors(path)
            .filter_map(|at| self.overlay.get(at))
            .flat_map(|made| made.origins.iter().cloned());
        here.into_iter()
            .chain(moved)
            .find_map(|file| self.scene.machine.loss(&file.replace(TOKEN, "*"), &file))
    }

    /// A folder that receives files whose names are not known.
    pub fn unpack(&mut self, text: &str, program: &str) {
        self.has_unnamed_writes = true;
        for located in self.targets(text, Op::Write, true) {
            let is_bare = !self.is_blind()
                && (self.real(&located.path).is_none() || self.children(&located.path).is_empty());
            let is_scratch = self.scene.places.is_temporary(&located.path)
                || self.scene.machine.is_regenerable(&located.path);
            if !(is_bare || is_scratch) || !self.overlay.moved_around(&located.path).is_empty() {
                let place = self.scene.places.show(&located.path);
                self.opaque_inline(&format!(
                    "{program} unpacks unknown names into {place}, which may overwrite files"
                ));
            }
            self.write_at(&located, Put::Folder);
        }
    }

    /// Marks a file as having come from the network, so that running it is refused.
    pub fn note_downloaded(&mut self, text: &str) {
        if !crate::hole::has_holes(text) && !text.starts_with("/dev/") {
            for path in self.locate(text, true) {
                self.overlay.update(&path, |made| made.downloaded = true);
            }
        }
    }
}
