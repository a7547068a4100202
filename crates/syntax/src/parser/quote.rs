//! Backslashes, and single, double and `$'...'` quotes. Each rule starts after its opening mark.

use super::word::{Context, push_quoted};
use super::{Parser, Result, ansi_c};
use crate::ast::Part;

impl Parser<'_> {
    pub(super) fn escape(&mut self, context: Context, parts: &mut Vec<Part>) {
        let Some(c) = self.cursor.raw.next() else { return push_quoted(parts, "\\") };
        let escapes = match context {
            Context::Word | Context::Pattern | Context::Arithmetic => true,
            Context::QuotedOperand => "$`\\\"}".contains(c),
            Context::DoubleQuoted => "$`\\\"".contains(c),
            Context::Document => "$`\\".contains(c),
        };
        if !escapes {
            push_quoted(parts, "\\");
        }
        push_quoted(parts, c.encode_utf8(&mut [0; 4]));
    }

    pub(super) fn single_quotes(&mut self, context: Context, parts: &mut Vec<Part>) -> Result<()> {
        let start = self.position();
        let text = self.cursor.raw.take_while(|c| c != '\'');
        if !self.cursor.raw.eat("'") {
            return self.unclosed(start, "a single quote");
        }
        if context.is_unquoted() {
            push_quoted(parts, text);
            return Ok(());
        }
        // Here the quotes hide a closing bracket, but what they hold is still expanded.
        let mark = if context == Context::QuotedOperand { "'" } else { "" };
        if context == Context::QuotedOperand && text.contains('"') {
            return self.fail("a quoted `${...}` holds a double quote inside single quotes");
        }
        push_quoted(parts, mark);
        for part in self.reparse(start, text, |inner| inner.expanded_text())? {
            match part {
                Part::Quoted(text) => push_quoted(parts, &text),
                expansion => parts.push(expansion),
            }
        }
        if !mark.is_empty() {
            push_quoted(parts, mark);
        }
        Ok(())
    }

    pub(super) fn double_quotes(&mut self) -> Result<Part> {
        let start = self.position();
        let mut parts = Vec::new();
        loop {
            match self.cursor.peek() {
                None => return self.unclosed(start, "a double quote"),
                Some('"') => break,
                Some(_) => self.piece(Context::DoubleQuoted, &mut parts)?,
            }
        }
        self.cursor.next();
        Ok(Part::DoubleQuoted(parts))
    }

    /// Reads the whole text as one in which only `$`, backticks and backslashes are special.
    pub(super) fn expanded_text(&mut self) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        while self.cursor.peek().is_some() {
            self.piece(Context::Document, &mut parts)?;
        }
        Ok(parts)
    }

    pub(super) fn ansi_c_quotes(&mut self, context: Context, parts: &mut Vec<Part>) -> Result<()> {
        let start = self.position();
        loop {
            self.cursor.raw.take_while(|c| c != '\'' && c != '\\');
            if !self.cursor.raw.eat("\\") {
                break;
            }
            self.cursor.raw.next();
        }
        let source = self.text_since(start);
        if !self.cursor.raw.eat("'") {
            return self.unclosed(start, "a `$'` quote");
        }
        let Some(text) = ansi_c::decode(source) else {
            return self.fail_at(start, "a `$'` quote does not decode to UTF-8 text");
        };
        // Inside `${...}` and arithmetic, bash may expand the decoded text, or not decode it at all.
        let is_syntax = |text: &str| text.contains(['$', '`', '\'', '"', '(', '}']) || text.ends_with('\\');
        if context != Context::Word && (is_syntax(&text) || is_syntax(source)) {
            return self.fail_at(start, "a `$'` quote inside an expansion spells shell syntax");
        }
        push_quoted(parts, &text);
        Ok(())
    }
}
