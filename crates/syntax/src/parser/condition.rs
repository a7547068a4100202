//! The inside of `[[ ... ]]`.

use super::word::{Context, push_bare};
use super::{MAX_DEPTH, Parser, Result};
use crate::SyntaxError;
use crate::ast::{Part, Word};

const UNARY_LETTERS: &str = "abcdefghknoprstuvwxzGLNORS";
const BINARY: [&str; 13] =
    ["=", "==", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

fn bare(text: &str) -> Word {
    Word { parts: vec![Part::Bare(text.to_owned())] }
}

fn is_unary(word: &Word) -> bool {
    let letter = word.as_bare().and_then(|text| text.strip_prefix('-'));
    letter.is_some_and(|letter| letter.len() == 1 && UNARY_LETTERS.contains(letter))
}

impl Parser<'_> {
    /// Reads from after `[[` to after `]]`. The result is flat, so parentheses are only counted.
    pub(super) fn condition(&mut self) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        let mut open = 0;
        loop {
            self.skip_lines()?;
            if self.cursor.eat("(") {
                open += 1;
                if self.depth + open > MAX_DEPTH {
                    return Err(SyntaxError::TooDeep);
                }
                words.push(bare("("));
                continue;
            }
            if self.cursor.eat_word("!") {
                words.push(bare("!"));
                continue;
            }
            self.comparison(&mut words)?;
            while open > 0 && self.cursor.eat(")") {
                open -= 1;
                words.push(bare(")"));
                self.skip_lines()?;
            }
            if let Some(connector) = ["&&", "||"].into_iter().find(|text| self.cursor.eat(text)) {
                words.push(bare(connector));
            } else {
                self.require(if open > 0 { ")" } else { "]]" })?;
                return Ok(words);
            }
        }
    }

    fn comparison(&mut self, words: &mut Vec<Word>) -> Result<()> {
        let first = self.test_operand()?;
        let unary = is_unary(&first);
        words.push(first);
        self.skip_space()?;
        if !unary {
            let Some(operator) = self.binary_operator() else { return Ok(()) };
            words.push(bare(operator));
            self.skip_space()?;
            if operator == "=~" {
                words.push(self.regex()?);
                return self.skip_lines();
            }
        }
        words.push(self.test_operand()?);
        self.skip_lines()
    }

    fn binary_operator(&mut self) -> Option<&'static str> {
        if self.cursor.at_word() {
            BINARY.into_iter().find(|text| self.cursor.eat_word(text))
        } else {
            ["<", ">"].into_iter().find(|text| self.cursor.eat(text))
        }
    }

    fn test_operand(&mut self) -> Result<Word> {
        if self.cursor.keyword() == Some("]]") { self.expected("an operand") } else { self.word() }
    }

    /// A word in which `|` is text, as is all inside parentheses.
    fn regex(&mut self) -> Result<Word> {
        let mut parts = Vec::new();
        loop {
            self.word_parts(&mut parts)?;
            if self.cursor.eat("|") {
                push_bare(&mut parts, '|');
            } else if self.cursor.eat("(") {
                self.bracketed('(', ')', Context::Word, &mut parts)?;
            } else {
                break;
            }
        }
        let word = Word { parts };
        if word.parts.is_empty() || word.as_bare() == Some("]]") {
            return self.fail("`=~` needs a regular expression");
        }
        Ok(word)
    }
}
