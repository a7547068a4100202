//! What the hook writes to standard output.

use sayso_core::{Decision, Verdict};
use serde_json::{Map, Value, json};

use super::{EVENT, Event};

/// Claude Code caps a hook's strings at 10,000 characters.
const REASON_BYTES: usize = 8000;

/// The one JSON object to print, or `None` to leave the call to Claude Code's own rules.
pub fn answer(event: &Event, verdict: &Verdict) -> Option<String> {
    decision(event, verdict).map(render)
}

/// As [`answer`], with `command` to run in place of the agent's.
///
/// A deny carries no rewrite, nor does the answer to an event that cannot take one.
pub fn answer_rewritten(event: &Event, verdict: &Verdict, command: &str) -> Option<String> {
    if !event.can_rewrite || verdict.hook.permission_decision == Decision::Deny {
        return answer(event, verdict);
    }
    // A rewrite replaces the whole input, so every field goes back.
    let mut input = event.input.clone();
    input.insert("command".into(), command.into());
    let mut output = decision(event, verdict).unwrap_or_default();
    output.insert("updatedInput".into(), input.into());
    Some(render(output))
}

fn decision(event: &Event, verdict: &Verdict) -> Option<Map<String, Value>> {
    let decision = verdict.hook.permission_decision;
    // A hook's allow would lift plan mode's own limits.
    if verdict.row == Verdict::NO_ROW || event.plan_mode && decision == Decision::Allow {
        return None;
    }
    let mut reason = verdict.hook.permission_decision_reason.clone();
    if reason.len() > REASON_BYTES {
        reason.truncate(reason.floor_char_boundary(REASON_BYTES));
        reason.push('…');
    }
    Some(Map::from_iter([
        ("permissionDecision".into(), decision.as_str().into()),
        ("permissionDecisionReason".into(), reason.into()),
    ]))
}

fn render(mut output: Map<String, Value>) -> String {
    output.shift_insert(0, "hookEventName".into(), EVENT.into());
    json!({ "hookSpecificOutput": output }).to_string()
}
