//! Scripts, chains and pipelines, and the space between them.

use super::{Parser, Result};
use crate::ast::{Chain, Command, CommandKind, Connector, Pipeline, Script};

impl Parser<'_> {
    /// Reads the whole text.
    pub(super) fn script(&mut self) -> Result<Script> {
        let script = self.list()?;
        if self.cursor.peek().is_some() {
            return self.fail(format!("{} is out of place", self.cursor.describe()));
        }
        self.here_document_bodies()?;
        Ok(script)
    }

    /// Reads chains up to something that cannot start one, and leaves that for the caller to judge.
    pub(super) fn list(&mut self) -> Result<Script> {
        let mut chains = Vec::new();
        loop {
            self.skip_lines()?;
            if self.at_list_end() {
                break;
            }
            let mut chain = self.chain()?;
            chain.background = self.cursor.eat("&");
            let separated = chain.background || self.eat_semicolon() || self.cursor.at("\n");
            chains.push(chain);
            if !separated {
                break;
            }
        }
        chains.shrink_to_fit();
        Ok(Script { chains })
    }

    fn at_list_end(&mut self) -> bool {
        matches!(self.cursor.peek(), None | Some(')' | ';'))
            || matches!(
                self.cursor.keyword(),
                Some("}" | "do" | "done" | "elif" | "else" | "esac" | "fi" | "then")
            )
    }

    /// Consumes a `;` that is not the start of `;;` or `;&`.
    pub(super) fn eat_semicolon(&mut self) -> bool {
        !self.cursor.at(";;") && !self.cursor.at(";&") && self.cursor.eat(";")
    }

    fn chain(&mut self) -> Result<Chain> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            let connector = if self.cursor.eat("&&") {
                Connector::And
            } else if self.cursor.eat("||") {
                Connector::Or
            } else {
                return Ok(Chain { first, rest, background: false });
            };
            self.skip_lines()?;
            rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Result<Pipeline> {
        let (mut negated, mut prefixed) = (false, false);
        loop {
            if !self.cursor.at("!(") && self.cursor.eat_word("!") {
                negated = !negated;
            } else if self.cursor.eat_word("time") {
                for option in ["-p", "--"] {
                    self.cursor.skip_blanks();
                    self.cursor.eat_word(option);
                }
            } else {
                break;
            }
            prefixed = true;
            self.skip_space()?;
        }
        if prefixed && matches!(self.cursor.peek(), None | Some('\n' | ';')) {
            let kind = CommandKind::Simple { assignments: Vec::new(), words: Vec::new() };
            return Ok(Pipeline { negated, commands: vec![Command { kind, redirects: Vec::new() }] });
        }
        let mut commands = vec![self.command()?];
        while !self.cursor.at("||") && (self.cursor.eat("|&") || self.cursor.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline { negated, commands })
    }

    /// Skips blanks and a comment. Call it only where a word could start.
    pub(super) fn skip_space(&mut self) -> Result<()> {
        self.cursor.skip_blanks();
        if self.cursor.peek() == Some('#') {
            self.note_irregular("a comment")?;
            self.cursor.raw.take_line();
        }
        Ok(())
    }

    /// Skips newlines too, and reads the here-documents that start after them.
    pub(super) fn skip_lines(&mut self) -> Result<()> {
        self.skip_space()?;
        while self.cursor.eat("\n") {
            self.here_document_bodies()?;
            self.skip_space()?;
        }
        Ok(())
    }
}
