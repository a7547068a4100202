//! An organisation's policy and shared profiles, as its service publishes them.

use std::collections::BTreeMap;

use sayso_core::hash;
use sayso_core::policy::{PolicyError, Row, Sheet};
use sayso_ledger::{Membership, Signer, read_document, sign_document};
use serde::{Deserialize, Serialize};

use crate::{Engine, EngineError};

/// The name of its sheet.
pub const NAME: &str = "organisation";
const KIND: &str = "policy";
const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Published {
    v: u32,
    /// It grows with each change, so that an old one cannot be played back.
    pub version: u64,
    /// A TOML or PBP policy.
    pub policy: Option<String>,
    /// By name, rows as `allow OP TARGET`.
    pub profiles: BTreeMap<String, Vec<String>>,
}

impl Default for Published {
    fn default() -> Self {
        Self { v: FORMAT, version: 0, policy: None, profiles: BTreeMap::new() }
    }
}

impl Published {
    pub fn signed(&self, signer: &Signer) -> serde_json::Result<String> {
        sign_document(KIND, self, signer)
    }

    /// `None` unless the owner of `public_key` signed exactly this text.
    pub fn read(signed: &str, public_key: &str) -> Option<Self> {
        read_document(KIND, signed, public_key).filter(|published: &Self| published.v == FORMAT)
    }

    pub fn sheet(&self) -> Result<Option<Sheet>, PolicyError> {
        self.policy.as_ref().map(|text| Sheet::read(NAME, text.as_bytes())).transpose()
    }

    /// One layer, in which a profile's rows can make exceptions to the policy's.
    fn ceiling(&self) -> Result<Sheet, EngineError> {
        let mut sheet = self.sheet()?.unwrap_or_default();
        sheet
            .rows
            .extend(self.profiles.iter().map(|(name, rows)| Row::allowing(format!("{NAME}:{name}"), rows)));
        Ok(Sheet { name: NAME.to_owned(), hash: hash::of_json(self)?, ..sheet })
    }
}

impl Engine {
    /// The ceiling of the service that this machine has joined, and the rows of the profiles that it learns.
    pub(crate) fn organisation(&self) -> Result<Option<(Sheet, Vec<String>)>, EngineError> {
        let Some(Membership { policy, key, learns, .. }) = Membership::load(&self.folders.state)? else {
            return Ok(None);
        };
        let published = Published::read(&policy, &key)
            .ok_or_else(|| EngineError::Unsigned(self.folders.state.clone()))?;
        let learned =
            learns.iter().filter_map(|name| published.profiles.get(name)).flatten().cloned().collect();
        Ok(Some((published.ceiling()?, learned)))
    }
}
