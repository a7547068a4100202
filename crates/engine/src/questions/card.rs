//! A question, as a person and as a program reads it.

use jiff::Timestamp;
use sayso_core::text::{count, undisguised};
use sayso_core::{Choice, Fact, Facts};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Action, Matter, Origin, Question};

pub(super) const MAX_LINES: usize = 200;
pub(super) const MAX_LINE: usize = 2000;
/// How many names a line lists before it counts the rest.
const NAMED: usize = 8;

#[derive(Serialize)]
pub struct Card<'a> {
    id: &'a str,
    subject: &'a str,
    asked_at: Timestamp,
    times: u32,
    workspace: &'a str,
    cwd: &'a str,
    session: Option<&'a str>,
    tool: &'a str,
    command: Option<&'a str>,
    intent: Option<&'a str>,
    question: Option<&'a str>,
    summary: &'a str,
    row: &'a str,
    reads: Vec<&'a str>,
    writes: Vec<&'a str>,
    deletes: Vec<&'a str>,
    reaches: Vec<&'a str>,
    /// `yes`, `with-effort`, `no` or `unknown`.
    undo: &'a str,
    needs: &'a [String],
    choices: &'a [String],
    facts: &'a Facts,
    facts_hash: &'a str,
    /// The token under which it came through the service.
    asked_by: Option<&'a str>,
    /// A model's note, which is no fact.
    advice: Option<Value>,
    /// What a question on another subject holds.
    #[serde(flatten, skip_serializing_if = "Option::is_none")]
    matter: Option<Value>,
    #[serde(skip)]
    action: &'a Action,
}

/// The targets of the facts that `is_picked` holds for, each once.
fn targets(facts: &Facts, is_picked: impl Fn(&Fact) -> bool) -> Vec<&str> {
    let mut targets = Vec::new();
    for fact in facts.effects.iter().filter(|fact| is_picked(fact)) {
        targets.extend((!targets.contains(&fact.target.as_str())).then_some(fact.target.as_str()));
    }
    targets
}

