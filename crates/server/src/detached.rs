//! Work that a verb leaves to a process of its own, so that the verb need not wait. One such process runs at a time.

use std::env;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

/// The hidden flag that makes a verb do its detached work.
pub const BACKGROUND: &str = "background";
/// A verb that looks at the lock holds it for a moment.
const MOMENT: Duration = Duration::from_millis(25);

pub struct Detached {
    pub verb: &'static str,
    /// In the state folder.
    pub lock: &'static str,
}

impl Detached {
    fn try_lock(&self, state: &Path) -> Option<File> {
        let lock = File::options().append(true).create(true).open(state.join(self.lock)).ok()?;
        lock.try_lock().is_ok().then_some(lock)
    }

    /// What the one process holds. `None` if another has it.
    pub fn take_lock(&self, state: &Path) -> Option<File> {
        (0..3).find_map(|tried| {
            thread::sleep(MOMENT * tried);
            self.try_lock(state)
        })
    }

    /// Starts the process, if none is running. Nothing is lost if that fails: the next verb tries again.
    pub fn start(&self, state: &Path) {
        let (Some(()), Ok(program)) = (self.try_lock(state).map(drop), env::current_exe()) else { return };
        let mut command = Command::new(program);
        command.args([self.verb, &format!("--{BACKGROUND}")]).process_group(0);
        // A relative state folder must still be found, and no other folder be kept busy.
        command.envs(env::var_os("SAYSO_HOME").map(|_| ("SAYSO_HOME", state))).current_dir("/");
        if let Ok(mut child) =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        {
            // A verb that lives on must not collect zombies.
            thread::Builder::new().spawn(move || child.wait()).ok();
        }
    }
}
