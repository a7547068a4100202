//! Which files are the agent session's own.

use std::collections::HashMap;
use std::fs;
use std::time::{Duration, SystemTime};

use sayso_core::{path, wildcard};
use sayso_ledger::SessionEdit;

use super::Local;

/// A file is the session's if it was born this soon after the verdict that foresaw it.
const CLAIM_LASTS: Duration = Duration::from_secs(30 * 60);
/// File times come from a coarser clock.
const CLOCK_SLACK: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Claims {
    exact: HashMap<String, Vec<SystemTime>>,
    patterns: Vec<(String, SystemTime)>,
    sheltered: Vec<String>,
    edits: Vec<SessionEdit>,
    /// The record could not be read, so any path may be sheltered.
    is_unknown: bool,
}

impl Local<'_> {
    fn claims(&self) -> &Claims {
        self.claims.get_or_init(|| {
            let Ok(records) = self.session.map_or(Ok(Vec::new()), |session| session.files()) else {
                return Claims { is_unknown: true, ..Claims::default() };
            };
            let mut claims = Claims::default();
            for mut record in records {
                for created in record.created {
                    if wildcard::is_pattern(&created) {
                        claims.patterns.push((created, record.at));
                    } else {
                        claims.exact.entry(wildcard::unescape(&created)).or_default().push(record.at);
                    }
                }
                claims.sheltered.append(&mut record.sheltered);
                claims.edits.append(&mut record.edits);
            }
            claims
        })
    }

    /// Whether the session created this file, or the folder that it was born in soon after.
    pub fn is_own(&self, file: &str) -> bool {
        let Some(born) =
            fs::symlink_metadata(file).ok().and_then(|file| file.created().or_else(|_| file.modified()).ok())
        else {
            return false;
        };
        // The programs that a session runs leave files in the temporary folder that no parse foresees.
        let is_scratch = self.is_named_session
            && self.places.is_temporary(file)
            && self.session.is_some_and(|session| born > session.began);
        !self.is_sheltered(file)
            && (is_scratch
                || self.claimed_at(file).any(|at| born + CLOCK_SLACK >= at && born <= at + CLAIM_LASTS))
    }

    pub(super) fn claimed_at<'s>(&'s self, file: &'s str) -> impl Iterator<Item = SystemTime> + 's {
        let claims = self.claims();
        path::ancestors(file).flat_map(move |at| {
            let by_pattern = claims
                .patterns
                .iter()
                .filter(move |(pattern, _)| wildcard::matches(pattern, at))
                .map(|(_, time)| time);
            claims.exact.get(at).into_iter().flatten().chain(by_pattern).copied()
        })
    }

    /// The session's edits of `file`, oldest first. There are none if an only copy was moved there.
    pub fn edits_of(&self, file: &str) -> Vec<&SessionEdit> {
        self.claims().edits.iter().filter(|edit| edit.file == file && !self.is_sheltered(file)).collect()
    }

    /// Whether an only copy was moved to `path`, above it or beneath it.
    pub(super) fn is_sheltered(&self, path: &str) -> bool {
        let claims = self.claims();
        claims.is_unknown
            || claims
                .sheltered
                .iter()
                .any(|shelter| path::is_within(shelter, path) || path::is_within(path, shelter))
    }
}
