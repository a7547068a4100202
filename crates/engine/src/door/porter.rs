//! Decides, while a request is judged, whether the command is confined and on what terms.

use std::path::Path;

use sayso_core::policy::{Learned, Policy, covers_command, fixed_paths};
use sayso_core::summary::{DOCKER, is_docker};
use sayso_core::text::printable;
use sayso_core::{Decision, DoubtKind, Effect, Judge, Judged, Op, Request, Ruling, path};
use sayso_shell::Reading;

use super::leave::OnlyCopies;
use super::survey::{self, Names};
use super::{Admission, Confines, Deeds, Door, Leave, once, repositories, shell_state};
use crate::local::Local;
use crate::record::command_of;
use crate::rehearsal::Rehearsed;
use crate::{Engine, EngineError, Workspace};

pub struct Porter<'r, 'a> {
    engine: &'r Engine,
    door: &'r Door<'r>,
    judge: &'r Judge<'a>,
    command: &'r str,
    way: Way,
    has_opaque: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    AsItIs,
    Confined,
    /// The policy lists it as one that confinement breaks.
    Listed,
    /// Without confinement, if a person agrees.
    Asked,
}

fn is_search(effect: &Effect) -> bool {
    effect.op == Op::Read && effect.recursive && !effect.names_only
}

/// A tree too large to survey may hold one too.
fn passes_over_secret(judge: &Judge<'_>, judged: &[Judged<'_>]) -> bool {
    let searches = judged
        .iter()
        .map(|judged| &judged.effect)
        .filter(|effect| is_search(effect) && judge.places.is_agents(&effect.target));
    let folders: Vec<&str> = searches.map(|effect| effect.target.as_str()).collect();
    if folders.is_empty() {
        return false;
    }
    let (mut names, mut fixed) = (Names::default(), Vec::new());
    let stopping =
        judge.policy.rows().filter(|row| row.decision != Decision::Allow).flat_map(|row| &row.patterns);
    for (_, pattern) in stopping.filter(|(op, _)| *op == Op::Read) {
        match survey::is_by_name(pattern) {
            true => names.add(pattern),
            // Listing the folders outside would cost every search its time.
            false if pattern.starts_with(['/', '~']) => fixed.extend(fixed_paths(pattern, judge.places)),
            false => fixed.extend(survey::expand(pattern, judge.places)),
        }
    }
    fixed.retain(|file| {
        folders.iter().any(|folder| path::is_within(file, folder)) && Path::new(file).exists()
    });
    let survey = names.survey(folders);
    !survey.is_whole
        || survey
            .found
            .iter()
            .chain(&fixed)
            .any(|file| !judge.judge(Effect::new(Op::Read, file)).is_allowed())
}

