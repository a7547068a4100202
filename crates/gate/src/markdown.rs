//! The item as a comment on a pull request. Every text that is not Sayso's stands in a code span, where it can neither
//! link, mention nor format.

use sayso_core::text::undisguised;
use serde_json::Value;

use crate::gate::Proposal;
use crate::ruling::{Checked, Outcome, Ruling, name};

fn code(text: &str) -> String {
    let longest = text.split(|char| char != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{space}{}{space}{fence}", undisguised(text, 1000))
}

/// A bar ends a table's cell even inside a code span.
fn cell(text: &str) -> String {
    code(&text.replace('|', "\\u{7c}"))
}

pub fn markdown(proposal: &Proposal, ruling: &Ruling) -> Vec<String> {
    let heading = match ruling.outcome {
        Outcome::Applied => "may be applied unattended",
        Outcome::Refused => "refused",
        Outcome::Escalated if ruling.proposer_fixable => "back to the proposer",
        Outcome::Escalated => "a person decides",
    };
    let mut blocks = vec![format!("### Sayso: {heading}"), code(&proposal.title(ruling))];
    blocks.extend(proposal.summary().map(|summary| format!("Changes: {}", code(&summary))));
    blocks.extend(
        proposal.intent().map(|intent| format!("The proposer's claim, unchecked: {}", code(&intent))),
    );
    let mending = |checked: &Checked| {
        let details = checked.details.iter().map(|detail| format!("\n  - {}", code(detail)));
        format!(
            "- **{}**: `{}` is {}, needs {}{}",
            name(checked.code),
            checked.row.field,
            code(&checked.shown_value()),
            code(&checked.needs),
            String::from_iter(details)
        )
    };
    if !ruling.reasons.is_empty() {
        blocks.extend([
            "It would run unattended if:".to_owned(),
            Vec::from_iter(ruling.stops().map(mending)).join("\n"),
        ]);
    }
    if let Some(advice) = &ruling.advice {
        let text = |field: &str| code(advice.get(field).and_then(Value::as_str).unwrap_or_default());
        let flag = if advice.get("contradicts_intent") == Some(&Value::Bool(true)) {
            " It finds the claim at odds with the diff."
        } else {
            ""
        };
        blocks.push(format!("A note from the model {}, unchecked: {}{flag}", text("model"), text("text")));
    }
    blocks.extend(ruling.needs_a_person().then(|| format!("**Decide:** {}", code(&ruling.to_decide()))));
    let row = |checked: &Checked| {
        let mark = checked.mark("**fail**");
        format!(
            "\n| {mark} | {} | {} | {} |",
            name(checked.code),
            cell(&checked.shown_value()),
            cell(&checked.needs)
        )
    };
    blocks.push("<details><summary>Every condition</summary>".to_owned());
    blocks.push(format!(
        "| | Condition | Value | Needs |\n|---|---|---|---|{}",
        String::from_iter(ruling.conditions.iter().map(row))
    ));
    blocks.push("</details>".to_owned());
    blocks.join("\n\n").lines().map(str::to_owned).collect()
}
