//! Verdicts for agents, and for Claude Code's HTTP hook.

use sayso_core::{Request, Verdict};
use sayso_engine::remote::{Asker, Desk};
use sayso_harness::{Answer, CLAUDE_CODE, Event, Payload, claude_code};
use sayso_store::NewEntry;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::call::{Call, Reply, parsed};
use crate::problem::Problem;
use crate::service::{Caller, Records, Service};

/// A hook's event has only the shell's folder, which moves.
const WORKSPACE: &str = "x-sayso-workspace";

/// A verdict, and the entry that must be stored before it is given.
pub fn verdict(
    service: &Service,
    caller: &Caller,
    request: &Request,
    is_hook: bool,
) -> Result<(Verdict, NewEntry), Problem> {
    let Records { pool, signer } = &*service.records;
    Ok(caller.in_force.remote.decide(request, &Desk { caller: &caller.token.name, pool, signer, is_hook })?)
}

pub fn decide(call: &Call) -> Result<Reply, Problem> {
    #[derive(Deserialize)]
    struct Sign {
        hook_event_name: Option<IgnoredAny>,
    }
    // Claude Code would find no answer in a verdict, and go ahead.
    if parsed::<Sign>(&call.body)?.hook_event_name.is_some() {
        return hook(call);
    }
    let (verdict, entry) = verdict(&call.service, &call.caller, &parsed(&call.body)?, false)?;
    Ok(Reply { verdict: Some((verdict.decision, entry)), ..Reply::json(&verdict)? })
}

pub fn hook(call: &Call) -> Result<Reply, Problem> {
    let (payload, records, caller) = (
        Payload::parse(&call.body).map_err(Problem::bad_request)?,
        &call.service.records,
        &call.caller.token.name,
    );
    let root = call
        .headers
        .get(WORKSPACE)
        .and_then(|root| str::from_utf8(root.as_bytes()).ok())
        .filter(|root| !root.is_empty());
    let placed = |mut hooked: sayso_harness::Call| {
        hooked.request.workspace.extend(root.map(str::to_owned));
        hooked
    };
    match claude_code::event_alone(payload.clone()).map_err(Problem::bad_request)? {
        Event::Call(hooked) => {
            let hooked = placed(*hooked);
            let (verdict, entry) = verdict(&call.service, &call.caller, &hooked.request, true)?;
            let answer = CLAUDE_CODE.render(Answer::new(&hooked, &verdict, None)).unwrap_or(json!({}));
            return Ok(Reply { verdict: Some((verdict.decision, entry)), ..Reply::json(&answer)? });
        }
        Event::Finished { .. } => {
            let (hooked, database) =
                (placed(claude_code::call(payload).map_err(Problem::bad_request)?), records.pool.writer()?);
            Asker::call_has_run(caller, &hooked.request, &database, |entry| {
                records.note(&database, "answer", entry, caller)
            })?;
        }
        Event::SessionEnded { session } => Asker::end_session(caller, &session, &*records.pool.writer()?)?,
        _ => {}
    }
    Reply::json(&json!({}))
}
