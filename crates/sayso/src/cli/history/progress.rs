//! Says how far a long replay has come, at most once a second.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// Fewer calls are over before anyone waits.
const LONG: usize = 10_000;

#[derive(Default)]
pub struct Progress {
    calls: usize,
    said: Option<Instant>,
}

impl Progress {
    pub fn advance(&mut self, calls: usize) {
        self.calls += calls;
        if self.calls >= LONG && self.said.is_none_or(|said| said.elapsed() >= Duration::from_secs(1)) {
            let end = if io::stderr().is_terminal() { '\r' } else { '\n' };
            write!(io::stderr(), "sayso: replayed {} calls{end}", self.calls).ok();
            self.said = Some(Instant::now());
        }
    }

    pub fn end(&self) {
        if self.said.is_some() {
            crate::complain(&format!("replayed {} calls in all", self.calls));
        }
    }
}
