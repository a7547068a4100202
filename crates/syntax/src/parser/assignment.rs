//! Assignments and array values.

use super::cursor::Cursor;
use super::word::Context;
use super::{Parser, Result};
use crate::ast::{Assignment, Part, Word};

/// What follows the variable name that `word` starts with, within its first part.
fn after_name(word: &Word) -> Option<&str> {
    let Some(Part::Bare(text)) = word.parts.first() else { return None };
    let mut cursor = Cursor::new(text);
    cursor.name().map(|_| cursor.raw.rest())
}

/// Whether `word` is `name=`, `name+=` or `name[...]=`.
pub fn is_assignment_head(word: &Word) -> bool {
    let Some(Part::Bare(last)) = word.parts.last() else { return false };
    match after_name(word) {
        Some("=" | "+=") => word.parts.len() == 1,
        Some(rest) => rest.starts_with('[') && (last.ends_with("]=") || last.ends_with("]+=")),
        None => false,
    }
}

/// Whether `word` is `name[` with no `]`. Where an assignment may stand, bash reads on past its end.
pub fn opens_subscript(word: &Word) -> bool {
    let count = |bracket| -> usize {
        let in_part =
            |part: &Part| if let Part::Bare(text) = part { text.matches(bracket).count() } else { 0 };
        word.parts.iter().map(in_part).sum()
    };
    after_name(word).is_some_and(|rest| rest.starts_with('[')) && count('[') > count(']')
}

fn spells_expansion(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::Bare(text) | Part::Quoted(text) => text.contains(['$', '`']),
        Part::DoubleQuoted(inner) => spells_expansion(inner),
        _ => false,
    })
}

impl Parser<'_> {
    /// Reads an assignment if one stands here, and otherwise consumes nothing.
    pub(super) fn assignment(&mut self) -> Result<Option<Assignment>> {
        let mark = self.cursor;
        if self.misfit().is_some() {
            return Ok(None);
        }
        let Some(name) = self.cursor.name() else { return Ok(None) };
        let index = self.cursor.eat("[").then(|| self.nested(Self::subscript)).transpose()?;
        let append = self.cursor.eat("+=");
        if !append && !self.cursor.eat("=") {
            match index {
                Some(_) => self.rewind(mark)?,
                None => self.cursor = mark,
            }
            return Ok(None);
        }
        let mut parts = Vec::new();
        if self.cursor.at("(") {
            parts.push(self.nested(Self::array)?);
        } else {
            self.word_parts(&mut parts)?;
        }
        Ok(Some(Assignment { name, index, append, value: Word { parts } }))
    }

    /// Reads from after `[` to after its `]`.
    pub(super) fn subscript(&mut self) -> Result<Word> {
        let mut parts = Vec::new();
        self.balanced('[', ']', Context::Arithmetic, &mut parts)?;
        Ok(Word { parts })
    }

    /// Reads `(...)`.
    pub(super) fn array(&mut self) -> Result<Part> {
        let start = self.position();
        self.cursor.next();
        let mut elements = Vec::new();
        loop {
            self.skip_space()?;
            match self.cursor.peek() {
                None => return self.unclosed(start, "an array"),
                Some(')') => break,
                Some('\n') if self.pending.is_empty() => self.skip_lines()?,
                Some('\n') => return self.fail("a here-document would start inside an array"),
                Some('[') => elements.push(self.keyed_element()?),
                Some(_) => elements.push(self.word()?),
            }
        }
        self.cursor.next();
        if self.cursor.at_word() {
            return self.expected("a blank after the array");
        }
        Ok(Part::Array(elements))
    }

    fn keyed_element(&mut self) -> Result<Word> {
        let mut parts = Vec::new();
        self.cursor.next();
        self.bracketed('[', ']', Context::Arithmetic, &mut parts)?;
        if spells_expansion(&parts) {
            return self.fail("an array's key holds a quoted `$` or backtick, and bash expands keys twice");
        }
        self.word_parts(&mut parts)?;
        Ok(Word { parts })
    }
}
