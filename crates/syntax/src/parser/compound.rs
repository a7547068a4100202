//! Compound commands: groups, subshells, `if`, loops and `case`.

use super::{Parser, Result};
use crate::ast::{CaseArm, Command, CommandKind, Part, Script, Word};

impl Parser<'_> {
    pub(super) fn at_compound(&self) -> bool {
        self.cursor.at("(")
            || matches!(
                self.cursor.keyword(),
                Some("{" | "[[" | "case" | "for" | "if" | "select" | "until" | "while")
            )
    }

    /// Reads a compound command and its redirects.
    pub(super) fn compound(&mut self) -> Result<Command> {
        let kind = self.nested(Self::compound_kind)?;
        let mut redirects = Vec::new();
        self.skip_space()?;
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
            self.skip_space()?;
        }
        // `fi` and its like are reserved right after a compound command, but not after a redirect.
        if !redirects.is_empty() && self.cursor.at_word() {
            return self.expected("the end of the command");
        }
        Ok(Command { kind, redirects })
    }

    fn compound_kind(&mut self) -> Result<CommandKind> {
        if self.cursor.eat("(") {
            // Both parentheses count towards the depth, whichever reading fits.
            let expression = if self.cursor.at("(") { self.nested(Self::double_parenthesis)? } else { None };
            return match expression {
                Some(expression) => Ok(CommandKind::Arithmetic(expression)),
                None => self.body(")").map(CommandKind::Subshell),
            };
        }
        let keyword = self.cursor.keyword().unwrap_or_default();
        self.cursor.eat(keyword);
        match keyword {
            "{" => self.body("}").map(CommandKind::Group),
            "[[" => self.condition().map(CommandKind::Test),
            "case" => self.case(),
            "for" | "select" => self.for_loop(keyword == "for"),
            "if" => self.if_branches(),
            "until" | "while" => Ok(CommandKind::While {
                until: keyword == "until",
                condition: self.body("do")?,
                body: self.body("done")?,
            }),
            _ => self.expected("a compound command"),
        }
    }

    fn filled_list(&mut self) -> Result<Script> {
        let script = self.list()?;
        if script.chains.is_empty() { self.expected("a command") } else { Ok(script) }
    }

    fn body(&mut self, closer: &str) -> Result<Script> {
        let script = self.filled_list()?;
        self.require(closer)?;
        Ok(script)
    }

    /// Consumes `token`, which is `)` or a reserved word.
    pub(super) fn require(&mut self, token: &str) -> Result<()> {
        let found = if token == ")" { self.cursor.eat(token) } else { self.cursor.eat_word(token) };
        if found { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn if_branches(&mut self) -> Result<CommandKind> {
        let mut branches = vec![(self.body("then")?, self.filled_list()?)];
        while self.cursor.eat_word("elif") {
            branches.push((self.body("then")?, self.filled_list()?));
        }
        let otherwise = self.cursor.eat_word("else").then(|| self.filled_list()).transpose()?;
        self.require("fi")?;
        Ok(CommandKind::If { branches, otherwise })
    }

    fn for_loop(&mut self, may_count: bool) -> Result<CommandKind> {
        self.cursor.skip_blanks();
        if may_count && self.cursor.eat("(") {
            return self.arithmetic_for();
        }
        let Some(name) = self.cursor.name().filter(|_| !self.cursor.at_word()) else {
            return self.fail("a loop's variable must be a plain name");
        };
        self.skip_space()?;
        let mut words = None;
        if !self.eat_semicolon() {
            self.skip_lines()?;
            words = self.cursor.eat_word("in").then(|| self.loop_words()).transpose()?;
        }
        Ok(CommandKind::For { name, words, body: self.loop_body()? })
    }

    fn loop_words(&mut self) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_space()?;
            if self.eat_semicolon() || self.cursor.at("\n") {
                return Ok(words);
            }
            words.push(self.word()?);
        }
    }

    fn arithmetic_for(&mut self) -> Result<CommandKind> {
        let semicolons = |part: &Part| match part {
            Part::Bare(text) => text.matches(';').count(),
            _ => 0,
        };
        let header = self.double_parenthesis()?;
        let Some(header) = header.filter(|word| word.parts.iter().map(semicolons).sum::<usize>() == 2) else {
            return self.fail("`for ((...))` needs three clauses");
        };
        self.skip_space()?;
        self.eat_semicolon();
        Ok(CommandKind::ArithmeticFor { header, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Result<Script> {
        self.skip_lines()?;
        if self.cursor.eat_word("{") {
            return self.body("}");
        }
        self.require("do")?;
        self.body("done")
    }

    fn case(&mut self) -> Result<CommandKind> {
        self.irregulars += 1;
        self.skip_space()?;
        let subject = self.word()?;
        self.skip_lines()?;
        self.require("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.cursor.eat_word("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            let patterns = self.patterns()?;
            let body = self.list()?;
            let falls_through = self.cursor.eat(";;&") || self.cursor.eat(";&");
            if !falls_through && !self.cursor.eat(";;") && self.cursor.keyword() != Some("esac") {
                return self.expected("`;;` or `esac`");
            }
            arms.push(CaseArm { patterns, body, falls_through });
        }
    }

    fn patterns(&mut self) -> Result<Vec<Word>> {
        self.cursor.eat("(");
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.cursor.eat("|") {
            self.skip_space()?;
            patterns.push(self.word()?);
            self.skip_space()?;
        }
        self.require(")")?;
        Ok(patterns)
    }
}
