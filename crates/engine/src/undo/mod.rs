//! The undo store, and taking a change back.

mod copies;

use std::time::Duration;

use sayso_core::policy::Policy;
use sayso_core::{Decision, Verdict, path};
use sayso_ledger::Ledger;
use sayso_undo::{Limits, Store, Undoing, Undone};
use serde_json::json;

pub use self::copies::doomed;
use crate::local::Local;
use crate::{Engine, EngineError, own_files};

const DAY: u64 = 24 * 60 * 60;

impl Engine {
    pub fn undo_store(&self, policy: Option<&Policy>) -> Store {
        let (set, usual) = (policy.map(|policy| policy.limits).unwrap_or_default(), Limits::default());
        let bytes = set.undo_mb.map_or(usual.bytes, |megabytes| megabytes.get().saturating_mul(1 << 20));
        let age = set.undo_days.map_or(usual.age, |days| Duration::from_secs(days.get().min(36_500) * DAY));
        Store::new(&self.folders.state, Limits { bytes, age })
    }

    /// Whether a verdict after `id` allowed a write to the file that verdicts show as `shown`.
    fn was_written_after(&self, id: &str, shown: &str) -> bool {
        let entries = Ledger::new(&self.folders.state).entries().into_iter().flatten().flatten();
        let verdicts = entries
            .filter_map(|entry| serde_json::from_value::<Verdict>(entry.body.get("verdict")?.clone()).ok());
        // Digits count the askings of one question.
        let id = id.trim_end_matches(|char: char| char.is_ascii_digit());
        let mut later = verdicts
            .skip_while(|verdict| verdict.id != id)
            .filter(|verdict| verdict.id != id && verdict.decision == Decision::Allow);
        later.any(|verdict| {
            verdict.facts.effects.iter().any(|fact| fact.op == "write" && fact.target == shown)
        })
    }

    /// Takes back the change `id`, or the latest in the workspace around `cwd`.
    pub fn undo(&self, cwd: &str, id: Option<&str>, force: bool) -> Result<Undone, EngineError> {
        let workspace = self.workspace(cwd, &[])?;
        // A broken policy must not stand between a person and their files.
        let policy = self.policy(&workspace).ok();
        let (places, lists) =
            (&workspace.places, policy.as_ref().map(|policy| policy.lists.clone()).unwrap_or_default());
        let machine = Local::new(&self.folders.home, places, &lists, None, false, self.deadline);
        let is_incidental = |file: &str| {
            file.ends_with("/.git/index")
                || path::ancestors(file).any(|at| path::name(at) == "__pycache__")
                || own_files::is_cache(file, places)
        };
        let undone = self.undo_store(policy.as_ref()).undo(&Undoing {
            id,
            workspace: &workspace.top,
            force,
            is_replaceable: &|file| file.to_str().is_some_and(|file| machine.is_held(file)),
            was_written_after: &|id, file| self.was_written_after(id, &places.show(&file.to_string_lossy())),
            is_incidental: &|file| file.to_str().is_some_and(is_incidental),
        })?;
        self.note("undo", &json!({ "id": undone.id, "restored": undone.restored.len(), "removed": undone.removed.len(), "redo": undone.redo }))?;
        Ok(undone)
    }
}
