//! Puts a skill in force when a harness loads it, and first judges what the harness would run for it unseen.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sayso_core::text::single_quoted;
use sayso_core::{Decision, Request, Skill};
use sayso_engine::{Engine, EngineError};
use sayso_harness::skills::{Shelf, commands_named, nested_shelves, shelves, skills_named};
use sayso_harness::{Answer, Call, Message};
use sayso_skill::find::folders_below;
use sayso_skill::{Invocation, MANIFEST, Written};

use super::{Named, call};
use crate::cli::decide::or_refuse;

/// The answer that stops `call` from loading its skill or puts that to a person, if there is one.
pub fn load(engine: &Engine, harness: Named, call: &Call, message: Option<&str>) -> Option<Answer> {
    let (name, arguments) = call.skill()?;
    let loading = Loading { engine, harness, call, arguments, project: call::project_of(engine, call) };
    or_refuse(engine, &call.request, || loading.load(name, message))
        .unwrap_or_else(|refusal| Some(Answer::new(call, &refusal, None)))
}

/// A message ends the skills in force, and may name others.
pub fn hear(engine: &Engine, harness: Named, message: &Message) -> Result<()> {
    engine.end_skills(&message.session, message.id.as_deref())?;
    let shelves = if message.mentions.is_empty() {
        Vec::new()
    } else {
        shelves(harness, &engine.folders.home, &[message.cwd.as_ref()])
    };
    let mut named = message.mentions.iter().flat_map(|name| skills_named(&shelves, name));
    Ok(named.try_for_each(|folder| engine.bring_into_force(&message.session, &folder, None))?)
}

struct Loading<'a> {
    engine: &'a Engine,
    harness: Named,
    call: &'a Call,
    arguments: &'a str,
    project: PathBuf,
}

impl Loading<'_> {
    fn load(&self, name: &str, message: Option<&str>) -> Result<Option<Answer>> {
        let Self { engine, harness, call, project, .. } = self;
        let mut shelves = shelves(*harness, &engine.folders.home, &[project, call.request.cwd.as_ref()]);
        let mut folders = skills_named(&shelves, name);
        if folders.is_empty() || name.contains(':') {
            shelves.extend(nested_shelves(*harness, &folders_below(project)));
            folders = skills_named(&shelves, name);
        }
        let mut files: Vec<_> = folders.iter().map(|folder| (folder.join(MANIFEST), Some(folder))).collect();
        if folders.is_empty() {
            files.extend(commands_named(&shelves, name).into_iter().map(|file| (file, None)));
        }
        let mut question = None;
        for (file, folder) in files.iter().filter(|_| harness.skills().runs_inline) {
            let Some(answer) = self.judge_inline(file, *folder, &shelves)? else { continue };
            match answer.decision() {
                Some(Decision::Deny) if !engine.is_watching => return Ok(Some(answer)),
                Some(Decision::Ask) => question = Some(answer),
                _ => {}
            }
        }
        if let Some(session) = &call.request.session {
            folders.iter().try_for_each(|folder| engine.bring_into_force(session, folder, message))?;
        }
        Ok(question)
    }

    fn judge_inline(
        &self,
        file: &Path,
        folder: Option<&PathBuf>,
        shelves: &[Shelf],
    ) -> Result<Option<Answer>> {
        let (loading, text) = (&self.call.request, |path: &Path| path.to_string_lossy().into_owned());
        let plugin = shelves.iter().find(|shelf| shelf.plugin.is_some() && file.starts_with(&shelf.folder));
        let variables = [
            ("CLAUDE_SKILL_DIR", folder.map(|folder| text(folder))),
            ("CLAUDE_PROJECT_DIR", Some(text(&self.project))),
            ("CLAUDE_PLUGIN_ROOT", plugin.map(|shelf| text(&shelf.folder))),
            ("CLAUDE_SESSION_ID", loading.session.clone()),
        ];
        let variables = variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let commands =
            sayso_skill::inline_commands(file, &Invocation { arguments: self.arguments, variables })
                .map_err(EngineError::from)?;
        if commands.is_empty() {
            return Ok(None);
        }
        let mut request = Request::bash(as_one(&commands), &loading.cwd);
        (request.session, request.workspace) = (loading.session.clone(), loading.workspace.clone());
        (request.shell, request.can_ask) = (loading.shell.clone(), loading.can_ask);
        request.intent = Some(format!("load {}", file.display()));
        request.skill = folder.map(|folder| {
            let mut skill = Skill::default();
            skill.folder = Some(text(folder));
            skill
        });
        let inline = Call { request, rewrite: None, ..self.call.clone() };
        let lead = format!("Loading {} runs commands of its own.", file.display());
        Ok(Some(call::decide(self.engine, self.harness, inline).led_by(&lead)))
    }
}

/// One command for one verdict. Each part is quoted, so that none can swallow the next.
fn as_one(commands: &[Written]) -> String {
    if let [only] = commands {
        return only.text.clone();
    }
    let parts = || commands.iter().map(|command| format!("eval {}", single_quoted(&command.text)));
    // The harness may run them side by side, or in a shell that keeps its folder.
    let moves = commands
        .iter()
        .flat_map(|command| command.text.split(|char: char| !char.is_alphanumeric()))
        .any(|word| matches!(word, "cd" | "pushd"));
    parts().map(|part| format!("({part})")).chain(parts().filter(|_| moves)).collect::<Vec<_>>().join("\n")
}
