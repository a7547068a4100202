//! One exchange with the service: the ledger and the questions go out, the policy and the answers come in.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use sayso_engine::organisation::Published;
use sayso_engine::questions::{Action, Given, Origin, Question};
use sayso_engine::{Engine, Folders};
use sayso_ledger::{Bookmark, Ledger, Membership, Sent, mask, read_document};
use serde::Serialize;
use serde_json::json;

use super::{Line, checked};
use crate::protocol::{ANSWERS, Answers, MAX_QUESTIONS, Receipt, Sending};

/// A question can hold a command of 1 MiB.
const QUESTION_BYTES: usize = 4 << 20;

#[derive(Default, Serialize)]
pub struct Exchanged {
    pub entries: usize,
    pub answers: usize,
    pub open_questions: usize,
    pub policy_version: u64,
}

/// Whoever changes the membership holds this, so that an exchange cannot bring back one that was given up.
pub(super) fn take_turn(state: &Path) -> Result<File> {
    let folder = state.join("organisation");
    let turn =
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| File::open(&folder));
    turn.and_then(|turn| turn.lock().map(|()| turn))
        .with_context(|| format!("cannot use {}", folder.display()))
}

/// Goes on until nothing is left to send. The bookmark moves only past what the service has acknowledged.
pub fn exchange(folders: &Folders) -> Result<Exchanged> {
    let (mut done, mut lacks, mut has_restarted) = (Exchanged::default(), Vec::new(), false);
    loop {
        let _turn = take_turn(&folders.state)?;
        let membership = Membership::load(&folders.state)?
            .context("this machine has joined no service; `sayso join URL` does that")?;
        let mut round = Round {
            engine: Engine::new(folders.clone()),
            membership,
            sent: Sent::load(&folders.state),
            done: &mut done,
        };
        let outcome = round.run(&mut lacks, &mut has_restarted);
        round.sent.fault = outcome.as_ref().err().map(|error| mask(&format!("{error:#}")).into_owned());
        round.sent.save(&folders.state)?;
        if !outcome? {
            return Ok(done);
        }
    }
}

struct Round<'a> {
    engine: Engine,
    membership: Membership,
    sent: Sent,
    done: &'a mut Exchanged,
}

impl Round<'_> {
    /// Whether another round is called for.
    fn run(&mut self, lacks: &mut Vec<String>, has_restarted: &mut bool) -> Result<bool> {
        let in_force = Published::read(&self.membership.policy, &self.membership.key);
        let (entries, mark) = Ledger::new(&self.engine.folders.state).lines_after(&self.sent.ledger)?;
        let mut open = self.engine.open_questions()?;
        open.retain(|(question, _)| Origin::of(&question.origin) == Origin::Here);
        open.drain(..open.len().saturating_sub(MAX_QUESTIONS));
        let mut bytes = 0;
        let wanted =
            open.iter().filter(|(question, _)| lacks.contains(&question.id)).take_while(|(question, _)| {
                let has_room = bytes < QUESTION_BYTES;
                bytes += question.body.len();
                has_room
            });
        let sending = Sending {
            key: self.engine.signer()?.public_key(),
            policy_version: in_force.as_ref().map_or(u64::MAX, |in_force| in_force.version),
            after: self.sent.ledger.hash.clone(),
            entries,
            open: open.iter().map(|(question, _)| question.id.clone()).collect(),
            questions: wanted.map(|(_, action)| action.for_service()).collect(),
        };
        let Membership { url, token, authority, .. } = &self.membership;
        let receipt: Receipt =
            Line::new(url, token, authority.as_deref())?.call("/v1/sync", Some(&sending))?;
        let answers = read_document(ANSWERS, &receipt.answers, &self.membership.key)
            .filter(|answers: &Answers| answers.key == sending.key);
        let answers =
            answers.context("the service's reply is refused: it is not signed with the service's key")?;

        self.sent.reached_at = Some(Timestamp::now());
        self.sent.ledger = if receipt.start_again { Bookmark::default() } else { mark };
        self.done.entries += if receipt.start_again { 0 } else { sending.entries.len() };
        self.done.open_questions = open.len();
        // Neither waits for the other, since a fault can last.
        let (answered, renewed) =
            (self.take_answers(&open, &answers), self.take_policy(receipt.policy, in_force));
        let answered = renewed.and(answered)?;
        let has_more = match receipt.start_again {
            true => !std::mem::replace(has_restarted, true),
            false => {
                !sending.entries.is_empty()
                    || answered > 0
                    || (!receipt.lacks.is_empty() && receipt.lacks != *lacks)
            }
        };
        *lacks = receipt.lacks;
        Ok(has_more)
    }

    /// Each is checked here as if it were given here, so one whose facts have changed is stale.
    fn take_answers(&mut self, open: &[(Question, Action)], answers: &Answers) -> Result<usize> {
        let (before, mut fault) = (self.done.answers, None);
        for asked @ (question, action) in open {
            let Some((_, answer)) =
                answers.answers.get(&question.id).filter(|(seen, _)| *seen == action.verdict.facts_hash)
            else {
                continue;
            };
            self.engine.person = Some(answer.by.clone());
            match crate::answering::answer(
                &self.engine,
                asked,
                answer.choice,
                answer.note.as_deref(),
                Given::Service,
            ) {
                Ok(taken) => self.done.answers += usize::from(taken.is_ok()),
                // A repository may be busy for long, as in a rebase. Nothing was written, and it is offered again.
                Err(_) if question.subject == sayso_journal::SUBJECT => {}
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        fault.map_or(Ok(self.done.answers - before), Err)
    }

    fn take_policy(&mut self, offered: Option<String>, in_force: Option<Published>) -> Result<()> {
        self.done.policy_version = in_force.as_ref().map_or(0, |in_force| in_force.version);
        let Some(signed) = offered else { return Ok(()) };
        self.done.policy_version = checked(&signed, &self.membership.key, in_force.as_ref())?.version;
        self.engine.note("organisation", &json!({ "policy_version": self.done.policy_version }))?;
        self.membership.policy = signed;
        Ok(self.membership.save(&self.engine.folders.state)?)
    }
}
