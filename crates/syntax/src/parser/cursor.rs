//! Reads characters as bash does, with each backslash-newline pair removed.

use crate::scanner::Scanner;

const KEYWORDS: [&str; 22] = [
    "!", "[[", "]]", "{", "}", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for",
    "function", "if", "in", "select", "then", "time", "until", "while",
];

/// Whether `c` ends an unquoted word.
pub fn is_meta(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

pub fn is_name_start(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_keyword(text: &str) -> bool {
    KEYWORDS.contains(&text)
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// For the places where a continuation is kept: single quotes, comments, and after a backslash.
    pub raw: Scanner<'a>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { raw: Scanner::new(text) }
    }

    pub fn peek(&mut self) -> Option<char> {
        while self.raw.eat("\\\n") {}
        self.raw.peek()
    }

    pub fn next(&mut self) -> Option<char> {
        self.peek().and_then(|_| self.raw.next())
    }

    pub fn next_if(&mut self, wanted: impl FnOnce(char) -> bool) -> Option<char> {
        self.peek().and_then(|_| self.raw.next_if(wanted))
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.next_if(&wanted)).collect()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek();
        let mut ahead = *self;
        let found = text.chars().all(|c| ahead.next() == Some(c));
        if found {
            *self = ahead;
        }
        found
    }

    pub fn at(mut self, text: &str) -> bool {
        self.eat(text)
    }

    pub fn at_process_substitution(self) -> bool {
        self.at("<(") || self.at(">(")
    }

    /// Whether a word starts or goes on here.
    pub fn at_word(mut self) -> bool {
        self.peek().is_some_and(|c| !is_meta(c)) || self.at_process_substitution()
    }

    /// Consumes `word` if it stands here whole and unquoted.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(word) && !ahead.at_word();
        if found {
            *self = ahead;
        }
        found
    }

    /// The reserved word that stands here. The caller knows whether one may.
    pub fn keyword(mut self) -> Option<&'static str> {
        let first = self.peek()?;
        KEYWORDS.into_iter().find(|keyword| keyword.starts_with(first) && { self }.eat_word(keyword))
    }

    pub fn name(&mut self) -> Option<String> {
        self.peek().is_some_and(is_name_start).then(|| self.take_while(is_name_char))
    }

    pub fn skip_blanks(&mut self) {
        while self.next_if(|c| c == ' ' || c == '\t').is_some() {}
    }

    /// Names what stands here, for an error message.
    pub fn describe(mut self) -> String {
        match self.peek() {
            None => "the end of the text".to_owned(),
            Some('\n') => "the end of the line".to_owned(),
            Some(c) if is_meta(c) => format!("`{c}`"),
            Some(_) => {
                let word = std::iter::from_fn(|| self.next_if(|c| !is_meta(c) && !c.is_control()));
                format!("`{}`", word.take(24).collect::<String>())
            }
        }
    }
}
