//! Reviews what a confined command reads and lists.

use std::fs;
use std::os::unix::fs::MetadataExt;

use sayso_core::{Effect, Op, path};
use sayso_sandbox::Access;

use super::{NOT_OPENED, Program, Watch, is_file_tool};
use crate::door::permit::Stop;
use crate::door::refusals::Refusal;
use crate::own_files;

const MAX_REMEMBERED: usize = 100_000;

impl Watch<'_> {
    /// A name alone does not make a secret of what the command made, installed code or the system's certificates.
    fn is_no_secret(&self, file: &str, stop: &Stop, program: Program<'_>) -> bool {
        let places = self.permit().places();
        let is_public = || {
            !places.is_agents(file)
                && !path::is_within(file, &places.home)
                && fs::metadata(file).is_ok_and(|found| found.mode() & 0o004 != 0)
                && self.plan.access(file) > Access::Hidden
        };
        let is_gits =
            || self.plan.tracked_secrets.iter().any(|tracked| tracked == file) && self.is_git(program);
        stop.is_by_name()
            && (self.is_new(file)
                || own_files::is_dependency(file, places)
                || path::is_within(file, "/proc/self")
                || is_public()
                || is_gits())
    }

    pub(super) fn read(&self, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        if self.readable.borrow().contains(file) {
            return Ok(());
        }
        let (leave, is_open) = (self.permit().leave, self.plan.access(file) > Access::Hidden);
        let Some(stop) = self.permit().stop(Effect::new(Op::Read, file)) else {
            if is_open && self.readable.borrow().len() < MAX_REMEMBERED {
                self.readable.borrow_mut().insert(file.to_owned());
            }
            return if is_open {
                Ok(())
            } else {
                Err(Refusal::by_confinement(self.what("read", file), NOT_OPENED))
            };
        };
        // A place can also be open for a change in it, and otherwise only through a link of the person's.
        let is_for_writing = || {
            self.plan.is_write_only(self.permit(), file)
                || leave
                    .changed
                    .iter()
                    .any(|changed| !leave.runs_code && !self.permit().places().is_agents(changed))
        };
        let is_placed = !stop.is_guard
            && !stop.is_firm
            && (self.is_new(file)
                || leave.changed.iter().any(|changed| changed == file)
                || !is_for_writing());
        if is_open && (is_placed || self.is_no_secret(file, &stop, program)) {
            return Ok(());
        }
        let is_runners_secret = stop.is_guard && !stop.is_firm && leave.runs_project;
        let refusal = Refusal::by_row(self.what("read", file), stop);
        let mut refusal = if is_runners_secret { refusal.for_runners() } else { refusal };
        if leave.closed_credentials.iter().any(|credential| path::is_within(file, credential)) {
            refusal.advice =
                format!("Run the part that signs in as a command of its own. {}", refusal.advice);
            return Err(refusal);
        }
        let is_own = |name: &str| {
            let settings = sayso_catalog::built_in(name).map(|entry| own_files::settings_of(name, &entry));
            settings
                .into_iter()
                .flatten()
                .any(|own| sayso_core::policy::covers_path(&own, file, self.permit().places()))
        };
        Err(refusal.routine(
            leave.runs_code
                && (leave.own_reads.iter().any(|own| own == file) || is_own(path::name(&program()))),
        ))
    }

    pub(super) fn list(&self, folder: &str, program: Program<'_>) -> Result<(), Refusal> {
        if self.plan.access(folder) > Access::Hidden {
            return Ok(());
        }
        let (places, what) = (self.permit().places(), self.what("list", folder));
        let refusal = match self.permit().stop(Effect { folder: true, ..Effect::new(Op::Read, folder) }) {
            Some(stop) => Refusal::by_row(what, stop),
            None => Refusal::by_confinement(what, NOT_OPENED),
        };
        // Tools look for their settings in each folder above the project.
        let is_on_the_way = places.roots.iter().any(|root| path::is_within(root, folder)) || folder == "/dev";
        Err(refusal.routine(is_on_the_way && !is_file_tool(&program())))
    }
}
