//! The process that exchanges in the background. A verb starts it, and it ends when nothing is left to wait for.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use sayso_engine::Folders;
use sayso_ledger::{Ledger, Membership, Sent};

use super::exchange;
use crate::detached::Detached;

const EXCHANGING: Detached = Detached { verb: "sync", lock: "organisation/background.lock" };
const GLANCE: Duration = Duration::from_millis(250);
const WHILE_ASKING: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const IDLE_FOR: Duration = Duration::from_secs(60);
/// With a question open or the service away, it stays this long after the last entry.
const WAITS_FOR: Duration = Duration::from_hours(12);

/// Starts the background process, if this machine has joined a service. It never waits.
pub fn nudge(state: &Path) {
    if Membership::exists(state) {
        EXCHANGING.start(state);
    }
}

pub fn keep_exchanging(folders: &Folders) -> Result<()> {
    let (state, ledger) = (&folders.state, Ledger::new(&folders.state));
    let has_news = || ledger.lines_after(&Sent::load(state).ledger).is_ok_and(|(lines, _)| !lines.is_empty());
    let Some(lock) = EXCHANGING.take_lock(state) else { return Ok(()) };
    let (mut active_at, mut due_at, mut failures, mut is_waiting) =
        (Instant::now(), Instant::now(), 0, false);
    while Membership::exists(state) && active_at.elapsed() < if is_waiting { WAITS_FOR } else { IDLE_FOR } {
        if Instant::now() >= due_at || (failures == 0 && has_news()) {
            let pause = match exchange(folders) {
                Ok(done) => {
                    (failures, is_waiting) = (0, done.open_questions > 0);
                    active_at = if done.entries > 0 { Instant::now() } else { active_at };
                    WHILE_ASKING.max(active_at.elapsed() / 100)
                }
                Err(_) => {
                    (failures, is_waiting) = (failures + 1, true);
                    GLANCE * 2 * failures
                }
            };
            due_at = Instant::now() + pause.min(LONGEST_PAUSE);
        }
        thread::sleep(GLANCE);
    }
    drop(lock);
    // An entry that came just now found the lock taken.
    if failures == 0 && Membership::exists(state) && has_news() {
        exchange(folders).map(drop)
    } else {
        Ok(())
    }
}
