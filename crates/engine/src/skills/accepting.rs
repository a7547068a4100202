//! A person accepts a skill's hash, and may attach rows to it.

use jiff::Timestamp;
use sayso_ledger::{Acceptance, Attached};
use sayso_skill::SkillError;
use serde_json::json;

use super::Skill;
use super::loading::look;
use crate::questions::person;
use crate::{Engine, EngineError};

impl Engine {
    /// What a person attached to this hash, or else to the one that the folder had before it changed.
    pub fn attached_so_far(&self, skill: &Skill) -> Result<Attached, EngineError> {
        let records = self.skill_records();
        let earlier = skill
            .folder
            .as_deref()
            .map(|folder| records.seen(folder))
            .transpose()?
            .flatten()
            .map(|seen| seen.trusted);
        for hash in skill.hash.iter().chain(&earlier) {
            if let Some(acceptance) = records.acceptance(hash)? {
                return Ok(acceptance.attached);
            }
        }
        Ok(Attached::default())
    }

    /// Accepts `folder` if it still has the `hash` that the person was shown.
    pub fn accept_skill(&self, folder: &str, hash: &str, attached: Attached) -> Result<(), EngineError> {
        let (records, by) = (self.skill_records(), person());
        let (_, mut seen) = look(folder, None)?;
        if seen.hash != hash {
            return Err(SkillError::new(
                folder.as_ref(),
                "it changed during the review, so nothing was accepted",
            )
            .into());
        }
        self.note("skill", &json!({ "accepted": hash, "folder": folder, "attached": attached, "by": by }))?;
        records.accept(&Acceptance { hash: hash.to_owned(), by, at: Timestamp::now(), attached })?;
        hash.clone_into(&mut seen.trusted);
        Ok(records.note_seen(&seen)?)
    }

    /// Takes back what a person attached to a hash.
    pub fn revoke_skill(&self, hash: &str) -> Result<(), EngineError> {
        self.skill_records().revoke(hash)?;
        self.note("skill", &json!({ "revoked": hash, "by": person() })).map(drop)
    }

    /// The folders of the skills that have been in force.
    pub fn seen_skills(&self) -> Result<Vec<String>, EngineError> {
        Ok(self.skill_records().all_seen()?.into_iter().map(|seen| seen.folder).collect())
    }
}
