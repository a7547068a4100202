//! Prints a result as JSON or as lines for a person.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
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
        let mut stdout = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
        if self.json {
            serde_json::to_writer(&mut stdout, value).map_err(io::Error::from)?;
            writeln!(stdout)?;
        } else {
            let mut lines = lines.into_iter().map(|line| printable(&line, usize::MAX));
            lines
                .next()
                .map(coloured)
                .into_iter()
                .chain(lines)
                .try_for_each(|line| writeln!(stdout, "{line}"))?;
        }
        Ok(stdout.flush()?)
    }
}

/// A verdict opens with its decision.
fn coloured(line: String) -> String {
    let colours = [("allow:", AnsiColor::Green), ("ask:", AnsiColor::Yellow), ("deny:", AnsiColor::Red)];
    let found = colours
        .into_iter()
        .find_map(|(word, colour)| Some((word, colour.on_default().bold(), line.strip_prefix(word)?)));
    match found.filter(|_| AutoStream::choice(&io::stdout()) != ColorChoice::Never) {
        Some((word, style, rest)) => format!("{style}{word}{style:#}{rest}"),
        None => line,
    }
}
