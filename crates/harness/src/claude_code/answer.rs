//! What the hook writes to standard output.

use sayso_core::{Decision, Verdict};
use serde_json::json;

use super::{EVENT, Event};

/// Claude Code caps a hook's strings at 10,000 characters.
const REASON_BYTES: usize = 8000;

/// The one JSON object to print, or `None` to leave the call to Claude Code's own rules.
pub fn answer(event: &Event, verdict: &Verdict) -> Option<String> {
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
    let output = json!({ "hookEventName": EVENT, "permissionDecision": decision.as_str(), "permissionDecisionReason": reason });
    Some(json!({ "hookSpecificOutput": output }).to_string())
}
