//! Rehearses what the parse cannot see into, and adds what the twin saw to the facts.

mod attempts;
mod changes;
mod edits;
mod environment;
mod own_files;

use std::path::Path;

use sayso_core::policy::fixed_paths;
use sayso_core::{Decision, Doubt, DoubtKind, Effect, Judge, Judged, Op, Rehearse, Request, Ruling, path};
use sayso_sandbox::{Caps, Ending, Report, Twin, Unavailable};
use sayso_shell::Reading;

use self::environment::Environment;
use crate::local::Local;
use crate::record::command_of;
use crate::{Engine, EngineError};

/// The kernel takes no longer argument.
const MAX_COMMAND: usize = (128 << 10) - 1;

pub struct Rehearsal<'r, 'a> {
    pub engine: &'r Engine,
    pub request: &'r Request,
    pub machine: &'r Local<'r>,
    pub judge: &'r Judge<'a>,
}

/// What a rehearsal adds.
#[derive(Default)]
struct Seen {
    effects: Vec<Effect>,
    /// Why the real run could go further than this one did.
    doubts: Vec<String>,
}

/// Starts a twin that does nothing, to see whether one can.
pub fn probe_twin() -> Result<(), Unavailable> {
    let command = ["/bin/sh", "-c", ":"].map(str::to_owned);
    let twin = Twin {
        command: &command,
        cwd: "/",
        environment: &[],
        overlays: &["/tmp".to_owned()],
        hidden: &[],
        is_secret: &|_| false,
        caps: Caps::default(),
        as_on_older_kernel: false,
    };
    sayso_sandbox::rehearse(&twin).map(drop)
}

/// Whether only the profile's ask for a rehearsal stops this effect.
fn awaits_rehearsal(judged: &Judged<'_>) -> bool {
    judged.effect.doubt_kind() == Some(DoubtKind::Opaque) && judged.ruling.gives_way && judged.also.is_empty()
}

