//! The signed record of verdicts, and the masking that keeps secrets out of it.
//!
//! Entries are JSON lines, each signed and chained to the one before by its hash. A signed head record
//! names the last of them, which makes an append constant-time and a shortened ledger visible.

mod append;
mod entry;
mod error;
mod fault;
mod folder;
mod head;
mod learned;
mod ledger;
mod mask;
mod membership;
mod project;
mod record;
mod recover;
mod seal;
mod session;
mod signer;
mod skills;
mod snapshot;
mod tail;
mod tip;
mod verify;

pub use entry::Entry;
pub use error::LedgerError;
pub use fault::{Fault, Problem};
pub use learned::{LearnedFile, LearnedRow};
pub use ledger::Ledger;
pub use mask::{find_credential, mask};
pub use membership::{Membership, Sent};
pub use project::Project;
pub use seal::{read_document, sign_document};
pub use session::{Session, SessionEdit, SessionFiles};
pub use signer::{Signer, new_key, signature_holds};
pub use skills::{Acceptance, Attached, SeenSkill, SkillInForce, SkillRecords};
pub use tail::Bookmark;
pub use tip::{Tip, is_entry_of};
pub use verify::Verification;

/// The format version of the key, the head and each entry.
const VERSION: u32 = 1;
