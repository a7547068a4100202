//! Looks into folders.

use std::collections::VecDeque;

use sayso_core::machine::{Kind, Node};
use sayso_core::{DoubtKind, Effect, Op, path};

use crate::hole;
use crate::shell::{FILE_STEPS, Shell};

/// How many names a look for something unlikely goes through, nearest first.
const GLANCE: usize = 5_000;

impl Shell<'_> {
    /// What a resolved folder may hold, in order.
    pub fn children(&mut self, folder: &str) -> Vec<(String, Kind)> {
        let mut children = Vec::new();
        if self.is_blind() {
            let why = format!(
                "depends on what {} holds, which cannot be seen from here",
                self.scene.places.show(folder)
            );
            self.record(
                Effect { folder: true, ..Effect::new(Op::Read, folder) }.doubted(DoubtKind::Unresolved, why),
            );
        } else if self.real(folder) == Some(Node::Folder) && self.spend(FILE_STEPS) {
            match self.scene.machine.list(folder) {
                Ok(names) if names.iter().any(|(name, _)| hole::has_holes(name)) => {
                    self.too_large("meets a file name that cannot be read")
                }
                Ok(names) => children = names,
                Err(unknown) => self.too_large(&unknown.0),
            }
        }
        if self.overlay.holds(folder) {
            children.extend(self.overlay.names_in(folder));
            children.sort_by(|a, b| (&a.0, a.1 != Kind::Folder).cmp(&(&b.0, b.1 != Kind::Folder)));
            children.dedup_by(|a, b| a.0 == b.0);
        }
        if self.spend(children.len()) { children } else { Vec::new() }
    }

    /// Everything beneath a resolved folder. A `.git` folder, or one that can be made again, is not entered.
    pub fn walk(&mut self, folder: &str) -> Vec<(String, Kind)> {
        self.walk_within(folder, usize::MAX, |shell, folder| shell.scene.machine.is_regenerable(folder))
    }

    /// As [`Self::walk`], but only `.git` folders are left out.
    pub fn walk_whole(&mut self, folder: &str) -> Vec<(String, Kind)> {
        self.walk_within(folder, usize::MAX, |_, _| false)
    }

    /// The nearest part of what lies beneath a folder, with no question put to git.
    pub fn glance(&mut self, folder: &str) -> Vec<(String, Kind)> {
        self.walk_within(folder, GLANCE, |shell, below| {
            shell.scene.machine.looks_disposable(below) && !shell.scene.places.is_temporary(below)
        })
    }

    fn walk_within(
        &mut self,
        folder: &str,
        limit: usize,
        skips: fn(&Self, &str) -> bool,
    ) -> Vec<(String, Kind)> {
        let (mut found, mut open) = (Vec::new(), VecDeque::from([folder.to_owned()]));
        while let Some(folder) = open.pop_front().filter(|_| found.len() < limit) {
            if path::name(&folder) == ".git" || skips(self, &folder) {
                continue;
            }
            for (name, kind) in self.children(&folder) {
                if !self.spend(FILE_STEPS) {
                    return found;
                }
                let child = path::join(&folder, &name);
                if kind == Kind::Folder {
                    open.push_back(child.clone());
                }
                found.push((child, kind));
            }
        }
        found
    }
}
