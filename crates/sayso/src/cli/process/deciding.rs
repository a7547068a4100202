//! `sayso process decide`, and `sayso answer` for a step.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use clap::Args;
use sayso_core::Choice;
use sayso_engine::Folders;
use sayso_engine::questions::with_action;
use sayso_process::data::{self, Data, Object};
use sayso_process::{Failure, Form, MAX_UPLOAD, object};
use sayso_server::Records;
use sayso_store::Address;
use serde_json::Value;

use super::{Desk, fields, or_refused, showing};
use crate::cli::output::Output;
use crate::cli::terminal;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  sayso process decide ID approved\n  sayso process decide ID completed --set paid=true --file receipt.pdf"
)]
pub struct Deciding {
    /// The question's id, which `sayso questions` and `sayso process show` give
    id: String,
    #[arg(value_parser = ["completed", "approved", "rejected", "returned", "failed"])]
    decision: String,
    /// Why; needed to reject, return or fail
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// One field of the output; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = fields::pair)]
    set: Vec<(String, String)>,
    /// The output as one JSON object
    #[arg(long, value_name = "JSON", value_parser = fields::object)]
    output: Option<Data>,
    /// A file as evidence; can be repeated
    #[arg(long, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// A URL or a document's number as evidence; can be repeated
    #[arg(long, value_name = "TEXT")]
    link: Vec<String>,
    /// What was done
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: Option<String>,
    /// The route to take, where the step has several
    #[arg(long, value_name = "STEP")]
    next: Option<String>,
    /// Why that route
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

fn upload(desk: &Desk, file: &Path) -> Result<Object> {
    let bytes = super::read_up_to(MAX_UPLOAD, file)?;
    ensure!((1..=MAX_UPLOAD).contains(&bytes.len()), "{} is empty, or over 10 MiB", file.display());
    let arguments = object! {
        "fileName": file.file_name().unwrap_or_default().to_string_lossy(), "contentType": "application/octet-stream",
        "contentBase64": base64::engine::general_purpose::STANDARD.encode(bytes),
    };
    Ok(object! { "kind": "file", "ref": data::member(&desk.write("upload", arguments)?, "id") })
}

pub fn run(given: &Deciding, desk: &Desk) -> Result<ExitCode> {
    ensure!(
        terminal::is_present(),
        "only a person decides, so `sayso process decide` needs a terminal as its input"
    );
    let question = desk.records.pool.read(|database| database.question(&given.id.to_lowercase()))?;
    let (_, action) = question
        .map(with_action)
        .transpose()?
        .flatten()
        .with_context(|| format!("there is no question `{}`", given.id))?;
    let form =
        action.form().map(Form).context("that question is not about a step; `sayso answer` answers it")?;
    let output = (given.output.is_some() || !given.set.is_empty())
        .then(|| fields::joined(given.output.as_ref(), &given.set, |name| form.is_text(name)));
    let links = given.link.iter().map(|link| Ok(object! { "kind": "link", "ref": link }));
    let evidence =
        given.file.iter().map(|file| upload(desk, file)).chain(links).collect::<Result<Vec<_>>>()?;
    let arguments = form
        .arguments(&given.decision, given.note.as_deref())?
        .and("output", output)
        .and("evidence", Some(evidence).filter(|evidence| !evidence.is_empty()))
        .and("summary", given.summary.as_ref())
        .and("next", given.next.as_ref())
        .and("reason", given.reason.as_ref());
    showing::tell(desk, desk.call("decide", &arguments)?, false)
}

/// Whether the answer was taken.
pub fn answer(id: &str, form: &Value, choice: Choice, note: Option<&str>, output: Output) -> Result<bool> {
    let desk = Desk::new(Records::open(Address::local(&Folders::from_environment()?.state))?, output)?
        .with_model()?;
    let decide = || {
        let mend = format!("`sayso process decide {id}` takes every decision, with its output and evidence");
        let word = Form(form)
            .decision_for(choice)
            .ok_or_else(|| Failure::invalid(format!("{} is not on offer for it; {mend}", choice.typed())))?;
        let with_mend = |failure: Failure| match failure.code {
            "not_accepted" => Failure { message: format!("{}; {mend}", failure.message), ..failure },
            _ => failure,
        };
        showing::tell(
            &desk,
            desk.call("decide", &Form(form).arguments(word, note)?).map_err(with_mend)?,
            false,
        )
    };
    Ok(or_refused(decide(), output)? == ExitCode::SUCCESS)
}
