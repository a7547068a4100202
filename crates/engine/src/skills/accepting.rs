//! A person accepts a skill's hash, and may attach rows to it.

use jiff::Timestamp;
use sayso_ledger::{Acceptance, Attached, Entry, Ledger, SeenSkill};
use sayso_skill::SkillError;
use serde_json::{Value, json};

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
        let changed = records.seen(folder)?.is_some_and(|before| before.trusted != hash);
        let entry =
            json!({ "accepted": hash, "folder": folder, "changed": changed, "attached": attached, "by": by });
        self.note("skill", &entry)?;
        records.accept(&Acceptance { hash: hash.to_owned(), by, at: Timestamp::now(), attached })?;
        hash.clone_into(&mut seen.trusted);
        Ok(records.note_seen(&seen)?)
    }

    /// Takes back the acceptance of `hash`, and that of the folder's earlier hash, whose rows the next would inherit.
    pub fn revoke_skill(&self, folder: &str, hash: &str) -> Result<(), EngineError> {
        let records = self.skill_records();
        let earlier = records.seen(folder)?.map(|seen| seen.trusted);
        let earlier = earlier.filter(|earlier| !earlier.is_empty() && earlier != hash);
        for hash in [hash].into_iter().chain(earlier.as_deref()) {
            records.revoke(hash)?;
            self.note("skill", &json!({ "revoked": hash, "by": person() }))?;
            // A folder that had changed owes its own rows to the acceptance too.
            if self.was_accepted_as_change(hash)? {
                for seen in records.all_seen()?.into_iter().filter(|seen| seen.trusted == hash) {
                    records.note_seen(&SeenSkill { trusted: String::new(), ..seen })?;
                }
            }
        }
        Ok(())
    }

    fn was_accepted_as_change(&self, hash: &str) -> Result<bool, EngineError> {
        let says_so = |entry: Entry| {
            entry.kind == "skill"
                && entry.body.get("accepted").is_some_and(|accepted| accepted == hash)
                && entry.body.get("changed") == Some(&Value::Bool(true))
        };
        Ok(Ledger::new(&self.folders.state).entries()?.flatten().any(says_so))
    }

    /// The folders of the skills that have been in force.
    pub fn seen_skills(&self) -> Result<Vec<String>, EngineError> {
        Ok(self.skill_records().all_seen()?.into_iter().map(|seen| seen.folder).collect())
    }
}
