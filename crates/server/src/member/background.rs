//! The process that exchanges in the background. A verb starts it, and it ends when nothing is left to wait for.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::Result;
use sayso_engine::Folders;
use sayso_ledger::{Ledger, Membership, Sent};

use super::exchange;

/// The flag of `sayso sync` that runs [`keep_exchanging`].
pub const BACKGROUND: &str = "background";
const GLANCE: Duration = Duration::from_millis(250);
const WHILE_ASKING: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const IDLE_FOR: Duration = Duration::from_secs(60);
/// With a question open or the service away, it stays this long after the last entry.
const WAITS_FOR: Duration = Duration::from_hours(12);

/// The lock that the one background process holds. `None` if another has it.
fn sole_lock(state: &Path) -> io::Result<Option<File>> {
    let lock = File::options().append(true).create(true).open(state.join("organisation/background.lock"))?;
    Ok(lock.try_lock().is_ok().then_some(lock))
}

/// Starts the background process, if this machine has joined a service and none is running. It never waits.
pub fn nudge(state: &Path) {
    if !Membership::exists(state) || !sole_lock(state).is_ok_and(|lock| lock.is_some()) {
        return;
    }
    let start = |program| {
        let mut command = Command::new(program);
        command.args(["sync", &format!("--{BACKGROUND}")]).process_group(0);
        // A relative state folder must still be found, and no other folder be kept busy.
        command.envs(env::var_os("SAYSO_HOME").map(|_| ("SAYSO_HOME", state))).current_dir("/");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    };
    // Nothing is lost if it fails: the next verb tries again, and `sayso doctor` tells what is unsent.
    env::current_exe().and_then(start).ok();
}

pub fn keep_exchanging(folders: &Folders) -> Result<()> {
    let (state, ledger) = (&folders.state, Ledger::new(&folders.state));
    let has_news = || ledger.lines_after(&Sent::load(state).ledger).is_ok_and(|(lines, _)| !lines.is_empty());
    // A verb that looks at the lock holds it for a moment.
    let Some(lock) = (0..3).find_map(|_| {
        sole_lock(state).ok().flatten().or_else(|| {
            thread::sleep(GLANCE / 10);
            None
        })
    }) else {
        return Ok(());
    };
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
