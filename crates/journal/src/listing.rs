//! Reads decisions back from the log.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use sayso_engine::Engine;
use serde::Serialize;

use crate::block;
use crate::decision::Decision;
use crate::git::Git;

pub struct Filter {
    pub phase: Option<u32>,
    pub project: Option<String>,
    pub category: Option<String>,
    /// Revisions as `git log` takes them.
    pub range: Option<String>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub decision: Decision,
    pub commit: String,
    pub author: String,
    pub at: String,
}

impl Filter {
    fn takes(&self, Decision { phase, project, category, .. }: &Decision) -> bool {
        let is_same = |wanted: &Option<String>, own: &Option<String>| {
            wanted
                .as_ref()
                .is_none_or(|wanted| own.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(wanted)))
        };
        self.phase.is_none_or(|wanted| phase.as_ref().is_some_and(|own| *own == wanted))
            && is_same(&self.project, project)
            && is_same(&self.category, category)
    }
}

/// Oldest first. One that was escalated stands once, with its answer.
pub fn list(
    engine: &Engine,
    folder: &str,
    filter: &Filter,
    mut warn: impl FnMut(String),
) -> Result<Vec<Listed>> {
    let (git, mut listed) = (Git::open(engine, folder)?, Vec::<Listed>::new());
    if filter.range.is_none() && git.tip("HEAD").is_none() {
        return Ok(listed);
    }
    if git.run(&["rev-parse", "--is-shallow-repository"])? == "true" {
        warn(
            "this clone is shallow, so older decisions may be missing; `git fetch --unshallow` gets them"
                .to_owned(),
        );
    }
    // Other tools begin their ids anew in each session, so an id alone does not tell a decision.
    let (mut answers, mut seen, hasher) = (HashSet::new(), HashSet::new(), RandomState::new());
    git.log(&["--end-of-options", filter.range.as_deref().unwrap_or("HEAD")], |commit| {
        for read in block::blocks(commit.message).iter().flat_map(|block| block::read(block)).rev() {
            let decision = match read {
                Ok(decision) if filter.takes(&decision) => decision,
                Ok(_) => continue,
                Err(fault) => {
                    warn(format!("the block in commit {:.12} is damaged: {fault}", commit.hash));
                    continue;
                }
            };
            let key = || (decision.id.clone(), decision.decision.clone());
            if decision.status == "escalated" && answers.contains(&key()) {
                continue;
            }
            if decision.answered_by.is_some() && !answers.insert(key()) {
                continue;
            }
            // A cherry-picked commit keeps its date, and a merge then brings it twice.
            if !seen.insert(hasher.hash_one((&decision.id, &decision.decision, commit.at))) {
                continue;
            }
            let [commit, author, at] = [commit.hash, commit.author, commit.at].map(str::to_owned);
            listed.push(Listed { decision, commit, author, at });
        }
    })?;
    listed.reverse();
    Ok(listed)
}
