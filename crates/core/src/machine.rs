//! How the parse sees files and git. Paths are absolute, and only their last name may be a link.

use crate::effect::Loss;

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    File {
        size: u64,
        executable: bool,
    },
    Folder,
    Link(String),
    /// A device, socket or pipe.
    Special,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    Folder,
    Link,
}

/// Why the machine could not say. The text names the cause.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Unknown(pub String);

/// A file whose content differs from the last commit.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub path: String,
    pub staged: bool,
    /// The file differs from the index.
    pub unstaged: bool,
}

/// The files that `git clean` picks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strays {
    Untracked,
    Ignored,
    Both,
}

pub trait Files {
    fn node(&self, path: &str) -> Option<Node>;
    /// A folder's names in order. A missing folder is empty.
    fn list(&self, folder: &str) -> Result<Vec<(String, Kind)>, Unknown>;
    /// A regular file's text, if it is UTF-8 and of a modest size.
    fn text(&self, path: &str) -> Option<String>;
    /// The `sha256:` of a regular file's content.
    fn digest(&self, path: &str) -> Option<String>;
    /// `HOME`, `TMPDIR` or `PATH`.
    fn variable(&self, name: &str) -> Option<String>;
    fn out_of_time(&self) -> bool;
    /// The files are on another machine, so any path may be a file, a folder or nothing.
    fn is_blind(&self) -> bool {
        false
    }
}

/// What keeps a copy of content. Asked only when something could be lost.
pub trait Copies {
    /// Whether a whole folder can be made again, so that its files need no look.
    fn is_regenerable(&self, folder: &str) -> bool;
    /// Whether a path's name or place marks it as disposable, which costs no look at git.
    fn looks_disposable(&self, path: &str) -> bool;
    /// What removing one file, or one `.git` folder, would lose. `scope` is the folder being examined.
    fn loss(&self, path: &str, scope: &str) -> Option<Loss>;

    /// Whether new content may replace a file's, although removing the file would be a loss.
    fn is_rewritable(&self, _file: &str) -> bool {
        false
    }
}

/// Questions about the repository around `folder`. Pathspecs are git's, relative to that folder.
pub trait Git {
    /// Tracked files with edits that this agent session does not own.
    fn changes(&self, folder: &str, pathspecs: &[String]) -> Result<Vec<Change>, Unknown>;
    /// Untracked or ignored files, and wholly untracked folders, which end in `/`.
    fn strays(&self, folder: &str, pathspecs: &[String], which: Strays) -> Result<Vec<String>, Unknown>;
    fn tracked(&self, folder: &str, pathspecs: &[String]) -> Result<Vec<String>, Unknown>;
    /// The files that a revision holds.
    fn files_of(&self, folder: &str, revision: &str) -> Result<Vec<String>, Unknown>;
    fn is_revision(&self, folder: &str, name: &str) -> bool;
    fn stash_count(&self, folder: &str) -> Result<usize, Unknown>;
    /// How many commits only `branches` hold, not counting those that `kept` reaches.
    fn commits_only_on(
        &self,
        folder: &str,
        branches: &[String],
        kept: Option<&str>,
    ) -> Result<usize, Unknown>;
    fn branch(&self, folder: &str) -> Option<String>;
    /// The URLs of a remote, or of the one that git would pick. Empty if there is no such remote.
    fn remote_urls(&self, folder: &str, remote: Option<&str>, push: bool) -> Vec<String>;
    fn remotes(&self, folder: &str) -> Vec<String>;
}

pub trait Machine: Files + Copies + Git {}

impl<T: Files + Copies + Git> Machine for T {}
