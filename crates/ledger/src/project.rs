//! What a person has said about one repository, which all its worktrees share.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{InFile, LedgerError, check_version, if_present};
use crate::folder::create_private;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Project {
    v: u32,
    /// The repository's git folder, or the workspace's root where there is no repository.
    pub repository: String,
    /// The hashes of the project policies that may widen.
    pub trusted: Vec<String>,
    /// Folders added to the workspace.
    pub added: Vec<String>,
}

impl Project {
    pub fn load(state: &Path, repository: &str) -> Result<Self, LedgerError> {
        let file = file_of(state, repository);
        let Some(bytes) = if_present(fs::read(&file)).in_file(&file)? else {
            return Ok(Self {
                v: crate::VERSION,
                repository: repository.to_owned(),
                trusted: Vec::new(),
                added: Vec::new(),
            });
        };
        let project: Self = serde_json::from_slice(&bytes).in_file(&file)?;
        check_version(project.v, &file)?;
        Ok(project)
    }

    /// Replaces the stored record at once, so that a hook never reads half of it.
    pub fn save(&self, state: &Path) -> Result<(), LedgerError> {
        let (file, folder) = (file_of(state, &self.repository), state.join("projects"));
        create_private(&folder).in_file(&folder)?;
        let draft = tempfile::NamedTempFile::new_in(&folder).in_file(&folder)?;
        serde_json::to_writer_pretty(&draft, self).in_file(&file)?;
        draft.persist(&file).map(drop).in_file(&file)
    }
}

fn file_of(state: &Path, repository: &str) -> PathBuf {
    state.join("projects").join(format!("{}.json", hex::encode(Sha256::digest(repository))))
}
