//! A JSON object whose last field signs the bytes before it.
//!
//! Signing the bytes as written needs no canonical form, and shows even a change of spacing.

use sayso_core::hash;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Signer, signature_holds};

const SIG_OPEN: &[u8] = br#","sig":""#;
const SIG_CLOSE: &[u8] = br#""}"#;
const SIG_LENGTH: usize = "ed25519:".len() + 128;

/// Part of what is signed, so that no signature can stand in for one of another kind.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Entry,
    Head,
    /// What a service gives the machines that joined it.
    Document(&'static str),
}

impl Purpose {
    fn message(self, hash: &str) -> String {
        match self {
            Self::Entry => format!("sayso ledger entry {hash}"),
            Self::Head => format!("sayso ledger head {hash}"),
            Self::Document(kind) => format!("sayso document {kind} {hash}"),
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
    let hash = hash::of_bytes(&text);
    let sig = signer.sign(purpose.message(&hash).as_bytes());
    text.extend([SIG_OPEN, sig.as_bytes(), SIG_CLOSE].concat());
    Ok((text, hash))
}

/// The hash of `text`, if it is exactly as `signer` sealed it.
pub(crate) fn check(text: &[u8], purpose: Purpose, signer: &Signer) -> Option<String> {
    let (hash, sig) = split(text)?;
    signer.signed(purpose.message(&hash).as_bytes(), sig).then_some(hash)
}

/// As [`check`], for another's key.
pub(crate) fn check_by_key(text: &[u8], purpose: Purpose, public_key: &str) -> Option<String> {
    let (hash, sig) = split(text)?;
    signature_holds(public_key, purpose.message(&hash).as_bytes(), str::from_utf8(sig).ok()?).then_some(hash)
}

/// The hash of what is signed, and the signature.
pub(crate) fn split(text: &[u8]) -> Option<(String, &[u8])> {
    let (fields, sig) = text.strip_suffix(SIG_CLOSE)?.split_last_chunk::<SIG_LENGTH>()?;
    Some((hash::of_bytes(fields.strip_suffix(SIG_OPEN)?), sig))
}

/// A JSON object of `fields`, signed as a document of this `kind`.
pub fn sign_document(
    kind: &'static str,
    fields: &impl Serialize,
    signer: &Signer,
) -> serde_json::Result<String> {
    Ok(String::from_utf8_lossy(&seal(fields, Purpose::Document(kind), signer)?.0).into_owned())
}

/// `None` unless `public_key` signed exactly this text as a document of this `kind`.
pub fn read_document<T: DeserializeOwned>(kind: &'static str, text: &str, public_key: &str) -> Option<T> {
    check_by_key(text.as_bytes(), Purpose::Document(kind), public_key)?;
    serde_json::from_str(text).ok()
}
