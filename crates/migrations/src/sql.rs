//! Reads SQL text into steps.
//!
//! `sqlparser` gives up on a whole file at the first clause that it does not know. So the text is cut into
//! statements, each is routed by its first words, and the parser is given the parts that decide a loss: each
//! change to a column, each type, the target of an `UPDATE` or `DELETE`, and what a copying `SELECT` takes.

mod alter;
mod call;
mod create;
mod cursor;
mod lex;
mod parse;
mod route;
mod rows;
mod split;
mod template;
mod write;

use std::collections::HashMap;

use sqlparser::tokenizer::Token;

use crate::step::Step;
use cursor::Cursor;

pub struct Statement {
    /// The same for two statements that differ only in spacing, comments and the case of keywords.
    pub key: String,
    pub steps: Vec<Step>,
}

/// A function or procedure that the file defines. It is read only once, however often it is called.
enum Routine {
    Defined(Vec<Token>),
    Called { has_steps: bool },
}

#[derive(Default)]
struct Reader {
    steps: Vec<Step>,
    routines: HashMap<String, Routine>,
    /// The bodies that the current statement has run. An edit to one of them is an edit to the statement.
    called: String,
    /// Whether an `IF` has been passed, after which a `CREATE` may not have run.
    is_conditional: bool,
    /// Whether a loop has been passed, after which an `INSERT` may run many times.
    is_looping: bool,
    is_migration: bool,
    depth: usize,
    /// The bytes that templates have given so far.
    filled: usize,
}

/// Outside a migration, sqlc's files and statements with parameters are an application's queries, and give nothing.
pub fn read(text: &str, is_migration: bool) -> Vec<Statement> {
    let is_sqlc = |line: &str| line.starts_with("-- name:") && line.contains(" :");
    if !is_migration && text.lines().any(is_sqlc) {
        return Vec::new();
    }
    let tokens = lex::tokens(text);
    let pieces = split::statements(&tokens);
    let mut reader = Reader { is_migration, ..Reader::default() };
    let read = |piece| {
        reader.statement(piece);
        Statement {
            key: cursor::text(piece) + &std::mem::take(&mut reader.called),
            steps: std::mem::take(&mut reader.steps),
        }
    };
    pieces.into_iter().filter(|piece| is_migration || !has_parameter(piece)).map(read).collect()
}

fn has_parameter(statement: &[Token]) -> bool {
    Cursor(statement).is_at("select insert update delete with")
        && statement.windows(2).any(|pair| match pair {
            [_, Token::Placeholder(mark)] => mark.chars().skip(1).all(|char| char.is_ascii_digit()),
            [Token::Eq | Token::LParen | Token::Comma, Token::Question | Token::Colon] => true,
            _ => false,
        })
}
