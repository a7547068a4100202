//! Finding secrets in text, in linear time.
//!
//! A secret is known by its own shape (`tokens`, `pem`, `webhooks`) or by what stands before it (`context`,
//! `passphrases`).
//! A person approves what they read, so where hiding a secret could hide what a command does, the text stays.

mod context;
mod names;
mod passphrases;
mod pem;
mod programs;
mod settings;
mod tokens;
mod value;
mod webhooks;

use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "[masked]";

/// Byte offsets into the text. Both ends lie next to ASCII, so they are on character boundaries.
type Span = Range<usize>;

/// Replaces the tokens, passwords and private keys in command text with `[masked]`.
pub fn mask(text: &str) -> Cow<'_, str> {
    let finders = [pem::secrets, webhooks::secrets, tokens::secrets, context::secrets, passphrases::secrets];
    finders.iter().fold(Cow::Borrowed(text), |text, find| match find(text.as_bytes()) {
        spans if spans.is_empty() => text,
        spans => Cow::Owned(replace(&text, &spans)),
    })
}

/// Names a credential that `text` almost surely holds, such as "a private key". Placeholders do not count.
pub fn find_credential(text: &str) -> Option<&'static str> {
    let text = text.as_bytes();
    if pem::holds_key(text) { Some("a private key") } else { tokens::first_real(text) }
}

fn replace(text: &str, spans: &[Span]) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        masked.extend([text.get(done..span.start).unwrap_or_default(), MASK]);
        done = span.end;
    }
    masked + text.get(done..).unwrap_or_default()
}

fn rest(text: &[u8], from: usize) -> &[u8] {
    text.get(from..).unwrap_or_default()
}

fn slice(text: &[u8], span: Span) -> &[u8] {
    text.get(span).unwrap_or_default()
}

/// Where the run of bytes from `from` that satisfy `within` ends.
fn skip(text: &[u8], from: usize, within: impl Fn(u8) -> bool) -> usize {
    from + rest(text, from).iter().take_while(|&&byte| within(byte)).count()
}

fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// Tells encoded bytes from a word or a path, which have few capitals or many slashes.
fn looks_encoded(text: &[u8]) -> bool {
    let count = |wanted: fn(&u8) -> bool| text.iter().filter(|byte| wanted(byte)).count();
    text.len() >= 16
        && text.iter().all(|&byte| is_base64(byte))
        && count(u8::is_ascii_uppercase) * 7 >= text.len()
        && count(|&byte| byte == b'/') * 6 <= text.len()
}

/// Rules out filler such as `xxxxxxxx` or `abababab`.
fn is_varied(text: &[u8]) -> bool {
    text.iter().fold(0_u128, |seen, byte| seen | 1 << (byte & 127)).count_ones() >= 8
}
