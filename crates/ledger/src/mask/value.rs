//! How much of the text after a secret's name may be hidden.
//!
//! Never a blank, quote or operator: a quote that seems to open a value may close a string, and a quoted
//! string may be a script for `eval` or `ssh`.

use super::{MASK, Span, contains, looks_encoded, names, rest, skip, slice};

/// Settings and type names, which follow secret-looking names in configuration and code.
const NOT_SECRETS: &str = "true false null none nil yes no on off 0 1 str string include omit same-origin";

/// The first word of a value.
pub(super) struct Value {
    pub span: Span,
    /// Where the word ends, which is past `span` if it names a host.
    pub end: usize,
    pub quoted: bool,
    /// Whether it is a literal that may be masked.
    pub is_literal: bool,
}

/// Reads the value at `at`. Outside quotes of its own, any of `stops` ends it too.
pub(super) fn read(text: &[u8], at: usize, stops: &[u8]) -> Value {
    let start = after_quote(text, at);
    let quoted = start > at;
    let end = skip(text, start, |byte| !ends_word(byte) && (quoted || !stops.contains(&byte)));
    let word = slice(text, start..end);
    let whole = match slice(text, at..start).last() {
        Some(&quote) => slice(text, start..skip(text, start, |byte| byte != quote)),
        None => word,
    };
    let is_code = matches!(rest(text, end), [b'`', ..]) || !quoted && matches!(rest(text, end), [b'(', ..]);
    let is_literal = !is_code && !expands(whole) && could_be_secret(word);
    // A final `$` stays, as it may open the `$'...'` that follows.
    let word = word.strip_suffix(b"$").filter(|word| !word.ends_with(b"$")).unwrap_or(word);
    Value { span: start..start + before_host(word), end, quoted, is_literal }
}

/// Steps over one quote, which may be escaped inside another string.
pub(super) fn after_quote(text: &[u8], at: usize) -> usize {
    match rest(text, at) {
        [b'"' | b'\'', ..] => at + 1,
        [b'\\', b'"' | b'\'', ..] => at + 2,
        _ => at,
    }
}

pub(super) fn after_blanks(text: &[u8], at: usize) -> usize {
    skip(text, at, |byte| is_blank(&byte))
}

pub(super) fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn ends_word(byte: u8) -> bool {
    byte <= b' '
        || matches!(byte, b';' | b'|' | b'&' | b'<' | b'>' | b'(' | b')' | b'"' | b'\'' | b'`' | b'\\')
}

/// Whether the text holds a variable or a command substitution. `pa$$word$` holds neither.
fn expands(mut text: &[u8]) -> bool {
    loop {
        text = match text {
            [] | [b'$'] => return false,
            [b'$', b'$', after @ ..] if !after.starts_with(b"(") => after,
            [b'$' | b'`', ..] => return true,
            [_, after @ ..] => after,
        }
    }
}

pub(super) fn could_be_secret(word: &[u8]) -> bool {
    let is_path = match word {
        [b'/', ..] => !looks_encoded(word),
        _ => word.starts_with(b"./") || word.starts_with(b"~/") || contains(word, "../"),
    };
    let is_structure =
        matches!(word, [b'=' | b'{' | b'[' | b'@' | b',' | b':', ..]) && !word.starts_with(MASK.as_bytes());
    let has_content = word.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    has_content && !is_path && !is_structure && !contains(word, "://") && !names::is_any(word, NOT_SECRETS)
}

/// The length of the word without a final `@host`, which says where something is sent.
fn before_host(word: &[u8]) -> usize {
    let at_sign = word.iter().position(|&byte| byte == b'@');
    at_sign.filter(|&at| rest(word, at).iter().any(|byte| b".:".contains(byte))).unwrap_or(word.len())
}

/// Tells a token from a user's name, which has few changes of case and keeps its digits together.
/// It has no dots, so the decoy in `https://good.example@evil.example` stays.
pub(super) fn is_token(user: &[u8]) -> bool {
    let changes = user.iter().zip(rest(user, 1)).filter(|(left, right)| {
        left.is_ascii_digit() && right.is_ascii_alphabetic()
            || left.is_ascii_lowercase() && right.is_ascii_uppercase()
    });
    user.len() >= 20
        && user.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
        && (changes.count() >= 4 || user.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-'))
}

/// The password in `user:password`, if it is a literal.
pub(super) fn password_in(text: &[u8], login: Span) -> Option<Span> {
    let start = login.start + slice(text, login.clone()).iter().position(|&byte| byte == b':')? + 1;
    let in_expansion =
        slice(text, login.start..start).iter().rfind(|byte| b"{}".contains(byte)) == Some(&b'{');
    let password = slice(text, start..login.end);
    let is_literal =
        !password.is_empty() && !expands(password) && !matches!(text.get(login.end), Some(b'`' | b'('));
    (is_literal && !in_expansion).then_some(start..login.end)
}
