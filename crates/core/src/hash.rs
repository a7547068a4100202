//! Names for content.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// `sha256:` and the digest of `bytes`.
pub fn of_bytes(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

/// A value's canonical JSON (RFC 8785).
pub fn canonical(value: &impl Serialize) -> Result<Vec<u8>, serde_json::Error> {
    serde_json_canonicalizer::to_vec(value)
}

/// The hash of a value's canonical JSON.
pub fn of_json(value: &impl Serialize) -> Result<String, serde_json::Error> {
    Ok(of_bytes(&canonical(value)?))
}
