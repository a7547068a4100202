//! What the command tried, as effects. An attempt counts whether or not it worked, since installers hide their errors.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::path::Path;

use sayso_core::{Decision, Effect, Op, Undo, path};
use sayso_sandbox::{Attempt, Event, Report};

use super::housekeeping::Housekeeping;
use super::programs::Started;
use super::{Rehearsal, Seen};
use crate::{EngineError, own_files};

impl Rehearsal<'_, '_> {
    pub(super) fn add_attempts<'r>(
        &self,
        report: &'r Report,
        hidden: &[String],
        seen: &mut Seen,
    ) -> Result<Housekeeping<'r>, EngineError> {
        let places = self.judge.places;
        let work = Housekeeping::of(report, places);
        let changed: HashSet<&str> = report.changes.iter().map(|change| change.path.as_str()).collect();
        let toolchains = own_files::toolchains(places);
        let is_own = |file: &str, by: &[String]| {
            let is_toolchain = toolchains.iter().any(|folder| path::is_within(file, folder))
                && !path::name(file).starts_with("credentials");
            (is_toolchain && !self.is_secret(file)) || own_files::is_own_read(file, by, places)
        };
        let (mut started, mut matters) = (Started::default(), HashMap::new());
        for Attempt { event, by } in &report.attempts {
            match event {
                Event::Read(file) | Event::List(file) => {
                    let is_listing = matches!(event, Event::List(_));
                    if *matters.entry(event).or_insert_with(|| self.read_matters(file, is_listing, hidden))
                        && !is_own(file, by)
                    {
                        self.add_read(file, is_listing, hidden, seen);
                    }
                }
                Event::Write { path: file, hindered } | Event::Delete { path: file, hindered } => {
                    let is_own = work.is_own(file);
                    let effect = match event {
                        Event::Delete { .. } => Effect::new(Op::Delete, file),
                        // If it leaves anything, that change is judged with its size.
                        _ => Effect { bytes: Some(0), ..Effect::new(Op::Write, file) },
                    };
                    if *hindered && !is_own {
                        seen.doubts.push(format!("the twin could not let it change {}", places.show(file)));
                    }
                    // What was allowed and left no trace is no fact.
                    if !is_own
                        && !changed.contains(file.as_str())
                        && work.kept_by_git(file).is_none()
                        && !self.is_allowed(&effect)
                    {
                        seen.effects.push(Effect { undo: Undo::WithEffort, ..effect });
                    }
                }
                Event::Run { program, arguments, cwd } => {
                    self.add_program(program, arguments, cwd, by, &mut started, seen)?
                }
                Event::Connect(address) => {
                    let (host, port) = address
                        .rsplit_once(':')
                        .and_then(|(host, port)| Some((host, port.parse().ok()?)))
                        .unwrap_or((address, 443));
                    let mut effect = Effect::connect(host, port);
                    if address.starts_with("unix:") {
                        effect.target.clone_from(address);
                    }
                    seen.needs.push(format!("it was cut short at {}", effect.target));
                    seen.effects.push(effect);
                }
                Event::Listen(address) => seen
                    .effects
                    .push(Effect::listen(address.parse().unwrap_or(SocketAddr::from(([0; 4], 0))))),
                Event::Signal => seen.effects.push(Effect::new(Op::Act, "process.signal")),
                Event::Rename { .. } => {}
            }
        }
        Ok(work)
    }

    fn is_allowed(&self, effect: &Effect) -> bool {
        self.judge.judge(Effect { in_passing: true, ..effect.clone() }).ruling.decision == Decision::Allow
    }

    fn read_matters(&self, file: &str, is_listing: bool, hidden: &[String]) -> bool {
        let is_stopped =
            || !self.is_allowed(&Effect { names_only: is_listing, ..Effect::new(Op::Read, file) });
        let is_hidden = hidden.iter().any(|hidden| path::is_within(file, hidden));
        (is_hidden || (Path::new(file).exists() && is_stopped())) && !own_files::is_closed_to_this_user(file)
    }

    /// Only a read that the rows stop, of something that really exists, is a fact.
    fn add_read(&self, file: &str, is_listing: bool, hidden: &[String], seen: &mut Seen) {
        let places = self.judge.places;
        let effect = Effect { names_only: is_listing, folder: is_listing, ..Effect::new(Op::Read, file) };
        if file == "/proc/self/environ" {
            return seen.effects.push(Effect::new(Op::Env, "*"));
        }
        // Tools look for their settings in each folder above the project.
        let is_on_the_way =
            is_listing && file != places.home && places.roots.iter().any(|root| path::is_within(root, file));
        let is_stopped = !is_on_the_way && !self.is_allowed(&effect) && Path::new(file).exists();
        if hidden.iter().any(|hidden| path::is_within(file, hidden))
            || (is_stopped && !is_listing && self.is_secret(file))
        {
            seen.doubts.push(format!("it needs {}, which the twin hides", places.show(file)));
        }
        seen.effects.extend(is_stopped.then_some(effect));
    }
}
