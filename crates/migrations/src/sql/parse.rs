//! Runs the parser on a few tokens, in each dialect in turn.

use sqlparser::ast::{Ident, ObjectName};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, plain_name};
use super::lex::DIALECTS;
use crate::types::Type;

/// The parser backtracks, so depth costs time as well as stack.
const DEEPEST: usize = 16;
/// The recursion limit does not count a chain such as `1 + 1 + …`, whose tree is dropped by recursion.
const MOST_TOKENS: usize = 4000;

type Rule<T> = fn(&mut Parser<'static>) -> Result<T, ParserError>;

/// Fails if a token is left over, apart from the `END` of a T-SQL block.
pub fn whole<T>(tokens: Cursor<'_>, rule: Rule<T>) -> Option<T> {
    each(tokens, rule)
        .find(|(_, rest)| rest.0.is_empty() || rest.0.len() == 1 && rest.is_at("end"))
        .map(|(parsed, _)| parsed)
}

/// The type that opens `tokens`.
pub fn data_type(tokens: Cursor<'_>) -> Option<Type> {
    // SQLite's columns need no type.
    if tokens.is_at("not null primary unique default references check collate constraint as") {
        return None;
    }
    each(tokens, Parser::parse_data_type).next().map(|(kind, _)| Type::new(&kind.to_string(), false))
}

fn each<T>(tokens: Cursor<'_>, rule: Rule<T>) -> impl Iterator<Item = (T, Cursor<'_>)> {
    DIALECTS.into_iter().filter(move |_| tokens.0.len() <= MOST_TOKENS).filter_map(move |dialect| {
        let mut parser = Parser::new(dialect).with_recursion_limit(DEEPEST).with_tokens(tokens.0.to_vec());
        let parsed = rule(&mut parser).ok()?;
        let is_done = parser.peek_token_ref().token == Token::EOF;
        Some((parsed, Cursor(tokens.0.get(parser.index()..).filter(|_| !is_done).unwrap_or_default())))
    })
}

pub fn parts(name: &ObjectName) -> Vec<&str> {
    name.0.iter().filter_map(|part| part.as_ident()).map(|Ident { value, .. }| value.as_str()).collect()
}

pub fn name(name: &ObjectName) -> String {
    plain_name(&parts(name).join("."))
}
