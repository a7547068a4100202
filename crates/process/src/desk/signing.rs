//! Claim tokens and links to files, which any replica can tell from forgeries.

use hmac::{Hmac, KeyInit, Mac};
use sayso_ledger::{Signer, sign_document};
use serde_json::json;
use sha2::Sha256;

use crate::failure::Failure;

pub struct Key(Hmac<Sha256>);

impl Key {
    /// The same key always gives the same signature, and this one is never shown.
    pub fn from(signer: &Signer) -> Result<Self, Failure> {
        let secret = sign_document("process key", &json!({ "v": 1 }), signer)?;
        Hmac::new_from_slice(secret.as_bytes()).map(Self).map_err(Failure::retry)
    }

    /// `name.number.tag`.
    pub fn sign(&self, name: &str, number: u64) -> String {
        let signed = format!("{name}.{number}");
        format!("{signed}.{}", hex::encode(self.0.clone().chain_update(&signed).finalize().into_bytes()))
    }

    /// The name must begin with `prefix`, so that one kind cannot pass for another.
    pub fn verify<'a>(&self, prefix: &str, text: &'a str) -> Option<(&'a str, u64)> {
        let (signed, tag) = text.rsplit_once('.').filter(|_| text.starts_with(prefix))?;
        self.0.clone().chain_update(signed).verify_slice(&hex::decode(tag).ok()?).ok()?;
        let (name, number) = signed.split_once('.')?;
        Some((name, number.parse().ok()?))
    }
}
