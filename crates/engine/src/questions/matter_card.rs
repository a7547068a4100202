//! A [`Matter`], as a program, a page and a terminal are given it.

use sayso_core::text::{count, printable, undisguised};
use serde_json::{Value, json};

use super::Matter;
use super::card::{MAX_LINE, MAX_LINES, advice_in_words, claim_in_words};

fn plain(text: &str) -> String {
    undisguised(text, usize::MAX)
}

impl Matter {
    fn diff(&self) -> Option<Vec<String>> {
        Some(self.diff.as_ref()?.lines().map(|line| plain(&line.replace('\t', "    "))).collect())
    }

    pub(super) fn shown(&self, intent: Option<&str>) -> Value {
        let each = |texts: &[String]| Vec::from_iter(texts.iter().map(|text| plain(text)));
        let sections = self
            .sections
            .iter()
            .map(|section| json!({ "label": plain(&section.label), "lines": each(&section.lines) }));
        json!({
            "title": [plain(&self.title)], "claim": intent.map(plain), "reasons": each(&self.reasons), "decide": plain(&self.decide),
            "sections": Value::from_iter(sections), "diff": self.diff(),
        })
    }

    pub(super) fn diff_lines(&self) -> Vec<String> {
        let diff = self.diff().unwrap_or_default();
        let more = diff.len().checked_sub(MAX_LINES).filter(|more| *more > 0);
        let more = more
            .map(|more| format!("| and {}, which `sayso questions --json` has", count(more, "more line")));
        diff.iter()
            .take(MAX_LINES)
            .map(|line| format!("| {}", printable(line, MAX_LINE)))
            .chain(more)
            .collect()
    }

    pub(super) fn listed(&self) -> Value {
        let Self { title, reasons, sections, diff, covers, form, .. } = self;
        json!({ "title": title, "reasons": reasons, "sections": sections, "diff": diff, "covers": covers, "form": form })
    }

    /// As a terminal shows it, without the diff.
    pub fn lines(&self, intent: Option<&str>, advice: Option<&Value>) -> Vec<String> {
        let mut lines = vec![undisguised(&self.title, 300), undisguised(&self.reasons.join(", "), MAX_LINE)];
        for section in &self.sections {
            lines.push(format!("{}:", undisguised(&section.label, 100)));
            let shown = Vec::from_iter(
                section.lines.iter().take(MAX_LINES).map(|line| format!("  {}", undisguised(line, MAX_LINE))),
            );
            let is_cut = section.lines.len() > MAX_LINES || shown.iter().any(|line| line.ends_with('…'));
            lines.extend(shown);
            lines.extend(
                is_cut.then(|| "  It is cut here, and `sayso questions --json` has all of it.".to_owned()),
            );
        }
        lines.extend(intent.map(|intent| format!("Claim:  {}", claim_in_words(intent))));
        lines.extend(advice.map(|advice| format!("Model:  {}", advice_in_words(advice))));
        lines.push(format!("Decide: {}", undisguised(&self.decide, MAX_LINE)));
        lines
    }
}
