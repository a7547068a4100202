//! Running once: a rehearsal's changes and output stand for the real run's.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, fs};

use sayso_core::{Judged, Op, Places, hash};
use sayso_sandbox::{Change, ChangeKind, Ending, Event, Output, Report};
use sayso_undo::Edit;
use serde::{Deserialize, Serialize};

use super::survey::Names;
use crate::own_files;
use crate::rehearsal::Rehearsed;

/// Acts whose whole effect is on files.
const FILE_ACTS: [&str; 4] = ["project.run", "project.outside", "git.local", "secret.write"];
/// A harness and its shell set these for each call, and they steer no ordinary script.
const NOISE: [&str; 12] = [
    super::FUNCTIONS,
    "_",
    "SHLVL",
    "PWD",
    "OLDPWD",
    "SHELL",
    "GIT_EDITOR",
    "AI_AGENT",
    "COREPACK_ENABLE_AUTO_PIN",
    "NoDefaultCurrentDirectoryInExePath",
    "COLUMNS",
    "LINES",
];
const FRESH_FOR: Duration = Duration::from_secs(30);
const MAX_INPUTS: usize = 10_000;

/// What the rehearsal printed, but for the bytes, and what it rested on.
#[derive(Debug, Serialize, Deserialize)]
pub struct Result {
    pub code: i32,
    began: SystemTime,
    ended: SystemTime,
    stretches: Vec<(u8, usize)>,
    environment: String,
    /// The files and folders of the agent's that it read.
    inputs: Vec<String>,
}

/// The edits that make the real files what the twin's became. `None` if only a real run will do.
pub fn edits(rehearsed: &Rehearsed, judged: &[Judged<'_>], places: &Places) -> Option<Vec<Edit>> {
    let report = &rehearsed.report;
    let reaches_out = |judged: &Judged<'_>| match judged.effect.op {
        Op::Act => !FILE_ACTS.contains(&judged.effect.target.as_str()),
        Op::Connect | Op::Listen => true,
        // The twin had a decoy in place of what the person would be allowing.
        Op::Env => !judged.is_allowed(),
        _ => false,
    };
    if !rehearsed.is_faithful || report.output.is_cut || judged.iter().any(reaches_out) {
        return None;
    }
    // Other commands change the caches all the time, and none misses what this one added.
    let is_cache = |file: &str| {
        !places.is_agents(file) && (own_files::is_cache(file, places) || file.contains("/__pycache__/"))
    };
    let is_left_out = |change: &&Change| {
        is_cache(&change.path)
            || (change.kind == ChangeKind::Remoded && own_files::leads_to_cache(&change.path, places))
    };
    let changes = || report.changes.iter().chain(&report.touched).filter(|change| !is_left_out(change));
    if changes().any(is_in_use) { None } else { changes().map(edit).collect() }
}

/// Applying puts a new file in place, which whoever is writing to the old one would never see.
fn is_in_use(change: &Change) -> bool {
    change.kind == ChangeKind::Changed
        && change.link.is_none()
        && sayso_sandbox::is_open_for_writing(&change.path)
}

/// `None` for a FIFO or a socket.
fn edit(change: &Change) -> Option<Edit> {
    let (path, mode, modified) = (change.path.clone().into(), change.mode, change.modified);
    Some(match (change.kind, &change.link) {
        (ChangeKind::Deleted, _) => Edit::Remove { path },
        (ChangeKind::CreatedFolder, _) => Edit::Folder { path, mode },
        (ChangeKind::Remoded, _) => Edit::Mode { path, mode },
        (ChangeKind::Touched, _) => Edit::Touch { path, modified },
        (_, Some(target)) => Edit::Link { path, target: target.clone() },
        (_, None) => Edit::File { path, content: change.content.clone()?, mode, modified },
    })
}

fn changed_at(found: fs::Metadata) -> SystemTime {
    UNIX_EPOCH + Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32)
}

/// A real file that changed under the twin. Compared with the twin's, it would look like the command's own doing.
pub fn changed_meanwhile(report: &Report) -> Option<&str> {
    let is_newer = |file: &&str| {
        fs::symlink_metadata(file).is_ok_and(|found| found.is_file() && changed_at(found) >= report.began)
    };
    report.changes.iter().map(|change| change.path.as_str()).find(is_newer)
}

fn environment() -> String {
    let variables = env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value));
    let steering: BTreeMap<_, _> = variables
        .filter(|(name, _)| !NOISE.contains(&name.as_str()) && !name.starts_with("CLAUDE"))
        .collect();
    hash::of_bytes(format!("{steering:?}").as_bytes())
}

impl Result {
    pub fn of(report: &Report, places: &Places) -> Self {
        let read = report.attempts.iter().filter_map(|attempt| match &attempt.event {
            Event::Read(file) | Event::List(file) | Event::Run { program: file, .. } => Some(file),
            _ => None,
        });
        Self {
            code: if let Ending::Exited(code) = report.ending { code } else { 1 },
            began: report.began,
            ended: SystemTime::now(),
            stretches: report.output.stretches.clone(),
            environment: environment(),
            inputs: read
                .filter(|file| places.is_agents(file) && Path::new(file).exists())
                .take(MAX_INPUTS)
                .cloned()
                .collect(),
        }
    }

    /// Whether a rehearsal in another process, a moment ago, had the variables, streams and files that one here would have.
    pub fn still_holds(&self, places: &Places) -> bool {
        let has_changed =
            |file: &String| !fs::metadata(file).is_ok_and(|found| changed_at(found) < self.began);
        // A harness can leave its own socket as the input, and writes nothing to it.
        let has_no_input = sayso_sandbox::has_no_input()
            || fs::metadata("/dev/stdin").is_ok_and(|input| input.file_type().is_socket());
        let has_same_streams = has_no_input
            && !io::stdout().is_terminal()
            && (self.stretches.is_empty() || sayso_sandbox::has_one_output());
        // The twin does not see a test for a file, so the folders nearest to it stand in.
        let folders = || Names::default().survey(places.roots.iter().map(String::as_str)).folders;
        has_same_streams
            && self.ended.elapsed().is_ok_and(|age| age < FRESH_FOR)
            && self.environment == environment()
            && self.inputs.len() < MAX_INPUTS
            && !self.inputs.iter().chain(&folders()).any(has_changed)
    }

    pub fn output(&self, bytes: Vec<u8>, shell_state: Vec<u8>) -> Output {
        Output { bytes, stretches: self.stretches.clone(), is_cut: false, shell_state }
    }
}

/// A reader that has gone away misses the rest, as it would have in a real run.
pub fn deliver(output: &Output) {
    let mut rest = output.bytes.as_slice();
    for (stream, length) in &output.stretches {
        let Some((stretch, after)) = rest.split_at_checked(*length) else { return };
        rest = after;
        match stream {
            1 => io::stdout().write_all(stretch).and_then(|()| io::stdout().flush()),
            _ => io::stderr().write_all(stretch),
        }
        .ok();
    }
}
