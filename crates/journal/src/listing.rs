//! Reads decisions back from the log.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::thread;

use anyhow::{Result, anyhow};
use sayso_engine::Engine;
use serde::Serialize;

use crate::block;
use crate::decision::Decision;
use crate::git::Git;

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
    for read in read_all(&git, filter)?.into_iter().flatten() {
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

/// Newest first, in batches. Reading a block takes longer than git does to find it, so each batch gets a thread.
fn read_all(git: &Git<'_>, filter: &Filter) -> Result<Vec<Vec<Result<Listed, String>>>> {
    let read = |batch: Vec<[String; 4]>| {
        let mut found = Vec::with_capacity(batch.len());
        for [commit, author, at, message] in batch {
            let decisions = block::blocks(&message).into_iter().flat_map(|block| block::read(&block)).rev();
            found.extend(
                decisions.filter(|read| read.as_ref().map_or(true, |decision| filter.takes(decision))).map(
                    |read| match read {
                        Ok(decision) => Ok(Listed {
                            decision,
                            commit: commit.clone(),
                            author: author.clone(),
                            at: at.clone(),
                        }),
                        Err(fault) => Err(format!("the block in commit {commit:.12} is damaged: {fault}")),
                    },
                ),
            );
        }
        found
    };
    thread::scope(|scope| {
        let (mut batch, mut reading) = (Vec::new(), Vec::new());
        git.log(&["--end-of-options", filter.range.as_deref().unwrap_or("HEAD")], |commit| {
            batch.push([commit.hash, commit.author, commit.at, commit.message].map(str::to_owned));
            if batch.len() == BATCH {
                let full = std::mem::take(&mut batch);
                reading.push(scope.spawn(move || read(full)));
            }
        })?;
        let last = read(batch);
        reading
            .into_iter()
            .map(|reading| reading.join().map_err(|_| anyhow!("the log could not be read")))
            .chain([Ok(last)])
            .collect()
    })
}
