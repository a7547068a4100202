//! A harness's own rules, which Sayso applies because a rewrite would hide the command from them.

use std::path::PathBuf;

use sayso_core::Decision;

/// What a command does, in the terms that a harness's own rules use.
#[derive(Debug, Clone, Copy, Default)]
pub struct Deeds<'a> {
    /// The text as the agent wrote it.
    pub command: &'a str,
    /// The words of every simple command, wrapped and nested ones too, from the program's name on.
    pub programs: &'a [Vec<String>],
    /// The absolute paths that it names to read.
    pub reads: &'a [String],
    /// The absolute paths that it names to write.
    pub writes: &'a [String],
    /// The folder that it starts in.
    pub cwd: &'a str,
}

/// A rule of a harness's that covers a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnRule {
    /// Deny or ask.
    pub decision: Decision,
    /// As the person wrote it.
    pub rule: String,
    /// The file that holds it, or the name of the flag that does.
    pub file: PathBuf,
}
