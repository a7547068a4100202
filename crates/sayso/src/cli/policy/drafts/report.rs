//! Shows what became of each rule.

use anyhow::Result;
use sayso_core::Places;
use sayso_core::text::{count, printable, undisguised};
use sayso_ledger::mask;
use sayso_rules::Outcome;
use serde_json::{Value, json};

use super::{Entry, table};
use crate::cli::output::Output;

const MAX_SHOWN: usize = 300;

/// The lines that a draft adds to a policy file.
pub fn table(entry: &Entry) -> Vec<String> {
    let Some(draft) = entry.draft() else { return Vec::new() };
    let comment = format!("# From {}", printable(&entry.place(), MAX_SHOWN));
    [String::new(), comment].into_iter().chain(table::lines(&draft.row)).collect()
}

/// A draft beneath the rule that it came from.
pub fn draft(entry: &Entry) -> Vec<String> {
    let Some(draft) = entry.draft() else { return Vec::new() };
    let notes = draft.notes.iter().map(|note| format!("# {note}"));
    // A look-alike name in an allow row must not pass for another.
    let shown =
        |line: String| if line.starts_with("because") { line } else { undisguised(&line, usize::MAX) };
    [format!("# {}", rule(entry))]
        .into_iter()
        .chain(notes)
        .chain(table::lines(&draft.row).into_iter().map(shown))
        .collect()
}

fn rule(entry: &Entry) -> String {
    format!("{}: {}", entry.place(), printable(&mask(&entry.rule.text), MAX_SHOWN))
}

fn held(entry: &Entry) -> Option<&String> {
    if let Outcome::Held(why) = &entry.rule.outcome { Some(why) } else { None }
}

fn unheld(entry: &Entry) -> Option<&String> {
    if let Outcome::Unheld(why) = &entry.rule.outcome { Some(why) } else { None }
}

/// The rules that gave no draft, each with the reason.
pub fn undrafted(entries: &[Entry]) -> Vec<String> {
    let section = |title: &str, why: fn(&Entry) -> Option<&String>| {
        let listed = entries
            .iter()
            .filter_map(|entry| Some([format!("  {}", rule(entry)), format!("    {}", mask(why(entry)?))]));
        let lines = Vec::from_iter(listed.flatten());
        if lines.is_empty() { lines } else { [vec![title.to_owned()], lines, vec![String::new()]].concat() }
    };
    [section("Already held:", held), section("Unheld, so not carried over:", unheld)].concat()
}

/// Prints everything, for a run that writes nothing.
pub fn print_all(files: &[String], entries: &[Entry], places: &Places, output: Output) -> Result<()> {
    let (mut lines, mut drafts, mut policy) = (Vec::new(), Vec::new(), None);
    for (entry, found) in entries.iter().filter_map(|entry| Some((entry, entry.draft()?))) {
        if policy.replace(&entry.policy) != Some(&entry.policy) {
            lines.extend([
                format!("Drafts for {}:", places.show(&entry.policy.to_string_lossy())),
                String::new(),
            ]);
        }
        lines.extend(draft(entry).into_iter().chain([String::new()]));
        drafts.push(json!({
            "file": entry.file, "line": entry.rule.line, "rule": mask(&entry.rule.text), "policy": entry.policy,
            "decision": found.row.decision, "row": table::keys(&found.row),
            "toml": table::lines(&found.row).join("\n") + "\n", "notes": found.notes,
        }));
    }
    let [held, unheld] = [held, unheld].map(|why| {
        let listed = |entry: &Entry| {
            let (rule, why) = (mask(&entry.rule.text), mask(why(entry)?));
            Some(json!({ "file": entry.file, "line": entry.rule.line, "rule": rule, "why": why }))
        };
        entries.iter().filter_map(listed).collect::<Vec<Value>>()
    });
    lines.extend(undrafted(entries));
    lines.push(format!(
        "{} read: {}, {} already held, {} unheld. Nothing was written{}.",
        count(files.len(), "file"),
        count(drafts.len(), "draft"),
        held.len(),
        unheld.len(),
        if drafts.is_empty() { "" } else { "; run this at a terminal to confirm each draft" },
    ));
    output.print(&json!({ "files": files, "drafts": drafts, "held": held, "unheld": unheld }), lines)
}
