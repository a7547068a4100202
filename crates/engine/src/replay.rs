//! Judges past requests by the parse, against the files as they are now. Nothing is run, asked or recorded.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread;

use sayso_core::machine::Git;
use sayso_core::needs::needs;
use sayso_core::policy::Policy;
use sayso_core::{Decision, Effect, Judge, Judged, Places, Request, explain};
use sayso_ledger::mask;
use sayso_shell::Catalog;

use crate::judging::judge_all;
use crate::local::Local;
use crate::{Engine, EngineError};

/// That of a main thread, which the limits on nesting are set for.
const STACK: usize = 8 << 20;

/// What a request gets.
#[derive(Clone)]
pub struct Replayed {
    pub decision: Decision,
    /// Empty for an allow, as is `needs`.
    pub row: String,
    pub needs: Vec<String>,
    /// The hashes of the policy and of its ceilings.
    pub policies: Vec<String>,
}

/// Why a request has no answer. One fault can spoil all the requests of a workspace or of a thread.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Unjudged {
    #[error(transparent)]
    Engine(Arc<EngineError>),
    #[error("Sayso hit an internal error")]
    Internal,
}

impl From<EngineError> for Unjudged {
    fn from(error: EngineError) -> Self {
        Self::Engine(Arc::new(error))
    }
}

pub type Outcome = Result<Replayed, Unjudged>;

impl Engine {
    /// An outcome for each request, in order. The first of a request's `workspace` is where its session began.
    pub fn replay(&self, requests: &[&Request]) -> Vec<Outcome> {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            let shares = requests.chunks(requests.len().div_ceil(threads).max(1));
            let start = |share| {
                thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || self.replay_share(share))
            };
            let workers = Vec::from_iter(shares.map(|share| (share.len(), start(share))));
            let finished = workers.into_iter().map(|(length, worker)| {
                let outcomes = worker.ok().and_then(|worker| worker.join().ok());
                outcomes.unwrap_or_else(|| vec![Err(Unjudged::Internal); length])
            });
            finished.flatten().collect()
        })
    }

    fn replay_share(&self, requests: &[&Request]) -> Vec<Outcome> {
        let mut by_start = HashMap::<&str, Vec<(usize, &Request)>>::new();
        for (position, request) in requests.iter().enumerate() {
            by_start
                .entry(request.workspace.first().unwrap_or(&request.cwd))
                .or_default()
                .push((position, request));
        }
        let mut outcomes = Vec::with_capacity(requests.len());
        for (start, requests) in by_start {
            let (positions, requests): (Vec<_>, Vec<_>) = requests.into_iter().unzip();
            let replayed = self.replay_from(start, &requests);
            let replayed = replayed.unwrap_or_else(|error| vec![Err(error.into()); requests.len()]);
            outcomes.extend(positions.into_iter().zip(replayed));
        }
        outcomes.sort_by_key(|(position, _)| *position);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn replay_from(&self, start: &str, requests: &[&Request]) -> Result<Vec<Outcome>, EngineError> {
        let workspace = self.workspace(start, &[])?;
        let policy = &self.policy_with_answers(&workspace, Some(""))?;
        let machine =
            &Local::new(&self.folders.home, &workspace.places, &policy.lists, None, false, self.deadline);
        self.with_catalog(|catalog| {
            let (places, allowed) = (workspace.places.clone(), HashMap::new());
            let mut site = Site { engine: self, policy, machine, catalog, places, allowed };
            requests.iter().map(|request| site.replay(request).map_err(Unjudged::from)).collect()
        })
    }
}

/// What the requests of one workspace share: one view of the files, of git's answers and of the catalog.
struct Site<'a> {
    engine: &'a Engine,
    policy: &'a Policy,
    machine: &'a Local<'a>,
    catalog: &'a Catalog<'a>,
    places: Places,
    /// By working folder, the effects that the rows have allowed.
    allowed: HashMap<String, HashSet<Effect>>,
}

impl Site<'_> {
    fn replay(&mut self, request: &Request) -> Result<Replayed, EngineError> {
        crate::decide::check(request)?;
        self.machine.renew_deadline();
        self.places.session.clone_from(&request.session);
        let branch = || self.machine.branch(&crate::resolved(request.cwd.as_ref()));
        let judge = Judge { policy: self.policy, places: &self.places, branch: &branch };
        let mut effects = crate::read::read_by(self.catalog, request, self.machine, &judge)?.effects;
        let allowed = self.allowed.entry(request.cwd.clone()).or_default();
        effects.retain(|effect| !allowed.contains(effect));
        let (passed, stopped): (Vec<_>, Vec<_>) =
            judge_all(&judge, effects, self.engine.deadline).into_iter().partition(Judged::is_allowed);
        allowed.extend(passed.into_iter().map(|judged| judged.effect));

        let ceilings = self.policy.ceilings.iter().map(|sheet| &sheet.hash);
        let policies = [&self.policy.hash].into_iter().chain(ceilings).cloned().collect();
        let (decision, row) =
            explain::deciding(&stopped).map_or((Decision::Allow, ""), |ruling| (ruling.decision, ruling.row));
        let needs = if decision == Decision::Ask { needs(&stopped, &judge) } else { Vec::new() };
        let needs = needs.iter().map(|row| mask(row).into_owned()).collect();
        Ok(Replayed { decision, row: row.to_owned(), needs, policies })
    }
}
