//! A verdict, cut down to what a harness is told.

use sayso_core::text::printable;
use sayso_core::{Decision, Verdict};
use serde_json::{Map, Value};

use crate::Call;

/// Claude Code caps a hook's strings at 10,000 characters.
const REASON_BYTES: usize = 8000;

/// The default leaves the call to the harness, as if there were no hook.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// The decision and its reason.
    pub(crate) opinion: Option<(Decision, String)>,
    /// The tool's whole input, with another command in it.
    pub(crate) input: Option<Map<String, Value>>,
    /// It is for what the person typed, and not for a tool call.
    pub(crate) is_for_prompt: bool,
}

impl Answer {
    /// `command` is to run in place of the agent's. A deny carries none, nor does a call that cannot take one.
    pub fn new(call: &Call, verdict: &Verdict, command: Option<&str>) -> Self {
        let decision = verdict.hook.permission_decision;
        let mut reason = verdict.hook.permission_decision_reason.clone();
        if reason.len() > REASON_BYTES {
            reason.truncate(reason.floor_char_boundary(REASON_BYTES));
            reason.push('…');
        }
        let is_silent = verdict.row == Verdict::NO_ROW || call.is_planning && decision == Decision::Allow;
        let input = call.rewrite.as_ref().zip(command).filter(|_| decision != Decision::Deny).map(
            |(rewrite, command)| {
                let mut input = rewrite.input.clone();
                input.insert("command".into(), command.into());
                input
            },
        );
        Self { opinion: (!is_silent).then_some((decision, reason)), input, is_for_prompt: false }
    }

    pub fn for_prompt(self) -> Self {
        Self { is_for_prompt: true, ..self }
    }

    /// Puts a sentence before the reason.
    pub fn led_by(mut self, sentence: &str) -> Self {
        if let Some((_, reason)) = &mut self.opinion {
            *reason = format!("{} {reason}", printable(sentence, 500));
        }
        self
    }

    pub fn decision(&self) -> Option<Decision> {
        self.opinion.as_ref().map(|(decision, _)| *decision)
    }

    /// Why the call must not run, for a harness that knows only yes and no.
    pub(crate) fn objection(&self) -> Option<&str> {
        let (_, reason) = self.opinion.as_ref().filter(|(decision, _)| *decision != Decision::Allow)?;
        // Codex runs a command that is denied without a reason.
        Some(if reason.trim().is_empty() { "Sayso stopped this." } else { reason })
    }
}
