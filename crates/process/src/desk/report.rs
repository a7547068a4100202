//! Advisory verdicts beside what people then decided.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Processes;
use super::reading::END;
use crate::failure::Failure;
use crate::run::Advised;

const AT_ONCE: i64 = 500;

#[derive(Default, Serialize)]
pub struct Tally {
    pub process: String,
    pub step: String,
    pub verdict: String,
    pub approved: u64,
    /// Or failed.
    pub rejected: u64,
    pub undecided: u64,
}

impl Processes {
    /// Over every run but those in test mode. An empty `process` is any.
    pub fn report(&self, process: &str) -> Result<Vec<Tally>, Failure> {
        let (mut tallies, mut before) = (BTreeMap::new(), END.to_owned());
        loop {
            let runs = self.pool.read(|database| database.runs(process, "", &before, AT_ONCE))?;
            let Some([last, ..]) = runs.last() else { return Ok(tallies.into_values().collect()) };
            before.clone_from(last);
            for [_, id, _] in &runs {
                let run = self.pool.read(|database| Ok(self.load(database, id)))??.run;
                if run.is_test() {
                    continue;
                }
                for Advised { step, verdict, then } in run.advised {
                    let key = (run.process.clone(), step.clone(), verdict.clone());
                    let tally = tallies.entry(key).or_insert_with(|| Tally {
                        process: run.process.clone(),
                        step,
                        verdict,
                        ..Tally::default()
                    });
                    *match then.as_deref() {
                        Some("approved") => &mut tally.approved,
                        Some(_) => &mut tally.rejected,
                        None => &mut tally.undecided,
                    } += 1;
                }
            }
        }
    }
}
