//! Putting a question to the person at this process's terminal.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;

use anyhow::{Context, Result};
use sayso_core::text::printable;

/// An agent's commands get their input from elsewhere.
pub fn is_present() -> bool {
    io::stdin().is_terminal()
}

/// Whether a person can be asked although the input is a command's. An agent's shell can have a controlling terminal
/// that nobody is reading, so one of the streams must be on it.
pub fn is_reachable() -> bool {
    open().is_ok()
}

fn open() -> io::Result<File> {
    match (is_present(), io::stderr().is_terminal()) {
        (true, _) => io::stdin().as_fd().try_clone_to_owned().map(File::from),
        (false, true) => File::options().read(true).write(true).open("/dev/tty"),
        (false, false) => Err(io::ErrorKind::NotFound.into()),
    }
}

/// Shows the lines of `prompt`, and gives the line that is typed, trimmed. `None` when the input has ended.
pub fn ask(prompt: &str) -> Result<Option<String>> {
    let shown = prompt.split('\n').map(|line| printable(line, usize::MAX)).collect::<Vec<_>>().join("\n");
    // A terminal gives one line a read, and what is typed after it may be a command's.
    let mut line = [0; 4096];
    let length = open()
        .and_then(|mut terminal| {
            terminal.write_all(shown.as_bytes()).or_else(|_| io::stderr().write_all(shown.as_bytes()))?;
            terminal.read(&mut line)
        })
        .context("cannot ask at the terminal")?;
    Ok(line
        .get(..length)
        .filter(|_| length > 0)
        .map(|typed| String::from_utf8_lossy(typed).trim().to_owned()))
}
