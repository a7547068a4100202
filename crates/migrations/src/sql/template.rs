//! Procedures that only fill their arguments into a text with `replace` and execute it.

use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, string};
use super::lex;

const DEEPEST: usize = 8;
/// Of one filled text, and of all that a file's calls make.
pub const MOST_BYTES: usize = 4 << 20;

/// The SQL that a call runs. With no other statement in the body, nothing can have changed a parameter.
pub fn filled(mut definition: Cursor<'_>, arguments: Cursor<'_>) -> Option<String> {
    let parameters = definition.group()?.items().map(|mut parameter| parameter.word());
    let bound = Vec::from_iter(parameters.zip(arguments.items().map(|argument| value(argument, &[], 0))));
    definition.until("as");
    let body = lex::tokens(string(definition.0.get(1)?)?);
    let mut statements = body.split(|token| *token == Token::SemiColon).filter(|tokens| !tokens.is_empty());
    let (mut first, last) = (Cursor(statements.next()?), statements.next()?);
    let is_all = last.len() == 1 && Cursor(last).is_at("end") && statements.next().is_none();
    (is_all && first.eat_phrase("begin execute")).then(|| value(first, &bound, 0))?
}

fn value(
    mut expression: Cursor<'_>,
    bound: &[(Option<&str>, Option<String>)],
    depth: usize,
) -> Option<String> {
    if let [only] = expression.0 {
        let Token::Word(word) = only else { return string(only).map(str::to_owned) };
        let is_meant = |name: &str| word.quote_style.is_none() && name.eq_ignore_ascii_case(&word.value);
        return bound.iter().find(|(name, _)| name.is_some_and(is_meant))?.1.clone();
    }
    let is_replace = depth < DEEPEST && expression.eat("replace");
    let parts = expression.group().filter(|_| is_replace && expression.0.is_empty())?.items();
    let [text, old, new] = &parts.map(|part| value(part, bound, depth + 1)).collect::<Option<Vec<_>>>()?[..]
    else {
        return None;
    };
    (!old.is_empty() && text.matches(old).count() * new.len() <= MOST_BYTES).then(|| text.replace(old, new))
}
