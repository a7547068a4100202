//! Streams one file's calls. Each line tells which harness wrote it.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use memchr::memmem::Finder;
use sayso_harness::EventError;
use serde_json::Value;

use crate::call::Call;
use crate::lines::{Line, Lines, MAX_LINE_BYTES};
use crate::{claude_code, codex};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// A line, or a call on it, that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Damaged {
    pub line: usize,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("it is not a whole JSON object")]
    NotAnObject,
    #[error("it is not valid JSON, from column {}", .0.column())]
    Json(#[from] serde_json::Error),
    #[error("it is over {} MiB", MAX_LINE_BYTES >> 20)]
    TooLong,
    #[error("its call has no readable `{0}`")]
    Lacks(&'static str),
    #[error("the file is compressed; unpack it with `zstd -d`")]
    Compressed,
    #[error("the file is UTF-16; save it as UTF-8")]
    Utf16,
    #[error("the rest of the file cannot be read: {0}")]
    Io(#[from] io::Error),
}

impl From<EventError> for Cause {
    fn from(error: EventError) -> Self {
        match error {
            EventError::Missing(field) | EventError::Invalid { field, .. } => Self::Lacks(field),
            _ => Self::Lacks("input"),
        }
    }
}

/// The calls in one transcript, in order. It goes on after a damaged line.
pub struct Transcript<R> {
    lines: Lines<R>,
    /// A line that holds none of these is not parsed.
    marks: Vec<Finder<'static>>,
    claude_code: claude_code::Session,
    codex: codex::Session,
    waiting: VecDeque<Result<Call, Cause>>,
    has_ended: bool,
}

impl<R: BufRead> Transcript<R> {
    pub fn new(reader: R) -> Self {
        Self {
            lines: Lines::new(reader),
            marks: claude_code::MARKS.into_iter().chain(codex::MARKS).map(Finder::new).collect(),
            claude_code: claude_code::Session::default(),
            codex: codex::Session::default(),
            waiting: VecDeque::new(),
            has_ended: false,
        }
    }

    fn read_line(&mut self) -> Result<(), Cause> {
        let Some(line) = self.lines.read()? else {
            self.has_ended = true;
            return Ok(());
        };
        check(&line)?;
        if !self.marks.iter().any(|mark| mark.find(line.bytes).is_some()) {
            return Ok(());
        }
        if line.is_cut {
            return Err(Cause::TooLong);
        }
        let mut record: Value = serde_json::from_slice(line.bytes)?;
        if record.get("message").is_some() {
            self.waiting.extend(self.claude_code.read(&mut record));
        } else {
            self.waiting.extend(self.codex.read(&record).transpose());
        }
        Ok(())
    }
}

/// The damage that shows at a line's ends.
fn check(line: &Line<'_>) -> Result<(), Cause> {
    match line.bytes {
        [] => Ok(()),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] if line.is_first => Err(Cause::Utf16),
        bytes if line.is_first && bytes.starts_with(&ZSTD_MAGIC) => Err(Cause::Compressed),
        [b'{', rest @ ..]
            if matches!(rest.trim_ascii_start(), [b'"' | b'}', ..])
                && (line.is_cut || rest.ends_with(b"}")) =>
        {
            Ok(())
        }
        _ => Err(Cause::NotAnObject),
    }
}

impl<R: BufRead> Iterator for Transcript<R> {
    type Item = Result<Call, Damaged>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.waiting.is_empty() && !self.has_ended {
            if let Err(cause) = self.read_line() {
                self.has_ended = matches!(cause, Cause::Io(_) | Cause::Compressed | Cause::Utf16);
                self.waiting.push_back(Err(cause));
            }
        }
        Some(self.waiting.pop_front()?.map_err(|cause| Damaged { line: self.lines.number, cause }))
    }
}
