//! `sayso join`, `sync` and `leave`.

use std::fs;
use std::io::{self, BufRead, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_core::text::count;
use sayso_engine::Engine;
use sayso_ledger::{Ledger, Membership, Sent};
use sayso_server::BACKGROUND;
use sayso_server::member::{self, Invitation};
use serde_json::json;
use url::Url;

use crate::cli::doctor::{Finding, Status};
use crate::cli::output::Output;
use crate::cli::terminal;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso join https://sayso.example --learn team")]
pub struct JoinArguments {
    /// The service
    url: Url,
    /// A token of the service's, best with the role `agent` [default: read from the input]
    #[arg(long, env = "SAYSO_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Refuse a service whose public key is not this one
    #[arg(long, value_name = "KEY")]
    key: Option<String>,
    /// Trust the PEM certificates in this file, instead of the system's
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Let this shared profile's rows spare you questions, as if you had added them; can be repeated
    #[arg(long, value_name = "PROFILE")]
    learn: Vec<String>,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso sync")]
pub struct SyncArguments {
    #[arg(long = BACKGROUND, hide = true)]
    background: bool,
}

fn read_token() -> Result<String> {
    if terminal::is_present() {
        return Ok(terminal::ask("Token: ")?.unwrap_or_default());
    }
    let mut line = String::new();
    io::stdin().lock().take(4096).read_line(&mut line).context("cannot read the token")?;
    ensure!(
        !line.trim().is_empty(),
        "joining takes a token: give --token, set SAYSO_TOKEN, or put it on the input"
    );
    Ok(line)
}

pub fn join(JoinArguments { url, token, key, ca, learn }: JoinArguments, output: Output) -> Result<ExitCode> {
    let engine = crate::cli::engine()?;
    let authority = ca
        .map(|file| fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display())))
        .transpose()?;
    let token = token.map_or_else(read_token, Ok)?.trim().trim_start_matches('\u{feff}').to_owned();
    let (Membership { url, key, learns, .. }, published) =
        member::join(&engine.folders.state, Invitation { url, token, key, authority, learns: learn })?;
    let report = json!({ "url": url, "key": key, "policy_version": published.version, "learns": learns });
    engine.note("organisation", &json!({ "joined": report }))?;
    for name in learns.iter().filter(|name| !published.profiles.contains_key(*name)) {
        crate::complain(&format!("the service has no profile `{name}` yet."));
    }
    let unlearned = published.profiles.keys().filter(|name| !learns.contains(name));
    let lines = [
        format!("Joined {url}, whose key is {key}."),
        format!(
            "Its policy, at version {}, is a ceiling here. This machine's ledger and questions go to it in the background.",
            published.version
        ),
    ];
    output.print(
        &report,
        lines.into_iter().chain(unlearned.map(|name| {
            format!("Join with `--learn {name}` to be spared the questions that this profile answers.")
        })),
    )?;
    Ok(ExitCode::SUCCESS)
}

pub fn sync(arguments: &SyncArguments, output: Output) -> Result<ExitCode> {
    let folders = crate::cli::engine()?.folders;
    if arguments.background {
        return member::keep_exchanging(&folders).map(|()| ExitCode::SUCCESS);
    }
    let done = member::exchange(&folders)?;
    let entries = if done.entries == 1 { "1 entry".to_owned() } else { format!("{} entries", done.entries) };
    output.print(
        &done,
        [format!(
            "Sent {entries}, and took {}. The policy is at version {}.",
            count(done.answers, "answer"),
            done.policy_version
        )],
    )?;
    Ok(ExitCode::SUCCESS)
}

pub fn leave(output: Output) -> Result<ExitCode> {
    let engine = crate::cli::engine()?;
    ensure!(Membership::exists(&engine.folders.state), "this machine has joined no service");
    engine.note("organisation", &json!({ "left": true }))?;
    if let Err(error) = member::exchange(&engine.folders) {
        crate::complain(&format!("the last entries were not sent: {error:#}"));
    }
    member::leave(&engine.folders.state)?;
    output
        .print(&json!({ "left": true }), ["Left the service. Its policy no longer holds here.".to_owned()])
        .map(|()| ExitCode::SUCCESS)
}

/// What `sayso doctor` says, if this machine has joined a service.
pub fn finding(engine: &Engine) -> Option<Finding> {
    let state = &engine.folders.state;
    let examine = |Membership { url, .. }| {
        let Sent { ledger, reached_at, fault } = Sent::load(state);
        let reached = reached_at.map_or("never".to_owned(), |at| format!("last at {at:.0}"));
        match fault {
            Some(fault) => Ok((
                Status::Note,
                format!("{fault}; it was reached {reached}, and nothing is lost meanwhile"),
            )),
            None if !Ledger::new(state).lines_after(&ledger)?.0.is_empty() => {
                Ok((Status::Note, format!("{url} was reached {reached}; `sayso sync` sends what is new")))
            }
            None => Ok((Status::Ok, format!("{url} has the whole ledger"))),
        }
    };
    Membership::load(state).transpose().map(|membership| examine(membership?))
}
