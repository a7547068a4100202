//! A call on its way: read, then written, with a check between two tries where a step has one.

use sayso_core::hash;
use sayso_store::{Database, NewEntry, StoredFile};

use super::writing::Performed;
use super::{Actor, Checking, Processes, files};
use crate::data::{self, Data, RawValue};
use crate::failure::Failure;
use crate::run::Verdict;
use crate::tools::{Arguments, Tool};

pub struct Call {
    pub(super) tool: &'static str,
    pub(super) actor: Actor,
    pub(super) arguments: Arguments,
    /// Of the caller, the tool and the arguments.
    digest: String,
    pub(super) upload: Option<(StoredFile, usize)>,
    pub(super) file_issues: Vec<String>,
    pub(super) verdict: Option<Verdict>,
}

pub enum Progress {
    Done(Result<Data, Failure>),
    /// For [`Processes::write`].
    Write(Box<Call>),
    /// For [`Processes::check`].
    Check(Box<Call>, Box<Checking>),
}

impl Processes {
    /// Carries a call through, on this thread.
    pub fn call(&self, actor: &Actor, tool: &str, arguments: &RawValue) -> Result<Data, Failure> {
        let mut progress = self.begin(actor.clone(), tool, arguments);
        loop {
            progress = match progress {
                Progress::Done(result) => return result,
                Progress::Write(call) => {
                    self.write(vec![*call]).pop().ok_or_else(|| Failure::retry("the call was lost"))?
                }
                Progress::Check(call, checking) => self.check(call, &checking),
            };
        }
    }

    /// Does all that needs no transaction.
    pub fn begin(&self, actor: Actor, tool: &str, given: &RawValue) -> Progress {
        let begin = || {
            let tool = Tool::named(tool).ok_or_else(|| Failure::not_found("there is no such tool"))?;
            let mut arguments = tool.read(given)?;
            if !tool.writes() {
                return Ok(Progress::Done(self.read(&actor, tool.name, &arguments)));
            }
            let digest = hash::of_bytes(
                format!("{} {:?} {} {}", actor.role.as_str(), actor.name, tool.name, data::canonical(given))
                    .as_bytes(),
            );
            let upload = (tool.name == "upload").then(|| files::uploaded(&mut arguments)).transpose()?;
            let file_issues = self.verify_files(arguments.evidence.as_deref_mut().unwrap_or_default())?;
            Ok(Progress::Write(
                Call { tool: tool.name, actor, arguments, digest, upload, file_issues, verdict: None }.into(),
            ))
        };
        begin().unwrap_or_else(|failure| Progress::Done(Err(failure)))
    }

    /// One transaction, which is on disk before any call is answered. Gives each call's progress, in order.
    pub fn write(&self, calls: Vec<Call>) -> Vec<Progress> {
        let count = calls.len();
        let written = self.in_transaction(|database, entries| {
            calls.into_iter().map(|call| self.write_once(database, call, entries)).collect()
        });
        written.unwrap_or_else(|failure| (0..count).map(|_| Progress::Done(Err(failure.clone()))).collect())
    }

    /// The entries that `work` gives go into the ledger with it.
    pub(super) fn in_transaction<T>(
        &self,
        work: impl FnOnce(&Database, &mut Vec<NewEntry>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (database, mut entries) = (self.pool.writer()?, Vec::new());
        database.transaction(|| {
            let done = work(&database, &mut entries)?;
            if !entries.is_empty() {
                database.append(&self.signer, &entries)?;
            }
            Ok(done)
        })
    }

    /// An error fails the whole transaction.
    fn write_once(
        &self,
        database: &Database,
        call: Call,
        entries: &mut Vec<NewEntry>,
    ) -> Result<Progress, Failure> {
        let id = hash::of_bytes(call.arguments.request_id.as_bytes());
        match database.request(&id)? {
            Some((digest, result)) if digest == call.digest => {
                return Ok(Progress::Done(Ok(RawValue::from_string(result)?)));
            }
            Some(_) => {
                return Ok(Progress::Done(Err(Failure::conflict(
                    "this requestId was used for another call",
                ))));
            }
            None => {}
        }
        Ok(match self.perform(database, &call, entries)? {
            Performed::Done(result) => {
                database.put_request(&id, &call.digest, result.get())?;
                Progress::Done(Ok(result))
            }
            Performed::Refused(failure) => Progress::Done(Err(failure)),
            Performed::Unchecked(checking) => Progress::Check(call.into(), checking.into()),
        })
    }
}
