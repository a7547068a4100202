//! Verdicts counted, and the questions and denials among them by cause.

use std::cmp::Reverse;
use std::collections::HashMap;

use sayso_core::Decision;
use sayso_core::text::undisguised;
use serde::Serialize;

/// How many of a cause's rows are shown.
const NEEDS_SHOWN: usize = 5;
pub const LEFT_TO_HARNESS: &str = "Calls left to the harness, since no row covers their tool";

#[derive(Default)]
pub struct Tally {
    allow: usize,
    /// Asks that will not come again, and so are no cause.
    settled: usize,
    asks: HashMap<String, Counted>,
    denies: HashMap<String, Counted>,
}

#[derive(Default)]
struct Counted {
    count: usize,
    example: String,
    needs: HashMap<String, usize>,
}

#[derive(Serialize)]
pub struct Totals {
    pub total: usize,
    allow: usize,
    ask: usize,
    deny: usize,
    questions_per_100: f64,
    /// Of the asks.
    causes: Vec<Cause>,
    denials: Vec<Cause>,
}

#[derive(Serialize)]
struct Cause {
    row: String,
    count: usize,
    example: String,
    needs: Vec<Need>,
}

#[derive(Serialize)]
struct Need {
    row: String,
    count: usize,
}

impl Tally {
    pub fn add(&mut self, decision: Decision, row: &str, needs: &[String], example: impl FnOnce() -> String) {
        let causes = match decision {
            Decision::Allow => return self.allow += 1,
            Decision::Ask => &mut self.asks,
            Decision::Deny => &mut self.denies,
        };
        let first = || Counted { example: example().chars().take(200).collect(), ..Counted::default() };
        let counted = causes.entry(row.to_owned()).or_insert_with(first);
        counted.count += 1;
        needs
            .iter()
            .filter(|row| !sayso_core::needs::is_inline(row))
            .for_each(|row| *counted.needs.entry(row.clone()).or_default() += 1);
    }

    pub fn add_settled_ask(&mut self) {
        self.settled += 1;
    }

    pub fn asks_by(&self, row: &str) -> usize {
        self.asks.get(row).map_or(0, |counted| counted.count)
    }

    pub fn totals(self) -> Totals {
        let (causes, denials) = (ranked(self.asks), ranked(self.denies));
        let sum = |causes: &[Cause]| causes.iter().map(|cause| cause.count).sum::<usize>();
        let (ask, deny) = (sum(&causes) + self.settled, sum(&denials));
        let total = self.allow + ask + deny;
        let questions_per_100 = (ask as f64 * 1000.0 / total.max(1) as f64).round() / 10.0;
        Totals { total, allow: self.allow, ask, deny, questions_per_100, causes, denials }
    }
}

fn ranked(causes: HashMap<String, Counted>) -> Vec<Cause> {
    let cause = |(row, counted): (String, Counted)| {
        let mut needs: Vec<Need> =
            counted.needs.into_iter().map(|(row, count)| Need { row, count }).collect();
        needs.sort_by(|a, b| (Reverse(a.count), &a.row).cmp(&(Reverse(b.count), &b.row)));
        needs.truncate(NEEDS_SHOWN);
        Cause { row, count: counted.count, example: counted.example, needs }
    };
    let mut causes: Vec<Cause> = causes.into_iter().map(cause).collect();
    causes.sort_by(|a, b| (Reverse(a.count), &a.row).cmp(&(Reverse(b.count), &b.row)));
    causes
}

impl Totals {
    pub fn headline(&self) -> String {
        let Self { allow, ask, deny, questions_per_100, .. } = self;
        format!("{allow} allowed, {ask} asked, {deny} denied; {questions_per_100} questions in 100")
    }

    pub fn cause_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (heading, causes) in
            [("Questions, by cause:", &self.causes), ("Denials, by cause:", &self.denials)]
        {
            lines.extend([String::new(), heading.to_owned()].into_iter().filter(|_| !causes.is_empty()));
            for Cause { row, count, example, needs } in causes {
                lines.push(format!("{count:7}  {row}, as in: {}", undisguised(example, 80)));
                lines.extend(
                    needs.iter().map(|need| format!("{:14}  {}", need.count, undisguised(&need.row, 120))),
                );
            }
        }
        lines
    }
}

/// A line for each count that is not zero.
pub fn count_lines(counts: &[(usize, &str)]) -> impl Iterator<Item = String> {
    counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}"))
}
