//! Plays the person's part: runs the program on a terminal of its own.

use crate::world::{Ran, World, finish};

/// Takes a cue, the keys to type once it shows, and a command.
pub const DRIVER: &str = include_str!("../door/programs/terminal.py");

impl World {
    /// Types `typed` once the program has printed anything. Its `stdout` is the whole screen.
    pub fn at_terminal(&self, arguments: &[&str], typed: &str) -> Ran {
        let driver = ["-c", DRIVER, "", typed, env!("CARGO_BIN_EXE_sayso")];
        finish(self.command("python3").args(driver).args(arguments), b"")
    }

    /// Gives an answer that must be taken.
    #[track_caller]
    pub fn answer(&self, id: &str, answer: &str) {
        let ran = self.at_terminal(&["answer", id, answer], "");
        assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    }
}
