//! Where a change comes from. A question keeps this, so that the change is read afresh when it is applied.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use sayso_engine::{Engine, Folders};
use serde::{Deserialize, Serialize, Serializer};

use crate::gate::{Gate, Proposal, thing_of};
use crate::record::{Record, stated};
use crate::refusal::refuse;
use crate::repository::{Range, Repository};
use crate::shown::Shown;
use crate::{input, queue};

#[derive(Default, Serialize, Deserialize)]
pub struct Source {
    pub folder: String,
    pub policy: Option<PathBuf>,
    /// Of records, and the id of the one that is meant.
    pub file: Option<PathBuf>,
    pub id: Option<String>,
    pub range: Option<String>,
    /// What flags and evidence state. Its `commit` is the one that they speak of.
    #[serde(serialize_with = "without_nulls")]
    pub given: Record,
    pub evidence: BTreeMap<String, String>,
}

pub enum Opened {
    One(Box<(Gate, Proposal)>),
    /// The text of several records.
    Queue(Box<Gate>, String),
}

fn without_nulls<S: Serializer>(record: &Record, serializer: S) -> Result<S::Ok, S::Error> {
    record.without_nulls().serialize(serializer)
}

/// Fewer than seven digits could be of any commit.
fn abbreviates(stated: &str, commit: &str) -> bool {
    stated.len() >= 7 && commit.starts_with(&stated.to_lowercase())
}

impl Source {
    fn engine(&self, folders: &Folders) -> Engine {
        let mut engine = Engine::new(folders.clone());
        engine.policy_file.clone_from(&self.policy);
        engine
    }

    /// The commit that the range ends at now.
    pub(crate) fn head(&self, folders: &Folders) -> Result<Option<String>> {
        let Some(range) = &self.range else { return Ok(None) };
        let engine = self.engine(folders);
        let workspace = engine.workspace(&self.folder, &[])?;
        Ok(Some(Repository::new(&engine, &workspace).range(range)?.head))
    }

    pub fn open(&self, folders: &Folders) -> Result<Opened> {
        let engine = self.engine(folders);
        let (workspace, mut record) = (engine.workspace(&self.folder, &[])?, Record::default());
        if let Some(file) = &self.file {
            let (text, name) = (input::read(file)?, file.display());
            match self.only_record(&text).with_context(|| name.to_string())? {
                Some(only) => record = only,
                None if self.range.is_none() => {
                    return Ok(Opened::Queue(Gate::for_records(engine, workspace)?.into(), text));
                }
                None => bail!("{name} holds several records, and a range goes with one; name it with --id"),
            }
        }
        let (mut record, evidence) = (record.under(&self.given), self.evidence.clone());
        let Some(range) = &self.range else {
            if let Some((own, seen)) = stated(&record.commit).zip(stated(&self.given.commit)) {
                ensure!(
                    abbreviates(own, seen),
                    "the record is about {own:.12}, and the event about {seen:.12}"
                );
            }
            let gate = Gate::for_records(engine, workspace)?;
            let proposal = Proposal { evidence, ..gate.proposal(record)? };
            return Ok(Opened::One((gate, proposal).into()));
        };
        let repository = Repository::new(&engine, &workspace);
        let range = repository.range(range)?;
        self.check(&record, &range)?;
        let gate = Gate::for_range(engine, workspace, &repository, &range)?;
        let (shown, branch) =
            (Shown::in_range(&repository, &range, &gate.settings)?, repository.full_name(&range.names[1]));
        let thing = match (stated(&record.id), &record.pull_request, &branch) {
            (Some(_), ..) => thing_of(&record),
            (None, Some(pull_request), _) => format!("pull request {pull_request}"),
            (None, None, branch) => format!("branch {}", branch.as_ref().unwrap_or(&range.head)),
        };
        // A record that names no environment has left it out. A bare range only moves a branch here.
        record.environment = record.environment.or(self.file.is_none().then(|| "local".to_owned()));
        record.branch =
            record.branch.or(branch.and_then(|branch| Some(branch.splitn(3, '/').last()?.to_owned())));
        if stated(&record.stated_intent).is_none() {
            record.stated_intent = Some(repository.subjects(&range)?.join("; "));
        }
        Ok(Opened::One(
            (gate, Proposal { record, shown: Some(shown), range: Some(range), thing, evidence }).into(),
        ))
    }

    /// `None` for a queue.
    fn only_record(&self, text: &str) -> Result<Option<Record>> {
        let entries = queue::entries(text);
        ensure!(!entries.is_empty(), "it holds no change record");
        let mut records = entries.iter().map(|entry| entry.record());
        let record = match &self.id {
            None if entries.len() > 1 => return Ok(None),
            None => records.next(),
            Some(id) => {
                let mut named = records.filter(|read| {
                    read.as_ref().map_or_else(|fault| fault.id.as_deref(), |record| stated(&record.id))
                        == Some(id)
                });
                let first = named.next();
                ensure!(named.next().is_none(), "several records have the id `{id}`");
                Some(first.with_context(|| format!("no record has the id `{id}`"))?)
            }
        };
        Ok(record.transpose()?)
    }

    fn check(&self, record: &Record, Range { names: [base, name], head, fork, .. }: &Range) -> Result<()> {
        if fork == head {
            refuse!("{base} holds all of {name} already, so there is no change, and any seal on it is used");
        }
        let mut stated = [&record.commit, &self.given.commit].into_iter().filter_map(stated);
        match stated.find(|commit| !abbreviates(commit, head)) {
            Some(commit) => refuse!(
                "the commit no longer matches: what is stated and any seal are about {commit:.12}, and {name} is at {head:.12}"
            ),
            None => Ok(()),
        }
    }
}
