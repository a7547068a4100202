//! An ask or a deny must stop what its rule stops.

use std::path::Path;

use anyhow::Result;
use sayso_core::policy::Row;
use sayso_core::{Decision, Op};
use sayso_rules::{Draft, Outcome};

use super::{Trial, lacks_program, only};

impl Trial<'_> {
    /// `None` if the draft stands.
    pub(super) fn stop(&self, draft: &mut Draft, file: &Path) -> Result<Option<Outcome>> {
        let row = &mut draft.row;
        // Any other ask could outrank a deny, and so loosen it.
        row.guard |= row.decision == Decision::Ask;
        let bare = only(vec![Row { decision: Decision::Deny, ..row.clone() }], &self.policy);
        let mut covered = Vec::new();
        for example in &row.examples {
            let verdict = self.decide(example, &bare)?;
            if verdict.facts.effects.iter().any(|fact| fact.row == row.id) {
                covered.push(example);
            } else if row.patterns.iter().all(|(op, _)| *op == Op::Run) && !lacks_program(example, &verdict) {
                return Ok(Some(Outcome::Unheld(format!(
                    "a `run` row would not stop `{example}`: it sees programs, and not the shell's own commands"
                ))));
            }
        }

        let now =
            covered.iter().map(|example| self.decide(example, &self.policy)).collect::<Result<Vec<_>>>()?;
        if let Some(first) = now.first().filter(|_| {
            now.iter().all(|verdict| verdict.decision > row.decision && verdict.row != "unreadable")
        }) {
            return Ok(Some(Outcome::Held(format!("the stricter row `{}` denies it", first.row))));
        }

        // A guard yields to an allow row that names it, and any other row to one that is more specific.
        let mut escapes = Vec::new();
        for guard in [row.guard].into_iter().chain((row.decision == Decision::Deny).then_some(!row.guard)) {
            let policy = self.with([(&Row { guard, ..row.clone() }, file)]);
            let verdicts = covered.iter().map(|example| Ok((*example, self.decide(example, &policy)?)));
            let verdicts = verdicts.collect::<Result<Vec<_>>>()?;
            let Some((example, _)) =
                verdicts.into_iter().find(|(_, verdict)| verdict.decision < row.decision)
            else {
                row.guard = guard;
                return Ok(None);
            };
            escapes.push(example.clone());
        }
        let example = escapes.first().map_or("", String::as_str);
        draft.notes.push(format!(
            "An allow row of yours outranks it for `{example}`. Remove that row for this one to hold."
        ));
        Ok(None)
    }
}
