//! `set NAME value`, as in `aws configure set` and `npm config set`. Prose says "set token expiry" too.

use super::value::{self, after_blanks, after_quote, is_blank};
use super::{Span, names, rest, slice};

/// The secret at `at`, if `name` ends the secret-looking word after a `set`.
pub(super) fn secret(text: &[u8], name: Span, at: usize) -> Option<Span> {
    // The whole name may hold a registry or a profile: `//host/:_authToken`.
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./:@".contains(byte);
    let (before, whole_name) = split_end(slice(text, 0..name.end), in_name);
    let (before, gap) = split_end(before, |byte| b" \t\"'".contains(byte));
    let (before, verb) = split_end(before, in_name);
    if verb != b"set" || !gap.first().is_some_and(is_blank) || !names::is_secret(slice(text, name)) {
        return None;
    }
    let value = value::read(text, at, b"");
    let word = slice(text, value.span.clone());
    if !value.is_literal || word.starts_with(b"-") || word.starts_with(b"#") || names::is_scheme(word) {
        return None;
    }
    let (_, group) = split_end(split_end(before, is_blank).0, in_name);
    let is_prose = || {
        let is_plain = |word: &[u8]| word.iter().all(u8::is_ascii_alphabetic);
        let after = rest(text, after_blanks(text, after_quote(text, value.end)));
        let goes_on = after.first().is_some_and(u8::is_ascii_alphabetic);
        let word = split_end(word, |byte| b".,:!?".contains(byte)).0;
        let ends_string = matches!(text.get(value.end), Some(b'"' | b'\''));
        !value.quoted && is_plain(word) && (goes_on || ends_string || is_plain(whole_name))
    };
    (names::is_any(group, "config configure") || !is_prose()).then_some(value.span)
}

/// Splits off the final run of bytes that satisfy `within`.
fn split_end(text: &[u8], within: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().rposition(|byte| !within(byte)).map_or(0, |last| last + 1))
}
