//! `sayso gate check`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use sayso_advisor::{Advisor, Note};
use sayso_gate::queue::{self, Fault};
use sayso_gate::{Gate, Opened, Outcome, Proposal, Ruling, Source, markdown, reading};
use sayso_server::advice;
use serde_json::json;

use super::queue::{Form, Report};
use super::source::Flags;
use crate::cli::output::Output;
use crate::cli::{ASK, FAULT};

/// How many of a queue are stored in one step.
const AT_ONCE: usize = 1000;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  sayso gate check changes.jsonl\n  sayso gate check --range main..HEAD --junit junit.xml --coverage-delta 0 --review approved --rollback 'git revert'"
)]
pub struct Arguments {
    /// Print the item as Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Have the advisor read every change, and not only one that needs a person
    #[arg(long)]
    advise: bool,
    /// Keep it out of the ledger and the inbox
    #[arg(long)]
    no_record: bool,
    #[command(flatten)]
    flags: Flags,
}

struct Checking {
    source: Source,
    form: Form,
    advises_all: bool,
    records: bool,
}

pub fn run(Arguments { markdown, advise, no_record, flags }: Arguments, output: Output) -> Result<ExitCode> {
    let (engine, has_evidence) = (crate::cli::engine()?, flags.has_evidence());
    let checking = Checking {
        source: flags.source(&engine)?.0,
        form: match (output.json, markdown) {
            (true, _) => Form::Json,
            (_, true) => Form::Markdown,
            _ => Form::Lines,
        },
        advises_all: advise,
        records: !no_record,
    };
    ensure!(
        !advise || Advisor::is_switched_on(&engine.folders.config),
        "the advisor is off; {} switches it on",
        engine.folders.config.join("advisor.toml").display()
    );
    match checking.source.open(&engine.folders)? {
        Opened::One(opened) => checking.one(&opened.0, opened.1, output),
        Opened::Queue(gate, text) => {
            ensure!(!has_evidence, "evidence is about one change, and this is a queue; name one with --id");
            checking.queue(&gate, &text)
        }
    }
}

impl Checking {
    /// The outcomes are final, and stored, before a model is called.
    fn finish(&self, gate: &Gate, decided: &mut [(Proposal, Ruling)], waits_for_model: bool) -> Result<()> {
        if self.records {
            gate.file(&self.source, decided)?;
        }
        let is_wanted = |ruling: &Ruling| {
            ruling.advice.is_none() && (self.advises_all || (waits_for_model && ruling.needs_a_person()))
        };
        for (proposal, ruling) in decided.iter_mut().filter(|(_, ruling)| is_wanted(ruling)) {
            match note_on(gate, proposal, ruling) {
                Ok(note) => ruling.advice = note.map(|note| json!(note)),
                Err(error) => {
                    crate::complain(&format!("{} has no note from the advisor: {error:#}", ruling.id))
                }
            }
        }
        Ok(())
    }

    fn one(&self, gate: &Gate, proposal: Proposal, output: Output) -> Result<ExitCode> {
        warn_of_distrust(gate);
        let ruling = gate.decide(&proposal)?;
        let mut decided = [(proposal, ruling)];
        self.finish(gate, &mut decided, true)?;
        let [(proposal, ruling)] = &decided;
        let lines = match self.form {
            Form::Lines => gate.lines(proposal, ruling),
            Form::Markdown => markdown(proposal, ruling),
            Form::Json => Vec::new(),
        };
        output.print(ruling, lines)?;
        Ok(ExitCode::from(match ruling.outcome {
            Outcome::Applied => 0,
            Outcome::Refused => FAULT,
            Outcome::Escalated => ASK,
        }))
    }

    fn queue(&self, gate: &Gate, text: &str) -> Result<ExitCode> {
        warn_of_distrust(gate);
        let mut report = Report::new(self.form);
        for entries in queue::entries(text).chunks(AT_ONCE) {
            let mut decided = Vec::new();
            let faults = Vec::from_iter(
                entries.iter().map(|entry| decide(gate, *entry).map(|one| decided.push(one)).err()),
            );
            self.finish(gate, &mut decided, false)?;
            let mut decided = decided.iter();
            for fault in faults {
                if let Some(fault) = fault {
                    report.add_fault(&fault)?;
                } else if let Some((proposal, ruling)) = decided.next() {
                    report.add(proposal, ruling)?;
                }
            }
        }
        if report.end()?.to_a_person > 0 && self.records {
            advice::start(&gate.engine.folders);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn decide(gate: &Gate, entry: queue::Entry<'_>) -> Result<(Proposal, Ruling), Fault> {
    let proposal = gate.proposal(entry.record()?).map_err(|error| entry.fault(error))?;
    let ruling = gate.decide(&proposal).map_err(|error| entry.fault(error))?;
    Ok((proposal, ruling))
}

/// A note on a change that has a question is kept with that question.
fn note_on(gate: &Gate, proposal: &Proposal, ruling: &Ruling) -> Result<Option<Note>> {
    let Some(advisor) = Advisor::configured(&gate.engine.folders.config)? else { return Ok(None) };
    let asked = ruling.question.as_deref().map(|id| gate.engine.question(id)).transpose()?.flatten();
    Ok(Some(match asked {
        Some(asked) => advice::advise(&gate.engine, &advisor, &asked)?,
        None => reading::read(&advisor, &reading::projection(proposal))?,
    }))
}

fn warn_of_distrust(gate: &Gate) {
    if gate.is_distrusting {
        crate::complain(
            "a record names no base, so the project's [gate] only tightens until you run `sayso trust`, or give it with --policy.",
        );
    }
}
