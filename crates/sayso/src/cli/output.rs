//! Prints a result as JSON or as lines for a person.

use std::io::{self, Write};

use anyhow::Result;
use sayso_core::text::printable;
use serde::Serialize;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Lines hold other people's text, so nothing in them may act on the terminal.
    pub fn print(self, value: &impl Serialize, lines: impl IntoIterator<Item = String>) -> Result<()> {
        let mut stdout = io::BufWriter::new(io::stdout().lock());
        if self.json {
            writeln!(stdout, "{}", serde_json::to_string(value)?)?;
        } else {
            lines.into_iter().try_for_each(|line| writeln!(stdout, "{}", printable(&line, usize::MAX)))?;
        }
        Ok(stdout.flush()?)
    }
}
