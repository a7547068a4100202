//! From a folder to a skill and its standing.

use std::path::Path;

use sayso_core::path;
use sayso_core::policy::Sheet;
use sayso_core::text::printable;
use sayso_ledger::{Attached, SeenSkill};
use sayso_skill::{Listing, Manifest, SkillError};

use super::{Skill, Standing, is_policy};
use crate::layers::policy_bytes;
use crate::{Engine, EngineError, resolved};

impl Skill {
    /// One that has only the narrowest default.
    pub(crate) fn bare(name: &str, folder: Option<&str>, standing: Standing) -> Self {
        let (name, folder) = (printable(name, 64), folder.map(str::to_owned));
        Self {
            name,
            folder,
            hash: None,
            standing,
            fault: None,
            policy: None,
            attached: Attached::default(),
            has_byte_code: false,
        }
    }
}

impl Engine {
    /// Remembers nothing, so looking at a skill is not seeing it for the first time.
    pub fn look_at_skill(&self, folder: &Path) -> Result<Skill, EngineError> {
        Ok(self.read_skill(&resolved(folder))?.0)
    }

    /// The skill that is to be in force. The first hash that its folder has here is the one that its rows are bound to.
    pub(super) fn load_skill(&self, folder: &str) -> Result<Skill, EngineError> {
        let (skill, news) = self.read_skill(folder)?;
        news.map_or(Ok(()), |seen| self.skill_records().note_seen(&seen))?;
        Ok(skill)
    }

    /// Also gives the folder's record, if that is new.
    fn read_skill(&self, folder: &str) -> Result<(Skill, Option<SeenSkill>), EngineError> {
        let (records, before) = (self.skill_records(), self.skill_records().seen(folder)?);
        let (listing, seen) = match look(folder, before.as_ref()) {
            Ok(found) => found,
            Err(fault) => {
                let name = Manifest::of_skill(folder.as_ref())
                    .ok()
                    .and_then(|manifest| manifest.name().map(str::to_owned));
                let skill = Skill::bare(
                    name.as_deref().unwrap_or(path::name(folder)),
                    Some(folder),
                    Standing::Faulty,
                );
                return Ok((Skill { fault: Some(fault.to_string()), ..skill }, None));
            }
        };
        let attached = records.acceptance(&seen.hash)?.map(|acceptance| acceptance.attached);
        let policy = match attached.as_ref().and_then(|attached| attached.policy.as_ref()) {
            Some(text) => {
                Sheet::read_skills("attached", text.as_bytes()).map(Some).map_err(EngineError::from)
            }
            None => shipped_policy(&listing),
        };
        let fault = policy.as_ref().err().map(ToString::to_string).or(seen.manifest_fault.clone());
        let policy = policy.ok().flatten();
        let standing = match () {
            () if attached.is_some() => Standing::Accepted,
            () if fault.is_some() => Standing::Faulty,
            () if seen.hash != seen.trusted => Standing::Changed,
            () if policy.is_some() => Standing::Declared,
            () => Standing::NoPolicy,
        };
        let (hash, attached) = (Some(seen.hash.clone()), attached.unwrap_or_default());
        let has_byte_code = listing.paths().any(|file| file.contains("__pycache__/"));
        let skill = Skill {
            hash,
            fault,
            policy,
            attached,
            has_byte_code,
            ..Skill::bare(&seen.name, Some(folder), standing)
        };
        Ok((skill, Some(seen).filter(|seen| Some(seen) != before.as_ref())))
    }
}

/// Reads no file while the folder has the stamp that it had `before`.
pub(super) fn look(folder: &str, before: Option<&SeenSkill>) -> Result<(Listing, SeenSkill), SkillError> {
    let listing = Listing::of(folder.as_ref())?;
    let stamp = listing.stamp();
    if let Some(before) = before.filter(|before| stamp.is_some() && before.stamp == stamp) {
        return Ok((listing, before.clone()));
    }
    let (hash, manifest) = (listing.hash()?, Manifest::of_skill(folder.as_ref()));
    let seen = SeenSkill {
        folder: folder.to_owned(),
        trusted: before.map_or(&hash, |before| &before.trusted).clone(),
        stamp,
        hash,
        name: manifest.as_ref().ok().and_then(Manifest::name).unwrap_or(path::name(folder)).to_owned(),
        manifest_fault: manifest.err().map(|fault| fault.to_string()),
    };
    Ok((listing, seen))
}

fn shipped_policy(listing: &Listing) -> Result<Option<Sheet>, EngineError> {
    match Vec::from_iter(listing.paths().filter(|name| is_policy(name))).as_slice() {
        [] => Ok(None),
        [name] => {
            let file = listing.folder().join(name);
            Ok(Some(Sheet::read_skills(&file.to_string_lossy(), &policy_bytes(&file)?)?))
        }
        several => {
            Err(SkillError::new(listing.folder(), format!("it holds {}; keep one", several.join(" and ")))
                .into())
        }
    }
}
