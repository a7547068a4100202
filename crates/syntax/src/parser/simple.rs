//! Simple commands, and the two forms that start like one: function definitions and `coproc`.

use std::rc::Rc;

use super::assignment::{is_assignment_head, opens_subscript};
use super::cursor::is_keyword;
use super::{Parser, Result};
use crate::ast::{Command, CommandKind, Word};

/// The commands after which bash reads `name=(...)` as one word.
const TAKE_ARRAYS: [&str; 8] = ["alias", "declare", "eval", "export", "let", "local", "readonly", "typeset"];

impl Parser<'_> {
    /// Reads one command and the space after it.
    pub(super) fn command(&mut self) -> Result<Command> {
        if self.at_compound() {
            self.compound()
        } else if self.cursor.eat_word("function") {
            self.skip_space()?;
            let name = self.word()?;
            self.eat_empty_parentheses();
            self.function(&name)
        } else if self.cursor.eat_word("coproc") {
            let command = self.nested(Self::coprocess)?;
            Ok(Command { kind: CommandKind::Coproc(Box::new(command)), redirects: Vec::new() })
        } else {
            self.simple()
        }
    }

    fn simple(&mut self) -> Result<Command> {
        if self.cursor.at("!(") {
            return self.fail("`!(` is a pattern or a negation, depending on extglob; write `! (`");
        }
        // Past the start of a pipeline, `time` names a program.
        if self.cursor.keyword().is_some_and(|keyword| keyword != "time") {
            return self.expected("a command");
        }
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        loop {
            self.skip_space()?;
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.cursor.at_word() {
                break;
            } else if let Some(name) = words.first() {
                words.push(self.argument(name)?);
            } else if let Some(assignment) = self.assignment()? {
                if assignment.index.is_some() && !redirects.is_empty() {
                    return self.fail("an array element is assigned after a redirect");
                }
                assignments.push(assignment);
            } else {
                let name = self.command_name()?;
                if assignments.is_empty() && redirects.is_empty() && self.eat_empty_parentheses() {
                    return self.function(&name);
                }
                words = vec![name];
            }
        }
        if assignments.is_empty() && words.is_empty() && redirects.is_empty() {
            return self.expected("a command");
        }
        Ok(Command { kind: CommandKind::Simple { assignments, words }, redirects })
    }

    fn command_name(&mut self) -> Result<Word> {
        // Bash keeps `name[...]` together here, blanks and all, even when no `=` follows.
        let subscript_end = self.misfit().unwrap_or_default();
        let name = self.word()?;
        if self.position() < subscript_end {
            return self.fail("a command's name holds a blank or an operator inside `[...]`");
        }
        Ok(name)
    }

    fn argument(&mut self, command: &Word) -> Result<Word> {
        let mut word = self.word()?;
        let takes_arrays = || command.as_bare().is_some_and(|name| TAKE_ARRAYS.contains(&name));
        if self.cursor.at("(") && takes_arrays() && is_assignment_head(&word) {
            word.parts.push(self.nested(Self::array)?);
        }
        Ok(word)
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        let mut ahead = self.cursor;
        let found = ["(", ")"].into_iter().all(|text| {
            ahead.skip_blanks();
            ahead.eat(text)
        });
        if found {
            self.cursor = ahead;
        }
        found
    }

    fn function(&mut self, name: &Word) -> Result<Command> {
        let Some(name) = name.as_bare() else {
            return self.fail("a function's name cannot be quoted or expanded");
        };
        self.skip_lines()?;
        if !self.at_compound() {
            return self.expected("a function's body");
        }
        let kind = CommandKind::Function { name: name.to_owned(), body: Rc::new(self.compound()?) };
        Ok(Command { kind, redirects: Vec::new() })
    }

    fn coprocess(&mut self) -> Result<Command> {
        self.skip_space()?;
        let mark = self.cursor;
        if self.cursor.keyword().is_none() && self.cursor.name().is_some() && !self.cursor.at_word() {
            self.cursor.skip_blanks();
        } else {
            self.cursor = mark;
        }
        if self.at_compound() {
            return self.compound();
        }
        self.cursor = mark;
        let command = self.simple()?;
        // Bash reads the second word as the start of a command, in case the first is a name.
        let starts_command = |word: &Word| word.as_bare().is_some_and(is_keyword) || opens_subscript(word);
        match &command.kind {
            CommandKind::Simple { words, .. } if !words.get(1).is_some_and(starts_command) => Ok(command),
            _ => self.fail("`coproc` needs a simple command, or a plain name and a compound command"),
        }
    }
}
