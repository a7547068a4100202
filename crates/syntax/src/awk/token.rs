//! Splits an awk program into tokens, and tells a regular expression from a division.

use crate::Unclear;
use crate::scanner::Scanner;

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Number,
    Regex,
    /// A string's value, or `None` when it has an escape on which awks disagree.
    Text(Option<String>),
    /// An operator or a bracket. A newline that ends a statement is `;`.
    Mark(&'a str),
    /// The `)` after `if`, `while` or `for`, which a statement follows.
    EndOfHeader,
}

use Token::{EndOfHeader, Mark, Name, Number, Regex, Text};

/// Each mark comes before those that are a prefix of it.
const MARKS: [&str; 41] = [
    "**=", "**", "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", ">>", "&&", "||",
    "!~", "+", "-", "*", "/", "%", "^", "=", "!", "<", ">", "|", "~", "?", ":", ",", ";", "$", "(", ")", "[",
    "]", "{", "}",
];

fn unclear<T>(what: &str) -> Result<T, Unclear> {
    Err(Unclear::new(format!("the awk program has {what}")))
}

pub fn tokenize(program: &str) -> Result<Vec<Token<'_>>, Unclear> {
    let mut text = Scanner::new(program);
    let mut tokens = Vec::new();
    // For each open parenthesis, whether it starts a header.
    let mut headers = Vec::new();
    while let Some(c) = text.peek() {
        if text.eat("\\\n") || text.eat("\\\r\n") || text.next_if(|c| " \t\r".contains(c)).is_some() {
            continue;
        }
        let token = match c {
            '#' => {
                text.take_line();
                continue;
            }
            '\n' => {
                text.next();
                if matches!(tokens.last(), Some(Mark("," | "&&" | "||" | "?" | ":"))) {
                    continue;
                }
                Mark(";")
            }
            '"' => string(&mut text)?,
            '/' if starts_regex(&tokens, text)? => regex(&mut text)?,
            '0'..='9' | '.' => number(&mut text)?,
            'a'..='z' | 'A'..='Z' | '_' => Name(text.take_while(|c| c.is_ascii_alphanumeric() || c == '_')),
            '@' => return unclear("`@`, which loads code or calls a function by a computed name"),
            _ if text.eat("|&") => return unclear("a coprocess"),
            _ if text.eat("::") => return unclear("a namespace"),
            _ => match MARKS.into_iter().find(|mark| text.eat(mark)) {
                Some("(") => {
                    headers.push(matches!(tokens.last(), Some(Name("if" | "while" | "for"))));
                    Mark("(")
                }
                Some(")") if headers.pop() == Some(true) => EndOfHeader,
                Some(mark) => Mark(mark),
                None => return unclear(&format!("a stray {c:?}")),
            },
        };
        tokens.push(token);
    }
    Ok(tokens)
}

/// A slash divides after an operand. Where awks disagree about that, the program is unclear.
fn starts_regex(before: &[Token], text: Scanner) -> Result<bool, Unclear> {
    let ambiguous = || unclear("a `/` that may divide or start a regular expression");
    match before {
        [.., Name("length" | "getline" | "case") | Mark("++" | "--" | "$")] => ambiguous(),
        [.., Name("print" | "printf" | "return" | "exit" | "else" | "do" | "in")] => Ok(true),
        [.., Name(_) | Mark("]")] | [.., Mark("$"), Number] => Ok(false),
        [.., Number | Regex | Text(_) | Mark(")")] if text.rest().starts_with("/=") => ambiguous(),
        [.., Number | Regex | Text(_) | Mark(")")] => Ok(false),
        _ => Ok(true),
    }
}

fn regex<'a>(text: &mut Scanner) -> Result<Token<'a>, Unclear> {
    text.next();
    let (mut brackets, mut escaped_bracket) = (0, false);
    loop {
        match text.next() {
            None | Some('\n') => return unclear("a regular expression that is never closed"),
            Some('/') if brackets == 0 => return Ok(Regex),
            // Some awks end the brackets at `\]`, and then the expression at this slash.
            Some('/') if escaped_bracket => return unclear("a regular expression with no clear end"),
            Some('\\') => escaped_bracket |= text.next() == Some(']'),
            Some('[') if brackets == 0 => {
                (brackets, escaped_bracket) = (1, false);
                text.eat("^");
                text.eat("]");
            }
            Some('[') if text.eat(":") => brackets += 1,
            Some(']') if brackets > 0 => brackets -= 1,
            Some(_) => {}
        }
    }
}

fn string<'a>(text: &mut Scanner) -> Result<Token<'a>, Unclear> {
    text.next();
    let (mut value, mut certain) = (String::new(), true);
    loop {
        match text.next() {
            None | Some('\n') => return unclear("a string that is never closed"),
            Some('"') => return Ok(Text(certain.then_some(value))),
            Some('\\') => match escape(text) {
                Some(c) => value.push(c),
                None => certain = false,
            },
            Some(c) => value.push(c),
        }
    }
}

fn escape(text: &mut Scanner) -> Option<char> {
    if let Some(code) = text.digits(8, 3) {
        return char::from_u32(code).filter(|&c| c.is_ascii() && c != '\0');
    }
    match text.next()? {
        c @ ('"' | '\\') => Some(c),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        _ => None,
    }
}

/// A name may touch a number, as in `$1FS`, so the number must end where awk ends it.
fn number<'a>(text: &mut Scanner) -> Result<Token<'a>, Unclear> {
    let digits = text.take_while(|c| c.is_ascii_digit() || c == '.');
    let clear = if digits == "0" && text.next_if(|c| "xX".contains(c)).is_some() {
        text.take_while(|c| c.is_ascii_hexdigit());
        !text.peek().is_some_and(|c| c.is_ascii_alphabetic())
    } else if text.next_if(|c| "eE".contains(c)).is_some() {
        text.next_if(|c| "+-".contains(c));
        !text.take_while(|c| c.is_ascii_digit()).is_empty()
    } else {
        true
    };
    if clear { Ok(Number) } else { unclear("a number with no clear end") }
}
