//! What is remembered of skills: each folder that was seen, each hash that a person accepted, and those in force.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{InFile, if_present};
use crate::folder::lock_private;
use crate::{LedgerError, record};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeenSkill {
    pub folder: String,
    /// Its hash when it was first seen, or last accepted.
    pub trusted: String,
    /// What was found at the last look. It holds while the folder has this stamp.
    pub stamp: Option<String>,
    pub hash: String,
    pub name: String,
    pub manifest_fault: Option<String>,
}

/// What a person gave a skill's hash, beside or in place of its own policy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Attached {
    /// The text of a policy that replaces the skill's.
    pub policy: Option<String>,
    /// Each as `allow OP TARGET`.
    pub rows: Vec<String>,
    /// It is held to the session's policy alone.
    pub all: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Acceptance {
    pub hash: String,
    pub by: String,
    pub at: Timestamp,
    pub attached: Attached,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillInForce {
    pub folder: String,
    /// The harness's name for the message that brought it in.
    pub message: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct InForce {
    skills: Vec<SkillInForce>,
}

#[derive(Serialize, Deserialize)]
struct Link {
    folder: String,
}

pub struct SkillRecords<'a> {
    pub state: &'a Path,
}

impl SkillRecords<'_> {
    fn seen_file(&self, folder: &str) -> PathBuf {
        record::file_for(&self.state.join("skills/seen"), folder, "json")
    }

    fn accepted_file(&self, hash: &str) -> PathBuf {
        record::file_for(&self.state.join("skills/accepted"), hash, "json")
    }

    fn session_file(&self, session: &str) -> PathBuf {
        record::file_for(&self.state.join("sessions"), session, "skills.json")
    }

    pub fn seen(&self, folder: &str) -> Result<Option<SeenSkill>, LedgerError> {
        record::load(&self.seen_file(folder))
    }

    pub fn all_seen(&self) -> Result<Vec<SeenSkill>, LedgerError> {
        let folder = self.state.join("skills/seen");
        let files = if_present(fs::read_dir(&folder))
            .in_file(&folder)?
            .into_iter()
            .flatten()
            .flatten()
            .map(|item| item.path());
        let records = files.filter(|file| file.extension().is_some_and(|ending| ending == "json"));
        records.filter_map(|file| record::load(&file).transpose()).collect()
    }

    pub fn note_seen(&self, seen: &SeenSkill) -> Result<(), LedgerError> {
        record::save(&self.seen_file(&seen.folder), seen)
    }

    /// Notes where a link to a skill leads. A folder that takes another's place there inherits the hash that was trusted.
    pub fn note_link(&self, link: &str, folder: &str) -> Result<(), LedgerError> {
        let file = record::file_for(&self.state.join("skills/links"), link, "json");
        let before = record::load::<Link>(&file)?.map(|link| link.folder);
        if before.as_deref() == Some(folder) {
            return Ok(());
        }
        if let (Some(replaced), None) =
            (before.map(|before| self.seen(&before)).transpose()?.flatten(), self.seen(folder)?)
        {
            self.note_seen(&SeenSkill { folder: folder.to_owned(), stamp: None, ..replaced })?;
        }
        record::save(&file, &Link { folder: folder.to_owned() })
    }

    pub fn acceptance(&self, hash: &str) -> Result<Option<Acceptance>, LedgerError> {
        record::load(&self.accepted_file(hash))
    }

    pub fn accept(&self, acceptance: &Acceptance) -> Result<(), LedgerError> {
        record::save(&self.accepted_file(&acceptance.hash), acceptance)
    }

    pub fn revoke(&self, hash: &str) -> Result<(), LedgerError> {
        record::remove(&self.accepted_file(hash))
    }

    pub fn in_force(&self, session: &str) -> Result<Vec<SkillInForce>, LedgerError> {
        Ok(record::load(&self.session_file(session))?.map_or_else(Vec::new, |found: InForce| found.skills))
    }

    /// A harness can load several skills at once, so changes take turns.
    pub fn change_in_force(
        &self,
        session: &str,
        change: impl FnOnce(&mut Vec<SkillInForce>),
    ) -> Result<(), LedgerError> {
        let (_lock, file) = (lock_private(&self.state.join("sessions"))?, self.session_file(session));
        let mut skills = self.in_force(session)?;
        change(&mut skills);
        if skills.is_empty() { record::remove(&file) } else { record::save(&file, &InForce { skills }) }
    }
}
