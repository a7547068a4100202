//! Copies, moves and links: content that gets a new name keeps its worth.

use sayso_core::machine::{Kind, Node};
use sayso_core::{Effect, Op, path};

use super::locate::Located;
use super::{Look, Put};
use crate::hole;
use crate::shell::Shell;

#[derive(Debug, Clone, Copy, Default)]
pub struct Transfer {
    pub moves: bool,
    /// The new name shares the content, as a hard link does.
    pub shares: bool,
    pub recursive: bool,
    /// A file at the destination is left alone, or backed up.
    pub spares: bool,
    /// The program may decide not to go ahead.
    pub hesitates: bool,
    /// The destination is the new name even if it is a folder.
    pub exact: bool,
    /// The destination is a folder even if it does not exist yet.
    pub into: bool,
}

impl Shell<'_> {
    pub fn transfer(&mut self, sources: &[String], destination: &str, how: Transfer) {
        let how = Transfer { into: how.into || sources.len() > 1, ..how };
        for source in sources {
            // `{}` and `{}.bak` name the same file each time.
            let shared =
                source.chars().find(|char| self.holes.get(*char).is_some() && destination.contains(*char));
            match (self.spellings(source), shared.and_then(|hole| Some((hole, self.found_paths(hole)?)))) {
                (_, Some((hole, found))) => {
                    for found in found {
                        self.transfer_one(
                            &source.replace(hole, &found),
                            &destination.replace(hole, &found),
                            how,
                        );
                    }
                }
                (Some(spellings), None) => {
                    spellings.iter().for_each(|source| self.transfer_one(source, destination, how))
                }
                (None, None) => {
                    if how.moves {
                        self.unresolved(source, Op::Delete)
                    } else {
                        self.read(source, Look::Tree)
                    }
                    let inside =
                        how.into || !hole::has_holes(destination) && self.is_surely_folder(destination);
                    if inside {
                        self.unpack(destination, "a copy")
                    } else {
                        self.write(destination, Put::Replace)
                    }
                }
            }
        }
    }

    /// The new names that `source` may get.
    pub fn new_names(&mut self, source: &str, destination: &str, how: Transfer) -> Vec<String> {
        let inside = format!("{destination}/{}", path::name(source));
        if how.exact {
            return vec![destination.to_owned()];
        }
        if hole::has_holes(destination) && !self.is_surely_folder(destination) {
            return vec![destination.to_owned()];
        }
        let is_folder = self.is_surely_folder(destination);
        let may_be_folder = (self.is_blind() && how.spares)
            || self.locate(destination, true).iter().any(|path| self.may_be_folder(path));
        match (how.into || is_folder, may_be_folder || destination.ends_with('/')) {
            (true, _) => vec![inside],
            (false, true) => vec![inside, destination.to_owned()],
            (false, false) => vec![destination.to_owned()],
        }
    }

    fn transfer_one(&mut self, source: &str, destination: &str, how: Transfer) {
        if !self.spend(1) {
            return;
        }
        let keeps_links = how.moves || how.recursive;
        if !keeps_links {
            self.read(source, Look::Content);
        }
        let froms = self.targets(source, if how.moves { Op::Delete } else { Op::Read }, !keeps_links);
        let names = self.new_names(source, destination, how);
        if froms.is_empty() {
            names
                .iter()
                .for_each(|name| self.write(name, if how.spares { Put::Append } else { Put::Replace }));
        }
        for from in &froms {
            let is_tree = keeps_links && self.may_be_folder(&from.path);
            let is_open = self.scene.places.is_agents(&from.path)
                || !(how.moves && (self.scene.is_refused)(&from.path));
            // What can be made again still overwrites what it lands on, and may be trusted under a hidden name.
            let lands = names.iter().any(|name| self.exists(name) || path::name(name).starts_with('.'));
            let beneath = match (is_tree && is_open, lands || self.overlay.holds(&from.path)) {
                (false, _) => Vec::new(),
                (true, false) => self.walk(&from.path),
                (true, true) => self.walk_whole(&from.path),
            };
            self.record(Effect { folder: is_tree, recursive: is_tree, ..from.effect(Op::Read) });
            let mut arrives = !names.is_empty() && !how.hesitates;
            if how.moves && names.iter().any(|name| name.starts_with("/dev/")) {
                self.delete(source, true);
            }
            for name in &names {
                for to in self.targets(name, Op::Write, !how.moves) {
                    arrives &= path::parent(&to.path).is_some_and(|parent| self.is_surely_folder(parent))
                        && to.path != from.path;
                    // No folder can be moved into itself.
                    if how.moves && is_tree && to.path != from.path && path::is_within(&to.path, &from.path) {
                        continue;
                    }
                    if !self.spend(1) {
                        return;
                    }
                    if self.is_blind() && keeps_links {
                        self.carry_unseen_tree(from, &to, how);
                    }
                    self.carry(&from.path, &to, is_tree, how);
                    for (child, kind) in &beneath {
                        let below =
                            path::join(&to.path, path::relative(child, &from.path).unwrap_or_default());
                        for to in self.targets(&below, Op::Write, !how.moves) {
                            self.carry(child, &to, *kind == Kind::Folder, how);
                        }
                    }
                }
            }
            for (child, kind) in beneath.iter().filter(|(child, _)| path::name(child) != ".git" || how.moves)
            {
                let scope = how.moves.then(|| from.path.clone());
                // A moved tree keeps its files' names, so a secret in it stays one.
                let op = if how.moves { Op::Delete } else { Op::Read };
                self.record(Effect {
                    folder: *kind == Kind::Folder,
                    moved: how.moves,
                    scope,
                    ..Located::exactly(child).effect(op)
                });
            }
            if how.shares {
                self.has_unnamed_writes = true;
                self.record(from.effect(Op::Write));
            }
            if how.moves {
                self.record(Effect { folder: is_tree, moved: true, ..from.effect(Op::Delete) });
                self.note_removed(&from.path, arrives && froms.len() == 1 && !how.spares && !is_tree);
            }
        }
    }

    /// What cannot be seen may be a folder, so the rows for what lies beneath both names count.
    fn carry_unseen_tree(&mut self, from: &Located, to: &Located, how: Transfer) {
        if !how.moves || (!how.spares && self.may_be_folder(&to.path)) {
            self.unresolved(&format!("{}/{}", to.path, hole::ANY), Op::Write);
        }
        self.record(Effect { recursive: true, ..to.effect(Op::Write) });
        if how.moves {
            self.record(Effect { recursive: true, moved: true, ..from.effect(Op::Delete) });
        }
    }

    /// Gives one file or folder its new name.
    fn carry(&mut self, from: &str, to: &Located, is_folder: bool, how: Transfer) {
        let (real, made) = (self.real(from), self.overlay.get(from).cloned().unwrap_or_default());
        let created = self.reading.created.len();
        // A backup that the command made, and has not changed since, puts back what the file held.
        let is_restored = !(self.is_blind() || self.has_unnamed_writes)
            && made.copy_of.as_ref() == Some(&to.path)
            && self.reading.writes.get(from).is_some_and(|(times, _)| *times == 1)
            && !self.was_removed(from)
            && self.overlay.moved_around(&to.path).is_empty();
        let put = if how.spares || is_restored || to.path == from { Put::Append } else { Put::Replace };
        let is_new_copy =
            !(how.moves || how.shares || how.hesitates) && self.scene.machine.node(&to.path).is_none();
        self.write_at(to, if is_folder { Put::Folder } else { put });
        if let Some(Node::File { size, .. }) =
            real.as_ref().filter(|_| put == Put::Replace && !self.overlay.holds(from))
        {
            self.note_size(&to.path, put, *size);
        }
        let mut origins = made.origins;
        if matches!(real, Some(Node::File { .. })) || (real.is_some() && path::name(from) == ".git") {
            origins.insert(from.to_owned());
        }
        if !(how.moves || how.shares) {
            origins.clear();
        }
        if !origins.is_empty() {
            // Moved content is not this session's to throw away, and a disposable place must not hide its worth.
            self.reading.created.truncate(created);
            if self.scene.machine.looks_disposable(&to.path)
                && origins.iter().any(|origin| self.scene.machine.loss(origin, origin).is_some())
            {
                self.reading.sheltered.push(to.path.clone());
            }
        }
        self.overlay.update(&to.path, |new| {
            new.origins.append(&mut origins);
            new.copy_of = is_new_copy.then(|| from.to_owned());
            new.downloaded |= made.downloaded;
            new.links.extend(made.links);
            if let Some(Node::Link(link)) = real {
                new.links.insert(link);
            }
        });
    }

    /// Makes a symbolic link at `name`.
    pub fn link(&mut self, target: &str, name: &str, replaces: bool) {
        if hole::has_holes(target) {
            self.unresolved(target, Op::Read);
        }
        for located in self.targets(name, Op::Write, false) {
            self.write_at(&located, if replaces { Put::Replace } else { Put::Append });
            self.overlay.update(&located.path, |made| made.links.extend([hole::show(target)]));
        }
    }
}
