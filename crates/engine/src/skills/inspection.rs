//! What a skill would do, found before anyone trusts it. Nothing is recorded, and its scripts run only in the twin.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use sayso_core::policy::Policy;
use sayso_core::{Fact, Rehearse, Request};
use sayso_sandbox::Ending;
use sayso_skill::{Invocation, Listing, MANIFEST, Written};
use serde::Serialize;

use super::{Skill, Standing};
use crate::record::{identified, masked_start};
use crate::{Engine, EngineError, Workspace, layers};

const MAX_COMMANDS: usize = 500;
const MAX_REHEARSALS: usize = 100;
const REHEARSAL_TIME: Duration = Duration::from_secs(5);

#[derive(Default, Serialize)]
pub struct Inspection {
    /// Those of its `SKILL.md`.
    pub commands: Vec<Step>,
    pub scripts: Vec<Step>,
    /// What it attempts and never declared.
    pub delta: BTreeSet<String>,
    /// The rows that would declare that, and those of them that no draft holds.
    pub wanted: BTreeSet<String>,
    pub left_out: BTreeSet<String>,
    /// What should have been examined and was not.
    pub unexamined: Vec<String>,
}

#[derive(Serialize)]
pub struct Step {
    pub file: String,
    pub line: Option<usize>,
    pub command: String,
    /// Claude Code runs it when the skill loads.
    pub inline: bool,
    pub summary: String,
    pub effects: Vec<Fact>,
    pub rehearsed: bool,
    /// Absent if the rehearsal was cut short.
    pub exit_code: Option<i32>,
    pub delta: Vec<String>,
}

struct Inspector<'a> {
    engine: Engine,
    workspace: &'a Workspace,
    policy: Policy,
    folder: &'a str,
    rehearsals_left: usize,
    found: Inspection,
}

impl Engine {
    /// Judges by the default profile and the skill's rows, whatever its standing, so that every machine finds the same.
    pub fn inspect(
        &self,
        skill: &Skill,
        workspace: &Workspace,
        rehearses: bool,
    ) -> Result<Inspection, EngineError> {
        let Some(folder) = skill.folder.as_deref() else { return Ok(Inspection::default()) };
        let mut policy = Policy::new(layers::profile("")?, Vec::new(), Vec::new());
        policy.narrow(Skill { standing: Standing::Declared, ..skill.clone() }.ceiling(&workspace.places)?);
        let mut engine = Engine::new(self.folders.clone());
        (engine.is_inspecting, engine.caps.time) = (true, REHEARSAL_TIME);
        let rehearsals_left = if rehearses { MAX_REHEARSALS } else { 0 };
        let mut inspector =
            Inspector { engine, workspace, policy, folder, rehearsals_left, found: Inspection::default() };

        let (listing, manifest) = (Listing::of(folder.as_ref())?, Path::new(folder).join(MANIFEST));
        let variables =
            vec![("CLAUDE_SKILL_DIR", folder.to_owned()), ("CLAUDE_PROJECT_DIR", workspace.top.clone())];
        let (scripts, invocation) = (sayso_skill::scripts(&listing), Invocation { arguments: "", variables });
        let is_program = |name: &str| sayso_catalog::built_in(name).is_some();
        let inline = sayso_skill::inline_commands(&manifest, &invocation)?;
        let shown = sayso_skill::examples(
            &sayso_skill::read_text(&manifest)?,
            &listing,
            &scripts,
            &invocation,
            &is_program,
        );
        let mut seen = BTreeSet::new();
        let written =
            inline.iter().map(|written| (written, true)).chain(shown.iter().map(|written| (written, false)));
        for (position, (written, inline)) in
            written.filter(|(written, _)| seen.insert(&written.text)).enumerate()
        {
            if position == MAX_COMMANDS {
                inspector.found.unexamined.push(format!("{MANIFEST} has over {MAX_COMMANDS} commands"));
                break;
            }
            inspector.add_written(written, inline)?;
        }
        for script in scripts.iter().filter(|_| rehearses) {
            if inspector.rehearsals_left == 0 {
                inspector.found.unexamined.push(format!("it needs over {MAX_REHEARSALS} rehearsals"));
                break;
            }
            let step = inspector.step(&script.command, Rehearse::Always)?;
            inspector
                .found
                .unexamined
                .extend((!step.rehearsed).then(|| format!("{}: {}", script.path, step.summary)));
            inspector.found.scripts.push(Step { file: script.path.clone(), ..step });
        }
        Ok(inspector.found)
    }
}

impl Inspector<'_> {
    /// One line that is not bash must not hide the rest of its block.
    fn add_written(&mut self, written: &Written, inline: bool) -> Result<(), EngineError> {
        let is_whole = inline || sayso_syntax::parse(&written.text).is_ok();
        let pieces = if is_whole { vec![written.clone()] } else { written.lines() };
        let pieces = pieces.into_iter().take(MAX_COMMANDS).filter(|piece| !piece.text.trim().is_empty());
        for Written { line, text } in pieces {
            let rehearse = if self.rehearsals_left > 0 { Rehearse::IfUnsure } else { Rehearse::Never };
            let step = self.step(&text, rehearse)?;
            let is_unread = step.effects.iter().any(|fact| fact.row == "unreadable");
            self.found
                .unexamined
                .extend((inline && is_unread).then(|| format!("line {line}: {}", step.summary)));
            self.found.commands.push(Step { line: Some(line), inline, ..step });
        }
        Ok(())
    }

    fn step(&mut self, command: &str, rehearse: Rehearse) -> Result<Step, EngineError> {
        let mut request = Request::bash(command, &self.workspace.top);
        request.rehearse = rehearse;
        let judgement = self.engine.judge(&request, self.workspace, &self.policy, None, None)?;
        let verdict = identified(&request, judgement.verdict)?;
        self.rehearsals_left = self.rehearsals_left.saturating_sub(judgement.report.is_some().into());
        for conduct in judgement.conduct {
            self.found.wanted.extend(conduct.wanted);
            self.found.left_out.extend(conduct.left_out);
        }
        self.found.delta.extend(verdict.skill_delta.iter().cloned());
        Ok(Step {
            file: MANIFEST.to_owned(),
            line: None,
            command: masked_start(command, 8192).replace(&format!("{}/", self.folder), "$SKILL/"),
            inline: false,
            summary: verdict
                .summary
                .replace(&format!("{}/", self.workspace.places.show(self.folder)), "$SKILL/"),
            effects: verdict.facts.effects,
            rehearsed: judgement.report.is_some(),
            exit_code: judgement
                .report
                .and_then(|report| if let Ending::Exited(code) = report.ending { Some(code) } else { None }),
            delta: verdict.skill_delta,
        })
    }
}
