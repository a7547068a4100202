//! Words, and the contexts that decide how their characters are read.

use super::cursor::{is_meta, is_name_char};
use super::redirect::at_angle;
use super::{Parser, Result};
use crate::ast::{Part, Word};

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// An unquoted word.
    Word,
    /// An operand in `${...}` that is read like an unquoted word.
    Pattern,
    /// The operand of `"${a:-...}"` and its like.
    QuotedOperand,
    /// Arithmetic or a subscript.
    Arithmetic,
    DoubleQuoted,
    /// The body of a here-document.
    Document,
}

impl Context {
    /// Whether single quotes protect, and `<(...)` runs.
    pub fn is_unquoted(self) -> bool {
        matches!(self, Self::Word | Self::Pattern)
    }

    /// Whether a quote mark opens a quote.
    pub fn nests_quotes(self) -> bool {
        !matches!(self, Self::DoubleQuoted | Self::Document)
    }

    /// Adds a character that has no special meaning here.
    pub fn push(self, parts: &mut Vec<Part>, c: char) {
        if self.is_unquoted() || self == Self::Arithmetic {
            push_bare(parts, c);
        } else {
            push_quoted(parts, c.encode_utf8(&mut [0; 4]));
        }
    }
}

pub fn push_bare(parts: &mut Vec<Part>, c: char) {
    match parts.last_mut() {
        Some(Part::Bare(text)) => text.push(c),
        _ => parts.push(Part::Bare(c.into())),
    }
}

pub fn push_quoted(parts: &mut Vec<Part>, more: &str) {
    match parts.last_mut() {
        Some(Part::Quoted(text)) => text.push_str(more),
        _ => parts.push(Part::Quoted(more.to_owned())),
    }
}

/// Whether brace expansion could put more letters after a `$name`, given the word's text after it.
/// Bash expands braces first, so `$a{b,c}` reads the variables `ab` and `ac`.
fn braces_lengthen_name(rest: &str) -> bool {
    let first_seam = if rest.starts_with('{') { Some(0) } else { rest.find('}') };
    let seams = first_seam.and_then(|start| rest.get(start..)).unwrap_or_default();
    seams.split(['{', ',', '}']).any(|piece| piece.starts_with(is_name_char))
}

impl Parser<'_> {
    /// Reads a word, which must stand here.
    pub(super) fn word(&mut self) -> Result<Word> {
        let start = self.position();
        let mut parts = Vec::with_capacity(1);
        let name_end = self.word_parts(&mut parts)?;
        let word = Word { parts };
        if word.parts.is_empty() {
            return self.expected("a word");
        }
        if name_end.is_some_and(|end| crate::has_braces(&word) && braces_lengthen_name(self.text_since(end)))
        {
            return self.fail("a brace expansion may lengthen a variable's name; write `${name}`");
        }
        if at_angle(self.cursor) {
            let text = self.text_since(start).replace("\\\n", "");
            if text.starts_with('{') && text.ends_with("]}") {
                return self.fail("a redirect stores its descriptor in an array element");
            }
        }
        Ok(word)
    }

    /// Reads up to the end of a word. Returns the end of the first `$name` that touches `{`, `,` or `}`.
    pub(super) fn word_parts(&mut self, parts: &mut Vec<Part>) -> Result<Option<usize>> {
        let mut name_end = None;
        while let Some(c) = self.cursor.peek() {
            if is_meta(c) && !self.cursor.at_process_substitution() {
                break;
            }
            let unbraced = c == '$' && !self.cursor.at("${");
            self.piece(Context::Word, parts)?;
            if matches!(c, '?' | '*' | '+' | '@' | '!') && self.cursor.eat("(") {
                self.bracketed('(', ')', Context::Word, parts)?;
            } else if unbraced
                && matches!(parts.last(), Some(Part::Parameter(_)))
                && matches!(self.cursor.peek(), Some('{' | ',' | '}'))
            {
                name_end.get_or_insert(self.position());
            }
        }
        Ok(name_end)
    }

    /// Reads one character, or the whole of the quote, escape or expansion that it starts.
    pub(super) fn piece(&mut self, context: Context, parts: &mut Vec<Part>) -> Result<()> {
        let Some(c) = self.cursor.next() else { return Ok(()) };
        match c {
            '\\' => self.escape(context, parts),
            '$' => self.dollar(context, parts)?,
            '`' => parts.push(self.backticks(context)?),
            '"' if context.nests_quotes() => parts.push(self.double_quotes()?),
            '\'' if context.nests_quotes() => self.single_quotes(context, parts)?,
            '<' | '>' if context.is_unquoted() && self.cursor.eat("(") => parts.push(self.process()?),
            '<' | '>' if context == Context::QuotedOperand && self.cursor.at("(") => {
                return self.fail("a quoted `${...}` holds what may be a process substitution");
            }
            _ => context.push(parts, c),
        }
        Ok(())
    }
}
