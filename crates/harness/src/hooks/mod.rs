//! Adding Sayso's hooks to a harness's settings, finding them and taking them out.

mod comments;
mod document;
mod entry;
mod layout;
mod shape;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub(crate) use comments::without_comments;
pub(crate) use document::Document;
pub(crate) use entry::program_text;
pub(crate) use layout::{Closing, Layout};

use crate::SettingsError;

/// The flag that makes a hook record its verdicts and change nothing.
pub(crate) const WATCH: &str = "--watch";

/// The way in which one harness's hooks are written down.
pub trait Hooks {
    /// Makes `program` the one Sayso hook of each event in `file`, and keeps everything else.
    fn install(&self, file: &Path, program: &Path, mode: Mode) -> Result<Change, SettingsError>;

    /// Removes Sayso's hooks from `file`, and the containers that this leaves empty.
    fn uninstall(&self, file: &Path) -> Result<Change, SettingsError>;

    /// Reports on Sayso's hook in `file`, if there is one.
    fn status(&self, file: &Path) -> Result<Option<Status>, SettingsError>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Enforce,
    /// Verdicts are recorded, and the harness behaves as it would with no hook.
    Watch,
}

/// What was done to the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The hook is new.
    Added,
    /// A hook of Sayso's was there, but was not as it should be.
    Updated,
    /// The hook is gone.
    Removed,
    /// The file was not written.
    Unchanged,
}

/// What one file says about Sayso's hook.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    /// The program that the hook runs.
    pub program: PathBuf,
    pub mode: Mode,
    /// Whether a crash of the hook stops the tool call.
    pub blocks_on_failure: bool,
    /// Whether the hook sees every tool.
    pub covers_every_tool: bool,
    /// Whether Sayso is told of the person's messages, and when a call or a session has ended.
    pub sees_endings: bool,
}

impl Status {
    /// A bare name is left for the harness to find.
    pub fn has_program(&self) -> bool {
        self.program.is_relative()
            || self.program.metadata().is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
    }
}
