//! A proposed change to a project's files, as the readers of migrations and dependencies see it.

/// The project's files before a change, or after it. Paths start from the project's top.
pub trait Snapshot {
    /// In order. Where only a patch is at hand, just the files in it.
    fn paths(&self) -> &[String];

    /// `None` if the file is absent, binary or too large.
    fn text(&self, path: &str) -> Option<Text>;
}

/// It has no BOM, and its lines end in LF.
#[derive(Debug, Clone, PartialEq)]
pub struct Text {
    pub content: String,
    /// False where a patch shows only some of the lines. A blank line then stands for each gap.
    pub is_whole: bool,
}

/// A file that is added, removed, edited or renamed.
#[derive(Debug, Clone, PartialEq)]
pub struct Touched {
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub base: &'a dyn Snapshot,
    pub head: &'a dyn Snapshot,
    pub files: &'a [Touched],
}

/// One fact, for a person to read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub path: String,
    /// A clause such as "drops the column users.email".
    pub what: String,
}
