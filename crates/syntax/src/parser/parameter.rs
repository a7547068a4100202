//! `$name` and `${...}`.

use super::cursor::is_name_char;
use super::word::{Context, push_bare};
use super::{Parser, Result};
use crate::ast::{Operation, Parameter, Part, Word};

fn is_special(c: char) -> bool {
    "@*#?-$!".contains(c)
}

fn holds_bare_brace(word: &Word) -> bool {
    word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('}')))
}

impl Parser<'_> {
    /// Reads the name after a `$`, if there is one.
    pub(super) fn plain_parameter(&mut self, context: Context) -> Result<Option<Part>> {
        let name = self.cursor.name();
        let name =
            name.or_else(|| self.cursor.next_if(|c| c.is_ascii_digit() || is_special(c)).map(String::from));
        let Some(name) = name else { return Ok(None) };
        // Looking for the end of a quote or an expansion, bash takes the second `$` for an opening.
        let enclosed = !matches!(context, Context::Word | Context::Document);
        if name == "$" && enclosed && matches!(self.cursor.peek(), Some('(' | '{')) {
            return self.fail("`$$` stands right before a bracket; write `${$}`");
        }
        let parameter = Parameter { name, index: None, indirect: false, operation: Operation::Value };
        Ok(Some(Part::Parameter(Box::new(parameter))))
    }

    /// Reads from after `${` to after its `}`.
    pub(super) fn braced_parameter(&mut self, context: Context) -> Result<Part> {
        let start = self.position();
        let length = self.eat_length_mark();
        let indirect = !length && self.eat_indirection_mark();
        let (name, index) = match self.cursor.name() {
            Some(name) => (name, self.index(indirect)?),
            None => (self.special_name()?, None),
        };
        let operation = if length { Operation::Length } else { self.operation(context)? };
        match self.cursor.next_if(|c| c == '}') {
            Some(_) => Ok(Part::Parameter(Box::new(Parameter { name, index, indirect, operation }))),
            None if self.cursor.peek().is_none() => self.unclosed(start, "a `${`"),
            None => self.expected("`}` to close `${`"),
        }
    }

    /// `#` is also a parameter, as in `${#}` and `${#:-0}`.
    fn eat_length_mark(&mut self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat("#")
            && ahead.next().is_some_and(|c| is_name_char(c) || (is_special(c) && ahead.at("}")))
            && self.cursor.eat("#")
    }

    /// `!` is also a parameter, as in `${!}` and `${!:-0}`.
    fn eat_indirection_mark(&mut self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat("!")
            && ahead.next().is_some_and(|c| is_name_char(c) || "#?@*".contains(c))
            && self.cursor.eat("!")
    }

    fn special_name(&mut self) -> Result<String> {
        let digits = self.cursor.take_while(|c| c.is_ascii_digit());
        if !digits.is_empty() {
            return Ok(digits);
        }
        match self.cursor.next_if(is_special) {
            Some(c) => Ok(c.into()),
            None => self.expected("a parameter's name after `${`"),
        }
    }

    fn index(&mut self, indirect: bool) -> Result<Option<Word>> {
        if indirect && (self.cursor.at("*}") || self.cursor.at("@}")) {
            return Ok(self.cursor.next().map(|c| Word { parts: vec![Part::Bare(c.into())] }));
        }
        let index = self.cursor.eat("[").then(|| self.subscript()).transpose()?;
        if index.as_ref().is_some_and(holds_bare_brace) {
            return self.fail("a `}` stands inside the subscript of `${...}`");
        }
        Ok(index)
    }

    fn operation(&mut self, context: Context) -> Result<Operation> {
        let or_empty = self.cursor.eat(":");
        if let Some(operator) = self.cursor.next_if(|c| "-=?+".contains(c)) {
            let word = if context.is_unquoted() { self.pattern()? } else { self.quoted_operand()? };
            return Ok(match operator {
                '-' => Operation::Default { or_empty, word },
                '=' => Operation::Assign { or_empty, word },
                '?' => Operation::Require { word },
                _ => Operation::Alternative { or_empty, word },
            });
        }
        if or_empty {
            if self.cursor.at("}") {
                return self.expected("an offset");
            }
            return self.operand(Context::Arithmetic, "}", Vec::new()).map(Operation::Slice);
        }
        let Some(operator) = self.cursor.next_if(|c| "#%/^,~@".contains(c)) else {
            return Ok(Operation::Value);
        };
        if operator == '@' {
            let letter = self.cursor.next_if(|c| "AEKLPQUaku".contains(c));
            return letter
                .map_or_else(|| self.expected("a transform's letter"), |c| Ok(Operation::Transform(c)));
        }
        let doubled = self.cursor.next_if(|c| c == operator).is_some();
        match operator {
            '#' | '%' => {
                Ok(Operation::Trim { suffix: operator == '%', longest: doubled, pattern: self.pattern()? })
            }
            '/' => self.replacement(doubled),
            _ => self.pattern().map(Operation::ChangeCase),
        }
    }

    fn replacement(&mut self, all: bool) -> Result<Operation> {
        let mut parts = Vec::new();
        // In `${a///}` the third slash is the pattern.
        if all && self.cursor.eat("/") {
            push_bare(&mut parts, '/');
        }
        let pattern = self.operand(Context::Pattern, "/}", parts)?;
        self.cursor.eat("/");
        Ok(Operation::Replace { all, pattern, with: self.pattern()? })
    }

    fn pattern(&mut self) -> Result<Word> {
        self.operand(Context::Pattern, "}", Vec::new())
    }

    /// Bash strips the inner double quotes, and backslashes within them, before it expands this operand.
    /// That could join a `$` to what follows, as in `"${a:-"$"(b)}"`, or change a command in backticks.
    fn quoted_operand(&mut self) -> Result<Word> {
        let start = self.position();
        let word = self.operand(Context::QuotedOperand, "}", Vec::new())?;
        let text = self.text_since(start).trim_end_matches('"');
        let backticks_change = text.contains('`') && text.contains('"') && text.contains('\\');
        if backticks_change || text.contains("$\"") || text.contains("$\\") {
            return self.fail_at(start, "the quoting inside a quoted `${...}` has no single meaning");
        }
        Ok(word)
    }

    fn operand(&mut self, context: Context, stops: &str, mut parts: Vec<Part>) -> Result<Word> {
        while self.cursor.peek().is_some_and(|c| !stops.contains(c)) {
            self.piece(context, &mut parts)?;
        }
        Ok(Word { parts })
    }
}
