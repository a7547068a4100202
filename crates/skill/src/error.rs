//! Why a folder cannot be taken as a skill.

use std::fmt::Display;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", file.display())]
pub struct SkillError {
    file: PathBuf,
    problem: String,
}

impl SkillError {
    pub fn new(file: &Path, problem: impl Display) -> Self {
        Self { file: file.to_owned(), problem: problem.to_string() }
    }
}
