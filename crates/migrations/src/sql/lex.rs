//! Cuts text into tokens, in the dialect whose quotes and comments fit it best.

use sqlparser::dialect::{Dialect, MsSqlDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};

/// MySQL is last because it hides the most: it reads `#` as a comment and `\'` as an escape.
pub const DIALECTS: [&dyn Dialect; 4] =
    [&PostgreSqlDialect {}, &SQLiteDialect {}, &MsSqlDialect {}, &MySqlDialect {}];

/// A word that no text gives, put where the tokenizer failed.
const BROKEN: &str = "…";

/// Each try may read to the end of the text, so their number is capped.
const MOST_RESTARTS: usize = 8;

/// Without spaces and comments.
pub fn tokens(text: &str) -> Vec<Token> {
    let text = without_client_commands(text);
    let mut best: Option<(usize, Vec<Token>)> = None;
    for dialect in DIALECTS {
        let tokens = tokenize(dialect, &text);
        let misfits = misfits(&tokens);
        if best.as_ref().is_none_or(|(fewest, _)| misfits < *fewest) {
            best = Some((misfits, tokens));
        }
        if misfits == 0 {
            break;
        }
    }
    let mut tokens = best.unwrap_or_default().1;
    tokens.retain(|token| !matches!(token, Token::Whitespace(_) | Token::CopyData { .. }));
    tokens
}

/// After an open quote or the like, it goes on from the next line.
fn tokenize(dialect: &dyn Dialect, mut text: &str) -> Vec<Token> {
    let mut all = Vec::new();
    for _ in 0..MOST_RESTARTS {
        let mut tokens = Vec::new();
        let is_read = Tokenizer::new(dialect, text).tokenize_with_location_into_buf(&mut tokens).is_ok();
        let line = tokens.last().map_or(1, |token| token.span.end.line);
        all.extend(tokens.into_iter().map(|token| token.token));
        if is_read {
            break;
        }
        all.extend([Token::SemiColon, Token::make_word(BROKEN, None), Token::SemiColon]);
        let lines = text.split_inclusive('\n').take(usize::try_from(line).unwrap_or(usize::MAX));
        text = text.get(lines.map(str::len).sum()..).unwrap_or_default();
    }
    all
}

/// Counts the signs that these tokens were cut by the wrong dialect's rules.
fn misfits(tokens: &[Token]) -> usize {
    let weigh = |(at, token): (usize, &Token)| {
        let (last, next) = (at.checked_sub(1).and_then(|at| tokens.get(at)), tokens.get(at + 1));
        let is_line_start = matches!(last, None | Some(Token::Whitespace(Whitespace::Newline)));
        usize::from(match token {
            Token::Word(word) if word.value == BROKEN => return 100,
            Token::Word(word) => {
                word.quote_style.is_none()
                    && word.value.starts_with('#')
                    && (is_line_start || word.value.trim_matches('#').is_empty())
            }
            Token::Sharp => is_line_start || !matches!(tokens.get(at + 2), Some(Token::Number(..))),
            Token::Backslash | Token::Char(_) | Token::DoubleSharp => true,
            Token::CustomBinaryOperator(operator) => operator.contains('`') || operator.starts_with('#'),
            Token::Whitespace(Whitespace::MultiLineComment(comment)) => comment.starts_with('!'),
            Token::SingleQuotedString(text) => text.ends_with('\\') && matches!(next, Some(Token::Word(_))),
            Token::LBracket => {
                matches!(last, Some(Token::Whitespace(_) | Token::LParen | Token::Period))
                    && matches!(
                        (next, tokens.get(at + 2)),
                        (Some(Token::Word(_)), Some(Token::RBracket | Token::Whitespace(_)))
                    )
            }
            _ => false,
        })
    };
    tokens.iter().enumerate().map(weigh).sum()
}

/// Turns the lines that a client reads for itself (`GO`, `DELIMITER`, `\set`) into plain SQL.
fn without_client_commands(text: &str) -> String {
    const PSQL: &[&str] = &["\\set", "\\echo", "\\c", "\\connect", "\\timing", "\\restrict", "\\unrestrict"];
    let mut plain = String::with_capacity(text.len());
    let mut delimiter = ";";
    for line in text.lines() {
        let mut words = line.split_whitespace();
        match (words.next().unwrap_or_default(), words.next(), words.next()) {
            (word, None, _) if word.eq_ignore_ascii_case("go") => plain.push_str("; GO ;"),
            (word, Some(mark), None) if word.eq_ignore_ascii_case("delimiter") && !mark.contains('\'') => {
                delimiter = mark
            }
            (word, ..) if PSQL.contains(&word) => {}
            _ => match line.trim_end().strip_suffix(delimiter) {
                Some(rest) => plain.extend([rest, ";"]),
                None => plain.push_str(line),
            },
        }
        plain.push('\n');
    }
    plain
}
