//! A fault in a policy file.

use std::fmt;

use crate::text::printable;

/// Names the file, the line, the fault and its mend.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub struct PolicyError {
    pub file: String,
    pub line: Option<usize>,
    pub problem: String,
    pub mend: String,
}

impl PolicyError {
    pub fn new(file: &str, line: Option<usize>, problem: impl fmt::Display, mend: impl fmt::Display) -> Self {
        Self {
            file: printable(file, 400),
            line,
            problem: printable(problem.to_string().trim(), 400),
            mend: printable(&mend.to_string(), 400),
        }
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}; {}", self.file, self.problem, self.mend)
    }
}
