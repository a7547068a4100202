//! `sayso answer`.

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use sayso_core::Choice;
use sayso_core::text::undisguised;
use sayso_engine::Engine;
use sayso_engine::questions::card::{self, Card};
use sayso_engine::questions::{Action, Given, MAX_NOTE, Question, Rejection};
use serde_json::json;

use crate::cli::output::Output;
use crate::cli::{passed, terminal};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  sayso answer\n  sayso answer k7m2q9 refuse --note 'Use the mock server.'"
)]
pub struct Arguments {
    /// The question [default: each open one in turn]
    id: Option<String>,
    /// once, session, add-row or refuse [default: show the question and ask]
    #[arg(value_parser = choice)]
    answer: Option<Choice>,
    /// Kept with the answer. The agent is shown that of a refusal
    #[arg(long, value_name = "TEXT", requires = "answer", allow_hyphen_values = true)]
    note: Option<String>,
}

fn choice(word: &str) -> Result<Choice> {
    Choice::named(word).ok_or_else(|| anyhow!("answer once, session, add-row or refuse"))
}

enum Typed {
    Answer(Choice, String),
    Skip,
    Quit,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    ensure!(terminal::is_present(), "only a person answers, so `sayso answer` needs a terminal as its input");
    let engine = crate::cli::engine()?;
    let Some(id) = &arguments.id else { return walk(&engine, output) };
    let asked = engine
        .question(&id.to_lowercase())?
        .with_context(|| format!("there is no question `{id}`; `sayso questions` lists the open ones"))?;
    let is_taken = match arguments.answer {
        Some(choice) => give(&engine, &asked, choice, arguments.note.as_deref(), output)?,
        None if engine.close_if_stale(&asked.0, &asked.1)? => rejected(&asked, &Rejection::Stale, output)?,
        None => match put(&asked)? {
            Typed::Answer(choice, note) => give(&engine, &asked, choice, Some(&note), output)?,
            Typed::Skip | Typed::Quit => true,
        },
    };
    Ok(passed(is_taken))
}

fn walk(engine: &Engine, output: Output) -> Result<ExitCode> {
    let open = engine.open_questions()?;
    if open.is_empty() && !output.json {
        output.print(&(), ["No question is open.".to_owned()])?;
    }
    for (question, _) in open {
        // An earlier answer's rows may have closed it.
        let Some(asked) = engine.question(&question.id)?.filter(|(now, _)| now.state == question.state)
        else {
            continue;
        };
        match engine.close_if_stale(&asked.0, &asked.1) {
            Ok(true) => _ = rejected(&asked, &Rejection::Stale, output)?,
            Err(error) => crate::complain(&format!("skipped question {}: {error}", question.id)),
            Ok(false) => match put(&asked)? {
                Typed::Answer(choice, note) => _ = give(engine, &asked, choice, Some(&note), output)?,
                Typed::Skip => {}
                Typed::Quit => break,
            },
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Shows a question, and asks until the reply makes sense.
fn put(asked: &(Question, Action)) -> Result<Typed> {
    let offered = card::offered(&asked.1);
    if offered.is_empty() {
        let shown = format!(
            "\n{}\nAnswer it with `{}`. Enter goes on: ",
            Card::new(asked).lines().join("\n"),
            super::how_to_answer(asked)
        );
        return Ok(terminal::ask(&shown)?.map_or(Typed::Quit, |_| Typed::Skip));
    }
    let words: Vec<&str> = offered.iter().map(|choice| choice.typed()).collect();
    let prompt =
        format!("Type {} [NOTE] or quit; the first letter will do, and Enter skips: ", words.join(", "));
    let mut shown = format!("\n{}\n{prompt}", Card::new(asked).lines().join("\n"));
    loop {
        let Some(line) = terminal::ask(&shown)? else { return Ok(Typed::Quit) };
        let (word, note) = line.split_once(' ').unwrap_or((&line, ""));
        let word = word.to_lowercase();
        let is_meant = |choice: &&Choice| {
            Choice::named(&word) == Some(**choice) || choice.typed().get(..1) == Some(word.as_str())
        };
        match (word.as_str(), offered.iter().find(is_meant)) {
            ("" | "skip", _) => return Ok(Typed::Skip),
            ("q" | "quit", _) => return Ok(Typed::Quit),
            // A sentence that starts with "a" is no yes.
            (_, Some(choice)) if note.is_empty() || *choice == Choice::Refuse => {
                return Ok(Typed::Answer(*choice, note.trim().to_owned()));
            }
            _ => shown.clone_from(&prompt),
        }
    }
}

/// Whether the answer was taken.
fn give(
    engine: &Engine,
    asked: &(Question, Action),
    choice: Choice,
    note: Option<&str>,
    output: Output,
) -> Result<bool> {
    ensure!(
        note.is_none_or(|note| note.chars().count() <= MAX_NOTE),
        "the note is over {MAX_NOTE} characters"
    );
    if let Some(form) = asked.1.form() {
        return crate::cli::process::answer(&asked.0.id, form, choice, note, output);
    }
    if let Err(rejection) = sayso_server::answering::answer(engine, asked, choice, note, Given::Inbox)? {
        return rejected(asked, &rejection, output);
    }
    let (question, action) = asked;
    let (title, workspace) = (undisguised(&action.title(), 300), undisguised(&action.workspace, 300));
    let session =
        if action.request.session.is_some() { "until the agent session ends" } else { "for 12 hours" };
    let (first, rows) = match choice {
        _ if question.subject == sayso_journal::SUBJECT => {
            (format!("{}: {title}", if choice == Choice::Once { "Approved" } else { "Refused" }), &[][..])
        }
        Choice::Once if action.matter.is_some() => {
            (format!("Approved: {title}. `sayso gate apply {}` applies it.", question.id), &[][..])
        }
        _ if action.matter.is_some() => (format!("Refused: {title}"), &[][..]),
        Choice::Once => (format!("Allowed once, on the agent's next try: {title}"), &[][..]),
        Choice::Refuse => (format!("Refused {session}: {title}"), &[][..]),
        Choice::Session => (format!("Added {session}:"), action.verdict.needs.as_slice()),
        Choice::AddRow => (format!("Learned in {workspace}:"), action.verdict.needs.as_slice()),
    };
    let lines =
        [first].into_iter().chain(rows.iter().map(|row| format!("  {}", undisguised(row, usize::MAX))));
    output.print(&json!({ "id": question.id, "ok": true, "answer": choice, "rows": rows }), lines)?;
    Ok(true)
}

fn rejected((question, action): &(Question, Action), rejection: &Rejection, output: Output) -> Result<bool> {
    let is_stale = matches!(rejection, Rejection::Stale);
    if output.json {
        output.print(
            &json!({ "id": question.id, "ok": false, "stale": is_stale, "why": rejection.to_string() }),
            [],
        )?;
        return Ok(false);
    }
    let title = undisguised(&action.title(), 100);
    crate::complain(&format!("question {} ({title}) takes no such answer: {rejection}.", question.id));
    Ok(false)
}
