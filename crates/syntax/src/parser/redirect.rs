//! Redirects.

use super::assignment::opens_subscript;
use super::cursor::Cursor;
use super::{Parser, Result};
use crate::ast::{Descriptor, Part, Redirect, RedirectKind, Word};

/// Each operator comes before those that are a prefix of it.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];

pub fn at_angle(mut cursor: Cursor) -> bool {
    matches!(cursor.peek(), Some('<' | '>')) && !cursor.at_process_substitution()
}

/// Reads a number or `{name}` that touches a redirect's operator.
fn descriptor(mut cursor: Cursor) -> Option<(Descriptor, Cursor)> {
    let descriptor = if cursor.eat("{") {
        Descriptor::Variable(cursor.name().filter(|_| cursor.eat("}"))?)
    } else {
        // To bash, a number too large for a C `int` is an ordinary word.
        let number: i32 = cursor.take_while(|c| c.is_ascii_digit()).parse().ok()?;
        Descriptor::Number(number.unsigned_abs())
    };
    at_angle(cursor).then_some((descriptor, cursor))
}

impl Parser<'_> {
    /// Reads a redirect if one stands here, and otherwise consumes nothing.
    pub(super) fn redirect(&mut self) -> Result<Option<Redirect>> {
        let (descriptor, mut ahead) = descriptor(self.cursor).unwrap_or((Descriptor::Default, self.cursor));
        if ahead.at_word() {
            return Ok(None);
        }
        let Some(operator) = OPERATORS.into_iter().find(|text| ahead.eat(text)) else { return Ok(None) };
        self.cursor = ahead;
        let target = self.target(matches!(operator, "<&" | ">&"))?;
        let kind = match operator {
            "<<<" => RedirectKind::HereString(target),
            "<<" | "<<-" => self.here_document(&target, operator == "<<-")?,
            "<&" => RedirectKind::DuplicateInput(target),
            ">&" => RedirectKind::DuplicateOutput(target),
            "<>" => RedirectKind::ReadWrite(target),
            "<" => RedirectKind::Read(target),
            ">>" | "&>>" => RedirectKind::Append(target),
            _ => RedirectKind::Write(target),
        };
        Ok(Some(Redirect { descriptor, kind }))
    }

    fn target(&mut self, duplicates: bool) -> Result<Word> {
        self.skip_space()?;
        // The dash is a token of its own: `>&-rm x` runs `rm x`.
        if duplicates && self.cursor.eat("-") {
            return Ok(Word { parts: vec![Part::Bare("-".to_owned())] });
        }
        match descriptor(self.cursor) {
            None => {}
            Some((Descriptor::Number(_), _)) if duplicates => {}
            Some(_) => return self.fail("a redirect has another redirect for its target"),
        }
        let target = self.word()?;
        if opens_subscript(&target) {
            return self.fail("a redirect's target holds an unquoted `[` that is never closed");
        }
        Ok(target)
    }
}
