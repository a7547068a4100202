//! Reads decisions back from the log.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::thread;

use anyhow::{Result, anyhow};
use sayso_engine::Engine;
use serde::Serialize;

use crate::block;
use crate::decision::Decision;
use crate::repository::{Commit, Repository};

const BATCH: usize = 4096;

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
    let (repository, mut listed) = (Repository::open(engine, folder)?, Vec::<Listed>::new());
    if filter.range.is_none() && repository.git.commit_of("HEAD").is_none() {
        return Ok(listed);
    }
    if repository.git.is_shallow()? {
        warn(
            "this clone is shallow, so older decisions may be missing; `git fetch --unshallow` gets them"
                .to_owned(),
        );
    }
    // Other tools begin their ids anew in each session, so an id alone does not tell a decision.
    let (mut answers, mut seen, hasher) = (HashSet::new(), HashSet::new(), RandomState::new());
    for read in read_all(&repository, filter)?.into_iter().flatten() {
        let Ok(found) = read.map_err(&mut warn) else { continue };
        let Decision { id, decision, status, answered_by, .. } = &found.decision;
        let key = hasher.hash_one((id, decision));
        let is_superseded = (status == "escalated" && answers.contains(&key))
            || (answered_by.is_some() && !answers.insert(key));
        // A cherry-picked commit keeps its date, and a merge then brings it twice.
        if !is_superseded && seen.insert(hasher.hash_one((key, &found.at))) {
            listed.push(found);
        }
    }
    listed.reverse();
    Ok(listed)
}

/// Newest first. An error is the warning about a damaged block.
fn read_batch(commits: Vec<Commit>, filter: &Filter) -> Vec<Result<Listed, String>> {
    let mut found = Vec::with_capacity(commits.len());
    for Commit { hash, at, author, message } in commits {
        for read in block::blocks(&message).iter().flat_map(|block| block::read(block)).rev() {
            match read {
                Ok(decision) if filter.takes(&decision) => {
                    found.push(Ok(Listed {
                        decision,
                        commit: hash.clone(),
                        author: author.clone(),
                        at: at.clone(),
                    }));
                }
                Ok(_) => {}
                Err(fault) => found.push(Err(format!("the block in commit {hash:.12} is damaged: {fault}"))),
            }
        }
    }
    found
}

/// Reading a block takes longer than git does to find it, so each batch gets a thread.
fn read_all(repository: &Repository, filter: &Filter) -> Result<Vec<Vec<Result<Listed, String>>>> {
    thread::scope(|scope| {
        let (mut batch, mut reading) = (Vec::new(), Vec::new());
        repository.log(&["--end-of-options", filter.range.as_deref().unwrap_or("HEAD")], |commit| {
            batch.push(commit);
            if batch.len() == BATCH {
                let full = std::mem::take(&mut batch);
                reading.push(scope.spawn(move || read_batch(full, filter)));
            }
        })?;
        let last = read_batch(batch, filter);
        reading
            .into_iter()
            .map(|reading| reading.join().map_err(|_| anyhow!("the log could not be read")))
            .chain([Ok(last)])
            .collect()
    })
}
