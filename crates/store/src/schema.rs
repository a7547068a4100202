//! The tables, as the steps that make them. A step that has been released is never edited: add another.

use crate::database::Cause;

const STEPS: [&str; 3] = [
    include_str!("../migrations/1-questions.sql"),
    include_str!("../migrations/2-service.sql"),
    include_str!("../migrations/3-processes.sql"),
];

/// The steps that a database at `version` lacks, each with the version that it leads to.
pub(crate) fn steps_after(version: i64) -> Result<impl Iterator<Item = (i64, &'static str)>, Cause> {
    match usize::try_from(version).ok().and_then(|done| STEPS.get(done..)) {
        Some(steps) => Ok((version + 1..).zip(steps.iter().copied())),
        None => {
            Err(format!("format version {version} is unknown to this version of Sayso; upgrade it").into())
        }
    }
}
