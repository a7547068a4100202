//! Holding the store within its limits.

use std::fs;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::disk::{children, read_json, remove_file, remove_folder, write_json};
use crate::error::Result;
use crate::record::Phase;
use crate::store::Store;

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const SWEPT_EVERY: Duration = HOUR;
/// A refused command never seals its copies, so idle ones cannot count as in progress for ever.
const IN_PROGRESS_FOR: Duration = HOUR;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The size of all copies together.
    pub bytes: u64,
    pub age: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: 1 << 30, age: 14 * DAY }
    }
}

/// A running total that errs high, and spares most writers from reading every record.
#[derive(Serialize, Deserialize)]
struct Usage {
    v: u32,
    bytes: u64,
    swept: Timestamp,
}

impl Store {
    /// Evicts what must go for `bytes` more to fit. The caller holds the lock.
    pub(crate) fn make_room(&self, bytes: u64) -> Result<()> {
        let is_enough = |usage: &Usage| {
            usage.bytes.saturating_add(bytes) <= self.limits.bytes
                && age_of(usage.swept) < SWEPT_EVERY.min(self.limits.age)
        };
        let usage = match self.usage().filter(is_enough) {
            Some(usage) => usage,
            None => Usage { v: crate::VERSION, bytes: self.sweep(bytes)?, swept: Timestamp::now() },
        };
        self.add_usage(usage, bytes)
    }

    /// Counts `bytes` more, and leaves eviction to the next writer.
    pub(crate) fn count(&self, bytes: u64) -> Result<()> {
        self.usage().map_or(Ok(()), |usage| self.add_usage(usage, bytes))
    }

    /// An unreadable total is simply counted anew.
    fn usage(&self) -> Option<Usage> {
        read_json(&self.root.join("usage.json")).ok().flatten()
    }

    fn add_usage(&self, usage: Usage, bytes: u64) -> Result<()> {
        write_json(
            &self.root.join("usage.json"),
            &Usage { bytes: usage.bytes.saturating_add(bytes), ..usage },
        )
    }

    /// Gives the size of what remains.
    fn sweep(&self, room: u64) -> Result<u64> {
        self.expire_staged()?;
        for call in children(&self.calls())? {
            if is_idle(&call, self.limits.age.max(DAY)) {
                remove_file(&call)?;
            }
        }
        // A record that this version cannot read is not its to delete, and must not stop other work.
        let mut records: Vec<_> =
            self.records()?.into_iter().filter_map(|record| Some((record.header().ok()??, record))).collect();
        records.sort_by_key(|(header, _)| header.summary.at);
        let mut total: u64 = records.iter().map(|(header, _)| header.summary.bytes).sum();
        for (header, record) in records {
            let is_surplus =
                total.saturating_add(room) > self.limits.bytes || age_of(header.summary.at) > self.limits.age;
            if is_surplus && (header.phase == Phase::Done || is_idle(&record.0, IN_PROGRESS_FOR)) {
                self.delete(&record)?;
                total -= header.summary.bytes;
            }
        }
        Ok(total)
    }

    pub(crate) fn expire_staged(&self) -> Result<()> {
        children(&self.staging())?
            .iter()
            .filter(|staged| is_idle(staged, DAY))
            .try_for_each(|staged| remove_folder(staged))
    }
}

fn age_of(time: Timestamp) -> Duration {
    let milliseconds = Timestamp::now().as_millisecond() - time.as_millisecond();
    Duration::from_millis(milliseconds.try_into().unwrap_or(0))
}

fn is_idle(path: &Path, period: Duration) -> bool {
    fs::metadata(path)
        .and_then(|metadata| metadata.modified())
        .is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > period))
}
