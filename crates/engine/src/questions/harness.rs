//! What a harness tells afterwards: that a call which it asked about has run, or that a session has ended.
//!
//! Most calls were never asked about. A file for each that was spares the others a look at the database.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

use sayso_core::{Choice, hash};
use sayso_ledger::{LearnedFile, LedgerError, Session};
use sayso_store::{Database, Question, State};
use serde::{Deserialize, Serialize};

use super::Given;
use crate::decide::session_name;
use crate::judging::Footprint;
use crate::{Engine, EngineError, Examined, spool};

const VERSION: u32 = 1;
const PROMPTS: &str = "prompts";

#[derive(Serialize, Deserialize)]
struct Prompt {
    v: u32,
    question: String,
    at: SystemTime,
    footprint: Footprint,
}

impl Engine {
    fn prompt_file(&self, call: &str) -> PathBuf {
        self.folders.state.join(PROMPTS).join(hash::of_bytes(call.as_bytes()).trim_start_matches("sha256:"))
    }

    /// Remembers that the harness puts this question to the person.
    pub(crate) fn expect_yes(&self, call: &str, examined: &Examined) -> Result<(), EngineError> {
        let prompt = Prompt {
            v: VERSION,
            question: examined.verdict.id.clone(),
            at: SystemTime::now(),
            footprint: examined.footprint.clone(),
        };
        // No event follows a no.
        spool::sweep(&self.folders.state.join(PROMPTS)).ok();
        spool::put(&self.prompt_file(call), &serde_json::to_vec(&prompt)?)
            .map_err(|cause| EngineError::Io { what: "note the harness's prompt", cause })
    }

    /// The call has run. If the harness asked first, a person said yes.
    pub fn call_finished(&self, call: &str) -> Result<(), EngineError> {
        self.undo_store(None).seal_call(call)?;
        let file = self.prompt_file(call);
        let content = match fs::read(&file).and_then(|content| fs::remove_file(&file).map(|()| content)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|cause| EngineError::Unreadable { file: file.clone(), cause })?,
        };
        let prompt: Prompt = serde_json::from_slice(&content)?;
        if prompt.v != VERSION {
            return Err(LedgerError::UnknownVersion { file, found: prompt.v }.into());
        }
        let Some(asked @ (question, action)) = &self.question(&prompt.question)? else { return Ok(()) };
        let session = Session::open(&self.folders.state, &question.session, &action.request.cwd)?;
        session.record(&prompt.footprint.files(prompt.at))?;
        match (question.choice(), question.state) {
            (None, _) => _ = self.answer(asked, Choice::Once, None, Given::Harness)?,
            // The person said yes in both places, and meant it once.
            (Some(Choice::Once), State::Holding) => {
                let spent = Question { state: State::Closed, ..question.clone() };
                Database::open(&self.folders.state)?.replace(question, &spent)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends the rows, refusals and skills that held for the agent session `id`.
    pub fn end_session(&self, id: &str) -> Result<(), EngineError> {
        self.end_skills(id, None)?;
        let session = session_name(Some(id), "");
        LearnedFile::of_session(&self.folders.state, &session).remove()?;
        Ok(Database::open_if_present(&self.folders.state)?
            .map_or(Ok(()), |inbox| inbox.end_refusals(&session))?)
    }
}
