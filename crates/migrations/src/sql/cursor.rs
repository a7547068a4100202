//! Walks the tokens of one statement. A list of keywords is one string, parted by spaces.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use crate::step::Step;

/// No database allows a longer name, and each finding repeats its table's.
const LONGEST_NAME: usize = 512;

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [Token]);

impl<'a> Cursor<'a> {
    pub fn is_at(&self, keywords: &str) -> bool {
        self.0.first().is_some_and(|token| is_any(token, keywords))
    }

    /// Whether one of the keywords comes at any depth.
    pub fn has(&self, keywords: &str) -> bool {
        self.0.iter().any(|token| is_any(token, keywords))
    }

    pub fn next(&mut self) -> Option<&'a Token> {
        self.0.split_off_first()
    }

    /// Passes one of the keywords.
    pub fn eat(&mut self, keywords: &str) -> bool {
        self.is_at(keywords) && self.next().is_some()
    }

    /// Passes all of the keywords in order, or nothing.
    pub fn eat_phrase(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        let is_there = phrase.split(' ').all(|keyword| ahead.eat(keyword));
        if is_there {
            *self = ahead;
        }
        is_there
    }

    pub fn eat_token(&mut self, token: &Token) -> bool {
        self.0.first() == Some(token) && self.next().is_some()
    }

    /// Passes what comes before one of the keywords outside brackets, and gives it.
    pub fn until(&mut self, keywords: &str) -> Self {
        let at =
            outside(self.0).find(|(_, token)| is_any(token, keywords)).map_or(self.0.len(), |(at, _)| at);
        Self(self.0.split_off(..at).unwrap_or_default())
    }

    /// Passes a bracketed group, and gives its inside.
    pub fn group(&mut self) -> Option<Self> {
        let (end, _) = outside(self.0).take(2).nth(1).filter(|_| self.0.first() == Some(&Token::LParen))?;
        self.0.split_off(..=end)?.get(1..end).map(Self)
    }

    /// The parts between the commas outside brackets.
    pub fn items(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let comma = outside(self.0).find(|(_, token)| **token == Token::Comma);
            let end = comma.map_or(self.0.len(), |(at, _)| at);
            let item = self.0.split_off(..end)?;
            (self.next().is_some() || !item.is_empty()).then_some(Self(item))
        })
    }

    pub fn word(&mut self) -> Option<&'a str> {
        let word = match self.0.first()? {
            Token::Word(word) => &word.value,
            Token::DoubleQuotedString(text) | Token::SingleQuotedString(text) => text,
            _ => return None,
        };
        self.next().map(|_| word.as_str())
    }

    /// Passes a name with its schema, if it has one.
    pub fn name(&mut self) -> Option<String> {
        let mut name = self.word()?.to_owned();
        while self.eat_token(&Token::Period) {
            name = name + "." + self.word()?;
        }
        (name.len() <= LONGEST_NAME).then(|| plain_name(&name))
    }

    pub fn unreadable(&self, table: Option<&str>) -> Step {
        Step::Unreadable { start: text(self.0.get(..10).unwrap_or(self.0)), table: table.map(str::to_owned) }
    }
}

/// In lower case, and without the schema that is meant when none is given.
pub fn plain_name(name: &str) -> String {
    let name = name.to_lowercase();
    ["public.", "dbo.", "main."]
        .iter()
        .find_map(|schema| name.strip_prefix(schema))
        .unwrap_or(&name)
        .to_owned()
}

pub fn is_any(token: &Token, keywords: &str) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none()
        && keywords.split(' ').any(|keyword| word.value.eq_ignore_ascii_case(keyword)))
}

/// The tokens outside all brackets, and the outermost brackets themselves.
pub fn outside(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        depth = depth.saturating_sub(usize::from(matches!(token, Token::RParen | Token::RBracket)));
        let is_outside = depth == 0;
        depth += usize::from(matches!(token, Token::LParen | Token::LBracket));
        is_outside
    })
}

pub fn string(token: &Token) -> Option<&str> {
    match token {
        Token::DollarQuotedString(string) => Some(&string.value),
        Token::SingleQuotedString(text)
        | Token::NationalStringLiteral(text)
        | Token::EscapedStringLiteral(text) => Some(text),
        _ => None,
    }
}

pub fn text(tokens: &[Token]) -> String {
    let show = |token: &Token| match token {
        Token::Word(word) if word.keyword != Keyword::NoKeyword => word.value.to_uppercase(),
        Token::Word(word) => word.value.clone(),
        _ => token.to_string(),
    };
    tokens.iter().map(show).collect::<Vec<_>>().join(" ")
}
