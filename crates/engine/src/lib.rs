//! Turns a request into a signed verdict: finds the workspace, loads the policy, reads, judges and records.

mod decide;
pub mod describe;
pub mod door;
mod error;
mod folders;
mod git;
mod judging;
mod layers;
mod learned;
mod local;
mod measure;
pub mod organisation;
mod own_edits;
mod own_files;
pub mod questions;
mod read;
mod record;
mod rehearsal;
pub mod remote;
pub mod replay;
pub mod skills;
mod spool;
mod undo;
mod user_catalog;
mod variables;
mod workspace;

use std::path::PathBuf;
use std::time::Duration;

pub use decide::Examined;
pub use error::EngineError;
pub use folders::Folders;
pub use git::{Git, GitError, careful_git};
pub use judging::Judgement;
pub use layers::{PROJECT_POLICY, policy_bytes, profile, read_policy};
pub use learned::Approved;
pub use record::title_of;
pub use rehearsal::probe_twin;
pub use user_catalog::read_entry;
pub use workspace::{Workspace, resolved};

/// How long reading one request may take before it asks instead.
pub const DEFAULT_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Engine {
    pub folders: Folders,
    /// Stands in for the user's and the project's policy.
    pub policy_file: Option<PathBuf>,
    pub deadline: Duration,
    pub caps: sayso_sandbox::Caps,
    /// Verdicts are recorded, and nothing follows from them.
    pub is_watching: bool,
    /// Who answers, if it is not the account that this process runs under.
    pub person: Option<String>,
    /// The request was decided before, so it is neither asked nor counted again.
    is_second_look: bool,
    /// What is denied is rehearsed too, to learn all that it would try.
    is_inspecting: bool,
    /// Stands in for the places that the request and this process's variables would give.
    places: Option<sayso_core::Places>,
    signer: std::sync::OnceLock<sayso_ledger::Signer>,
}

impl Engine {
    pub fn new(folders: Folders) -> Self {
        Self {
            folders,
            policy_file: None,
            deadline: DEFAULT_DEADLINE,
            caps: sayso_sandbox::Caps::default(),
            is_watching: false,
            person: None,
            is_second_look: false,
            is_inspecting: false,
            places: None,
            signer: std::sync::OnceLock::new(),
        }
    }
}
