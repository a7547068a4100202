//! How a program uses `ARGV`, `ARGC` and `ENVIRON`, judged by the tokens on either side of the name.

use super::token::Token::{self, Mark, Name, Text};

/// The longest subscript that is looked past, which keeps nested ones from taking quadratic time.
const MAX_SUBSCRIPT: usize = 32;

pub fn environment_name(after: &[Token]) -> String {
    match after {
        [Mark("["), Text(Some(name)), Mark("]"), ..] => name.clone(),
        _ => "*".to_owned(),
    }
}

/// Whether this use certainly leaves the variable as it is.
pub fn is_read(before: &[Token], after: &[Token]) -> bool {
    let Some(rest) = past_subscript(after) else { return false };
    let is_element = rest.len() < after.len();
    // Some awks assign through parentheses, so those are looked past.
    let previous = before.iter().rev().find(|token| **token != Mark("("));
    let next = rest.iter().find(|token| **token != Mark(")"));
    let passed_whole = !is_element
        && matches!((before, rest), ([.., Mark("(" | ",")], [Mark("," | ")"), ..]))
        && previous != Some(&Name("length"));
    let assigned = matches!(previous, Some(Mark("++" | "--") | Name("delete" | "getline")))
        || matches!(
            next,
            Some(Mark("=" | "+=" | "-=" | "*=" | "/=" | "%=" | "^=" | "**=" | "++" | "--") | Name("in"))
        );
    !passed_whole && !assigned
}

fn past_subscript<'t, 'a>(after: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    if after.first() != Some(&Mark("[")) {
        return Some(after);
    }
    let mut depth = 0;
    let close = after.iter().take(MAX_SUBSCRIPT).position(|token| {
        depth += i32::from(*token == Mark("[")) - i32::from(*token == Mark("]"));
        depth == 0
    })?;
    after.get(close + 1..)
}
