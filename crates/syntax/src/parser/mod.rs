//! A recursive-descent parser for bash, as run with `extglob` on.
//!
//! # Method
//!
//! There is no token stream, because in bash what a character means depends on where it stands. Each
//! rule of the grammar is a method that reads characters from a [`Cursor`], which hides line
//! continuations. `list` reads chains and pipelines, `compound`, `condition` and `simple` read
//! commands, and `word` and its neighbours read words, calling back into `list` for `$(...)`.
//!
//! Sequences are loops. Only nesting recurses, always through [`Parser::nested`], which caps the depth.
//!
//! Bash cuts some text out first and parses it later: backticks, here-documents, and single quotes
//! that do not protect their content. So do we, with a second parser ([`Parser::reparse`]).
//!
//! Three openings need unbounded lookahead: `((`, `$((` and `name[`. We try the reading that bash
//! tries first, and rewind if it does not fit. The outcome is remembered by position, so nested
//! attempts do not multiply, and all text that is read twice draws on one fixed allowance.
//!
//! Bash finds the end of some constructs twice, when parsing and when expanding, by rules that differ.
//! Text on which those rules could disagree is an error: a wrong guess would hide a command.

mod ansi_c;
mod assignment;
mod balanced;
mod compound;
mod condition;
mod cursor;
mod here_document;
mod list;
mod parameter;
mod quote;
mod redirect;
mod simple;
mod substitution;
mod word;

use std::collections::HashMap;

use crate::SyntaxError;
use crate::ast::Script;
use cursor::Cursor;

/// The longest script that is parsed.
pub const MAX_BYTES: usize = 1 << 20;
/// The deepest nesting that is parsed, counting constructs of every kind.
pub const MAX_DEPTH: usize = 64;
/// How many bytes one parse may read a second time.
const REREAD_ALLOWANCE: usize = 4 * MAX_BYTES;

type Result<T> = std::result::Result<T, SyntaxError>;

/// Parses a bash script, in time linear in its length.
pub fn parse(text: &str) -> Result<Script> {
    if text.len() > MAX_BYTES {
        return Err(SyntaxError::TooLong);
    }
    let mut parser = Parser::new(text, 0, REREAD_ALLOWANCE);
    match text.find('\0') {
        Some(position) => parser.fail_at(position, "a script cannot hold a NUL byte"),
        None => parser.script(),
    }
}

struct Parser<'a> {
    text: &'a str,
    cursor: Cursor<'a>,
    depth: usize,
    allowance: usize,
    /// Here-documents whose bodies start after the next newline.
    pending: Vec<here_document::Pending>,
    in_substitution: bool,
    /// Where a first reading did not fit, and where that attempt ended.
    misfits: HashMap<usize, usize>,
    /// Where substitutions that start with `(` end, by their start.
    counted_ends: HashMap<usize, usize>,
    /// Text before this position was first scanned as arithmetic, and turned out to be commands.
    rescanned_until: usize,
    /// How many comments, here-documents and `case` commands were seen. They may hold a lone bracket.
    irregulars: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, depth: usize, allowance: usize) -> Self {
        Self {
            text,
            cursor: Cursor::new(text),
            depth,
            allowance,
            pending: Vec::new(),
            in_substitution: false,
            misfits: HashMap::new(),
            counted_ends: HashMap::new(),
            rescanned_until: 0,
            irregulars: 0,
        }
    }

    fn position(&self) -> usize {
        self.text.len() - self.cursor.raw.rest().len()
    }

    fn text_since(&self, start: usize) -> &'a str {
        self.text.get(start..self.position()).unwrap_or_default()
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Applies `rule` to `text`, which was cut out at `start`.
    fn reparse<T>(&mut self, start: usize, text: &str, rule: fn(&mut Parser) -> Result<T>) -> Result<T> {
        self.spend(text.len())?;
        let mut inner = Parser::new(text, self.depth, self.allowance);
        let result = rule(&mut inner);
        self.allowance = inner.allowance;
        result.map_err(|error| match error {
            SyntaxError::Invalid { line, cause } => {
                SyntaxError::Invalid { line: self.line_at(start) + line - 1, cause }
            }
            limit => limit,
        })
    }

    /// Goes back to `mark`, and remembers that the first reading does not fit there.
    fn rewind(&mut self, mark: Cursor<'a>) -> Result<()> {
        let end = self.position();
        self.cursor = mark;
        self.misfits.insert(self.position(), end);
        self.spend(end - self.position())
    }

    /// Where the first reading ended, if it was tried from here and did not fit.
    fn misfit(&self) -> Option<usize> {
        self.misfits.get(&self.position()).copied()
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let Some(left) = self.allowance.checked_sub(bytes) else {
            return self.fail("too much text is nested in here-documents, backticks, `((` or `[`");
        };
        self.allowance = left;
        Ok(())
    }

    fn line_at(&self, position: usize) -> usize {
        1 + self.text.bytes().take(position).filter(|&byte| byte == b'\n').count()
    }

    fn fail_at<T>(&self, position: usize, cause: impl Into<String>) -> Result<T> {
        Err(SyntaxError::Invalid { line: self.line_at(position), cause: cause.into() })
    }

    fn fail<T>(&self, cause: impl Into<String>) -> Result<T> {
        self.fail_at(self.position(), cause)
    }

    fn unclosed<T>(&self, start: usize, what: &str) -> Result<T> {
        self.fail_at(start, format!("{what} is never closed"))
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        self.fail(format!("expected {what}, found {}", self.cursor.describe()))
    }
}
