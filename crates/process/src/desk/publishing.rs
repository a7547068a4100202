//! Drafts, and the versions that are frozen from them.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};

use sayso_store::{Database, StoredProcess};
use serde_json::json;

use super::Processes;
use super::keeping::entry;
use crate::document::Document;
use crate::failure::Failure;

const DRAFT: i64 = 0;
/// As a role, it stands for each that is not named beside it.
const EVERY_ROLE: &str = "*";

pub struct Published {
    pub document: Document,
    /// 0 for a draft.
    pub version: i64,
    /// By role, its group.
    pub roles: BTreeMap<String, String>,
}

impl Published {
    fn read(StoredProcess { source, roles }: &StoredProcess, version: i64) -> Result<Self, Failure> {
        let document = Document::read(source.as_bytes(), None)
            .map_err(|_| Failure::retry("a stored process cannot be read"))?;
        Ok(Self { document, version, roles: serde_json::from_str(roles)? })
    }

    pub fn unbound(&self) -> Vec<&str> {
        self.document.roles().into_iter().filter(|role| !self.roles.contains_key(*role)).collect()
    }

    fn bind(&mut self, given: &[(String, String)]) -> Result<(), Failure> {
        let known = self.document.roles();
        if let Some((role, _)) =
            given.iter().find(|(role, _)| role != EVERY_ROLE && !known.contains(role.as_str()))
        {
            let listed = if known.is_empty() { "none".to_owned() } else { Vec::from_iter(known).join(", ") };
            return Err(Failure::invalid(format!("the process has no role `{role}`; it has {listed}")));
        }
        let group = |role: &str| given.iter().rfind(|(name, _)| name == role).map(|(_, group)| group);
        let bound = |role: &str| {
            Some((role.to_owned(), group(role).or(group(EVERY_ROLE)).or(self.roles.get(role))?.clone()))
        };
        self.roles = known.into_iter().filter_map(bound).collect();
        Ok(())
    }

    fn store(&self, database: &Database, version: i64) -> Result<(), Failure> {
        let stored = StoredProcess {
            source: self.document.source.clone(),
            roles: serde_json::to_string(&self.roles)?,
        };
        Ok(database.put_process(&self.document.name, version, &stored)?)
    }
}

impl Processes {
    /// The newest, unless `version` names one.
    pub(super) fn version(
        &self,
        database: &Database,
        name: &str,
        version: Option<i64>,
    ) -> Result<Arc<Published>, Failure> {
        let key = (name.to_owned(), version.map_or_else(|| database.newest_version(name), Ok)?);
        let cache = || self.published.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&key) {
            return Ok(Arc::clone(known));
        }
        let which = version.map(|version| format!(" in version {version}")).unwrap_or_default();
        let stored = database.process(name, key.1)?.filter(|_| key.1 != DRAFT);
        let stored =
            stored.ok_or_else(|| Failure::not_found(format!("no process `{name}` is published{which}")))?;
        let published = Arc::new(Published::read(&stored, key.1)?);
        cache().insert(key, Arc::clone(&published));
        Ok(published)
    }

    pub fn published(&self, name: &str, version: Option<i64>) -> Result<Arc<Published>, Failure> {
        self.pool.read(|database| Ok(self.version(database, name, version)))?
    }

    /// The newest version of each.
    pub fn all(&self) -> Result<Vec<Arc<Published>>, Failure> {
        let newest = self.pool.read(|database| database.newest_versions("", i64::MAX))?;
        newest.iter().map(|(name, version)| self.published(name, Some(*version))).collect()
    }

    /// Makes it the draft. A role keeps the group that the last draft gave it, unless `roles` gives another.
    pub fn import(&self, document: Document, roles: &[(String, String)]) -> Result<Published, Failure> {
        self.in_transaction(|database, _| {
            let earlier = database
                .process(&document.name, DRAFT)?
                .map(|stored| serde_json::from_str(&stored.roles))
                .transpose()?;
            let mut draft = Published { document, version: DRAFT, roles: earlier.unwrap_or_default() };
            draft.bind(roles)?;
            draft.store(database, DRAFT).map(|()| draft)
        })
    }

    /// Freezes the draft as the next version. False if the newest is the same already.
    pub fn publish(
        &self,
        name: &str,
        roles: &[(String, String)],
        by: &str,
    ) -> Result<(Published, bool), Failure> {
        self.in_transaction(|database, entries| {
            let stored = database.process(name, DRAFT)?;
            let stored = stored.ok_or_else(|| {
                let mend = format!("a path needs a slash, as in ./{name}");
                Failure::not_found(format!("no process `{name}` is imported; {mend}"))
            })?;
            let mut draft = Published::read(&stored, database.newest_version(name)?)?;
            draft.bind(roles)?;
            self.check_can_run(&draft)?;
            let is_same = |newest: Arc<Published>| {
                newest.document.hash == draft.document.hash && newest.roles == draft.roles
            };
            if draft.version != DRAFT && is_same(self.version(database, name, None)?) {
                return Ok((draft, false));
            }
            draft.version += 1;
            [DRAFT, draft.version].into_iter().try_for_each(|version| draft.store(database, version))?;
            let noted = json!({
                "what": "publish", "process": name, "version": draft.version, "hash": draft.document.hash,
                "roles": draft.roles,
            });
            entries.push(entry(noted, by)?);
            Ok((draft, true))
        })
    }

    fn check_can_run(&self, draft: &Published) -> Result<(), Failure> {
        let unbound = |role| format!("the role `{role}` is not bound: add --role {role}=GROUP");
        let mut issues = Vec::from_iter(draft.unbound().into_iter().map(unbound));
        if draft.document.has_checks() && self.advisor.is_none() {
            issues.push("it has a `check`, which needs a model: set one in advisor.toml".to_owned());
        }
        if issues.is_empty() {
            return Ok(());
        }
        Err(Failure::invalid(format!("`{}` is not published", draft.document.name)).with(issues))
    }
}
