//! Skills: what each may do, which are in force, and how they have behaved. `docs/skills.md` is the manual.

mod accepting;
mod ceiling;
mod conduct;
mod in_force;
mod inspection;
mod loading;
mod reputation;
mod waking;

use sayso_core::policy::Sheet;
use sayso_ledger::{Attached, SkillRecords};
use serde::Serialize;

pub use conduct::Conduct;
pub(crate) use conduct::{conduct, delta, notes, row_for};
pub use inspection::{Inspection, Step};
pub use reputation::Reputation;
pub(crate) use waking::{woken_by_parse, woken_in_twin};

use crate::Engine;

/// The file in a skill's folder that holds its rows.
pub const POLICY: &str = "policy.toml";
const PBP_POLICY: &str = "policy.json";

/// Only some file systems would find `Policy.toml`, and a skill must mean the same on all.
pub fn is_policy(name: &str) -> bool {
    [POLICY, PBP_POLICY].iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

/// A skill as its folder is now.
#[derive(Debug, Clone)]
pub struct Skill {
    pub name: String,
    pub folder: Option<String>,
    pub hash: Option<String>,
    pub standing: Standing,
    /// What is wrong with its folder, its `SKILL.md` or its policy.
    pub fault: Option<String>,
    /// Its own policy, or the one that a person put in its place.
    pub policy: Option<Sheet>,
    pub attached: Attached,
    /// It holds a `__pycache__`, the usual cause of a change that nobody made.
    pub has_byte_code: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It is as it was first seen, and its own rows hold.
    Declared,
    /// A person accepted this hash.
    Accepted,
    NoPolicy,
    Changed,
    Faulty,
    /// A request names it, and no folder is known.
    Unknown,
}

impl Standing {
    /// Whether it gets more than the narrowest default.
    pub fn has_rows(self) -> bool {
        matches!(self, Self::Declared | Self::Accepted)
    }
}

impl Engine {
    fn skill_records(&self) -> SkillRecords<'_> {
        SkillRecords { state: &self.folders.state }
    }
}
