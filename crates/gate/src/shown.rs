//! What a change's diff shows.

use anyhow::Result;
use sayso_core::change::{Change, Snapshot};
use sayso_dependencies::Dependencies;
use sayso_migrations::Schema;

use crate::diff::{self, Diff};
use crate::repository::{Range, Repository};
use crate::settings::Settings;

pub struct Shown {
    pub diff: Diff,
    pub schema: Schema,
    pub dependencies: Dependencies,
    /// The whole project was at hand, and not only a patch.
    pub is_whole: bool,
}

impl Shown {
    fn new(
        diff: Diff,
        base: &dyn Snapshot,
        head: &dyn Snapshot,
        is_whole: bool,
        settings: &Settings,
    ) -> Self {
        let change = Change { base, head, files: &diff.files };
        let (schema, dependencies) =
            (sayso_migrations::read(change, &settings.personal_columns), sayso_dependencies::read(change));
        Self { diff, schema, dependencies, is_whole }
    }

    pub fn in_patch(text: &str, paths: &[String], settings: &Settings) -> Result<Self> {
        let (diff, base, head) = diff::of_patch(text, paths, settings)?;
        Ok(Self::new(diff, &base, &head, false, settings))
    }

    pub fn in_range(repository: &Repository, range: &Range, settings: &Settings) -> Result<Self> {
        let (diff, base, head) = diff::of_range(repository, range, settings)?;
        let shown = Self::new(diff, &base, &head, true, settings);
        base.fault.take().or(head.fault.take()).map_or(Ok(shown), Err)
    }

    /// Both names of a file that is renamed.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.diff.files.iter().flat_map(|file| {
            file.new.iter().chain(file.old.iter().filter(|old| Some(*old) != file.new.as_ref()))
        })
    }
}
