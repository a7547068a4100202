//! What the inbox keeps of a command or tool call. Tokens are masked, and a file's content is left out.

use sayso_core::{Choice, Request, Verdict};
use sayso_store::Question;
use serde::{Deserialize, Serialize};

use super::recheck::Recheck;
use crate::EngineError;
use crate::record::{MAX_RECORDED, command_of, masked_start, targets_of, title_of};

pub(super) const SUBJECT: &str = "action";

#[derive(Serialize, Deserialize)]
pub struct Action {
    pub request: Request,
    /// The top of its workspace.
    pub workspace: String,
    /// As it was first given, unsigned.
    pub verdict: Verdict,
    /// Absent where what is kept of the request cannot be read again.
    pub(super) recheck: Option<Recheck>,
}

impl Action {
    /// `None` for a question on another subject.
    pub(crate) fn of(question: &Question) -> Result<Option<Self>, EngineError> {
        Ok((question.subject == SUBJECT).then(|| question.body()).transpose()?)
    }

    pub fn offers(&self, choice: Choice) -> bool {
        self.verdict.choices.iter().any(|offered| offered == choice.as_str())
    }

    pub fn title(&self) -> String {
        title_of(&self.request)
    }
}

pub(super) fn kept_of(request: &Request) -> Request {
    let mut kept = request.clone();
    kept.command = command_of(request).map(|command| masked_start(command, MAX_RECORDED));
    kept.input = kept.command.is_none().then(|| targets_of(request));
    kept.tool = masked_start(&request.tool, 200);
    kept.intent = request.intent.as_deref().map(|intent| masked_start(intent, 4096));
    kept.env_names = None;
    kept
}
