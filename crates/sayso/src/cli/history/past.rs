//! Past calls, from the ledger or from transcripts. A damaged line costs a warning.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use sayso_core::{Decision, Request};
use sayso_ledger::{Entry, Ledger};
use sayso_transcripts::{Seen, Transcript};
use serde::Deserialize;

use super::{Scope, text};

const MAX_WARNINGS: usize = 20;

pub struct Past {
    pub request: Request,
    /// Absent in a transcript.
    pub recorded: Option<Recorded>,
}

/// The verdict that the ledger holds.
#[derive(Deserialize)]
pub struct Recorded {
    pub decision: Decision,
    pub row: String,
    pub needs: Vec<String>,
    #[serde(skip)]
    pub was_rehearsed: bool,
    #[serde(skip)]
    pub was_watched: bool,
    /// The hashes of the policy and of its ceilings.
    #[serde(skip)]
    pub policies: Vec<String>,
}

#[derive(Default)]
pub struct Warnings {
    pub count: usize,
}

impl Warnings {
    pub fn skip(&mut self, what: impl Display) {
        self.count += 1;
        match self.count {
            ..=MAX_WARNINGS => crate::complain(&format!("skipped {what}")),
            count if count == MAX_WARNINGS + 1 => crate::complain("more is skipped, and only counted"),
            _ => {}
        }
    }
}

/// A call, or the place and the cause of what could not be read.
pub type Item = Result<Past>;

pub fn in_ledger<'s>(ledger: &Ledger, scope: &'s Scope) -> Result<impl Iterator<Item = Item> + use<'s>> {
    let mut starts = HashMap::new();
    Ok(ledger.entries()?.filter_map(move |entry| match entry {
        Err(error) => Some(Err(error.into())),
        Ok(entry) if entry.kind != "verdict" => None,
        Ok(entry) => match verdict_in(&entry) {
            Err(cause) => Some(Err(anyhow!("the ledger's entry {}: {cause}", entry.seq))),
            Ok(mut past) => {
                let Request { session, cwd, workspace, .. } = &mut past.request;
                workspace.extend(
                    session.clone().map(|id| starts.entry(id).or_insert_with(|| cwd.clone()).clone()),
                );
                scope.holds_entry(&entry).then_some(Ok(past))
            }
        },
    }))
}

fn verdict_in(entry: &Entry) -> serde_json::Result<Past> {
    let part = |name: &str| entry.body.get(name).unwrap_or_default();
    let ceilings = part("ceilings").as_array().into_iter().flatten().filter_map(|hash| hash.as_str());
    let recorded = Recorded {
        was_rehearsed: text(entry, "/verdict/facts/source") != "parse",
        was_watched: *part("watched") == true,
        policies: [text(entry, "/verdict/policy")].into_iter().chain(ceilings).map(str::to_owned).collect(),
        ..Recorded::deserialize(part("verdict"))?
    };
    Ok(Past { request: Request::deserialize(part("request"))?, recorded: Some(recorded) })
}

pub fn in_transcripts(files: Vec<PathBuf>, scope: &Scope) -> impl Iterator<Item = Item> {
    let calls = files.into_iter().flat_map(|file| {
        let name = file.display().to_string();
        let (transcript, unopened) = match File::open(&file) {
            Ok(file) => (Some(Transcript::new(BufReader::with_capacity(1 << 16, file))), None),
            Err(cause) => (None, Some(Err(anyhow!("{name}: {cause}")))),
        };
        let calls = transcript.into_iter().flatten();
        calls
            .map(move |call| call.map_err(|damaged| anyhow!("{name}:{}: {}", damaged.line, damaged.cause)))
            .chain(unopened)
    });
    let mut seen = Seen::default();
    calls
        .filter(move |call| {
            call.as_ref().map_or(true, |call| seen.is_new(call) && scope.holds(call.at, &call.request.cwd))
        })
        .map(|call| call.map(|call| Past { request: call.request, recorded: None }))
}
