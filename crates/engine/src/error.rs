//! Why a request could not be decided.

use std::io;
use std::path::PathBuf;

use sayso_core::policy::PolicyError;
use sayso_ledger::LedgerError;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    #[error(transparent)]
    Undo(#[from] sayso_undo::UndoError),
    #[error(transparent)]
    Store(#[from] sayso_store::StoreError),
    #[error(transparent)]
    Skill(#[from] sayso_skill::SkillError),
    #[error("cannot {what}: {cause}")]
    Io { what: &'static str, cause: io::Error },
    #[error(transparent)]
    Tool(#[from] sayso_shell::ToolError),
    #[error("{}: {cause}", file.display())]
    Catalog { file: PathBuf, cause: Box<sayso_catalog::SourceError> },
    #[error("{}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("HOME is not set to an absolute path, so Sayso cannot tell where the home folder is")]
    NoHome,
    #[error("the organisation's policy in {} is not as its service signed it; run `sayso join` again", .0.display())]
    Unsigned(PathBuf),
    #[error("the request is not valid: {0}")]
    Request(&'static str),
    #[error("cannot encode the verdict: {0}")]
    Json(#[from] serde_json::Error),
    #[error("a built-in profile is damaged: {0}")]
    Profile(#[from] postcard::Error),
}

impl EngineError {
    /// The `row` of the deny that stands for this error.
    pub fn row(&self) -> &'static str {
        match self {
            Self::Policy(_) | Self::Unsigned(_) | Self::Catalog { .. } => "broken-policy",
            Self::Skill(_) => "broken-skill",
            Self::Request(_) | Self::Tool(_) => "bad-request",
            _ => "error",
        }
    }
}
