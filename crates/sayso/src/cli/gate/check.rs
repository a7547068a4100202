//! `sayso gate check`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use sayso_advisor::Advisor;
use sayso_core::text::printable;
use sayso_gate::queue::{self, Fault};
use sayso_gate::{Gate, Opened, Outcome, Proposal, Ruling, Source, markdown, reading};
use sayso_server::advice;
use serde_json::json;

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
    markdown: bool,
    advises_all: bool,
    records: bool,
    output: Output,
}

#[derive(Default)]
struct Split {
    applied: usize,
    refused: usize,
    returned: usize,
    to_a_person: usize,
    unread: usize,
}

pub fn run(Arguments { markdown, advise, no_record, flags }: Arguments, output: Output) -> Result<ExitCode> {
    let (engine, has_evidence) = (crate::cli::engine()?, flags.has_evidence());
    let checking = Checking {
        source: flags.source(&engine)?.0,
        markdown,
        advises_all: advise,
        records: !no_record,
        output,
    };
    ensure!(
        !advise || Advisor::is_switched_on(&engine.folders.config),
        "the advisor is off; {} switches it on",
        engine.folders.config.join("advisor.toml").display()
    );
    match checking.source.open(&engine.folders)? {
        Opened::One(opened) => checking.one(&opened.0, opened.1),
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
            let read = || {
                let Some(advisor) = Advisor::configured(&gate.engine.folders.config)? else {
                    return Ok(None);
                };
                anyhow::Ok(Some(
                    match ruling.question.as_deref().map(|id| gate.engine.question(id)).transpose()?.flatten()
                    {
                        Some(asked) => advice::advise(&gate.engine, &advisor, &asked)?,
                        None => reading::read(&advisor, &reading::projection(proposal))?,
                    },
                ))
            };
            match read() {
                Ok(note) => ruling.advice = note.map(|note| json!(note)),
                Err(error) => {
                    crate::complain(&format!("{} has no note from the advisor: {error:#}", ruling.id))
                }
            }
        }
        Ok(())
    }

    fn one(&self, gate: &Gate, proposal: Proposal) -> Result<ExitCode> {
        warn_of_distrust(gate);
        let ruling = gate.decide(&proposal)?;
        let mut decided = [(proposal, ruling)];
        self.finish(gate, &mut decided, true)?;
        let [(proposal, ruling)] = &decided;
        self.output.print(
            ruling,
            if self.markdown { markdown(proposal, ruling) } else { gate.lines(proposal, ruling) },
        )?;
        Ok(ExitCode::from(match ruling.outcome {
            Outcome::Applied => 0,
            Outcome::Refused => FAULT,
            Outcome::Escalated => ASK,
        }))
    }

    fn queue(&self, gate: &Gate, text: &str) -> Result<ExitCode> {
        warn_of_distrust(gate);
        let (mut split, mut stdout) =
            (Split::default(), BufWriter::with_capacity(1 << 16, io::stdout().lock()));
        for entries in queue::entries(text).chunks(AT_ONCE) {
            let mut decided = Vec::new();
            let decide = |entry: &queue::Entry<'_>| {
                let proposal = gate.proposal(entry.record()?).map_err(|error| entry.fault(error))?;
                let ruling = gate.decide(&proposal).map_err(|error| entry.fault(error))?;
                decided.push((proposal, ruling));
                Ok(())
            };
            let read: Vec<Result<(), Fault>> = entries.iter().map(decide).collect();
            self.finish(gate, &mut decided, false)?;
            let mut decided = decided.iter();
            for read in read {
                match read.map(|()| decided.next()) {
                    Ok(one) => one.map_or(Ok(()), |(proposal, ruling)| {
                        self.tell(&mut stdout, proposal, ruling, &mut split)
                    })?,
                    Err(fault) => self.tell_fault(&mut stdout, &fault, &mut split)?,
                }
            }
        }
        let Split { applied, refused, returned, to_a_person, unread } = split;
        ensure!(applied + refused + returned + to_a_person > 0, "none of the {unread} records could be read");
        let (escalated, unread) =
            (returned + to_a_person, if unread > 0 { format!(", {unread} not read") } else { String::new() });
        let total = format!(
            "{applied} applied, {refused} refused, {escalated} escalated ({returned} back to the proposer, {to_a_person} to a person){unread}"
        );
        stdout.flush()?;
        if self.output.json {
            writeln!(io::stderr(), "{total}")
        } else {
            writeln!(stdout, "\n{total}").and_then(|()| stdout.flush())
        }?;
        if to_a_person > 0 && self.records {
            advice::start(&gate.engine.folders);
        }
        Ok(ExitCode::SUCCESS)
    }

    fn tell(
        &self,
        stdout: &mut impl Write,
        proposal: &Proposal,
        ruling: &Ruling,
        split: &mut Split,
    ) -> Result<()> {
        let (count, word) = match ruling.outcome {
            Outcome::Applied => (&mut split.applied, "applied"),
            Outcome::Refused => (&mut split.refused, "refused"),
            Outcome::Escalated if ruling.proposer_fixable => {
                (&mut split.returned, "escalated, back to the proposer")
            }
            Outcome::Escalated => (&mut split.to_a_person, "escalated"),
        };
        *count += 1;
        if self.output.json {
            return Ok(serde_json::to_writer(&mut *stdout, ruling)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(stdout))?);
        }
        let question = ruling.question.as_ref().map(|id| format!("  (question {id})")).unwrap_or_default();
        let flag = ruling
            .advice
            .as_ref()
            .map(|advice| format!("  {}", sayso_engine::questions::card::advice_in_words(advice)))
            .unwrap_or_default();
        let line = format!("{}  {word}  {}{question}{flag}", ruling.id, ruling.reason_names().join(", "));
        let lines = if self.markdown {
            [markdown(proposal, ruling), vec![String::new()]].concat()
        } else {
            vec![line]
        };
        Ok(lines
            .iter()
            .try_for_each(|line| writeln!(stdout, "{}", printable(line.trim_end(), usize::MAX)))?)
    }

    /// With `--json` it takes its record's place, so that the nth result is always the nth record's.
    fn tell_fault(
        &self,
        stdout: &mut impl Write,
        Fault { id, line, error }: &Fault,
        split: &mut Split,
    ) -> Result<()> {
        split.unread += 1;
        crate::complain(&format!("line {line}: {error}"));
        let result = json!({ "v": 1, "id": id, "outcome": Outcome::Refused, "reasons": ["BAD_RECORD"], "proposer_fixable": false, "conditions": [], "line": line, "error": error });
        Ok(if self.output.json { writeln!(stdout, "{result}") } else { Ok(()) }?)
    }
}

fn warn_of_distrust(gate: &Gate) {
    if gate.is_distrusting {
        crate::complain(
            "a record names no base, so the project's [gate] only tightens until you run `sayso trust`, or give it with --policy.",
        );
    }
}
