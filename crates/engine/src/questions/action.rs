//! What the inbox keeps of a command or tool call. Tokens are masked, and a file's content is left out.

use jiff::Timestamp;
use sayso_core::{Choice, Request, Verdict};
use sayso_store::{Keys, Question, State};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::recheck::Recheck;
use super::{Matter, OPEN_HOURS, Origin, in_hours};
use crate::EngineError;
use crate::record::{MAX_RECORDED, command_of, masked_start, targets_of, title_of};

/// The first is that of a question with no [`Matter`].
const SUBJECTS: [&str; 4] = ["action", "change", "decision", "step"];

#[derive(Serialize, Deserialize)]
pub struct Action {
    pub request: Request,
    /// The top of its workspace.
    pub workspace: String,
    /// As it was first given, unsigned.
    pub verdict: Verdict,
    /// Absent where what is kept of the request cannot be read again.
    pub(super) recheck: Option<Recheck>,
    /// Present if the question is about something else, which the request and the verdict only stand for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matter: Option<Box<Matter>>,
}

impl Action {
    pub(crate) fn of(question: &Question) -> Result<Option<Self>, EngineError> {
        Ok(SUBJECTS.contains(&question.subject.as_str()).then(|| question.body()).transpose()?)
    }

    /// What is kept of a request whose files are elsewhere, so that it cannot be read again.
    pub fn from_afar(request: &Request, workspace: &str, verdict: &Verdict) -> Self {
        Self {
            request: kept_of(request),
            workspace: masked_start(workspace, 4096),
            verdict: verdict.clone(),
            recheck: None,
            matter: None,
        }
    }

    /// What a joined service is sent of it.
    pub fn for_service(&self) -> Self {
        let matter =
            self.matter.as_deref().map(|matter| Matter { source: Value::Null, ..matter.clone() }.into());
        Self { matter, ..Self::from_afar(&self.request, &self.workspace, &self.verdict) }
    }

    /// A new question under the verdict's id.
    pub fn question(
        &self,
        origin: Origin<'_>,
        project: String,
        session: String,
        keys: Keys,
    ) -> serde_json::Result<Question> {
        Ok(Question {
            id: self.verdict.id.clone(),
            subject: self.matter.as_ref().map_or(SUBJECTS[0], |matter| &matter.subject).to_owned(),
            project,
            session,
            keys,
            asked_at: Timestamp::now(),
            times: 1,
            state: State::Open,
            until: if self.matter.as_deref().is_none_or(Matter::is_asked_again) {
                in_hours(OPEN_HOURS)
            } else {
                Timestamp::MAX
            },
            answer: None,
            body: serde_json::to_string(self)?,
            origin: origin.stored(),
            advice: None,
        })
    }

    pub fn offers(&self, choice: Choice) -> bool {
        self.verdict.choices.iter().any(|offered| offered == choice.as_str())
    }

    pub fn form(&self) -> Option<&Value> {
        self.matter.as_ref()?.form.as_ref()
    }

    pub fn title(&self) -> String {
        self.matter.as_ref().map_or_else(|| title_of(&self.request), |matter| matter.title.clone())
    }
}

pub(super) fn kept_of(request: &Request) -> Request {
    let mut kept = request.clone();
    kept.command = command_of(request).map(|command| masked_start(command, MAX_RECORDED));
    kept.input = kept.command.is_none().then(|| targets_of(request));
    kept.tool = masked_start(&request.tool, 200);
    kept.intent = request.intent.as_deref().map(|intent| masked_start(intent, 4096));
    kept.cwd = masked_start(&request.cwd, 4096);
    kept.session = request.session.as_deref().map(|session| masked_start(session, 200));
    kept.env_names = None;
    kept
}
