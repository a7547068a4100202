//! Which skills are in force. No harness says so on later calls, so each agent session keeps a list.

use std::path::Path;

use sayso_core::policy::Policy;
use sayso_core::{Places, Request, path};
use sayso_ledger::SkillInForce;

use super::{Skill, Standing};
use crate::decide::session_name;
use crate::{Engine, EngineError, resolved};

impl Engine {
    /// Puts the skill in `folder` in force for the agent session `id`, until a message other than `message`.
    pub fn bring_into_force(
        &self,
        id: &str,
        folder: &Path,
        message: Option<&str>,
    ) -> Result<(), EngineError> {
        let entry = SkillInForce { folder: self.followed(folder)?, message: message.map(str::to_owned) };
        self.load_skill(&entry.folder)?;
        Ok(self.skill_records().change_in_force(&session_name(Some(id), ""), |skills| {
            skills.retain(|skill| skill.folder != entry.folder);
            skills.push(entry);
        })?)
    }

    /// Ends every skill but those that `message` itself brought in, which a harness may report first.
    pub fn end_skills(&self, id: &str, message: Option<&str>) -> Result<(), EngineError> {
        let (records, session) = (self.skill_records(), session_name(Some(id), ""));
        let stays = |skill: &SkillInForce| message.is_some() && skill.message.as_deref() == message;
        match records.in_force(&session)?.is_empty() {
            true => Ok(()),
            false => Ok(records.change_in_force(&session, |skills| skills.retain(stays))?),
        }
    }

    /// Holds `policy` under the request's own skill and those of its session.
    pub(crate) fn add_skills_in_force(
        &self,
        policy: &mut Policy,
        request: &Request,
        places: &Places,
    ) -> Result<(), EngineError> {
        if let Some(named) = &request.skill {
            policy.narrow(self.named_skill(named)?.ceiling(places)?);
        }
        let session =
            request.session.as_deref().map(|id| self.skill_records().in_force(&session_name(Some(id), "")));
        let folders: Vec<String> =
            session.transpose()?.into_iter().flatten().map(|skill| skill.folder).collect();
        self.add_skills(policy, &folders, places)
    }

    pub(crate) fn add_skills(
        &self,
        policy: &mut Policy,
        folders: &[String],
        places: &Places,
    ) -> Result<(), EngineError> {
        for folder in folders {
            if !policy.skills().any(|skill| skill.folder.as_ref() == Some(folder)) {
                policy.narrow(self.load_skill(folder)?.ceiling(places)?);
            }
        }
        Ok(())
    }

    /// The real folder of a skill, which may be installed as a link.
    fn followed(&self, folder: &Path) -> Result<String, EngineError> {
        let (spelled, real) = (path::absolute("/", &folder.to_string_lossy()), resolved(folder));
        if spelled != real {
            self.skill_records().note_link(&spelled, &real)?;
        }
        Ok(real)
    }

    fn named_skill(&self, named: &sayso_core::Skill) -> Result<Skill, EngineError> {
        let folders = match &named.folder {
            Some(folder) => vec![self.followed(folder.as_ref())?],
            None => {
                let seen = self.skill_records().all_seen()?.into_iter();
                let seen = seen.filter(|seen| {
                    named.hash.as_ref().map_or(seen.name == named.name, |hash| *hash == seen.hash)
                });
                seen.map(|seen| seen.folder).collect()
            }
        };
        let is_meant = |skill: &Skill| {
            let policy = skill.policy.as_ref().map(|sheet| &sheet.hash);
            (named.hash.is_none() || named.hash == skill.hash)
                && (named.policy.is_none() || named.policy.as_ref() == policy)
        };
        let mut skills =
            folders.iter().map(|folder| self.load_skill(folder)).collect::<Result<Vec<_>, _>>()?;
        skills.retain(is_meant);
        skills.dedup_by(|a, b| a.hash == b.hash);
        // Two skills of one name could lend each other their rows.
        let only = skills.pop().filter(|_| skills.is_empty());
        Ok(only.unwrap_or_else(|| Skill::bare(&named.name, None, Standing::Unknown)))
    }
}
