//! Private keys in PEM armour.
//!
//! Only encoded lines are taken for the key, so a command cannot hide between the markers.

use super::{Span, contains, is_base64, is_varied, looks_encoded, rest, skip, slice};

const BEGIN: &[u8] = b"-----BEGIN ";
const HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
/// The body of the shortest key, Ed25519 in PKCS#8.
const SHORTEST_BODY: usize = 64;

pub(super) fn secrets(text: &[u8]) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some(offset) = rest(text, at).windows(BEGIN.len()).position(|window| window == BEGIN) {
        let label = at + offset + BEGIN.len();
        at = skip(text, label, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
        if contains(slice(text, label..at), "PRIVATE KEY") && rest(text, at).starts_with(b"-----") {
            at = body(text, at + 5, &mut spans);
        }
    }
    spans
}

pub(super) fn holds_key(text: &[u8]) -> bool {
    let body: Vec<u8> = secrets(text).into_iter().flat_map(|span| slice(text, span)).copied().collect();
    body.len() >= SHORTEST_BODY && is_varied(&body)
}

/// Adds the encoded lines from `at` to `spans`, and gives where they end.
fn body(text: &[u8], mut at: usize, spans: &mut Vec<Span>) -> usize {
    let mut started = false;
    loop {
        let (start, quoted) = next_line(text, at);
        if !started && HEADERS.iter().any(|header| rest(text, start).starts_with(header.as_bytes())) {
            at = skip(text, start, |byte| !b"\n\\".contains(&byte) && byte != b'-');
            // The dashes of a cipher's name belong to the header; those of another marker do not.
            while text.get(at) == Some(&b'-') && text.get(at + 1) != Some(&b'-') {
                at = skip(text, at + 1, |byte| !b"\n\\-".contains(&byte));
            }
            continue;
        }
        let end = skip(text, start, is_base64);
        let line = slice(text, start..end);
        // A short last line could be a command's name, unless it is padded.
        if !(looks_encoded(line) || started && line.ends_with(b"=")) {
            return at;
        }
        match spans.last_mut() {
            Some(span) if started && !quoted => span.end = end,
            _ => spans.push(start..end),
        }
        (at, started) = (end, true);
    }
}

/// Steps over line breaks, real or escaped, and says whether source code's quotes lay among them.
fn next_line(text: &[u8], mut at: usize) -> (usize, bool) {
    let mut quoted = false;
    loop {
        match rest(text, at) {
            [b'\\', b'n' | b'r', ..] => at += 2,
            [b' ' | b'\t' | b'\r' | b'\n' | b'\\', ..] => at += 1,
            [b'"' | b'\'' | b',', ..] | [b'+', b' ' | b'\n', ..] => (at, quoted) = (at + 1, true),
            _ => return (at, quoted),
        }
    }
}
