//! The access that one path gets.

use std::fs;

use sayso_core::{Effect, Op, path};
use sayso_sandbox::{Access, PathRule};

use super::Plan;
use crate::door::candidates::links_in;
use crate::door::permit::{Permit, SYSTEM, Stop};
use crate::door::repositories;
use crate::own_files;

impl Plan {
    pub(super) fn judge(&self, permit: &Permit<'_>, file: &str, spelled: Option<&str>) -> PathRule {
        let stop = |op: Op| {
            let stop =
                permit.stop(Effect { other_path: spelled.map(str::to_owned), ..Effect::new(op, file) })?;
            Some(stop).filter(|stop| {
                stop.is_guard
                    || stop.is_firm
                    || !spelled.is_some_and(|spelled| is_moved_own(permit, op, spelled, file))
            })
        };
        let is_room = permit.leave.changed.iter().any(|changed| self.room_for(permit, changed) == Some(file));
        let is_installed = |stop: &Stop| stop.is_by_name() && own_files::is_dependency(file, permit.places());
        let access = match stop(Op::Read) {
            _ if is_room => Access::Write,
            Some(_) if self.sockets.iter().any(|socket| socket == file) => Access::Read,
            // What this user cannot read anyway needs no cover.
            Some(stop) if stop.is_by_name() && own_files::is_closed_to_this_user(file) => Access::Read,
            Some(stop) if !is_installed(&stop) && !self.is_write_only(permit, file) => Access::Hidden,
            _ if stop(Op::Write).is_some_and(|stop| !self.is_gits_to_change(permit, file, &stop)) => {
                Access::Read
            }
            _ => Access::Write,
        };
        let name = path::name(file).to_owned();
        let is_loader = SYSTEM.iter().any(|system| system.contains("lib") && *system == file);
        let runs = self.limits_programs
            && (is_loader
                || permit
                    .stop(Effect { other_path: Some(file.to_owned()), ..Effect::new(Op::Run, name) })
                    .is_none());
        PathRule { path: file.to_owned(), access, runs, is_pinned: false }
    }

    /// A place that a row opens for writing alone. The kernel lets it be read, since a program reads back what it wrote.
    pub fn is_write_only(&self, permit: &Permit<'_>, file: &str) -> bool {
        permit.stop(Effect::new(Op::Read, file)).is_some_and(|stop| !stop.is_guard && !stop.is_firm)
            && permit.allows(Op::Write, file)
    }

    /// Whether a stopped change is git's ordinary work in its own folder.
    pub fn is_gits_to_change(&self, permit: &Permit<'_>, file: &str, stop: &Stop) -> bool {
        let Some((git, inside)) =
            self.repositories.iter().find_map(|git| Some((git, path::relative(file, git)?)))
        else {
            return false;
        };
        let is_lifted = stop.is_by_name() || (!stop.is_firm && permit.leave.repositories.contains(git));
        let is_ordinary = match inside {
            "" => permit.leave.sets_git || fs::symlink_metadata(file).is_ok_and(|found| found.is_dir()),
            _ => !repositories::is_trusted(inside, permit.leave.sets_git),
        };
        is_lifted && is_ordinary
    }
}

/// A toolchain, its settings and its cache are its own wherever the person's link puts them. No command can have made
/// a link in these folders.
fn is_moved_own(permit: &Permit<'_>, op: Op, spelled: &str, file: &str) -> bool {
    let places = permit.places();
    let is_persons = |link: &str| match path::parent(link).map(|folder| path::relative(folder, &places.home))
    {
        Some(Some(folder)) => matches!(folder, "" | ".cache" | ".config" | ".local" | ".local/share"),
        _ => !places.is_agents(link) && !permit.allows(Op::Write, path::parent(link).unwrap_or("/")),
    };
    let is_wide = places.roots.iter().chain([&places.home]).any(|wide| path::is_within(wide, file));
    let is_built_in =
        permit.judge(Effect::new(op, spelled), |judged| !judged.is_allowed() || !judged.ruling.is_written);
    !is_wide && is_built_in && permit.allows(op, spelled) && links_in(spelled).all(is_persons)
}
