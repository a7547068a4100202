//! What becomes of a rule.

use sayso_core::policy::Row;
use sayso_core::{Decision, Op};

/// One rule of a file. A rule that gives several outcomes is listed once for each.
#[derive(Debug, Clone)]
pub struct Rule {
    pub line: usize,
    /// As it was written.
    pub text: String,
    pub outcome: Outcome,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    Draft(Box<Draft>),
    /// It needs no row, and why.
    Held(String),
    /// No row can hold it, and why.
    Unheld(String),
}

/// A row that has not been tried on a policy yet. Its examples are what it is meant to answer.
#[derive(Debug, Clone)]
pub struct Draft {
    pub row: Row,
    /// Where the row and the rule differ.
    pub notes: Vec<String>,
}

impl Outcome {
    pub(crate) fn unheld(why: impl Into<String>) -> Self {
        Self::Unheld(why.into())
    }
}

impl From<Draft> for Outcome {
    fn from(draft: Draft) -> Self {
        Self::Draft(Box::new(draft))
    }
}

impl Draft {
    pub(crate) fn new(decision: Decision) -> Self {
        Self { row: Row { decision, ..Row::default() }, notes: Vec::new() }
    }

    pub(crate) fn covering(mut self, op: Op, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        add_new(&mut self.row.patterns, patterns.into_iter().map(|pattern| (op, pattern.into())));
        self
    }

    pub(crate) fn shown_by(mut self, examples: impl IntoIterator<Item = impl Into<String>>) -> Self {
        add_new(&mut self.row.examples, examples.into_iter().map(Into::into));
        self
    }

    pub(crate) fn noting(mut self, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        add_new(&mut self.notes, notes.into_iter().map(Into::into));
        self
    }

    /// Covers `other`'s patterns too, under this one's conditions and the exceptions of both.
    pub(crate) fn and(mut self, other: Self) -> Self {
        add_new(&mut self.row.patterns, other.row.patterns);
        add_new(&mut self.row.except, other.row.except);
        self.shown_by(other.row.examples).noting(other.notes)
    }

    /// Conditions and exceptions hold for a whole row, so only drafts that agree in both become one.
    pub(crate) fn merge_into(self, drafts: &mut Vec<Self>) {
        let conditions = |draft: &Self| serde_json::to_value(&draft.row.conditions).ok();
        let is_alike =
            |other: &&mut Self| other.row.except == self.row.except && conditions(other) == conditions(&self);
        match drafts.iter_mut().find(is_alike) {
            Some(alike) => *alike = alike.clone().and(self),
            None => drafts.push(self),
        }
    }

    /// Covers a path pattern, with a command that does `op` to one of its paths.
    pub(crate) fn covering_path(self, op: Op, pattern: &str) -> Self {
        let path = pattern.trim_start_matches("./").replace("**/", "").replace(['*', '?'], "x");
        let is_plain = path.chars().all(|char| char.is_alphanumeric() || "~/._-+@ ".contains(char));
        let path = path.replace(' ', "\\ ");
        let example = match op {
            Op::Read => format!("cat {path}"),
            Op::Delete => format!("rm -r {path}"),
            _ => format!("touch {path}"),
        };
        self.covering(op, [pattern]).shown_by(is_plain.then_some(example))
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
