//! Why a reader refused its text.

use crate::MAX_DEPTH;

/// Why a bash script was not parsed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("the command is longer than 1 MiB")]
    TooLong,
    #[error("the script is nested more than {MAX_DEPTH} deep")]
    TooDeep,
    /// Bash would reject the text, or its meaning depends on bash's version or options.
    #[error("line {line}: {cause}")]
    Invalid { line: usize, cause: String },
}

/// A brace expansion whose results cannot be listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a brace expansion is too large or too tangled to follow")]
pub struct TooManyWords;

/// A sed script, awk program or patch whose effects cannot be listed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unclear(String);

impl Unclear {
    pub(crate) fn new(what: impl Into<String>) -> Self {
        Self(what.into())
    }
}
