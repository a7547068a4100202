//! `sayso doctor`.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use sayso_engine::Engine;
use sayso_ledger::Ledger;
use serde::Serialize;
use serde_json::json;

use super::output::Output;

/// The first git that takes its settings from the environment, which is how Sayso disarms filters.
const OLDEST_GIT: (u32, u32) = (2, 31);

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    /// Worth knowing, but nothing is broken.
    Note,
    Fault,
}

pub type Finding = Result<(Status, String)>;

pub fn run(output: Output) -> Result<ExitCode> {
    let (engine, here) = (super::engine()?, super::working_folder()?);
    let findings = [
        ("git", git()),
        ("workspace", workspace(&engine, &here)),
        ("policy", policy(&engine, &here)),
        ("catalog", catalog(&engine)),
        ("ledger", ledger(&engine)),
    ];
    let findings = findings
        .into_iter()
        .chain(super::harness::health::findings(&engine, &here))
        .chain(super::service::member::finding(&engine).map(|finding| ("service", finding)))
        .chain([("twin", Ok(twin())), ("barrier", Ok(door()))]);
    let checks = findings.map(|(name, finding)| {
        let (status, detail) = finding.unwrap_or_else(|error| (Status::Fault, format!("{error:#}")));
        Check { name, status, detail }
    });
    let checks: Vec<Check> = checks.collect();
    let is_well = checks.iter().all(|check| check.status != Status::Fault);
    let lines = checks.iter().map(|check| {
        let status = match check.status {
            Status::Ok => "ok",
            Status::Note => "note",
            Status::Fault => "FAULT",
        };
        format!("{status:5}  {:11}  {}", check.name, check.detail)
    });
    output.print(&json!({ "ok": is_well, "checks": checks }), lines)?;
    Ok(super::passed(is_well))
}

fn git() -> Finding {
    let printed = Command::new("git")
        .arg("--version")
        .output()
        .context("git cannot be run, so every overwrite asks; install git")?;
    let version = String::from_utf8_lossy(&printed.stdout).trim().to_owned();
    let mut numbers =
        version.trim_start_matches("git version ").split('.').map(|number| number.parse().unwrap_or(0));
    ensure!(
        (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= OLDEST_GIT,
        "{version} is too old; install git 2.31 or later"
    );
    Ok((Status::Ok, version))
}

/// Sayso works without a twin, only with more questions.
fn twin() -> (Status, String) {
    match sayso_engine::probe_twin() {
        Ok(()) => (Status::Ok, "opaque commands are rehearsed".to_owned()),
        Err(unavailable) => (
            Status::Note,
            format!("none can start, so opaque commands ask: {unavailable}; to mend it, {}", unavailable.fix),
        ),
    }
}

fn door() -> (Status, String) {
    match sayso_engine::door::lacks(&sayso_sandbox::powers(true)) {
        None => {
            (Status::Ok, "Landlock, namespaces and the proxy confine runners and opaque commands".to_owned())
        }
        Some(lack) => (Status::Note, format!("{lack}; `sayso policy show` says what holds each row")),
    }
}

fn workspace(engine: &Engine, here: &str) -> Finding {
    let roots = engine.workspace(here, &[])?.places.roots;
    Ok(match roots.is_empty() {
        true => (
            Status::Note,
            "none here, since it is never the whole home folder; start agents in a project".to_owned(),
        ),
        false => (Status::Ok, roots.join(", ")),
    })
}

fn policy(engine: &Engine, here: &str) -> Finding {
    let policy = engine.policy(&engine.workspace(here, &[])?)?;
    let names = policy.own.iter().map(|sheet| sheet.name.as_str()).collect::<Vec<_>>().join(", then ");
    Ok(match super::policy::untrusted(&policy) {
        Some(sheet) => {
            (Status::Note, format!("{names}; {} only narrows until you run `sayso trust`", sheet.name))
        }
        None => (Status::Ok, names),
    })
}

fn catalog(engine: &Engine) -> Finding {
    let own = super::catalog::own_entries(&engine.folders);
    if let Some(failure) = super::catalog::check(&own)?.first() {
        bail!("{failure}");
    }
    Ok((Status::Ok, format!("{} built-in names, {} of your own", sayso_catalog::names().count(), own.len())))
}

/// Appending is the only sure test that a hook could.
fn ledger(engine: &Engine) -> Finding {
    let ledger = Ledger::new(&engine.folders.state);
    let entries = ledger.append(engine.signer()?, "doctor", &json!({}))?;
    Ok((
        Status::Ok,
        format!(
            "{} takes entries ({entries} so far); `sayso log verify` checks them",
            engine.folders.state.display()
        ),
    ))
}
