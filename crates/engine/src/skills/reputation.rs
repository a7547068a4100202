//! What the ledger says of each skill.

use std::collections::{BTreeMap, BTreeSet};

use sayso_ledger::Ledger;
use serde::{Deserialize, Serialize};

use super::Conduct;
use crate::{Engine, EngineError};

const MAX_ROWS: usize = 100;

/// Of one folder while it had one hash.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Reputation {
    #[serde(skip)]
    pub folder: Option<String>,
    pub hash: Option<String>,
    /// Actions that kept to its rows.
    pub inside: u64,
    /// Actions, and steps of confined ones, that its rows refused.
    pub outside: u64,
    pub wanted: BTreeSet<String>,
    pub left_out: BTreeSet<String>,
}

impl Engine {
    pub fn reputations(&self) -> Result<Vec<Reputation>, EngineError> {
        let mut all = BTreeMap::<_, Reputation>::new();
        let entries = Ledger::new(&self.folders.state).entries()?.flatten();
        let conducts =
            entries.filter_map(|entry| Vec::<Conduct>::deserialize(entry.body.get("skills")?).ok());
        for Conduct { folder, hash, outside, wanted, left_out, .. } in conducts.flatten() {
            let known = all.entry((folder.clone(), hash.clone())).or_insert_with(|| Reputation {
                folder,
                hash,
                ..Reputation::default()
            });
            *(if outside { &mut known.outside } else { &mut known.inside }) += 1;
            for (kept, new) in [(&mut known.wanted, wanted), (&mut known.left_out, left_out)] {
                kept.extend(new.into_iter().take(MAX_ROWS.saturating_sub(kept.len())));
            }
        }
        Ok(all.into_values().collect())
    }
}
