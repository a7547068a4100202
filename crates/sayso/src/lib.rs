//! Decides what a coding agent may do, from what the action would really do.
//!
//! ```
//! use sayso::{Decision, Engine, Request};
//!
//! # let (state, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let (state, project) = (state.path(), project.path().to_string_lossy());
//! let engine = Engine::new()?.with_folder(state);
//! let verdict = engine.decide(&Request::bash("git push --force", project))?;
//! assert_eq!(verdict.decision, Decision::Deny);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use sayso_core::{Decision, Fact, Facts, HookAnswer, Rehearse, Request, Skill, Verdict};
use sayso_engine::{EngineError, Folders};

/// Decides requests, and records each verdict in the ledger. Policies are read afresh for each request.
#[derive(Debug)]
pub struct Engine(sayso_engine::Engine);

/// Why no verdict could be given. Treat it as a deny.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(EngineError);

impl Engine {
    /// An engine with the user's config and state, found as the `sayso` program finds them.
    pub fn new() -> Result<Self, Error> {
        Folders::from_environment().map(sayso_engine::Engine::new).map(Self).map_err(Error)
    }

    /// Keeps config and state in `folder`, as `SAYSO_HOME` does.
    #[must_use]
    pub fn with_folder(self, folder: impl AsRef<Path>) -> Self {
        let mut engine = sayso_engine::Engine::new(Folders::in_one(self.0.folders.home, folder.as_ref()));
        (engine.policy_file, engine.deadline, engine.caps) =
            (self.0.policy_file, self.0.deadline, self.0.caps);
        Self(engine)
    }

    /// Takes `folder` as the home folder of the user whose commands are decided.
    #[must_use]
    pub fn with_user_home(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.folders.home = folder.into();
        self
    }

    /// Decides by this TOML or PBP file, as `--policy` does.
    #[must_use]
    pub fn with_policy(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.policy_file = Some(file.into());
        self
    }

    /// Asks about whatever cannot be examined in this time, instead of in 10 seconds.
    #[must_use]
    pub fn with_deadline(mut self, deadline: Duration) -> Self {
        self.0.deadline = deadline.min(Duration::from_secs(24 * 60 * 60));
        self
    }

    /// Stops a rehearsal, and asks, after this time instead of after 10 seconds.
    #[must_use]
    pub fn with_rehearsal_time(mut self, time: Duration) -> Self {
        self.0.caps.time = time.clamp(Duration::from_millis(1), Duration::from_secs(24 * 60 * 60));
        self
    }

    /// The signed verdict on `request`.
    pub fn decide(&self, request: &Request) -> Result<Verdict, Error> {
        self.0.decide(request).map_err(Error)
    }
}
