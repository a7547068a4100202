//! A question that is not about an action, such as a proposed change. A yes to it is a signed seal.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sayso_core::{Choice, Decision, Request, Verdict, hash};
use sayso_ledger::{read_document, sign_document};
use sayso_store::{Answer, Database, Keys, Question, State};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Action, Origin, in_hours};
use crate::record::id_from;
use crate::{Engine, EngineError, Git, Workspace};

const SEAL: &str = "seal";

/// Its texts are masked already.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Matter {
    pub subject: String,
    pub title: String,
    /// The codes of what stopped it.
    pub reasons: Vec<String>,
    pub sections: Vec<Section>,
    /// The one thing to decide.
    pub decide: String,
    pub diff: Option<String>,
    /// All that a model is told of it.
    pub for_model: String,
    /// By name, what a yes is bound to.
    pub covers: BTreeMap<String, String>,
    /// How long a yes holds.
    pub hours: u16,
    /// Names in git and their commits. It is stale once one has moved.
    pub revisions: BTreeMap<String, String>,
    /// What its subject needs to find it again. It stays on this machine.
    pub source: Value,
    /// What a process's step takes for an answer. Only its run can take one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Value>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Section {
    pub label: String,
    pub lines: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Seal {
    v: u32,
    pub question: String,
    pub covers: BTreeMap<String, String>,
    pub by: String,
    pub at: Timestamp,
    pub until: Timestamp,
}

impl Section {
    pub fn new(label: &str, lines: impl IntoIterator<Item = String>) -> Self {
        Self { label: label.to_owned(), lines: lines.into_iter().collect() }
    }
}

impl Matter {
    /// A change is checked again, so its question may lapse. A recorded decision or a run would wait for ever.
    pub(super) fn is_asked_again(&self) -> bool {
        self.subject == "change"
    }

    /// The question that stands for it. It is a new one, unless the same was asked before and still `stands`.
    pub fn file(
        self,
        inbox: &Database,
        workspace: &Workspace,
        thing: &str,
        intent: Option<String>,
        stands: impl Fn(&Question) -> bool,
    ) -> Result<Question, EngineError> {
        let (action, facts_hash) =
            (Self::key(workspace, thing), hash::of_bytes(&serde_json::to_vec(&self.covers)?));
        let (exact, earlier) = (format!("{action} {facts_hash}"), inbox.questions_about(&action)?);
        if let Some(standing) =
            earlier.iter().rfind(|question| question.keys.exact == exact && stands(question))
        {
            return Ok(standing.clone());
        }
        Self::withdraw(inbox, &earlier)?;
        let id = id_from(&format!("{exact} {}", Timestamp::now().as_nanosecond()));
        let asked = self.into_action(id, facts_hash, &workspace.top, intent, &[Choice::Once, Choice::Refuse]);
        let (project, keys) = (workspace.project.repository.clone(), Keys { action, exact, stops: None });
        let question = asked.question(Origin::Here, project, String::new(), keys)?;
        Ok(inbox.add_question(&question).map(|()| question)?)
    }

    /// As the inbox keeps it.
    pub fn into_action(
        self,
        id: String,
        facts_hash: String,
        place: &str,
        intent: Option<String>,
        choices: &[Choice],
    ) -> Action {
        let mut verdict = Verdict::default();
        (verdict.v, verdict.id, verdict.decision, verdict.facts_hash) = (1, id, Decision::Ask, facts_hash);
        (verdict.summary, verdict.row) =
            (self.reasons.join(", "), self.reasons.first().cloned().unwrap_or_default());
        verdict.question = Some(self.decide.clone());
        verdict.choices = choices.iter().map(|choice| choice.as_str().to_owned()).collect();
        let mut request = Request::tool(&self.subject, Map::new(), place);
        request.intent = intent;
        Action { request, workspace: place.to_owned(), verdict, recheck: None, matter: Some(self.into()) }
    }

    /// What the questions about one `thing` are found by.
    pub fn key(workspace: &Workspace, thing: &str) -> String {
        hash::of_bytes(format!("{}\0{thing}", workspace.project.repository).as_bytes())
    }

    /// Takes those that are open out of the inbox.
    pub fn withdraw(inbox: &Database, questions: &[Question]) -> Result<(), EngineError> {
        for open in questions.iter().filter(|question| question.state == State::Open) {
            inbox.replace(open, &Question { state: State::Stale, ..open.clone() })?;
        }
        Ok(())
    }
}

impl Engine {
    pub(super) fn has_moved(&self, action: &Action, matter: &Matter) -> Result<bool, EngineError> {
        if matter.revisions.is_empty() {
            return Ok(false);
        }
        let git = Git::new(self, &self.workspace(&action.workspace, &[])?, |_| {});
        Ok(matter.revisions.iter().any(|(name, commit)| git.commit_of(name).as_ref() != Some(commit)))
    }

    pub(super) fn seal(
        &self,
        question: &str,
        matter: &Matter,
        answer: &Answer,
    ) -> Result<String, EngineError> {
        let (covers, until) = (matter.covers.clone(), in_hours(matter.hours.into()));
        let seal =
            Seal { v: 1, question: question.to_owned(), covers, by: answer.by.clone(), at: answer.at, until };
        Ok(sign_document(SEAL, &seal, self.signer()?)?)
    }

    /// `None` unless the answer holds a seal that this machine's key signed for this question.
    pub fn seal_of(&self, question: &Question) -> Result<Option<Seal>, EngineError> {
        let Some(signed) = question.answer.as_ref().and_then(|answer| answer.seal.as_ref()) else {
            return Ok(None);
        };
        let seal = read_document::<Seal>(SEAL, signed, &self.signer()?.public_key());
        Ok(seal.filter(|seal| seal.v == 1 && seal.question == question.id))
    }
}
