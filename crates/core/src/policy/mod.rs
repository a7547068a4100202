//! Policies: rows in sheets, and sheets in layers. `docs/policy.md` is the manual.

pub mod decisions;
mod error;
mod fault;
pub mod gate;
mod learned;
mod limits;
mod pattern;
mod pbp;
mod row;
mod skill;
mod toml_file;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

pub use error::PolicyError;
pub use fault::{pattern_fault, skill_pattern_fault};
pub use learned::{Learned, LearnedRows};
pub use limits::Limits;
pub(crate) use pattern::{Specificity, Subject};
pub use pattern::{anchored, covers_command, covers_path, fixed_paths, split_port};
pub(crate) use row::Standing;
pub use row::{Actor, Conditions, Row};
pub use skill::{SKILL_ANCHOR, SkillMark, UNDECLARED};

use crate::effect::Op;
use crate::hash;
use crate::verdict::Decision;

/// The largest policy file, in bytes.
pub const MAX_BYTES: usize = 1 << 20;

/// The built-in profiles. The first is the default.
pub const PROFILES: [&str; 3] = ["coding-agent", "read-only", "strict"];

/// One file's or one profile's rows.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sheet {
    /// The file, or the profile's name.
    pub name: String,
    pub hash: String,
    pub origin: Origin,
    pub extends: Option<String>,
    pub rows: Vec<Row>,
    pub lists: Lists,
    pub limits: Limits,
    pub skill: Option<SkillMark>,
    pub gate: Option<Box<gate::Table>>,
    pub decisions: Option<Box<decisions::Table>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Profile,
    #[default]
    Written,
    Pbp,
}

/// Patterns that shape the facts rather than judge them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Lists {
    pub regenerable: Vec<String>,
    pub regenerable_if_ignored: Vec<String>,
    pub targets: Vec<String>,
    pub serve_targets: Vec<String>,
    pub never_targets: Vec<String>,
    /// Commands that confinement breaks.
    pub unconfined: Vec<String>,
}

/// Everything in force.
#[derive(Debug, Clone)]
pub struct Policy {
    /// The hash of the own layer.
    pub hash: String,
    /// Earlier sheets first.
    pub own: Vec<Sheet>,
    pub ceilings: Vec<Sheet>,
    pub learned: Learned,
    /// By row id, how many actions of the agent session a row with `max_per_session` has covered.
    pub uses: HashMap<String, u32>,
    pub lists: Lists,
    pub limits: Limits,
}

impl Sheet {
    /// Reads a TOML policy, or a PBP policy if the file is JSON. `name` is for messages.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, PolicyError> {
        Self::read_with(name, bytes, false)
    }

    /// As [`Self::read`], for a policy whose paths may start from the skill's folder.
    pub fn read_skills(name: &str, bytes: &[u8]) -> Result<Self, PolicyError> {
        Self::read_with(name, bytes, true)
    }

    fn read_with(name: &str, bytes: &[u8], is_skills: bool) -> Result<Self, PolicyError> {
        if bytes.len() > MAX_BYTES {
            return Err(PolicyError::new(name, None, "the file is over 1 MiB", "shorten it"));
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = bytes.iter().take(error.valid_up_to()).filter(|byte| **byte == b'\n').count() + 1;
            PolicyError::new(name, Some(line), "the file is not UTF-8", "save it as UTF-8")
        })?;
        let text = text.trim_start_matches('\u{feff}');
        if name.ends_with(".json") || text.trim_start().starts_with('{') {
            pbp::read(name, text)
        } else {
            toml_file::read(name, &text.replace("\r\n", "\n"), is_skills)
        }
    }
}

impl Policy {
    /// The rows of the own layer and the ceilings.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.own.iter().chain(&self.ceilings).flat_map(|sheet| &sheet.rows)
    }

    pub fn rows_with_learned(&self) -> impl Iterator<Item = &Row> {
        self.rows().chain(&self.learned.sheet().rows)
    }

    pub fn skills(&self) -> impl Iterator<Item = &SkillMark> {
        self.ceilings.iter().filter_map(|sheet| sheet.skill.as_ref())
    }

    pub fn skill_folders(&self) -> Vec<String> {
        self.skills().filter_map(|skill| skill.folder.clone()).collect()
    }

    pub fn has_skills(&self) -> bool {
        self.skills().next().is_some()
    }

    /// Adds a ceiling whose lists are ignored.
    pub fn narrow(&mut self, ceiling: Sheet) {
        self.limits = self.limits.under(ceiling.limits);
        self.ceilings.push(ceiling);
    }

    pub fn limits_content(&self) -> bool {
        self.rows().any(|row| row.conditions.limits_content())
    }

    pub fn names_branches(&self) -> bool {
        self.rows().any(|row| row.conditions.branch.is_some())
    }

    pub fn counts_uses(&self) -> bool {
        self.rows().any(|row| row.conditions.max_per_session.is_some())
    }

    /// The profile that `files` extend.
    pub fn profile_of(files: &[Sheet]) -> &str {
        let [default, ..] = PROFILES;
        files.iter().rev().find_map(|file| file.extends.as_deref()).unwrap_or(default)
    }

    /// Layers `files` on the sheets of their `profile`.
    pub fn new(profile: Vec<Sheet>, files: Vec<Sheet>, ceilings: Vec<Sheet>) -> Self {
        let hash = match (files.as_slice(), profile.last()) {
            ([only], _) | ([], Some(only)) => only.hash.clone(),
            _ => {
                let hashes = serde_json::Value::from_iter(files.iter().map(|file| file.hash.as_str()));
                hash::of_bytes(hashes.to_string().as_bytes())
            }
        };
        let (pbp, written): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.origin == Origin::Pbp);
        let beside_pbp = !pbp.is_empty();
        let profile =
            profile.into_iter().map(|sheet| if beside_pbp { what_pbp_cannot_say(sheet) } else { sheet });
        let mut own: Vec<Sheet> = pbp.into_iter().chain(profile).chain(written).collect();
        let (mut lists, mut limits) = (Lists::default(), Limits::default());
        for sheet in &mut own {
            lists.regenerable.append(&mut sheet.lists.regenerable);
            lists.regenerable_if_ignored.append(&mut sheet.lists.regenerable_if_ignored);
            lists.targets.append(&mut sheet.lists.targets);
            lists.serve_targets.append(&mut sheet.lists.serve_targets);
            lists.never_targets.append(&mut sheet.lists.never_targets);
            lists.unconfined.append(&mut sheet.lists.unconfined);
            limits = limits.replaced_by(sheet.limits);
        }
        for ceiling in &ceilings {
            lists.never_targets.extend_from_slice(&ceiling.lists.never_targets);
            limits = limits.under(ceiling.limits);
        }
        Self { hash, own, ceilings, learned: Learned::default(), uses: HashMap::new(), lists, limits }
    }
}

/// A PBP policy speaks of paths and ports alone. The profile answers for the rest, and keeps its guards.
fn what_pbp_cannot_say(mut profile: Sheet) -> Sheet {
    for row in &mut profile.rows {
        row.guard |= row.conditions.opaque == Some(true);
        if !row.guard {
            row.patterns.retain(|(op, _)| !matches!(op, Op::Read | Op::Write | Op::Run | Op::Connect));
        }
    }
    profile
        .rows
        .retain(|row| row.patterns.iter().any(|(op, _)| !op.is_path() || row.decision != Decision::Allow));
    profile.lists.regenerable.clear();
    profile.lists.regenerable_if_ignored.clear();
    profile
}
