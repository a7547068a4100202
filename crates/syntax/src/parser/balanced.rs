//! Text whose end bash finds by counting brackets: arithmetic, subscripts, extglob and regex groups.

use super::word::{Context, push_bare};
use super::{MAX_DEPTH, Parser, Result};
use crate::SyntaxError;
use crate::ast::{Part, Word};

/// Whether the brackets outside quotes pair up.
fn is_balanced(text: &str, open: char, close: char) -> bool {
    let (mut depth, mut quote) = (0usize, None);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => drop(chars.next()),
            (Some(mark), _) if c == mark => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, _) if c == open => depth += 1,
            (None, _) if c == close && depth == 0 => return false,
            (None, _) if c == close => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && quote.is_none()
}

impl Parser<'_> {
    /// Reads from after `open` to after its `close`, and adds what is between them to `parts`.
    pub(super) fn balanced(
        &mut self,
        open: char,
        close: char,
        context: Context,
        parts: &mut Vec<Part>,
    ) -> Result<()> {
        let (start, outer) = (self.position(), self.depth);
        loop {
            match self.cursor.peek() {
                None => return self.unclosed(start, &format!("a `{open}`")),
                Some(c) if c == close && self.depth == outer => break,
                Some(c) if c == close => self.depth -= 1,
                Some(c) if c == open && self.depth >= MAX_DEPTH => return Err(SyntaxError::TooDeep),
                Some(c) if c == open => self.depth += 1,
                Some('<' | '>') if open == '[' && self.cursor.at_process_substitution() => {
                    return self.fail("a subscript holds what may be a process substitution");
                }
                Some(_) => {}
            }
            self.counted_piece(open, close, context, parts)?;
        }
        self.cursor.next();
        Ok(())
    }

    /// Like [`Self::balanced`], but keeps the outer brackets as text, and counts as nesting.
    pub(super) fn bracketed(
        &mut self,
        open: char,
        close: char,
        context: Context,
        parts: &mut Vec<Part>,
    ) -> Result<()> {
        push_bare(parts, open);
        self.nested(|parser| parser.balanced(open, close, context, parts))?;
        push_bare(parts, close);
        Ok(())
    }

    /// Bash counts the brackets inside a nested expansion too, so a lone one there moves the end.
    /// It can even turn `$((a ...))` into a command substitution that runs `a`.
    fn counted_piece(
        &mut self,
        open: char,
        close: char,
        context: Context,
        parts: &mut Vec<Part>,
    ) -> Result<()> {
        let (start, irregulars) = (self.position(), self.irregulars);
        let expands = matches!(self.cursor.peek(), Some('$' | '`' | '<' | '>')) && !self.cursor.at("$'");
        self.piece(context, parts)?;
        if expands && (self.irregulars != irregulars || !is_balanced(self.text_since(start), open, close)) {
            return self
                .fail_at(start, format!("an expansion inside `{open}...{close}` may hold a lone bracket"));
        }
        Ok(())
    }

    /// After one `(`, reads `(...))` as arithmetic. Otherwise consumes nothing: commands follow.
    pub(super) fn double_parenthesis(&mut self) -> Result<Option<Word>> {
        let mark = self.cursor;
        if self.misfit().is_some() || !self.cursor.at("(") {
            return Ok(None);
        }
        let mut parts = Vec::new();
        self.cursor.next();
        self.balanced('(', ')', Context::Arithmetic, &mut parts)?;
        if self.cursor.eat(")") {
            return Ok(Some(Word { parts }));
        }
        self.rescanned_until = self.rescanned_until.max(self.position());
        self.rewind(mark)?;
        Ok(None)
    }

    /// Bash reads comments and here-documents differently in text that it first scanned as arithmetic.
    pub(super) fn note_irregular(&mut self, what: &str) -> Result<()> {
        self.irregulars += 1;
        if self.position() < self.rescanned_until {
            return self.fail(format!("{what} stands inside `((` that is not arithmetic; write `( (`"));
        }
        Ok(())
    }
}
