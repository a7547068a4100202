//! A policy's `[limits]`.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// The address space of each confined process.
    pub memory_mb: Option<NonZeroU64>,
    /// A confined command's processes and threads at one time.
    pub processes: Option<NonZeroU64>,
    pub undo_mb: Option<NonZeroU64>,
    pub undo_days: Option<NonZeroU64>,
}

impl Limits {
    pub(super) fn replaced_by(self, later: Self) -> Self {
        Self {
            memory_mb: later.memory_mb.or(self.memory_mb),
            processes: later.processes.or(self.processes),
            undo_mb: later.undo_mb.or(self.undo_mb),
            undo_days: later.undo_days.or(self.undo_days),
        }
    }

    /// A ceiling can tighten the limits on a command. It cannot make Sayso keep less.
    pub(super) fn under(self, ceiling: Self) -> Self {
        let least = |own: Option<NonZeroU64>, other| own.into_iter().chain(other).min();
        Self {
            memory_mb: least(self.memory_mb, ceiling.memory_mb),
            processes: least(self.processes, ceiling.processes),
            ..self
        }
    }
}
