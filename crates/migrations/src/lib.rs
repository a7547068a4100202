//! What the migrations in a change do to the data that is already there. Nothing here does I/O.
//!
//! The forward statements that a change adds are reduced to steps, and each step is weighed against the
//! tables as they stand by then. Each folder of migrations is taken for a database of its own.

mod added;
mod code;
mod files;
mod history;
mod personal;
mod sections;
mod sql;
mod step;
mod tables;
mod types;
mod weigh;

use std::collections::{BTreeMap, HashSet};

use sayso_core::change::{Change, Finding};

use files::{Names, Role};
use step::Step;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Schema {
    /// Why the change cannot be reversed.
    pub losses: Vec<Finding>,
    /// What it does to columns that hold personal data.
    pub personal: Vec<Finding>,
    /// The files to which it adds a down migration. These never cancel a loss.
    pub rollbacks: Vec<String>,
    pub records: Records,
}

/// How many rows a change writes or removes.
#[derive(Debug, Clone, PartialEq)]
pub enum Records {
    Exactly(u64),
    /// With the first statement that does not say.
    Unknown(Finding),
}

impl Default for Records {
    fn default() -> Self {
        Self::Exactly(0)
    }
}

/// A replay looks through every path of the base, so their number is capped. Past it, old types are unknown.
const MOST_REPLAYS: usize = 32;

/// `more_personal_columns` are wildcards for `column` or `table.column`, in any letter case.
pub fn read(change: Change<'_>, more_personal_columns: &[String]) -> Schema {
    let (old_names, new_names) = (Names::new(change.base), Names::new(change.head));
    let mut files: Vec<_> =
        change.files.iter().filter_map(|file| Some((file.new.as_deref()?, file.old.as_deref()))).collect();
    files.sort_by_cached_key(|(path, _)| files::natural_order(path));

    let mut schema = Schema::default();
    let mut folders: BTreeMap<&str, Vec<(&str, Step)>> = BTreeMap::new();
    let mut dumps = Vec::new();
    for (path, old) in files {
        let Some(role) = new_names.role(path) else { continue };
        // A fixture or a down migration that is moved among the forward ones has never run.
        let old = old.filter(|old| old_names.role(old) == Some(role));
        let added = added::read(change, path, old, role);
        if added.has_rollback {
            schema.rollbacks.push(path.to_owned());
        }
        let steps = added.steps.into_iter().map(move |step| (path, step));
        match role {
            Role::Dump => dumps.push((path, steps)),
            _ => folders.entry(files::folder(path)).or_default().extend(steps),
        }
    }

    // A dump shows a rename as a drop, so where a migration speaks of the same thing, that is believed.
    let told: HashSet<_> = folders.values().flatten().flat_map(|(_, step)| step.subjects()).collect();
    let is_untold = |(_, step): &(&str, Step)| !step.subjects().iter().any(|subject| told.contains(subject));
    let dumps: Vec<_> =
        dumps.into_iter().map(|(path, steps)| (path, steps.filter(is_untold).collect())).collect();

    let mut replays = 0..MOST_REPLAYS;
    for (place, steps) in folders.into_iter().chain(dumps) {
        let is_replayed = history::is_needed(&steps) && replays.next().is_some();
        let tables =
            if is_replayed { history::replay(change.base, &old_names, place) } else { <_>::default() };
        weigh::all(&steps, tables, more_personal_columns, &mut schema);
    }
    for findings in [&mut schema.losses, &mut schema.personal] {
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert((finding.path.clone(), finding.what.clone())));
    }
    schema
}
