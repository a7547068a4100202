//! Splits Starlark into top-level statements, and those into tokens.

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(String),
    Sign(char),
    /// A string whose value is not certain: formatted, bytes, or with an escape that is not known.
    Unsure,
}

/// One statement, with the block beneath it if it has one.
pub struct Statement<'a> {
    pub tokens: Vec<Token<'a>>,
    pub line: usize,
    pub text: &'a str,
    /// What was still open at the end of the file.
    pub unclosed: Option<&'static str>,
}

pub struct Statements<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or((self.rest, ""));
        self.line += taken.bytes().filter(|byte| *byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|char| !keep(char)).unwrap_or(self.rest.len()))
    }

    /// Passes blanks and comments. Says whether a line ended, and the next token starts its own at the margin.
    fn skip_blanks(&mut self) -> bool {
        let mut at_margin = false;
        loop {
            match self.rest.as_bytes() {
                [b'#', ..] => drop(self.take_while(|char| char != '\n')),
                [b'\\', b'\n', ..] => drop(self.take(2)),
                [b'\\', b'\r', b'\n', ..] => drop(self.take(3)),
                [b' ' | b'\t' | b'\r' | b'\n', ..] => at_margin = self.take(1) == "\n",
                _ => return at_margin,
            }
        }
    }

    /// `None` at a string that never ends.
    fn token(&mut self) -> Option<Token<'a>> {
        let name = self.take_while(|char| char.is_alphanumeric() || char == '_');
        let next = self.rest.chars().next();
        match (name, next) {
            (_, Some(quote @ ('"' | '\''))) => {
                let body = self.string_body(quote)?.replace("\r\n", "\n");
                let text = match name {
                    "" if body.contains('\\') => unescape(&body),
                    "" => Some(body),
                    // Dialects differ on whether a raw string keeps the backslash before a quote.
                    "r" => Some(body).filter(|body| !body.contains("\\\"") && !body.contains("\\'")),
                    _ => None,
                };
                Some(text.map_or(Token::Unsure, Token::Text))
            }
            ("", Some(sign)) => {
                self.take(sign.len_utf8());
                Some(Token::Sign(sign))
            }
            _ => Some(Token::Name(name)),
        }
    }

    fn string_body(&mut self, quote: char) -> Option<&'a str> {
        let triple = if quote == '"' { "\"\"\"" } else { "'''" };
        let fence = self.take(if self.rest.starts_with(triple) { 3 } else { 1 });
        let mut chars = self.rest.char_indices().filter(|(_, char)| *char != '\r');
        while let Some((at, char)) = chars.next() {
            match char {
                '\\' => drop(chars.next()),
                '\n' if fence != triple => return None,
                _ if char == quote && self.rest.get(at..)?.starts_with(fence) => {
                    let body = self.take(at);
                    self.take(fence.len());
                    return Some(body);
                }
                _ => {}
            }
        }
        None
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        self.skip_blanks();
        let (start, line) = (Some(self.rest).filter(|rest| !rest.is_empty())?, self.line);
        let (mut tokens, mut depth, mut has_block) = (Vec::new(), 0_usize, false);
        loop {
            let Some(token) = self.token() else {
                self.rest = "";
                let text = start.lines().next().unwrap_or_default();
                return Some(Statement { tokens, line, text, unclosed: Some("a string") });
            };
            match token {
                Token::Sign('(' | '[' | '{') => depth += 1,
                Token::Sign(')' | ']' | '}') => depth = depth.saturating_sub(1),
                Token::Sign(':') if depth == 0 => has_block = true,
                _ => {}
            }
            let is_separator = token == Token::Sign(';') && depth == 0 && !has_block;
            tokens.extend((!is_separator).then_some(token));
            let text = start.get(..start.len() - self.rest.len()).unwrap_or_default();
            let at_margin = self.skip_blanks();
            if is_separator || self.rest.is_empty() || (at_margin && depth == 0) {
                return Some(Statement { tokens, line, text, unclosed: (depth > 0).then_some("a bracket") });
            }
        }
    }
}

fn unescape(body: &str) -> Option<String> {
    let (mut text, mut chars) = (String::new(), body.chars());
    let number = |chars: &mut std::str::Chars<'_>, digits: usize| {
        char::from_u32((0..digits).try_fold(0, |sum, _| Some(sum << 4 | chars.next()?.to_digit(16)?))?)
    };
    while let Some(char) = chars.next() {
        if char != '\\' {
            text.push(char);
            continue;
        }
        text.push(match chars.next()? {
            '\n' => continue,
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'x' => number(&mut chars, 2)?,
            'u' => number(&mut chars, 4)?,
            'U' => number(&mut chars, 8)?,
            same @ ('\\' | '"' | '\'') => same,
            _ => return None,
        });
    }
    Some(text)
}
