//! Whether a question's facts still hold. The person's terminal has other variables than the agent had, so those are kept.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use sayso_core::{Effect, Judge, Places, Request, hash};
use sayso_ledger::Session;
use serde::{Deserialize, Serialize};

use crate::local::Local;
use crate::{Engine, EngineError, Workspace};

#[derive(Serialize, Deserialize)]
pub struct Recheck {
    places: Places,
    variables: BTreeMap<String, String>,
    policy_file: Option<PathBuf>,
    /// Of the parse's effects.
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

impl Recheck {
    pub fn new(engine: &Engine, places: &Places, hash: String) -> Self {
        let variables = ["PATH", "TMPDIR"].map(|name| Some((name.to_owned(), env::var(name).ok()?)));
        Self {
            places: places.clone(),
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
        Ok(Self { hash: self.hash_now(engine, request, workspace, session)?, ..self })
    }

    pub fn holds(
        &self,
        engine: &Engine,
        request: &Request,
        workspace: &Workspace,
        session: &Session,
    ) -> Result<bool, EngineError> {
        Ok(self.hash == self.hash_now(engine, request, workspace, session)?)
    }

    /// Nothing is rehearsed.
    fn hash_now(
        &self,
        engine: &Engine,
        request: &Request,
        workspace: &Workspace,
        session: &Session,
    ) -> Result<String, EngineError> {
        let mut asker = Engine::new(engine.folders.clone());
        (asker.policy_file, asker.deadline) = (self.policy_file.clone(), engine.deadline);
        let (policy, places) = (asker.policy(workspace)?, &self.places);
        let is_named = request.session.is_some();
        let mut machine =
            Local::new(places.home.as_ref(), places, &policy.lists, Some(session), is_named, asker.deadline);
        machine.variables = Some(&self.variables);
        let branch = || sayso_core::machine::Git::branch(&machine, &crate::resolved(request.cwd.as_ref()));
        hash_of(
            asker
                .read(request, &machine, &Judge { policy: &policy, places, branch: &branch })?
                .effects
                .iter(),
        )
    }
}
