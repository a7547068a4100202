//! What an agent does with a step.

use super::{Claim, Escalation, Flow, State};
use crate::document::step::{Kind, Step};
use crate::failure::Failure;

impl<'a> Flow<'a> {
    /// Gives the step, and the number of its claim.
    pub fn claim(&mut self, id: &str, by: &str, lease: i64) -> Result<(&'a Step, u64), Failure> {
        let step = self
            .document
            .step(id)
            .ok_or_else(|| Failure::not_found(format!("the process has no step `{id}`")))?;
        if !step.is(Kind::Agent) {
            return Err(Failure::forbidden(format!("`{id}` is not an agent's step")));
        }
        match self.run.places.get(id).map(|place| (place.state, &place.claim)) {
            Some((Some(State::Ready), _)) => Ok((step, self.lease(step, by, None, lease))),
            Some((_, Some(claim))) if claim.by == by => {
                Err(Failure::conflict("you hold this step already").with(["claimed_by_you"]))
            }
            Some((_, Some(_))) => {
                Err(Failure::conflict("another agent holds this step").with(["claimed_by_other"]))
            }
            _ => Err(Failure::conflict("the step is not open to claims").with(["not_ready"])),
        }
    }

    /// Gives the new claim's number.
    pub fn lease(&mut self, step: &Step, by: &str, progress: Option<String>, lease: i64) -> u64 {
        let (number, until) = (self.run.count(), self.now.after(lease));
        let place = self.place(step);
        let progress = progress.or(place.claim.take().and_then(|claim| claim.progress));
        (place.state, place.until, place.claim) =
            (Some(State::Claimed), Some(until), Some(Claim { by: by.to_owned(), number, progress }));
        number
    }

    /// The step whose present claim has `number`.
    pub fn held(&self, number: u64, by: &str) -> Result<&'a Step, Failure> {
        let claim_on = |step: &'a Step| {
            Some((
                step,
                self.run.places.get(&step.id)?.claim.as_ref().filter(|claim| claim.number == number)?,
            ))
        };
        match self.document.steps.iter().find_map(claim_on) {
            Some((step, claim)) if claim.by == by => Ok(step),
            Some(_) => Err(Failure::forbidden("the token is another agent's")),
            None => Err(Failure::stale("the token's lease is over, or it was renewed or used")),
        }
    }

    pub fn escalate(&mut self, step: &Step, note: Option<String>, by: &str) {
        self.escalate_with(
            step,
            Escalation { note, by: Some(by.to_owned()), at: Some(self.now), ..Escalation::default() },
        );
    }
}
