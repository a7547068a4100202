//! The inbox: asking, answering, and hearing of a yes given elsewhere.

mod action;
mod answering;
mod asking;
pub mod card;
mod elsewhere;
mod harness;
mod matter;
mod matter_card;
mod origin;
mod recheck;

pub use action::Action;
pub use answering::{Given, MAX_NOTE, Rejection, Reply};
pub(crate) use asking::{Asking, answer_waiting, keys};
pub use elsewhere::answer_elsewhere;
use jiff::{SignedDuration, Timestamp};
pub use matter::{Matter, Seal, Section};
pub use origin::Origin;
pub(crate) use recheck::{Recheck, fingerprint};
use sayso_store::Database;
pub use sayso_store::Question;

use crate::{Engine, EngineError};

const OPEN_HOURS: i64 = 7 * 24;
const ONCE_HOURS: i64 = 24;
/// A named session's end may never be heard of. This is as long as an idle one is kept.
const SESSION_HOURS: i64 = 30 * 24;
/// The session that a workspace's unnamed requests share has no end, so a working day stands for it.
pub(crate) const DEFAULT_SESSION_HOURS: i64 = 12;

pub(crate) fn in_hours(hours: i64) -> Timestamp {
    Timestamp::now().checked_add(SignedDuration::from_hours(hours)).unwrap_or(Timestamp::MAX)
}

/// The account that this process runs under.
pub fn person() -> String {
    whoami::username().unwrap_or_else(|_| "unknown".to_owned())
}

impl Engine {
    /// Oldest first.
    pub fn open_questions(&self) -> Result<Vec<(Question, Action)>, EngineError> {
        let Some(inbox) = Database::open_if_present(&self.folders.state)? else { return Ok(Vec::new()) };
        inbox
            .open_questions(u32::MAX)?
            .into_iter()
            .filter_map(|question| with_action(question).transpose())
            .collect()
    }

    pub fn question(&self, id: &str) -> Result<Option<(Question, Action)>, EngineError> {
        let Some(inbox) = Database::open_if_present(&self.folders.state)? else { return Ok(None) };
        inbox.question(id)?.map_or(Ok(None), with_action)
    }
}

/// `None` for a subject that this Sayso does not know.
pub fn with_action(question: Question) -> Result<Option<(Question, Action)>, EngineError> {
    Ok(Action::of(&question)?.map(|action| (question, action)))
}