fn listed(names: &[&str]) -> String {
    let shown: Vec<String> = names.iter().take(NAMED).map(|name| undisguised(name, 200)).collect();
    match names.len().saturating_sub(NAMED) {
        _ if names.is_empty() => "nothing".to_owned(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

impl<'a> Card<'a> {
    pub fn new((question, action): &'a (Question, Action)) -> Self {
        let Action { request, verdict, .. } = action;
        let facts = &verdict.facts;
        let has = |undo: &str| facts.effects.iter().any(|fact| fact.undo == undo);
        Self {
            id: &question.id,
            subject: &question.subject,
            asked_at: question.asked_at,
            times: question.times,
            workspace: &action.workspace,
            cwd: &request.cwd,
            session: request.session.as_deref(),
            tool: &request.tool,
            command: request.command.as_deref(),
            intent: request.intent.as_deref().filter(|intent| !intent.is_empty()),
            question: verdict.question.as_deref(),
            summary: &verdict.summary,
            row: &verdict.row,
            reads: targets(facts, |fact| fact.op == "read"),
            writes: targets(facts, |fact| fact.op == "write"),
            deletes: targets(facts, |fact| fact.op == "delete"),
            reaches: facts.connects.iter().map(String::as_str).collect(),
            undo: match () {
                () if action.matter.is_some() => "unknown",
                () if has("no") => "no",
                () if !facts.unread.is_empty() || facts.effects_omitted > 0 => "unknown",
                () if has("with-effort") => "with-effort",
                () => "yes",
            },
            needs: &verdict.needs,
            choices: &verdict.choices,
            facts,
            facts_hash: &verdict.facts_hash,
            asked_by: Origin::of(&question.origin).caller(),
            advice: question.advice.as_deref().and_then(|advice| serde_json::from_str(advice).ok()),
            matter: action.matter.as_deref().map(Matter::listed),
            action,
        }
    }

    /// Its texts as a page is to show them: whole, and with nothing in disguise.
    pub fn shown(&self) -> Value {
        let plain = |text: &str| undisguised(text, usize::MAX);
        let all = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| plain(text)));
        let title = self.action.title();
        if let Some(matter) = &self.action.matter {
            return matter.shown(self.intent);
        }
        let lost =
            targets(self.facts, |fact| fact.undo == "no" && matches!(fact.op.as_str(), "write" | "delete"));
        json!({
        "title": all(&Vec::from_iter(title.split('\n').filter(|line| !line.trim_matches(' ').is_empty()))),
        "cwd": plain(self.cwd), "claim": self.intent.map(plain), "summary": plain(self.summary), "lost": all(&lost),
        "reads": all(&self.reads), "writes": all(&self.writes), "deletes": all(&self.deletes), "reaches": all(&self.reaches),
        "unseen": Vec::from_iter(self.unseen().iter().map(|why| plain(why))), "unlisted": self.facts.effects_omitted,
        "undo": self.undo_in_words(), "needs": Vec::from_iter(self.needs.iter().map(|row| plain(row))),
        })
    }

    /// What the agent wrote comes first, so that however long it is, Sayso's findings stay on the screen.
    pub fn lines(&self) -> Vec<String> {
        let again = if self.times > 1 { format!(", {} times", self.times) } else { String::new() };
        let mut lines = vec![format!(
            "{}  in {}  (asked {:.0}{again})",
            self.id,
            undisguised(self.cwd, 300),
            self.asked_at
        )];
        if let Some(matter) = &self.action.matter {
            let own = matter.diff_lines().into_iter().chain(matter.lines(self.intent, self.advice.as_ref()));
            lines.extend(own.map(|line| format!("  {line}")));
            return lines;
        }
        let title = self.action.title();
        let written: Vec<&str> =
            title.split('\n').filter(|line| !line.trim_matches(' ').is_empty()).collect();
        lines.extend(
            written.iter().take(MAX_LINES).map(|line| format!("  | {}", undisguised(line, MAX_LINE))),
        );
        let mut field = |label: &str, text: String| lines.push(format!("  {label:10} {text}"));
        if written.len() > MAX_LINES || written.iter().any(|line| undisguised(line, MAX_LINE).ends_with('…'))
        {
            field("Cut:", "it is too long to show, and `sayso questions --json` has all of it".to_owned());
        }
        self.asked_by.into_iter().for_each(|caller| field("From:", undisguised(caller, 100)));
        self.intent.into_iter().for_each(|intent| field("Claim:", claim_in_words(intent)));
        field("Found:", format!("{} [{}]", self.summary, self.row));
        field("Reads:", listed(&self.reads));
        field("Writes:", listed(&self.writes));
        if !self.deletes.is_empty() {
            field("Deletes:", listed(&self.deletes));
        }
        field("Reaches:", listed(&self.reaches));
        let unread = self.unseen();
        let unread: Vec<&str> = unread.iter().map(String::as_str).collect();
        if !unread.is_empty() {
            field("Unseen:", format!("it may do more: {}", listed(&unread)));
        }
        if self.facts.effects_omitted > 0 {
            field("Unlisted:", count(self.facts.effects_omitted, "more effect"));
        }
        field("Undo:", self.undo_in_words());
        let label = if self.action.offers(Choice::AddRow) { "Add-row:" } else { "Session:" };
        for row in self.needs.iter().filter(|_| self.action.offers(Choice::Session)) {
            let loss = if row.starts_with("allow delete ") {
                "  (gives up the protection of only copies there)"
            } else {
                ""
            };
            field(label, format!("{}{loss}", undisguised(row, usize::MAX)));
        }
        self.advice.iter().for_each(|advice| field("Model:", advice_in_words(advice)));
        lines
    }

    /// The parse writes `…` for what it does not know, which would be spelled out as a look-alike.
    fn unseen(&self) -> Vec<String> {
        self.facts.unread.iter().map(|why| why.replace('…', "...")).collect()
    }

    fn undo_in_words(&self) -> String {
        match self.undo {
            "no" => format!("cannot be undone: {}", listed(&targets(self.facts, |fact| fact.undo == "no"))),
            "unknown" => "not known".to_owned(),
            "with-effort" => "can be undone, with effort".to_owned(),
            _ => "nothing is lost".to_owned(),
        }
    }
}

pub fn offered(action: &Action) -> Vec<Choice> {
    Choice::ALL.into_iter().filter(|choice| action.offers(*choice)).collect()
}

/// The line that answers a question.
pub fn answer_line(id: &str, choices: &[String]) -> String {
    format!("sayso answer {id} {}", choices.join("|").replace('_', "-"))
}

/// A model's note, marked as one.
pub fn advice_in_words(advice: &Value) -> String {
    let text = |field: &str| undisguised(advice.get(field).and_then(Value::as_str).unwrap_or_default(), 600);
    let is_flagged = advice.get("contradicts_intent") == Some(&Value::Bool(true));
    let flag = if is_flagged { "; it finds the claim at odds with the facts" } else { "" };
    format!("\"{}\" (the words of {}, unchecked{flag})", text("text").replace('"', "\\\""), text("model"))
}

pub fn claim_in_words(intent: &str) -> String {
    format!("\"{}\" (the agent's words, unchecked)", undisguised(intent, 300).replace('"', "\\\""))
}
