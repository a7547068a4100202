//! The verbs that look back: at the ledger, and at a harness's transcripts.

mod findings;
pub mod log;
mod past;
mod progress;
pub mod replay;
mod served;
pub mod stats;
mod tally;

use anyhow::{Result, anyhow};
use clap::Args;
use jiff::Timestamp;
use sayso_core::path;
use sayso_ledger::Entry;

/// Which part of the past to look at.
#[derive(Args)]
pub struct Scope {
    /// Only actions that started in or under this folder
    #[arg(long, value_name = "DIR", value_parser = folder)]
    cwd: Option<String>,
    /// Only since a time (2026-01-31, 2026-01-31T09:00Z) or of an age (30m, 2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Timestamp>,
}

impl Scope {
    fn holds(&self, at: Option<Timestamp>, cwd: &str) -> bool {
        self.since.is_none_or(|since| at.is_some_and(|at| at >= since))
            && self.cwd.as_ref().is_none_or(|folder| path::is_within(cwd, folder))
    }

    fn holds_entry(&self, entry: &Entry) -> bool {
        ["/request/cwd", "/cwd"].iter().any(|field| self.holds(Some(entry.at), text(entry, field)))
    }
}

fn folder(text: &str) -> Result<String> {
    let folder = std::path::absolute(text)?;
    if !folder.is_dir() {
        crate::complain(&format!("{text} is not a folder now; only past calls under that name count."));
    }
    Ok(sayso_engine::resolved(&folder))
}

fn since(text: &str) -> Result<Timestamp> {
    let age = || {
        text.parse::<jiff::Span>().ok().and_then(|age| {
            Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).checked_sub(age.abs()).ok()
        })
    };
    let time =
        text.parse().or_else(|_| format!("{text}T00:00Z").parse()).ok().or_else(|| Some(age()?.timestamp()));
    time.ok_or_else(|| {
        anyhow!("write a date such as 2026-01-31, a time such as 2026-01-31T09:00Z, or an age such as 2h")
    })
}

fn text<'a>(entry: &'a Entry, pointer: &str) -> &'a str {
    entry.body.pointer(pointer).and_then(|value| value.as_str()).unwrap_or_default()
}
