//! Whether a question's facts still hold. The person's terminal has other variables than the agent had, so those are kept.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use sayso_core::machine::Files;
use sayso_core::policy::covers_path;
use sayso_core::{Effect, Judge, Op, Places, Request, hash};
use sayso_ledger::Session;
use serde::{Deserialize, Serialize};

use crate::local::Local;
use crate::{Engine, EngineError, Workspace};

#[derive(Clone, Serialize, Deserialize)]
pub struct Recheck {
    places: Places,
    variables: BTreeMap<String, String>,
    policy_file: Option<PathBuf>,
    /// The folders of the skills in force, whose rows can shape the parse.
    #[serde(default)]
    skills: Vec<String>,
    /// The parse's [`fingerprint`].
    hash: String,
}

/// The hash of what a person is shown of each effect.
pub fn hash_of<'e>(effects: impl Iterator<Item = &'e Effect>) -> Result<String, EngineError> {
    let mut shown: Vec<_> =
        effects.map(|effect| (effect.op, &effect.target, effect.undo, effect.port, &effect.branch)).collect();
    shown.sort();
    shown.dedup();
    Ok(hash::of_bytes(&serde_json::to_vec(&shown)?))
}

/// What a yes rests on: the parse's effects, where a push goes, and whatever may be copied to a guarded path.
pub fn fingerprint(
    effects: &[&Effect],
    pushed_to: &[String],
    judge: &Judge<'_>,
    files: &dyn Files,
) -> Result<String, EngineError> {
    let guards = judge.policy.rows().filter(|row| row.guard).flat_map(|row| &row.patterns);
    let guarded: Vec<&String> =
        guards.filter(|(op, _)| *op == Op::Write).map(|(_, pattern)| pattern).collect();
    let writes_guarded = effects.iter().any(|effect| {
        effect.op == Op::Write
            && guarded.iter().any(|pattern| covers_path(pattern, &effect.target, judge.places))
    });
    let is_source =
        |effect: &&&Effect| writes_guarded && ((effect.op == Op::Read && !effect.names_only) || effect.moved);
    let sources: Vec<_> =
        effects.iter().filter(is_source).map(|effect| files.digest(&effect.target)).collect();
    Ok(hash::of_json(&(hash_of(effects.iter().copied())?, pushed_to, sources))?)
}

impl Recheck {
    pub fn new(engine: &Engine, judge: &Judge<'_>, hash: String) -> Self {
        let variables = ["PATH", "TMPDIR"].map(|name| Some((name.to_owned(), env::var(name).ok()?)));
        Self {
            places: judge.places.clone(),
            skills: judge.policy.skill_folders(),
            variables: variables.into_iter().flatten().collect(),
            policy_file: engine.policy_file.as_ref().and_then(|file| std::path::absolute(file).ok()),
            hash,
        }
    }

    /// The same, for a request that differs from the one that was judged.
    pub fn again(
        self,
        engine: &Engine,
        request: &Request,
        workspace: &Workspace,
        session: &Session,
    ) -> Result<Self, EngineError> {
        Ok(Self { hash: self.hash_now(engine, request, workspace, Some(session))?, ..self })
    }

    pub fn holds(
        &self,
        engine: &Engine,
        request: &Request,
        workspace: &Workspace,
        session: Option<&Session>,
    ) -> Result<bool, EngineError> {
        Ok(self.hash == self.hash_now(engine, request, workspace, session)?)
    }

    /// Nothing is rehearsed.
    fn hash_now(
        &self,
        engine: &Engine,
        request: &Request,
        workspace: &Workspace,
        session: Option<&Session>,
    ) -> Result<String, EngineError> {
        let mut asker = Engine::new(engine.folders.clone());
        (asker.policy_file, asker.deadline) = (self.policy_file.clone(), engine.deadline);
        let (mut policy, places) = (asker.policy(workspace)?, &self.places);
        asker.add_skills(&mut policy, &self.skills, places)?;
        let is_named = request.session.is_some();
        let mut machine =
            Local::new(places.home.as_ref(), places, &policy.lists, session, is_named, asker.deadline);
        machine.variables = Some(&self.variables);
        let branch = || sayso_core::machine::Git::branch(&machine, &crate::resolved(request.cwd.as_ref()));
        let judge = Judge { policy: &policy, places, branch: &branch };
        let reading = asker.read(request, &machine, &judge)?;
        fingerprint(&Vec::from_iter(&reading.effects), &reading.pushed_to, &judge, &machine)
    }
}
