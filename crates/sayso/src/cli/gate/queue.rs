//! Prints the results of `sayso gate check` for a queue of records, and counts them.

use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::{Result, ensure};
use sayso_core::text::printable;
use sayso_engine::questions::card::advice_in_words;
use sayso_gate::queue::Fault;
use sayso_gate::{Outcome, Proposal, Ruling, markdown};
use serde_json::json;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Lines,
    Markdown,
    Json,
}

#[derive(Default)]
pub struct Split {
    applied: usize,
    refused: usize,
    returned: usize,
    pub to_a_person: usize,
    unread: usize,
}

pub struct Report {
    form: Form,
    stdout: BufWriter<StdoutLock<'static>>,
    split: Split,
}

impl Report {
    pub fn new(form: Form) -> Self {
        Self { form, stdout: BufWriter::with_capacity(1 << 16, io::stdout().lock()), split: Split::default() }
    }

    pub fn add(&mut self, proposal: &Proposal, ruling: &Ruling) -> io::Result<()> {
        let (count, word) = match ruling.outcome {
            Outcome::Applied => (&mut self.split.applied, "applied"),
            Outcome::Refused => (&mut self.split.refused, "refused"),
            Outcome::Escalated if ruling.proposer_fixable => {
                (&mut self.split.returned, "escalated, back to the proposer")
            }
            Outcome::Escalated => (&mut self.split.to_a_person, "escalated"),
        };
        *count += 1;
        match self.form {
            Form::Json => {
                serde_json::to_writer(&mut self.stdout, ruling)?;
                writeln!(self.stdout)
            }
            Form::Markdown => {
                markdown(proposal, ruling).iter().try_for_each(|line| self.line(line))?;
                writeln!(self.stdout)
            }
            Form::Lines => {
                let mut line = format!("{}  {word}  {}", ruling.id, ruling.reason_names().join(", "));
                line.extend(ruling.question.as_ref().map(|id| format!("  (question {id})")));
                line.extend(ruling.advice.as_ref().map(|advice| format!("  {}", advice_in_words(advice))));
                self.line(&line)
            }
        }
    }

    /// As JSON it takes its record's place, so that the nth result is always the nth record's.
    pub fn add_fault(&mut self, fault @ Fault { id, line, error }: &Fault) -> io::Result<()> {
        self.split.unread += 1;
        crate::complain(&fault.to_string());
        if self.form == Form::Json {
            let result = json!({
                "v": 1, "id": id, "outcome": Outcome::Refused, "reasons": ["BAD_RECORD"], "proposer_fixable": false,
                "conditions": [], "line": line, "error": error,
            });
            writeln!(self.stdout, "{result}")?;
        }
        Ok(())
    }

    pub fn end(mut self) -> Result<Split> {
        let Split { applied, refused, returned, to_a_person, unread } = self.split;
        let escalated = returned + to_a_person;
        ensure!(applied + refused + escalated > 0, "none of the {unread} records could be read");
        let mut total = format!(
            "{applied} applied, {refused} refused, {escalated} escalated ({returned} back to the proposer, {to_a_person} to a person)"
        );
        total.extend((unread > 0).then(|| format!(", {unread} not read")));
        self.stdout.flush()?;
        match self.form {
            Form::Json => writeln!(io::stderr(), "{total}")?,
            Form::Lines | Form::Markdown => writeln!(self.stdout, "\n{total}")?,
        }
        self.stdout.flush()?;
        Ok(self.split)
    }

    fn line(&mut self, line: &str) -> io::Result<()> {
        writeln!(self.stdout, "{}", printable(line.trim_end(), usize::MAX))
    }
}
