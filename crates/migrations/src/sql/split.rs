//! Cuts tokens into statements: at each `;`, and where a statement opens without one, as after `THEN` or in T-SQL.

use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, is_any, outside, string};

pub const VERBS: &str =
    "alter call create delete drop exec execute insert merge perform replace truncate update";
/// After one of these, a verb names an event, a right or a column.
const NOT_BEFORE_VERB: &str =
    "for do key or before after of grant revoke deny column add to rename table set";

pub fn statements(mut tokens: &[Token]) -> Vec<&[Token]> {
    let has_batches =
        tokens.windows(2).any(|pair| matches!(pair, [go, Token::SemiColon] if is_any(go, "go")));
    let mut statements = Vec::new();
    // A body that never ends is searched to the end of the file, which must happen only once.
    let mut do_bodies_end = true;
    while !tokens.is_empty() {
        let mut end = None;
        if do_bodies_end && routine(tokens).is_some() {
            end = routine_end(tokens, has_batches);
            do_bodies_end = end.is_some();
        }
        let end = end.unwrap_or_else(|| statement_end(tokens));
        statements.extend(tokens.split_off(..end).filter(|statement| !statement.is_empty()));
        tokens = tokens.strip_prefix(&[Token::SemiColon]).unwrap_or(tokens);
    }
    statements
}

/// What follows `CREATE FUNCTION`, or the same for a procedure, a trigger or a rule.
pub fn routine(tokens: &[Token]) -> Option<Cursor<'_>> {
    let mut cursor = Cursor(tokens);
    if !cursor.eat("create alter") {
        return None;
    }
    while cursor.eat("or replace alter temp temporary constraint event") {}
    if cursor.eat("definer") {
        let kind = cursor
            .0
            .iter()
            .take(8)
            .position(|token| is_any(token, "function procedure trigger view event"))?;
        cursor.0 = cursor.0.get(kind..)?;
    }
    cursor.eat("function procedure proc trigger rule").then_some(cursor)
}

fn routine_end(tokens: &[Token], has_batches: bool) -> Option<usize> {
    let mut depth = 0_usize;
    let mut is_quoted = false;
    for (at, token) in outside(tokens) {
        let (last, next) = neighbours(tokens, at);
        is_quoted |= is_any(last, "as") && string(token).is_some();
        if *token == Token::SemiColon && (is_any(next, "go") || depth == 0 && (is_quoted || !has_batches)) {
            return Some(at);
        }
        let is_keyword = *last != Token::Period && !is_any(last, "end");
        if is_keyword && is_any(token, "begin case") && !is_any(next, "tran transaction") {
            depth += 1;
        } else if *last != Token::Period && is_any(token, "end") && !is_any(next, "if loop while repeat") {
            depth = depth.saturating_sub(1);
        }
    }
    let last = outside(tokens).last().map(|(at, _)| at + 1);
    last.filter(|end| depth == 0 && *end == tokens.len())
}

fn statement_end(tokens: &[Token]) -> usize {
    let head = Cursor(tokens);
    let mut awaits_verb = head.is_at("with");
    let mut is_merge = head.is_at("merge");
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::SemiColon => return at,
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            _ if at == 0 || depth > 0 => {}
            _ if awaits_verb => {
                awaits_verb = !is_any(token, "select insert update delete merge");
                is_merge = is_any(token, "merge");
            }
            _ if is_any(token, VERBS) && opens(tokens, at, is_merge) => return at,
            _ if is_any(token, "select with") && is_any(neighbours(tokens, at).0, "begin loop then else") => {
                return at;
            }
            _ => {}
        }
    }
    tokens.len()
}

/// Whether the verb at `at` opens a statement.
fn opens(tokens: &[Token], at: usize, is_merge: bool) -> bool {
    let (head, verb) = (Cursor(tokens), Cursor(tokens.get(at..).unwrap_or_default()));
    let (last, next) = neighbours(tokens, at);
    if is_any(last, "then") && is_merge {
        return false;
    }
    if verb.is_at("alter drop") {
        let is_own_clause = head.is_at("alter") || is_any(last, "commit");
        return is_any(next, "table database schema sequence") && !is_any(last, "column")
            || !is_own_clause && !head.is_at("grant revoke");
    }
    if verb.is_at("delete") && is_any(next, "from") && !is_any(last, "of") || verb.is_at("replace") {
        return is_any(next, "from into") && !is_any(last, "or");
    }
    // `SET NOCOUNT ON` ends a statement, and `ON DELETE` does not.
    let is_event = is_any(last, "on") && !head.is_at("set") || is_any(last, NOT_BEFORE_VERB);
    let is_operand = matches!(last, Token::Comma | Token::Period | Token::Eq);
    let has_object = matches!(next, Token::Word(_)) || verb.is_at("exec execute");
    !is_event && !is_operand && has_object && !is_any(next, "partition partitions function procedure from")
        || verb.is_at("create") && routine(verb.0).is_some()
}

fn neighbours(tokens: &[Token], at: usize) -> (&Token, &Token) {
    let last = at.checked_sub(1).and_then(|at| tokens.get(at));
    (last.unwrap_or(&Token::EOF), tokens.get(at + 1).unwrap_or(&Token::EOF))
}
