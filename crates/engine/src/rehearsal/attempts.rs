//! What the command tried, as effects. An attempt counts whether or not it worked, since installers hide their errors.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::path::Path;

use sayso_core::{Decision, Effect, Op, Request, Undo, path};
use sayso_sandbox::{Attempt, Event, Report};

use super::{Rehearsal, Seen};
use crate::{EngineError, own_files};

/// How many of the programs started are also read by their catalog entries.
const MAX_READ_PROGRAMS: usize = 500;

/// Which changes are programs' own book-keeping.
#[derive(Default)]
pub struct Housekeeping<'r> {
    /// The `.git` folders that were written to, and whether git alone did so.
    repositories: HashMap<&'r str, bool>,
    /// The files that were written, and whether only as a program's own.
    files: HashMap<&'r str, bool>,
}

fn git_folder_of(file: &str) -> Option<&str> {
    path::ancestors(file).filter(|folder| path::name(folder) == ".git").last()
}

impl Housekeeping<'_> {
    pub fn is_own(&self, file: &str) -> bool {
        self.files.get(file) == Some(&true)
    }

    /// The `.git` folder around `file`, if git alone wrote to it.
    fn kept_by_git<'f>(&self, file: &'f str) -> Option<&'f str> {
        git_folder_of(file).filter(|folder| self.repositories.get(folder) == Some(&true))
    }

    /// Whether a change is git's own book-keeping. The hooks and settings of a real repository never are.
    pub fn is_gits(&self, file: &str) -> bool {
        let Some(folder) = self.kept_by_git(file) else {
            return false;
        };
        let is_trusted = path::relative(file, folder).is_some_and(|inside| {
            inside.split('/').any(|name| matches!(name, "hooks" | "config" | "config.worktree"))
        });
        !is_trusted || !Path::new(folder).exists()
    }
}

impl Rehearsal<'_, '_> {
    pub(super) fn add_attempts<'r>(
        &self,
        report: &'r Report,
        hidden: &[String],
        seen: &mut Seen,
    ) -> Result<Housekeeping<'r>, EngineError> {
        let places = self.judge.places;
        let mut work = Housekeeping::default();
        for Attempt { event, by } in &report.attempts {
            let (Event::Write { path: file, .. } | Event::Delete { path: file, .. }) = event else {
                continue;
            };
            let makes_room = own_files::leads_to_cache(file, places) && !Path::new(file).exists();
            *work.files.entry(file).or_insert(true) &=
                makes_room || own_files::is_own_write(file, by, places);
            if let Some(folder) = git_folder_of(file) {
                *work.repositories.entry(folder).or_insert(true) &=
                    by.iter().any(|program| path::name(program) == "git" && !places.is_agents(program));
            }
        }
        let changed: HashSet<&str> = report.changes.iter().map(|change| change.path.as_str()).collect();
        let toolchains = own_files::toolchains(places);
        let is_own = |file: &str, by: &[String]| {
            let is_toolchain = toolchains.iter().any(|folder| path::is_within(file, folder))
                && !path::name(file).starts_with("credentials");
            (is_toolchain && !self.is_secret(file)) || own_files::is_own_read(file, by, places)
        };
        let (mut programs, mut is_collecting, mut matters) = (0, false, HashMap::new());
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
                    programs += 1;
                    let verb = arguments.first().filter(|_| path::name(program) == "git").map(String::as_str);
                    // `git gc` was judged itself, and these are its own steps.
                    is_collecting |= verb == Some("gc");
                    if !(is_collecting && matches!(verb, Some("reflog" | "prune"))) {
                        self.add_program(program, arguments, cwd, programs <= MAX_READ_PROGRAMS, seen)?;
                    }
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
        hidden.iter().any(|hidden| path::is_within(file, hidden))
            || (Path::new(file).exists() && is_stopped())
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

    /// The twin cannot see that a push would force or that `sudo` would work, but the catalog can.
    fn add_program(
        &self,
        program: &str,
        arguments: &[String],
        cwd: &str,
        reads_it: bool,
        seen: &mut Seen,
    ) -> Result<(), EngineError> {
        let name = path::name(program);
        let typed: Vec<String> = [name.to_owned()].into_iter().chain(arguments.iter().cloned()).collect();
        let command = shlex::try_join(typed.iter().map(String::as_str)).unwrap_or_default();
        seen.effects.push(Effect {
            typed,
            other_path: Some(program.to_owned()),
            ..Effect::new(Op::Run, name)
        });
        let is_known = sayso_catalog::built_in(name)
            .is_some_and(|entry| !matches!(entry.name.as_str(), "bash" | "zsh" | "kill" | "timeout"));
        if is_known && !reads_it && matches!(name, "git" | "sudo" | "pkill" | "killall" | "sayso") {
            seen.doubts.push("it starts too many programs to read them all".to_owned());
        } else if is_known && reads_it {
            let effects = self.engine.read(&Request::bash(command, cwd), self.machine, self.judge)?.effects;
            let is_unseen = |effect: &Effect| {
                effect.op == Op::Env
                    || (effect.op == Op::Act
                        && !effect.target.starts_with("project.")
                        && !matches!(effect.target.as_str(), "git.local" | "remote.run"))
            };
            seen.effects.extend(effects.into_iter().filter(is_unseen));
        }
        Ok(())
    }
}
