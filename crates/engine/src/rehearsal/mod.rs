//! Rehearses what the parse cannot see into, and adds what the twin saw to the facts.

mod attempts;
mod changes;
mod edits;
mod environment;
mod housekeeping;
mod programs;

use std::path::Path;

use sayso_core::policy::fixed_paths;
use sayso_core::{Decision, Doubt, DoubtKind, Effect, Judge, Judged, Op, Rehearse, Request, Ruling, path};
use sayso_sandbox::{Caps, Ending, Report, Twin, Unavailable};
use sayso_shell::Reading;

use self::environment::Environment;
use crate::door::{Door, shell_state};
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
    /// How Sayso will start the command, if it confines it.
    pub door: Option<&'r Door<'r>>,
    /// It will run unconfined, in a harness that can type into it.
    pub takes_typing: bool,
}

pub struct Rehearsed {
    pub report: Report,
    /// It went as a real run would, so its result can stand for one.
    pub is_faithful: bool,
    /// It could not finish in the twin, and is let through only because it will be confined.
    pub is_left_to_door: bool,
}

/// What a rehearsal adds.
#[derive(Default)]
struct Seen {
    effects: Vec<Effect>,
    /// Why the real run could go further than this one did.
    doubts: Vec<String>,
    /// What it lacked in the twin that a confined run has.
    needs: Vec<String>,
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
        is_built: &|_| false,
        caps: Caps::default(),
        has_own_streams: false,
        has_decoy_input: false,
        as_on_older_kernel: false,
    };
    sayso_sandbox::rehearse(&twin).map(drop)
}

/// Whether only the profile's ask for a rehearsal stops this effect.
fn awaits_rehearsal(judged: &Judged<'_>) -> bool {
    judged.effect.doubt_kind() == Some(DoubtKind::Opaque) && judged.ruling.gives_way && judged.also.is_empty()
}

fn awaits_size(judged: &Judged<'_>) -> bool {
    judged.stops().any(|ruling| ruling.awaits_size)
}

