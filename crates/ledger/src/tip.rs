//! The same chain of signed entries, for a ledger that is kept elsewhere than in files.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::entry::{Draft, Link, START};
use crate::seal::{self, Purpose};
use crate::{Signer, VERSION};

/// Where a chain ends.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tip {
    pub seq: u64,
    hash: String,
}

impl Default for Tip {
    fn default() -> Self {
        Self { seq: 0, hash: START.to_owned() }
    }
}

impl Tip {
    /// Moves on by one entry, and gives its line.
    pub fn add(&mut self, signer: &Signer, kind: &str, body: &RawValue) -> serde_json::Result<String> {
        let (seq, at, key_id) = (self.seq + 1, Timestamp::now(), signer.key_id());
        let (line, hash) = seal::seal(
            &Draft { v: VERSION, seq, at, prev: &self.hash, kind, body, key_id },
            Purpose::Entry,
            signer,
        )?;
        *self = Self { seq, hash };
        Ok(String::from_utf8_lossy(&line).into_owned())
    }

    /// Moves on to a stored line. `None` if it is not as `signer` wrote it, and false if it does not follow.
    pub fn follow(&mut self, line: &str, signer: &Signer) -> Option<bool> {
        let link = Link::of(line.as_bytes(), signer)?;
        let follows = link.seq == self.seq + 1 && link.prev == self.hash;
        *self = Self { seq: link.seq, hash: link.hash };
        Some(follows)
    }

    pub fn signed(&self, signer: &Signer) -> serde_json::Result<String> {
        Ok(String::from_utf8_lossy(&seal::seal(self, Purpose::Head, signer)?.0).into_owned())
    }

    /// `None` unless `signer` wrote it.
    pub fn read(text: &str, signer: &Signer) -> Option<Self> {
        seal::check(text.as_bytes(), Purpose::Head, signer)?;
        serde_json::from_str(text).ok()
    }
}

/// Whether the owner of `public_key` wrote exactly this line.
pub fn is_entry_of(public_key: &str, line: &str) -> bool {
    seal::check_by_key(line.as_bytes(), Purpose::Entry, public_key).is_some()
}
