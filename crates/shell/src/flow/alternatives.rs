//! Follows one command once for each combination of the values that it may see.

use std::mem;

use super::Failure;
use crate::shell::Shell;
use crate::state::State;

const MAX_COMBINATIONS: usize = 64;

/// Which of a name's alternatives the current run uses.
pub struct Pick {
    name: String,
    index: usize,
    count: usize,
}

impl Shell<'_> {
    /// The alternative for this run. The others get their turn in later runs.
    pub fn pick<T: Clone>(&mut self, name: &str, alternatives: &[T]) -> Option<T> {
        let count = alternatives.len();
        let index = match self.picks.iter().find(|pick| pick.name == name && pick.count == count) {
            Some(pick) => pick.index,
            None => {
                self.picks.extend((count > 1).then(|| Pick { name: name.to_owned(), index: 0, count }));
                0
            }
        };
        alternatives.get(index).cloned()
    }

    pub fn for_each_alternative(&mut self, mut work: impl FnMut(&mut Self) -> Failure) -> Failure {
        let (start, outer_picks) = (self.state.clone(), mem::take(&mut self.picks));
        let mut run = |shell: &mut Self| {
            shell.state = start.clone();
            shell.state.cwd = shell.pick("", &start.cwd).into_iter().collect();
            shell.capture(&mut work)
        };
        let (mut printed, mut failure) = run(self);
        let mut runs = 1;
        while self.advance_picks() && self.spend(1) {
            runs += 1;
            if runs > MAX_COMBINATIONS {
                self.too_large("has too many possible values to follow");
                break;
            }
            let succeeded = mem::take(&mut self.state);
            let failed = failure.unwrap_or_else(|| succeeded.clone());
            let (also_printed, also_failed) = run(self);
            failure = Some(State::join(also_failed.unwrap_or_else(|| self.state.clone()), &failed));
            self.go_on_after(Some(succeeded));
            if also_printed != printed {
                printed = crate::hole::ANY.into();
            }
        }
        self.picks = outer_picks;
        self.print(&printed);
        failure
    }

    fn advance_picks(&mut self) -> bool {
        while let Some(last) = self.picks.last_mut() {
            last.index += 1;
            if last.index < last.count {
                return true;
            }
            self.picks.pop();
        }
        false
    }
}