impl<'r, 'a> Porter<'r, 'a> {
    pub fn new(
        engine: &'r Engine,
        door: &'r Door<'r>,
        request: &'r Request,
        judge: &'r Judge<'a>,
        reading: &Reading,
        judged: &[Judged<'a>],
    ) -> Self {
        let (command, runs_code) = (command_of(request), !reading.launchers.is_empty());
        let is_wanted = match door.confines {
            _ if command.is_none()
                || judged.iter().any(|judged| judged.ruling.decision == Decision::Deny) =>
            {
                false
            }
            Confines::Never => false,
            Confines::IfNeeded => runs_code || passes_over_secret(judge, judged),
            // A row that allows `sudo` would be void inside.
            Confines::Always => {
                runs_code
                    || !judged
                        .iter()
                        .any(|judged| judged.effect.op == Op::Act && judged.effect.target == "privilege")
            }
        };
        let is_listed = |words: &Vec<String>| {
            judge.policy.lists.unconfined.iter().any(|pattern| covers_command(pattern, words))
        };
        let launchers = if runs_code { &reading.launchers } else { &reading.commands };
        let way = match () {
            () if !is_wanted || !sayso_sandbox::powers(false).files => Way::AsItIs,
            () if !launchers.is_empty() && launchers.iter().all(is_listed) => Way::Listed,
            () if door.wants_unconfined => Way::Asked,
            () => Way::Confined,
        };
        let has_opaque = judged.iter().any(|judged| judged.effect.doubt_kind() == Some(DoubtKind::Opaque));
        Self { engine, door, judge, command: command.unwrap_or_default(), way, has_opaque }
    }

    pub fn confines(&self) -> bool {
        self.way == Way::Confined
    }

    /// Adds the door's own effects, and the clauses that tell a person how the command would run. `None` for a deny.
    pub fn admit(
        self,
        workspace: &Workspace,
        machine: &Local<'_>,
        reading: &Reading,
        rehearsed: Option<&Rehearsed>,
        judged: &mut Vec<Judged<'a>>,
        notes: &mut Vec<String>,
    ) -> Result<Option<Admission>, EngineError> {
        match self.way {
            Way::AsItIs | Way::Confined => {}
            Way::Listed => notes.push("unconfined, as the policy lists it".to_owned()),
            Way::Asked => {
                let mut asked = self.judge.judge(Effect::new(Op::Act, "unconfined"));
                // The row for this act would free every command, so none is offered.
                asked.ruling.gives_way = false;
                notes.extend(
                    (!asked.is_allowed())
                        .then(|| "the policy's `unconfined` list lets a command do so unasked".to_owned()),
                );
                judged.push(asked);
            }
        }
        if self.way != Way::AsItIs {
            self.apply_harness_rule(reading, judged, notes)?;
        }
        if judged.iter().any(|judged| judged.ruling.decision == Decision::Deny) {
            return Ok(None);
        }
        let doomed = crate::undo::doomed(judged, machine);
        if !doomed.is_empty() {
            let fits = self.engine.undo_store(Some(self.judge.policy)).fits(&doomed);
            if fits.is_err() {
                self.ask_despite_learned_rows(judged);
            }
            notes.push(match fits {
                Ok(()) => "if it runs, Sayso keeps a copy, and `sayso undo` is the only way back".to_owned(),
                Err(large) => format!(
                    "no copy can be kept: {} MiB will not fit in the undo store's {} MiB",
                    large.bytes.div_ceil(1 << 20),
                    large.limit >> 20
                ),
            });
        }
        let leave = self.confines().then(|| self.leave(workspace, reading, rehearsed, judged, notes));
        let stops = judged
            .iter()
            .flat_map(Judged::stops)
            .map(|ruling| format!("{} {} {}", ruling.row, ruling.op.as_str(), ruling.subject))
            .collect();
        let edits = rehearsed
            .filter(|_| self.confines())
            .and_then(|rehearsed| once::edits(rehearsed, judged, self.judge.places));
        Ok(Some(Admission { leave, edits, doomed, stops }))
    }

    /// A person learned a `delete` row on the promise of a copy.
    fn ask_despite_learned_rows(&self, judged: &mut [Judged<'a>]) {
        let policy = &Policy { learned: Learned::default(), ..self.judge.policy.clone() };
        let unlearned = Judge { policy, ..*self.judge };
        for judged in judged.iter_mut().filter(|judged| judged.is_allowed() && judged.effect.loss.is_some()) {
            if !unlearned.judge(judged.effect.clone()).is_allowed() {
                let because = Some("A learned row lets an only copy go only if Sayso can keep another.");
                judged.ruling = Ruling {
                    decision: Decision::Ask,
                    row: "no-copy",
                    because,
                    gives_way: false,
                    ..judged.ruling.clone()
                };
            }
        }
    }

    fn apply_harness_rule(
        &self,
        reading: &Reading,
        judged: &mut Vec<Judged<'a>>,
        notes: &mut Vec<String>,
    ) -> Result<(), EngineError> {
        let Some(harness_rule) = self.door.harness_rule else { return Ok(()) };
        let named = |wanted: &[Op]| -> Vec<String> {
            let effects = judged
                .iter()
                .map(|judged| &judged.effect)
                .filter(|effect| wanted.contains(&effect.op) && !effect.rehearsed);
            effects
                .flat_map(|effect| [&effect.target].into_iter().chain(&effect.other_path))
                .cloned()
                .collect()
        };
        let deeds = Deeds {
            programs: &reading.commands,
            reads: &named(&[Op::Read]),
            writes: &named(&[Op::Write, Op::Delete]),
        };
        if let Some((decision, rule)) = harness_rule(&deeds)? {
            let plain = self.judge.judge(Effect::new(Op::Tool, "Bash"));
            let because = Some("The user's own rule in the harness covers it, so only they can change that.");
            let ruling = Ruling {
                decision,
                row: "harness-rule",
                because,
                guard: true,
                gives_way: false,
                ..plain.ruling
            };
            judged.push(Judged { ruling, also: Vec::new(), ..plain });
            notes.push(format!("matches {}", printable(&rule, 400)));
        }
        Ok(())
    }

    fn leave(
        &self,
        workspace: &Workspace,
        reading: &Reading,
        rehearsed: Option<&Rehearsed>,
        judged: &[Judged<'a>],
        notes: &mut Vec<String>,
    ) -> Leave {
        let mut leave = Leave::new(self.judge.places, judged, reading);
        if self.judge.policy.counts_uses() {
            let counted = judged.iter().flat_map(|judged| self.judge.counting_rows(&judged.effect));
            leave.counted = counted.map(str::to_owned).collect();
        }
        // Nobody has seen what a runner beside the addition does to the same file.
        if self.judge.policy.limits_content() && !leave.runs_project {
            let extending = judged.iter().map(|judged| &judged.effect).filter(|effect| effect.appends);
            leave.extended = extending.map(|effect| effect.target.clone()).collect();
        }
        leave.skills = self.judge.policy.skill_folders();
        // A worktree's git folder is open only to a command that may change the worktree.
        if !self
            .judge
            .judge(Effect::new(Op::Write, &workspace.top))
            .stops()
            .any(|ruling| ruling.skill.is_some())
        {
            leave.repositories = repositories::outside(workspace);
        }
        leave.has_other_readers = self.has_opaque
            || judged.iter().any(|judged| is_search(&judged.effect) && !judged.effect.by_runner);
        leave.only_copies = match rehearsed {
            Some(rehearsed) if rehearsed.is_left_to_door => OnlyCopies::Guarded,
            _ if self.has_opaque => OnlyCopies::Kept,
            _ => OnlyCopies::Unwatched,
        };
        let is_called = |name: &&&str| {
            reading.commands.iter().any(|words| words.first().is_some_and(|first| first == **name))
        };
        leave.functions =
            self.door.stand_ins.names.iter().filter(is_called).map(|name| (*name).to_owned()).collect();
        self.door.stand_ins.variable.clone_into(&mut leave.functions_program);
        leave.keeps_shell = self.door.keeps_shell(self.command, reading);
        if leave.keeps_shell {
            leave.returned_names = shell_state::returned_names(self.command, reading);
        }
        let rows = self
            .judge
            .policy
            .rows_with_learned()
            .filter(|row| row.decision == Decision::Allow)
            .flat_map(|row| &row.patterns);
        let has_docker = rows.filter(|(op, _)| *op == Op::Connect).any(|(_, pattern)| is_docker(pattern));
        let is_said =
            judged.iter().any(|judged| judged.effect.op == Op::Connect && is_docker(&judged.effect.target));
        notes.push(if has_docker && !is_said {
            format!("confined, but {DOCKER}")
        } else {
            "confined".to_owned()
        });
        let opened: Vec<String> = leave
            .credentials
            .iter()
            .filter(|credential| leave.runs_code && Path::new(credential).exists())
            .map(|file| self.judge.places.show(file))
            .collect();
        notes.extend(
            (!opened.is_empty())
                .then(|| format!("all of it can read {}", printable(&opened.join(", "), 300))),
        );
        leave
    }
}
