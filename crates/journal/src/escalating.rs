//! Whether a decision needs a person, and the question that one is asked.

use std::collections::BTreeSet;

use anyhow::Result;
use sayso_core::policy::Policy;
use sayso_core::{Rehearse, Request};
use sayso_engine::questions::{Matter, Section};
use sayso_engine::{Engine, Workspace};
use sayso_ledger::mask;

use crate::SUBJECT;
use crate::decision::Decision;

/// Above this, a decision needs no assumptions logged.
pub const HIGH: f64 = 0.85;
const THRESHOLD: f64 = 0.6;
const WORDS: [&str; 4] = ["delete", "drop", "force", "reset --hard"];

pub struct Cause {
    pub code: &'static str,
    pub text: String,
}

/// The own layer sets them, and a ceiling can only raise the threshold and add words.
fn settings(policy: &Policy) -> (f64, Vec<String>) {
    let own = || policy.own.iter().rev().filter_map(|sheet| sheet.decisions.as_deref());
    let ceilings = || policy.ceilings.iter().filter_map(|sheet| sheet.decisions.as_deref());
    let threshold = own().find_map(|table| table.threshold).map_or(THRESHOLD, |threshold| threshold.0);
    let mut words = own()
        .find_map(|table| table.irreversible_words.clone())
        .unwrap_or_else(|| WORDS.map(str::to_owned).into());
    words.extend(ceilings().flat_map(|table| table.irreversible_words.iter().flatten().cloned()));
    (ceilings().filter_map(|table| Some(table.threshold?.0)).fold(threshold, f64::max), words)
}

fn words_of(text: &str) -> Vec<String> {
    text.split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The action itself, and the command that it holds if it is written as "Run `rm old` (unused)".
fn commands_in(action: &str) -> BTreeSet<&str> {
    let bare =
        ["$ ", "Run ", "run "].iter().fold(action.trim(), |text, start| text.trim_start_matches(start));
    let quoted = action.split('`').skip(1).step_by(2).take(4);
    [action].into_iter().chain(bare.split(" (").next()).chain(quoted).collect()
}

/// `folder` is where the action would be run.
pub fn causes(
    engine: &Engine,
    workspace: &Workspace,
    folder: &str,
    decision: &Decision,
) -> Result<Vec<Cause>> {
    let (policy, mut causes) = (engine.policy(workspace)?, Vec::new());
    let (threshold, words) = settings(&policy);
    if let Some(confidence) = decision.confidence.filter(|confidence| *confidence < threshold) {
        causes.push(Cause {
            code: "LOW_CONFIDENCE",
            text: format!("its confidence {confidence} is below {threshold}"),
        });
    }
    let Some(action) = decision.action.as_deref().filter(|action| !action.trim().is_empty()) else {
        return Ok(causes);
    };
    let mut lost = None;
    for command in commands_in(action) {
        let mut request = Request::bash(command, folder);
        request.rehearse = Rehearse::Never;
        let effects = engine.judge(&request, workspace, &policy, None, None)?.verdict.facts.effects;
        // Reaching a host loses nothing. What is sent or changed there is an act, with a class of its own.
        lost = lost.or(effects.into_iter().find(|fact| fact.undo == "no" && fact.op != "connect"));
    }
    let spoken = words_of(action);
    let is_spoken = |phrase: &&String| {
        let phrase = words_of(phrase);
        !phrase.is_empty() && spoken.windows(phrase.len()).any(|words| words == phrase)
    };
    let text = lost.map(|fact| format!("its action cannot be undone: {} {}", fact.op, fact.target));
    let text = text.or_else(|| {
        words
            .iter()
            .find(is_spoken)
            .map(|word| format!("its action says `{word}`, which may be irreversible"))
    });
    causes.extend(text.map(|text| Cause { code: "IRREVERSIBLE", text }));
    Ok(causes)
}

pub fn matter(decision: &Decision, causes: &[Cause]) -> Matter {
    let section = |label: &str, texts: &[String]| {
        Section::new(
            label,
            texts.iter().flat_map(|text| Vec::from_iter(mask(text).lines().map(str::to_owned))),
        )
    };
    let mut sections = vec![
        section("Decision", std::slice::from_ref(&decision.decision)),
        section("Action", decision.action.as_slice()),
        section("Rationale, in the agent's words", decision.rationale.as_slice()),
        section("Alternatives", &decision.alternatives),
        section("Assumptions", &decision.assumptions),
    ];
    sections.retain(|section| !section.lines.is_empty());
    let for_model =
        sections.iter().map(|Section { label, lines }| format!("{label}: {:.1000}\n", lines.join("; ")));
    Matter {
        subject: SUBJECT.to_owned(),
        title: mask(&decision.title()).into_owned(),
        reasons: causes.iter().map(|cause| cause.code.to_owned()).collect(),
        decide: format!(
            "It is escalated because {}. Go ahead with it?",
            mask(decision.reason.as_deref().unwrap_or_default())
        ),
        for_model: for_model.collect(),
        sections,
        ..Matter::default()
    }
}
