//! A JSON object whose last field signs the bytes before it.
//!
//! Signing the bytes as written needs no canonical form, and shows even a change of spacing.

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::Signer;

const SIG_OPEN: &[u8] = br#","sig":""#;
const SIG_CLOSE: &[u8] = br#""}"#;
const SIG_LENGTH: usize = "ed25519:".len() + 128;

/// Part of what is signed, so that no signature can stand in for one of another kind.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Entry,
    Head,
}

impl Purpose {
    fn message(self, hash: &str) -> String {
        match self {
            Self::Entry => format!("sayso ledger entry {hash}"),
            Self::Head => format!("sayso ledger head {hash}"),
        }
    }
}

/// The JSON of `fields` with `sig` added, and its hash.
pub(crate) fn seal(
    fields: &impl Serialize,
    purpose: Purpose,
    signer: &Signer,
) -> serde_json::Result<(Vec<u8>, String)> {
    let mut text = serde_json::to_vec(fields)?;
    text.pop(); // The closing brace.
    let hash = hash(&text);
    let sig = signer.sign(purpose.message(&hash).as_bytes());
    text.extend([SIG_OPEN, sig.as_bytes(), SIG_CLOSE].concat());
    Ok((text, hash))
}

/// The hash of `text`, if it is exactly as `signer` sealed it.
pub(crate) fn check(text: &[u8], purpose: Purpose, signer: &Signer) -> Option<String> {
    let text = text.strip_suffix(SIG_CLOSE)?;
    let (fields, sig) = text.split_last_chunk::<SIG_LENGTH>()?;
    let hash = hash(fields.strip_suffix(SIG_OPEN)?);
    signer.signed(purpose.message(&hash).as_bytes(), sig).then_some(hash)
}

fn hash(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}
