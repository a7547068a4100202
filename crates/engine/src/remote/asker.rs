//! Whose questions and rows a remote request shares.

use sayso_core::{Choice, Places, Request, hash, path};
use sayso_store::Database;
use serde_json::Value;

use super::absent::places_of;
use crate::EngineError;
use crate::decide::session_name;
use crate::questions::{self, Given, Origin, Reply};

/// Paths and session ids repeat across machines, so both are known only with the token's name.
pub struct Asker {
    caller: String,
    pub(super) workspace: String,
    pub(super) project: String,
    pub(super) session: String,
}

fn scoped(caller: &str, name: &str) -> String {
    hash::of_bytes(format!("{caller}\0{name}").as_bytes())
}

impl Asker {
    pub(super) fn new(caller: &str, request: &Request, places: &Places) -> Self {
        let workspace = places.roots.first().cloned().unwrap_or_else(|| path::absolute("/", &request.cwd));
        let session = scoped(caller, &session_name(request.session.as_deref(), &workspace));
        Self { caller: caller.to_owned(), project: scoped(caller, &workspace), session, workspace }
    }

    /// The harness asked in its own prompt, and the call has run. It closes the question, and allows nothing more.
    pub fn call_has_run(
        caller: &str,
        request: &Request,
        database: &Database,
        record: impl Fn(Value) -> Result<(), EngineError>,
    ) -> Result<(), EngineError> {
        let asker = Self::new(caller, request, &places_of(request));
        let keys = questions::keys(request, &path::absolute("/", &request.cwd), &asker.project, &[], "")?;
        for question in database.open_questions_about(
            &Origin::Agent(&asker.caller).stored(),
            &asker.session,
            &keys.action,
        )? {
            let Some(asked) = questions::with_action(question)? else { continue };
            let reply = Reply {
                choice: Choice::Once,
                note: None,
                by: format!("the harness of {caller}"),
                given: Given::Harness,
            };
            questions::answer_elsewhere(database, &asked, reply, &record)?.ok();
        }
        Ok(())
    }

    /// Ends the rows that held for the agent session `id`. An agent can say so itself, so its refusals stay.
    pub fn end_session(caller: &str, id: &str, database: &Database) -> Result<(), EngineError> {
        Ok(database.end_session_rules(&scoped(caller, &session_name(Some(id), "")))?)
    }
}
