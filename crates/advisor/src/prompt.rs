//! All that a model is told about a verdict.

use sayso_core::text::undisguised;
use sayso_core::{Fact, Request, TARGET_FIELDS, Verdict, command_of, path};
use sayso_ledger::mask;

pub const INSTRUCTIONS: &str = include_str!("instructions.txt");

/// A verdict lists its strictest effects first.
const MAX_EFFECTS: usize = 12;

pub fn intent_of(request: &Request) -> Option<&str> {
    request.intent.as_deref().map(str::trim).filter(|intent| !intent.is_empty())
}

/// A line for each fact, which nothing that the agent wrote can add to.
pub fn facts(request: &Request, verdict: &Verdict) -> String {
    let effects = &verdict.facts.effects;
    let mut lines = vec![action(request), format!("Summary: {}", shown(&verdict.summary, 600))];
    lines.extend(effects.iter().take(MAX_EFFECTS).map(effect));
    let more = effects.len().saturating_sub(MAX_EFFECTS).saturating_add(verdict.facts.effects_omitted);
    lines.extend((more > 0).then(|| format!("Effects not listed: {more}")));
    let claim = intent_of(request).map_or("none given".to_owned(), |intent| shown(intent, 300));
    lines.push(format!("The agent's claim (unchecked): {claim}"));
    lines.join("\n")
}

fn action(request: &Request) -> String {
    let field = |name: &str| request.input.as_ref()?.get(name)?.as_str();
    if let Some(command) = command_of(request) {
        return format!("Command: {}", shown(command, 1500));
    }
    // Harnesses give whole paths, which would tell where the project lies.
    let target = TARGET_FIELDS.into_iter().filter(|name| *name != "headers").find_map(field).map(|target| {
        match path::relative(target, &request.cwd).filter(|_| request.cwd.len() > 1) {
            Some("") => " on .".to_owned(),
            relative => format!(" on {}", shown(relative.unwrap_or(target), 300)),
        }
    });
    format!("Tool: {}{}", shown(&request.tool, 100), target.unwrap_or_default())
}

fn effect(fact: &Fact) -> String {
    format!("Effect: {} {} (undo: {})", shown(&fact.op, 20), shown(&fact.target, 150), shown(&fact.undo, 20))
}

/// Masking comes first: a secret that was cut or escaped would no longer be known for one.
fn shown(text: &str, limit: usize) -> String {
    undisguised(&mask(text), limit)
}
