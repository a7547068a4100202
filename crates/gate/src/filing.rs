//! Puts rulings in the ledger, and those that need a person in the inbox.

use std::thread;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use sayso_core::Choice;
use sayso_engine::questions::{Given, Matter, Question, with_action};
use sayso_ledger::Ledger;
use sayso_store::{Database, State};
use serde_json::{Value, json};

use crate::gate::{Gate, Proposal};
use crate::record::stated;
use crate::refusal::{Refusal, refuse};
use crate::ruling::{Outcome, Ruling};
use crate::{SUBJECT, Source};

/// It is open, or its answer still holds.
fn stands(question: &Question) -> bool {
    matches!(question.state, State::Open | State::Holding) && question.until > Timestamp::now()
}

impl Gate {
    pub fn file(&self, source: &Source, decided: &mut [(Proposal, Ruling)]) -> Result<()> {
        let (state, source) = (&self.engine.folders.state, json!(source));
        let (ledger, signer) = (Ledger::new(state), self.engine.signer()?);
        let entries = Vec::from_iter(decided.iter().map(|(_, ruling)| {
            json!({ "id": ruling.id, "outcome": ruling.outcome, "reasons": ruling.reasons, "covers": ruling.covers })
        }));
        let inbox = match decided.iter().any(|(_, ruling)| ruling.needs_a_person()) {
            true => Some(Database::open(state)?),
            false => Database::open_if_present(state)?,
        };
        thread::scope(|scope| {
            let signing = scope.spawn(|| ledger.append_all(signer, SUBJECT, &Vec::from_iter(&entries)));
            if let Some(inbox) = &inbox {
                inbox.transaction(|| {
                    decided.iter_mut().try_for_each(|(proposal, ruling)| {
                        self.ask_if_needed(inbox, &source, proposal, ruling)
                    })
                })?;
            }
            Ok(signing.join().map_err(|_| anyhow!("the ledger was not written"))?.map(drop)?)
        })
    }

    fn ask_if_needed(
        &self,
        inbox: &Database,
        source: &Value,
        proposal: &Proposal,
        ruling: &mut Ruling,
    ) -> Result<()> {
        if !ruling.needs_a_person() {
            return Ok(Matter::withdraw(inbox, &self.questions_about(inbox, proposal)?)?);
        }
        let question = self.ask(inbox, source, proposal, ruling)?;
        ruling.advice = question.advice.as_deref().and_then(|advice| serde_json::from_str(advice).ok());
        ruling.answer = question.answer.map(|answer| json!({ "choice": answer.choice, "by": answer.by, "at": answer.at, "note": answer.note }));
        ruling.question = Some(question.id);
        Ok(())
    }

    /// `source` is a [`Source`] as JSON, which a whole queue shares. The question's copy names its one record.
    fn ask(
        &self,
        inbox: &Database,
        source: &Value,
        proposal: &Proposal,
        ruling: &Ruling,
    ) -> Result<Question> {
        let (has_file, mut source) = (source.get("file").is_some_and(Value::is_string), source.clone());
        if let Some(id) = source.get_mut("id") {
            *id = json!(stated(&proposal.record.id).filter(|_| has_file));
        }
        let matter = self.matter(proposal, ruling, source);
        Ok(matter.file(inbox, &self.workspace, &proposal.thing, proposal.intent(), stands)?)
    }

    pub(crate) fn questions_about(&self, inbox: &Database, proposal: &Proposal) -> Result<Vec<Question>> {
        Ok(inbox.questions_about(&Matter::key(&self.workspace, &proposal.thing))?)
    }

    /// Answers the change's question with a yes, and gives it with its seal.
    pub fn approve(
        &self,
        source: &Source,
        proposal: &Proposal,
        ruling: &Ruling,
        note: Option<&str>,
    ) -> Result<Question> {
        match ruling.outcome {
            Outcome::Refused => refuse!("the policy refuses it, for {}", ruling.reason_names().join(", ")),
            Outcome::Applied => refuse!("it meets every condition, and needs no approval"),
            Outcome::Escalated => {}
        }
        let inbox = Database::open(&self.engine.folders.state)?;
        let asked = with_action(inbox.transaction(|| self.ask(&inbox, &json!(source), proposal, ruling))?)?
            .context("its question cannot be read")?;
        if asked.0.choice() != Some(Choice::Once) {
            self.engine
                .answer(&asked, Choice::Once, note, Given::Inbox)?
                .map_err(|rejection| Refusal(rejection.to_string()))?;
        }
        inbox.question(&asked.0.id)?.context("its question is gone")
    }
}
