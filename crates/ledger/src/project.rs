//! What a person has said about one repository, which all its worktrees share.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{LedgerError, record};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Project {
    /// The repository's git folder, or the workspace's root where there is no repository.
    pub repository: String,
    /// The hashes of the project policies that may widen.
    pub trusted: Vec<String>,
    /// Folders added to the workspace.
    pub added: Vec<String>,
}

impl Project {
    pub fn load(state: &Path, repository: &str) -> Result<Self, LedgerError> {
        let stored = record::load(&file_of(state, repository))?;
        Ok(stored.unwrap_or_else(|| Self { repository: repository.to_owned(), ..Self::default() }))
    }

    pub fn save(&self, state: &Path) -> Result<(), LedgerError> {
        record::save(&file_of(state, &self.repository), self)
    }
}

fn file_of(state: &Path, repository: &str) -> PathBuf {
    record::file_for(&state.join("projects"), repository, "json")
}
