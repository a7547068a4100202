//! Judges past requests by the parse, against the files as they are now. Nothing is run, asked or recorded.

use std::collections::HashMap;
use std::thread;

use sayso_core::explain::{self, Asked};
use sayso_core::machine::Git;
use sayso_core::policy::Policy;
use sayso_core::{Decision, Judge, Places, Request};

use crate::local::Local;
use crate::{Engine, EngineError, Workspace};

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
    pub policy: Vec<String>,
}

/// A request's own fault spoils only that request. Its text is the cause.
pub type Outcome = Result<Replayed, String>;

impl Engine {
    /// An outcome for each request, in order. The first of a request's `workspace` is where its session began.
    pub fn replay(&self, requests: &[&Request]) -> Vec<Outcome> {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            let shares = requests.chunks(requests.len().div_ceil(threads).max(1));
            let workers: Vec<_> = shares
                .map(|share| {
                    (
                        share.len(),
                        thread::Builder::new()
                            .stack_size(STACK)
                            .spawn_scoped(scope, || self.replay_share(share)),
                    )
                })
                .collect();
            let finished = workers.into_iter().map(|(length, worker)| {
                let outcomes = worker.ok().and_then(|worker| worker.join().ok());
                outcomes.unwrap_or_else(|| vec![Err("Sayso hit an internal error".to_owned()); length])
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
            let site = self
                .workspace(start, &[])
                .and_then(|workspace| Ok((self.policy_with_answers(&workspace, Some(""))?, workspace)));
            outcomes.extend(positions.into_iter().zip(match site {
                Ok((policy, workspace)) => self.replay_in(&workspace, &policy, &requests),
                Err(error) => vec![Err(error.to_string()); requests.len()],
            }));
        }
        outcomes.sort_by_key(|(position, _)| *position);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// All share one view of the files and of git's answers.
    fn replay_in(&self, workspace: &Workspace, policy: &Policy, requests: &[&Request]) -> Vec<Outcome> {
        let machine =
            Local::new(&self.folders.home, &workspace.places, &policy.lists, None, false, self.deadline);
        let (mut places, mut known) = (workspace.places.clone(), HashMap::new());
        let replay = |request: &&'_ Request| {
            places.session.clone_from(&request.session);
            let judge =
                || self.replay_one(request, &machine, policy, &places).map_err(|error| error.to_string());
            match &request.command {
                Some(command) => {
                    known.entry((command.clone(), request.cwd.clone())).or_insert_with(judge).clone()
                }
                None => judge(),
            }
        };
        requests.iter().map(replay).collect()
    }

    fn replay_one(
        &self,
        request: &Request,
        machine: &Local<'_>,
        policy: &Policy,
        places: &Places,
    ) -> Result<Replayed, EngineError> {
        crate::decide::check(request)?;
        machine.renew_deadline();
        let branch = || machine.branch(&crate::resolved(request.cwd.as_ref()));
        let judge = Judge { policy, places, branch: &branch };
        let judged = self.judge_all(&judge, self.read(request, machine, &judge)?.effects);
        let policy = [&policy.hash]
            .into_iter()
            .chain(policy.ceilings.iter().map(|sheet| &sheet.hash))
            .cloned()
            .collect();
        if judged.iter().all(|judged| judged.is_allowed()) {
            return Ok(Replayed { decision: Decision::Allow, row: String::new(), needs: Vec::new(), policy });
        }
        let asked = Asked {
            action: "",
            intent: None,
            can_ask: true,
            was_rehearsed: false,
            notes: &[],
            answered: None,
        };
        let verdict = explain::verdict(judged, places, &asked);
        let needs = verdict.needs.iter().map(|row| sayso_ledger::mask(row).into_owned()).collect();
        Ok(Replayed { decision: verdict.decision, row: verdict.row, needs, policy })
    }
}
