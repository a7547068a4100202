//! What a machine keeps of the service that it has joined.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Bookmark, LedgerError, record};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Membership {
    pub url: String,
    pub token: String,
    /// The service's public key, as it was on joining.
    pub key: String,
    /// Certificates to trust in place of the system's, as PEM.
    pub authority: Option<String>,
    /// The shared profiles whose rows count as learned here.
    pub learns: Vec<String>,
    /// The newest policy, as the service signed it.
    pub policy: String,
}

/// How far the sending has come. It changes often, so it is kept apart.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sent {
    pub ledger: Bookmark,
    pub reached_at: Option<Timestamp>,
    /// Why the last try failed.
    pub fault: Option<String>,
}

impl Membership {
    fn file(state: &Path) -> PathBuf {
        state.join("organisation/membership.json")
    }

    pub fn load(state: &Path) -> Result<Option<Self>, LedgerError> {
        record::load(&Self::file(state))
    }

    pub fn exists(state: &Path) -> bool {
        Self::file(state).exists()
    }

    pub fn save(&self, state: &Path) -> Result<(), LedgerError> {
        record::save(&Self::file(state), self)
    }

    pub fn remove(state: &Path) -> Result<(), LedgerError> {
        record::remove(&Self::file(state)).and_then(|()| record::remove(&Sent::file(state)))
    }
}

impl Sent {
    fn file(state: &Path) -> PathBuf {
        state.join("organisation/sent.json")
    }

    /// If it is damaged, all is sent again, and the service keeps each entry once.
    pub fn load(state: &Path) -> Self {
        record::load(&Self::file(state)).ok().flatten().unwrap_or_default()
    }

    pub fn save(&self, state: &Path) -> Result<(), LedgerError> {
        record::save(&Self::file(state), self)
    }
}
