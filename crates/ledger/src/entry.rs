//! One line of the ledger.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Signer;
use crate::seal::{self, Purpose};

/// The `prev` of the first entry.
pub(crate) const START: &str = "start";
/// The `prev` of an entry appended when the head was gone. Being signed, it keeps that fault on record.
pub(crate) const HEAD_LOST: &str = "head-lost";

/// An entry as read back. Reading does not check it: [`Ledger::verify`](crate::Ledger::verify) does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The format's version: 1.
    pub v: u32,
    /// Its place in the ledger, from 1.
    pub seq: u64,
    /// When it was appended.
    pub at: Timestamp,
    /// The hash of the entry before.
    pub prev: String,
    /// What the body is, such as `verdict`.
    pub kind: String,
    /// The record itself.
    pub body: Value,
    /// Names the key that signed.
    pub key_id: String,
    /// The signature over the rest of the line.
    pub sig: String,
}

/// An entry about to be sealed.
#[derive(Serialize)]
pub(crate) struct Draft<'a, Body: ?Sized> {
    pub v: u32,
    pub seq: u64,
    pub at: Timestamp,
    pub prev: &'a str,
    pub kind: &'a str,
    pub body: &'a Body,
    pub key_id: &'a str,
}

/// What chains an entry to its neighbours.
#[derive(Deserialize)]
pub(crate) struct Link {
    pub seq: u64,
    pub prev: String,
    #[serde(skip)]
    pub hash: String,
}

impl Link {
    /// `None` unless `signer` wrote exactly this line.
    pub fn of(line: &[u8], signer: &Signer) -> Option<Self> {
        let hash = seal::check(line, Purpose::Entry, signer)?;
        Some(Self { hash, ..serde_json::from_slice(line).ok()? })
    }
}
