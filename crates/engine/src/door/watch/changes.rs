//! Reviews what a confined command writes, moves and removes.

use std::fs;

use sayso_core::machine::Copies;
use sayso_core::{Effect, Op, path};
use sayso_sandbox::{Access, Deed};
use sayso_undo::{Doomed, Fate};

use super::{NOT_OPENED, Program, Watch};
use crate::door::leave::OnlyCopies;
use crate::door::permit::Stop;
use crate::door::refusals::Refusal;
use crate::own_files;

impl Watch<'_> {
    /// A guard on a name speaks of the project as it was, not of fixtures, dependencies or a repository that a test makes.
    fn is_harmless_name(&self, file: &str, stop: &Stop) -> bool {
        let (places, leave) = (self.permit().places(), self.permit().leave);
        let is_new_repository =
            path::ancestors(file).filter(|at| path::name(at) == ".git").last().is_some_and(|git| {
                let is_roots = places.roots.iter().any(|root| Some(root.as_str()) == path::parent(git));
                (self.is_new(git) || fs::symlink_metadata(git).is_err()) && (!is_roots || leave.sets_git)
            });
        stop.is_by_name()
            && (places.is_temporary(file) || own_files::is_dependency(file, places) || is_new_repository)
    }

    fn is_gits_setting(&self, file: &str, program: Program<'_>) -> bool {
        self.permit().leave.is_kept_from_setting_git
            && (file.trim_end_matches(".lock").ends_with("/.git/config") || file.contains("/.git/worktrees/"))
            && self.is_git(program)
    }

    pub(super) fn change(&self, op: Op, verb: &str, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        let (permit, is_open) = (self.permit(), self.plan.access(file) == Access::Write);
        let stop = permit.stop(Effect::new(op, file));
        let is_linked_cache = |stop: &Stop| !stop.is_guard && !stop.is_firm && permit.leave.runs_code;
        let is_excepted = |stop: &Stop| {
            self.is_harmless_name(file, stop)
                || self.plan.is_gits_to_change(permit, file, stop)
                || is_linked_cache(stop)
        };
        let refusal = match stop.filter(|stop| !is_open || !is_excepted(stop)) {
            Some(stop) if stop.is_by_name() && self.is_gits_setting(file, program) => Refusal {
                needs: None,
                advice: "Git cannot change its settings beside other code. Run that git command on its own."
                    .to_owned(),
                ..Refusal::by_row(self.what(verb, file), stop)
            },
            Some(stop) => Refusal::by_row(self.what(verb, file), stop),
            None if is_open => return Ok(()),
            None => match permit.stop(Effect::new(Op::Read, file)).filter(|stop| stop.is_guard) {
                Some(stop) => Refusal::by_row(self.what(verb, file) + ", which is hidden", stop),
                None => Refusal::by_confinement(self.what(verb, file), NOT_OPENED),
            },
        };
        let places = permit.places();
        Err(refusal.routine(
            own_files::is_own_write(file, &[program()], places)
                || own_files::leads_to_cache(file, places)
                || path::name(file).starts_with(".global-cache"),
        ))
    }

    pub(super) fn remove(&self, verb: &str, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        self.change(Op::Delete, verb, file, program)?;
        let is_repository = self.plan.repositories.iter().any(|git| git == file)
            && !self.permit().leave.changed.iter().any(|changed| path::is_within(file, changed));
        if is_repository || (self.has_mounts.get() && self.plan.is_mount(file)) {
            return Err(Refusal::by_confinement(
                self.what(verb, file),
                "It holds files that the rows protect.",
            ));
        }
        Ok(())
    }

    /// A folder or a link that is put in place could bring a protected name with it.
    pub(super) fn place(&self, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        self.change(Op::Write, "write", file, program)?;
        self.plan
            .absent
            .iter()
            .filter(|absent| path::is_within(absent, file))
            .try_for_each(|absent| self.change(Op::Write, "write", absent, program))
    }

    pub(super) fn rename(
        &self,
        from: &str,
        to: &str,
        keeps: bool,
        program: Program<'_>,
    ) -> Result<(), Refusal> {
        if !keeps {
            self.remove("move", from, program)?;
        }
        // Under another name, a secret would be one no more.
        let is_named = self.permit().leave.changed.iter().any(|changed| changed == from);
        if !is_named && fs::symlink_metadata(from).is_ok_and(|found| found.is_file()) {
            self.read(from, program)?;
        }
        self.place(to, program)?;
        if !self.is_new(to) && self.has_mounts.get() && self.plan.is_mount(to) {
            self.remove("replace", to, program)?;
        }
        self.keep(to, Fate::Overwritten, program)
    }

    /// Copies an only copy just before code that no rehearsal saw to its end would lose it.
    pub(super) fn keep(&self, file: &str, fate: Fate, program: Program<'_>) -> Result<(), Refusal> {
        let (permit, only_copies) = (self.permit(), self.permit().leave.only_copies);
        if only_copies == OnlyCopies::Unwatched
            || !permit.places().in_workspace(file)
            || file.contains("/.git/")
            || self.is_new(file)
        {
            return Ok(());
        }
        self.machine.renew_deadline();
        let Some(loss) = self.machine.loss(file, file) else { return Ok(()) };
        let what = format!(
            "{}, which {}",
            self.what(if matches!(fate, Fate::Removed) { "remove" } else { "change" }, file),
            loss.why
        );
        let stop = permit
            .stop(Effect::new(Op::Delete, file).losing(Some(loss)))
            .filter(|_| only_copies == OnlyCopies::Guarded);
        let kept = match stop.clone().filter(|_| matches!(fate, Fate::Removed) && !self.is_git(program)) {
            Some(stop) => return Err(Refusal::by_row(what, stop)),
            None => self.store.keep(self.about, &[Doomed { path: file.into(), fate }]),
        };
        match (kept, stop) {
            (Err(error), Some(stop)) => {
                Err(Refusal::by_row(format!("{what} and cannot be copied ({error})"), stop))
            }
            _ => Ok(()),
        }
    }

    /// Whether the rows allow a new file in a folder that the kernel keeps closed.
    pub(super) fn lends(&self, deed: Deed<'_>) -> bool {
        let (file, needed) = match deed {
            Deed::Create(file) | Deed::Write(file) => (file, Access::Write),
            Deed::Read(file) => (file, Access::Read),
            _ => return false,
        };
        let is_made_here = || {
            matches!(deed, Deed::Create(_))
                || (self.is_new(file) && fs::symlink_metadata(file).is_ok_and(|found| found.is_file()))
        };
        let is_written = || {
            self.permit().judge(Effect::new(Op::Write, file), |judged| judged.ruling.is_written)
                || self.permit().leave.changed.iter().any(|changed| changed == file)
                || (self.permit().policy.has_skills() && self.permit().places().in_workspace(file))
        };
        self.plan.access(file) < needed
            && is_made_here()
            && self.permit().allows(Op::Write, file)
            && is_written()
    }
}
