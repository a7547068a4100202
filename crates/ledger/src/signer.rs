//! This installation's Ed25519 key.

use std::io::{self, Write};
use std::path::Path;
use std::{fmt, fs};

use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::error::{InFile, LedgerError, check_version, if_present};
use crate::folder::create_private;

pub(crate) const KEY_FILE: &str = "signing-key.json";
const SCHEME: &str = "ed25519:";

/// Signs verdicts and ledger entries.
pub struct Signer {
    key: SigningKey,
    key_id: String,
}

#[derive(Deserialize)]
struct KeyFile {
    v: u32,
    #[serde(default)]
    secret: String,
    /// Any 32 bytes are a valid secret, so only this shows that one has been damaged.
    #[serde(default)]
    public: String,
}

impl Signer {
    /// Loads the key in `state_dir`, or creates it. A damaged key is an error and is never replaced.
    pub fn open(state_dir: &Path) -> Result<Self, LedgerError> {
        if let Some(signer) = Self::load(state_dir)? {
            return Ok(signer);
        }
        let file = state_dir.join(KEY_FILE);
        create_private(state_dir).in_file(state_dir)?;
        offer_new_key(state_dir, &file).in_file(&file)?;
        Self::parse(&fs::read(&file).in_file(&file)?, &file)
    }

    pub(crate) fn load(state_dir: &Path) -> Result<Option<Self>, LedgerError> {
        let file = state_dir.join(KEY_FILE);
        if_present(fs::read(&file)).in_file(&file)?.map(|text| Self::parse(&text, &file)).transpose()
    }

    /// Reads a key's JSON. `file` is for messages.
    pub fn parse(text: &[u8], file: &Path) -> Result<Self, LedgerError> {
        let damaged = |cause| LedgerError::DamagedKey { file: file.to_owned(), cause };
        // The parser's own message could quote the secret.
        let stored: KeyFile = serde_json::from_slice(text).map_err(|_| damaged("it is not a key's JSON"))?;
        check_version(stored.v, file)?;
        let secret = decode(&stored.secret).ok_or_else(|| damaged("its secret is malformed"))?;
        let key = SigningKey::from_bytes(&secret);
        let public = key.verifying_key().to_bytes();
        if decode(&stored.public) != Some(public) {
            return Err(damaged("its secret does not match its public key"));
        }
        let mut key_id = hex::encode(Sha256::digest(public));
        key_id.truncate(16);
        Ok(Self { key, key_id })
    }

    /// The first 16 hex digits of the public key's SHA-256.
    pub fn key_id(&self) -> &str {
        &self.key_id
    }

    /// The public key, as `ed25519:` and hex.
    pub fn public_key(&self) -> String {
        encode(self.key.verifying_key().as_bytes())
    }

    /// The signature of `bytes`, as `ed25519:` and hex.
    pub fn sign(&self, bytes: &[u8]) -> String {
        encode(&self.key.sign(bytes).to_bytes())
    }

    /// Ed25519 is deterministic, and signing again is cheaper than verifying.
    pub(crate) fn signed(&self, bytes: &[u8], sig: &[u8]) -> bool {
        self.sign(bytes).as_bytes() == sig
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signer").field("key_id", &self.key_id).finish_non_exhaustive()
    }
}

/// Whether `sig` is `public_key`'s signature of `bytes`. A malformed key or signature does not hold.
pub fn signature_holds(public_key: &str, bytes: &[u8], sig: &str) -> bool {
    let (Some(key), Some(sig)) = (decode(public_key), decode(sig)) else { return false };
    VerifyingKey::from_bytes(&key)
        .is_ok_and(|key| key.verify_strict(bytes, &Signature::from_bytes(&sig)).is_ok())
}

/// The JSON of a new key.
pub fn new_key() -> io::Result<String> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    let public = SigningKey::from_bytes(&secret).verifying_key();
    let text = json!({ "v": crate::VERSION, "secret": encode(&secret), "public": encode(public.as_bytes()) });
    Ok(text.to_string())
}

/// The key appears whole or not at all, and of several processes the first wins.
fn offer_new_key(state_dir: &Path, file: &Path) -> io::Result<()> {
    let text = new_key()?;
    let mut draft = tempfile::NamedTempFile::new_in(state_dir)?;
    draft.write_all(format!("{text}\n").as_bytes())?;
    // Paid once: a key left empty by a power cut would block every later hook.
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(file) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

fn encode(bytes: &[u8]) -> String {
    format!("{SCHEME}{}", hex::encode(bytes))
}

fn decode<const N: usize>(text: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    hex::decode_to_slice(text.strip_prefix(SCHEME)?, &mut bytes).ok()?;
    Some(bytes)
}
