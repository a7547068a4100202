//! What a `$` starts, and command and process substitution. Each rule starts after its opening mark.

use std::rc::Rc;

use super::word::Context;
use super::{Parser, Result};
use crate::ast::{Part, Script};

impl Parser<'_> {
    pub(super) fn dollar(&mut self, context: Context, parts: &mut Vec<Part>) -> Result<()> {
        if self.cursor.eat("(") {
            parts.push(self.nested(Self::dollar_parenthesis)?);
        } else if self.cursor.eat("{") {
            parts.push(self.nested(|parser| parser.braced_parameter(context))?);
        } else if self.cursor.eat("[") {
            parts.push(Part::Arithmetic(self.nested(Self::subscript)?));
        } else if context.nests_quotes() && self.cursor.eat("'") {
            self.ansi_c_quotes(context, parts)?;
        } else if context.nests_quotes() && self.cursor.eat("\"") {
            parts.push(self.double_quotes()?);
        } else if let Some(parameter) = self.plain_parameter(context)? {
            parts.push(parameter);
        } else {
            context.push(parts, '$');
        }
        Ok(())
    }

    fn dollar_parenthesis(&mut self) -> Result<Part> {
        match self.double_parenthesis()? {
            Some(expression) => Ok(Part::Arithmetic(expression)),
            None => self.substituted_script().map(Part::Command),
        }
    }

    pub(super) fn process(&mut self) -> Result<Part> {
        self.nested(Self::substituted_script).map(Part::Process)
    }

    fn substituted_script(&mut self) -> Result<Rc<Script>> {
        let start = self.position();
        let counted_end = self.cursor.at("(").then(|| self.counted_end()).transpose()?;
        // Here-documents opened outside wait for a newline outside.
        let pending = std::mem::take(&mut self.pending);
        let in_substitution = std::mem::replace(&mut self.in_substitution, true);
        let script = self.list()?;
        if self.cursor.peek().is_none() {
            return self.unclosed(start, "a substitution");
        }
        self.require(")")?;
        if !self.pending.is_empty() {
            return self.fail("a substitution ends before the body of its here-document");
        }
        if counted_end.is_some_and(|end| end != self.position()) {
            return self.fail_at(start, "a substitution that starts with `((` has no clear end; write `( (`");
        }
        (self.pending, self.in_substitution) = (pending, in_substitution);
        Ok(Rc::new(script))
    }

    /// Bash ends a substitution that starts with `(` by counting parentheses, not by parsing it.
    fn counted_end(&mut self) -> Result<usize> {
        let (mark, start) = (self.cursor, self.position());
        if let Some(&end) = self.counted_ends.get(&start) {
            return Ok(end);
        }
        self.balanced('(', ')', Context::Arithmetic, &mut Vec::new())?;
        let end = self.position();
        self.counted_ends.insert(start, end);
        self.rescanned_until = self.rescanned_until.max(end);
        self.rewind(mark)?;
        Ok(end)
    }

    pub(super) fn backticks(&mut self, context: Context) -> Result<Part> {
        let start = self.position();
        let mut text = String::new();
        loop {
            match self.cursor.next() {
                None => return self.unclosed(start, "a backtick"),
                Some('`') => break,
                Some('\\') => match (self.cursor.raw.next(), context) {
                    (Some(c @ ('$' | '`' | '\\')), _) | (Some(c @ '"'), Context::DoubleQuoted) => {
                        text.push(c)
                    }
                    (Some('"'), Context::Pattern | Context::QuotedOperand | Context::Arithmetic) => {
                        return self.fail("backticks inside an expansion hold `\\\"`; write `$(...)`");
                    }
                    (c, _) => text.extend(std::iter::once('\\').chain(c)),
                },
                Some(c) => text.push(c),
            }
        }
        let script = self.nested(|parser| parser.reparse(start, &text, |inner| inner.script()))?;
        Ok(Part::Command(Rc::new(script)))
    }
}