impl<'a> Rehearsal<'_, 'a> {
    /// A rehearsal adds facts and removes none. It lifts only the doubt about opaque parts, and only if it was conclusive.
    pub fn run_if_wanted(
        &self,
        judged: &mut Vec<Judged<'a>>,
        reading: &mut Reading,
    ) -> Result<Option<Rehearsed>, EngineError> {
        let is_unsure = judged.iter().any(|judged| awaits_rehearsal(judged) || awaits_size(judged));
        // A row that spares the session a rehearsal does not speak for a skill.
        let is_skills = self.judge.policy.has_skills()
            && judged.iter().any(|judged| judged.effect.doubt_kind() == Some(DoubtKind::Opaque));
        let is_demanded = self.request.rehearse == Rehearse::Always || is_unsure;
        let is_wanted = (is_demanded || is_skills) && self.request.rehearse != Rehearse::Never;
        let keep_doubt = |judged: &mut Vec<Judged<'a>>, row, why: &str| {
            if is_demanded {
                self.keep_doubt(judged, row, why)
            }
        };
        let is_barred = |judged: &Judged<'_>| {
            (judged.ruling.decision == Decision::Deny && !self.engine.is_inspecting)
                || judged.effect.target == "project.serve"
        };
        let Some(command) = command_of(self.request).filter(|_| is_wanted && !judged.iter().any(is_barred))
        else {
            return Ok(None);
        };
        let (environment, hidden) = (Environment::for_twin(self, judged), self.hidden());
        let report = match self.run(
            &shell_state::script(
                command,
                self.request,
                self.door.is_some_and(|door| door.keeps_shell(command, reading)),
            ),
            &environment,
            &hidden,
        ) {
            Ok(report) => report,
            Err(unavailable) => {
                keep_doubt(judged, "needs-rehearsal", &format!("no twin could rehearse it ({unavailable})"));
                return Ok(None);
            }
        };
        self.machine.renew_deadline();
        let mut seen = Seen::default();
        match report.ending {
            Ending::Exited(_) => {}
            Ending::OutOfTime => {
                seen.needs.push(format!("it was still running after {:?}", self.engine.caps.time))
            }
            Ending::Capped(cap) => seen.doubts.push(format!("it hit the cap on {cap}")),
        }
        seen.needs
            .extend((report.wants_person && self.door.is_some()).then(|| "it waits for input".to_owned()));
        seen.doubts.extend(
            (report.wants_person && self.takes_typing)
                .then(|| "it reads its input, which no hook sees".to_owned()),
        );
        seen.doubts
            .extend(report.distortions.iter().map(|why| why.replace(&format!("{}/", self.request.cwd), "")));
        seen.doubts.extend(
            reading.changes_the_shell.then(|| "it changes the shell that later commands run in".to_owned()),
        );
        environment.review(self, command, judged, &report, &mut seen);
        let housekeeping = self.add_attempts(&report, &hidden, &mut seen)?;
        self.add_changes(&report, &housekeeping, &mut seen, reading);

        let is_left_to_door = self.door.is_some() && seen.doubts.is_empty() && !seen.needs.is_empty();
        let is_faithful = seen.doubts.is_empty() && seen.needs.is_empty();
        match seen.needs.iter().filter(|_| self.door.is_none()).chain(&seen.doubts).next() {
            Some(why) => {
                keep_doubt(judged, "inconclusive", &format!("the rehearsal was inconclusive: {why}"))
            }
            None => {
                for judged in judged.iter_mut().filter(|judged| awaits_rehearsal(judged)) {
                    judged.effect.doubt = None;
                    judged.ruling = Ruling {
                        decision: Decision::Allow,
                        row: if is_left_to_door { "confined" } else { "rehearsed" },
                        because: None,
                        ..judged.ruling.clone()
                    };
                }
            }
        }
        // Each change that the twin saw is judged below, with its size.
        for judged in judged.iter_mut().filter(|judged| is_faithful && awaits_size(judged)) {
            *judged = self.judge.judge(Effect { bytes: Some(0), ..judged.effect.clone() });
        }
        let known: std::collections::HashSet<_> = judged
            .iter()
            .map(|judged| (judged.effect.op, &judged.effect.target, judged.effect.undo))
            .collect();
        let mut repeated = std::collections::HashSet::new();
        seen.effects.retain(|effect| {
            (effect.op == Op::Run
                || effect.bytes.is_some()
                || !known.contains(&(effect.op, &effect.target, effect.undo)))
                && repeated.insert(effect.clone())
        });
        seen.effects.iter_mut().for_each(|effect| effect.rehearsed = true);
        judged.extend(crate::judging::judge_all(self.judge, seen.effects, self.engine.deadline));
        Ok(Some(Rehearsed { report, is_faithful, is_left_to_door }))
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
        let command = shell_state::command_line(command, self.request)
            .map_err(|error| unavailable(&error.to_string()))?;
        let places = self.judge.places;
        let is_outermost =
            |root: &&String| !places.roots.iter().any(|other| other != *root && path::is_within(root, other));
        let overlays =
            places.roots.iter().filter(is_outermost).chain([&places.home]).chain(&places.temporary);
        sayso_sandbox::rehearse(&Twin {
            command: &command,
            cwd: &self.request.cwd,
            environment: &environment.variables,
            overlays: &overlays.cloned().collect::<Vec<_>>(),
            hidden,
            is_secret: &|file| self.is_secret(file),
            is_built: &|file| places.in_workspace(file) && crate::own_files::is_dependency(file, places),
            caps: self.engine.caps,
            has_own_streams: self.door.is_some_and(|door| door.is_here),
            has_decoy_input: self.takes_typing,
            as_on_older_kernel: false,
        })
    }

    fn is_secret(&self, file: &str) -> bool {
        self.judge.is_secret(file)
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
            .filter(|file| {
                Path::new(file).exists()
                    && self.is_secret(file)
                    && !crate::own_files::is_closed_to_this_user(file)
            })
            .map(|file| crate::resolved(file.as_ref()))
            .collect();
        hidden.retain(|file| !path::is_within(file, "/proc") && !path::is_within(file, "/dev"));
        hidden.sort();
        hidden.dedup();
        hidden
    }
}