impl<'a> Rehearsal<'_, 'a> {
    /// A rehearsal adds facts and removes none. It lifts only the doubt about opaque parts, and only if it was conclusive.
    pub fn run_if_wanted(
        &self,
        judged: &mut Vec<Judged<'a>>,
        reading: &mut Reading,
    ) -> Result<Option<Report>, EngineError> {
        let is_unsure = judged.iter().any(awaits_rehearsal);
        let is_wanted = self.request.rehearse == Rehearse::Always
            || (is_unsure && self.request.rehearse != Rehearse::Never);
        let is_barred = |judged: &Judged<'_>| {
            judged.ruling.decision == Decision::Deny || judged.effect.target == "project.serve"
        };
        let Some(command) = command_of(self.request).filter(|_| is_wanted && !judged.iter().any(is_barred))
        else {
            return Ok(None);
        };
        let (environment, hidden) = (Environment::for_twin(self, judged), self.hidden());
        let report = match self.run(command, &environment, &hidden) {
            Ok(report) => report,
            Err(unavailable) => {
                self.keep_doubt(
                    judged,
                    "needs-rehearsal",
                    &format!("no twin could rehearse it ({unavailable})"),
                );
                return Ok(None);
            }
        };
        self.machine.renew_deadline();
        let mut seen = Seen::default();
        seen.doubts.extend(match report.ending {
            Ending::Exited(_) => None,
            Ending::OutOfTime => Some(format!("it was still running after {:?}", self.engine.caps.time)),
            Ending::Capped(cap) => Some(format!("it hit the cap on {cap}")),
        });
        seen.doubts
            .extend(report.distortions.iter().map(|why| why.replace(&format!("{}/", self.request.cwd), "")));
        seen.doubts.extend(
            reading.changes_the_shell.then(|| "it changes the shell that later commands run in".to_owned()),
        );
        environment.review(self, command, judged, &report, &mut seen);
        let housekeeping = self.add_attempts(&report, &hidden, &mut seen)?;
        self.add_changes(&report, &housekeeping, &mut seen, reading);

        match seen.doubts.first() {
            Some(why) => {
                self.keep_doubt(judged, "inconclusive", &format!("the rehearsal was inconclusive: {why}"))
            }
            None => {
                for judged in judged.iter_mut().filter(|judged| awaits_rehearsal(judged)) {
                    judged.effect.doubt = None;
                    judged.ruling = Ruling {
                        decision: Decision::Allow,
                        row: "rehearsed",
                        because: None,
                        ..judged.ruling.clone()
                    };
                }
            }
        }
        let known: std::collections::HashSet<_> = judged
            .iter()
            .map(|judged| (judged.effect.op, &judged.effect.target, judged.effect.undo))
            .collect();
        let mut repeated = std::collections::HashSet::new();
        seen.effects.retain(|effect| {
            (effect.op == Op::Run || !known.contains(&(effect.op, &effect.target, effect.undo)))
                && repeated.insert(effect.clone())
        });
        seen.effects.iter_mut().for_each(|effect| effect.rehearsed = true);
        judged.extend(self.engine.judge_all(self.judge, seen.effects));
        Ok(Some(report))
    }

    /// The opaque parts still ask, now saying why. With none, the rehearsal that the caller demanded does.
    fn keep_doubt(&self, judged: &mut Vec<Judged<'a>>, row: &'static str, why: &str) {
        if !judged.iter().any(awaits_rehearsal) {
            let mut demanded =
                self.judge.judge(Effect::new(Op::Run, "bash").doubted(DoubtKind::Unresolved, why));
            demanded.also.clear();
            demanded.ruling =
                Ruling { decision: Decision::Ask, row, because: None, gives_way: false, ..demanded.ruling };
            judged.push(demanded);
        }
        for (position, judged) in judged.iter_mut().filter(|judged| awaits_rehearsal(judged)).enumerate() {
            judged.ruling.row = row;
            if let Some(Doubt { why: part, .. }) = judged.effect.doubt.as_mut().filter(|_| position == 0) {
                *part = format!("{}; {}", sayso_ledger::mask(why), part);
            }
        }
    }

    fn run(
        &self,
        command: &str,
        environment: &Environment,
        hidden: &[String],
    ) -> Result<Report, Unavailable> {
        let unavailable = |cause: &str| Unavailable {
            cause: cause.to_owned(),
            fix: "add the rows that the verdict suggests",
        };
        if self.request.os.as_deref().is_some_and(|os| !os.eq_ignore_ascii_case(std::env::consts::OS)) {
            return Err(unavailable("the command is for another system"));
        }
        if command.len() > MAX_COMMAND {
            return Err(unavailable("the command is over 128 KiB"));
        }
        let name = self.request.shell.as_deref().map_or("bash", path::name);
        let mut shells = ["/bin", "/usr/bin", "/usr/local/bin", "/run/current-system/sw/bin"]
            .into_iter()
            .map(|folder| path::join(folder, name));
        let shell = shells
            .find(|file| Path::new(file).is_file())
            .ok_or_else(|| unavailable(&format!("{name} is not installed")))?;
        let places = self.judge.places;
        let is_outermost =
            |root: &&String| !places.roots.iter().any(|other| other != *root && path::is_within(root, other));
        let overlays =
            places.roots.iter().filter(is_outermost).chain([&places.home]).chain(&places.temporary);
        sayso_sandbox::rehearse(&Twin {
            command: &[shell, "-c".to_owned(), command.to_owned()],
            cwd: &self.request.cwd,
            environment: &environment.variables,
            overlays: &overlays.cloned().collect::<Vec<_>>(),
            hidden,
            is_secret: &|file| self.is_secret(file),
            caps: self.engine.caps,
            as_on_older_kernel: false,
        })
    }

    fn is_secret(&self, file: &str) -> bool {
        let Judged { ruling, also, .. } = self.judge.judge(Effect::new(Op::Read, file));
        also.iter().chain([&ruling]).any(|ruling| ruling.guard)
    }

    /// The secrets that lie at fixed paths outside the workspace. Looking for the others would cost a walk of it.
    fn hidden(&self) -> Vec<String> {
        let (policy, places) = (self.judge.policy, self.judge.places);
        let guards = policy.rows().filter(|row| row.guard);
        let patterns = guards.flat_map(|row| &row.patterns).filter(|(op, _)| *op == Op::Read);
        let paths = patterns.flat_map(|(_, pattern)| {
            fixed_paths(pattern.replacen("**/", "~/", 1).trim_end_matches('*'), places)
        });
        let mut hidden: Vec<String> = paths
            .filter(|file| Path::new(file).exists() && self.is_secret(file))
            .map(|file| crate::resolved(file.as_ref()))
            .collect();
        hidden.retain(|file| !path::is_within(file, "/proc") && !path::is_within(file, "/dev"));
        hidden.sort();
        hidden
    }
}
