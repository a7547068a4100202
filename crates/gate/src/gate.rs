//! The gate of one project, under one policy.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use sayso_core::policy::Sheet;
use sayso_core::{hash, path};
use sayso_engine::{Engine, PROJECT_POLICY, Workspace, resolved};

use crate::measures::Case;
use crate::record::{Record, stated};
use crate::repository::{Range, Repository};
use crate::ruling::Ruling;
use crate::settings::Settings;
use crate::shown::Shown;

pub struct Gate {
    pub engine: Engine,
    pub(crate) workspace: Workspace,
    pub(crate) settings: Settings,
    /// The project's own file has a `[gate]`, which only tightens until a person trusts it.
    pub is_distrusting: bool,
}

pub struct Proposal {
    pub(crate) record: Record,
    pub(crate) shown: Option<Shown>,
    pub(crate) range: Option<Range>,
    /// What it stays known by when more is pushed to it.
    pub(crate) thing: String,
    /// By field, where a value came from or why it is missing.
    pub(crate) evidence: BTreeMap<String, String>,
}

impl Gate {
    /// A record names no base, so the policy is the one that holds for commands here.
    pub fn for_records(engine: Engine, workspace: Workspace) -> Result<Self> {
        let policy = engine.policy(&workspace)?;
        let is_distrusting =
            policy.ceilings.iter().any(|sheet| sheet.gate.is_some() && sheet.name.ends_with(PROJECT_POLICY));
        Ok(Self { settings: Settings::of(&policy), engine, workspace, is_distrusting })
    }

    /// A policy file in the work tree may be the change's own, so it is read from the base.
    pub(crate) fn for_range(
        mut engine: Engine,
        workspace: Workspace,
        repository: &Repository,
        range: &Range,
    ) -> Result<Self> {
        let named = engine.policy_file.as_deref().map(spelled).transpose()?;
        let mut inside =
            named.iter().flatten().find_map(|file| path::relative(file, &workspace.top)).map(str::to_owned);
        let in_base = |file: &str| -> Result<Option<Sheet>> {
            let bytes = repository.file(&range.base, file)?;
            Ok(bytes.map(|bytes| Sheet::read(&format!("{}:{file}", range.names[0]), &bytes)).transpose()?)
        };
        let mut project = in_base(inside.as_deref().unwrap_or(PROJECT_POLICY))?;
        if let Some(file) = inside.clone().filter(|_| project.is_none()) {
            let is_proposed =
                repository.git.run(&["cat-file", "-e", &format!("{}:{file}", range.head)]).is_ok();
            anyhow::ensure!(
                !is_proposed,
                "{file} comes with the change under review, so it cannot be its policy"
            );
            (project, inside) = (in_base(PROJECT_POLICY)?, None);
        }
        engine.policy_file.take_if(|_| inside.is_some());
        let mut settings = Settings::of(&engine.policy_with(&workspace, project)?);
        settings.protected.extend(inside.as_deref().map(sayso_core::wildcard::escape));
        Ok(Self { engine, workspace, settings, is_distrusting: false })
    }

    pub fn proposal(&self, record: Record) -> Result<Proposal> {
        let paths = record.paths.as_deref().unwrap_or_default();
        let shown = stated(&record.diff)
            .and(record.diff.as_ref())
            .map(|patch| Shown::in_patch(patch, paths, &self.settings));
        Ok(Proposal {
            shown: shown.transpose()?,
            thing: thing_of(&record),
            record,
            range: None,
            evidence: BTreeMap::new(),
        })
    }

    /// Decides as of the record's `at`.
    pub fn decide(&self, proposal: &Proposal) -> Result<Ruling> {
        self.decide_at(proposal, proposal.record.at.map_or_else(Timestamp::now, |at| at.0))
    }

    pub(crate) fn decide_at(
        &self,
        Proposal { record, shown, range, evidence, .. }: &Proposal,
        at: Timestamp,
    ) -> Result<Ruling> {
        let commit = range.as_ref().map(|range| range.head.as_str()).or(stated(&record.commit));
        let covers = [
            ("commit", commit.map(crate::ruling::safe)),
            ("base", range.as_ref().map(|range| range.base.clone())),
            ("record", Some(hash::of_bytes(&serde_json::to_vec(record)?))),
            ("policy", Some(self.settings.hash.clone())),
        ];
        let covers = covers.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
        let id = stated(&record.id)
            .or(commit.and_then(|commit| commit.get(..12)))
            .context("the change has no id")?;
        Ok(Ruling::new(
            id,
            &Case { record, shown: shown.as_ref(), settings: &self.settings, at },
            evidence,
            covers,
        ))
    }
}

pub(crate) fn thing_of(record: &Record) -> String {
    format!("change {:?} {:?}", stated(&record.repo), stated(&record.id))
}

/// With its own name unresolved, since the change may have made that a link, and wholly resolved.
fn spelled(file: &Path) -> Result<[String; 2]> {
    let whole = std::path::absolute(file)?;
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    Ok([path::join(&resolved(whole.parent().unwrap_or(&whole)), &name), resolved(&whole)])
}
