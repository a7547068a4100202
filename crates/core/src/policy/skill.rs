//! What makes a sheet a skill's: it denies whatever it does not declare.

use serde::{Deserialize, Serialize};

/// The row of a refusal for what a skill never declared.
pub const UNDECLARED: &str = "skill-undeclared";
/// In a skill's policy, its own folder.
pub const SKILL_ANCHOR: &str = "$SKILL";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillMark {
    pub name: String,
    /// Absent for a skill that a request only names.
    pub folder: Option<String>,
    /// Absent too where the folder cannot be hashed.
    pub hash: Option<String>,
    /// Why it is held to the narrowest default, if that is for a fault.
    pub fault: Option<String>,
    /// Why an undeclared effect is refused, and what a person can do about it.
    pub advice: String,
}
