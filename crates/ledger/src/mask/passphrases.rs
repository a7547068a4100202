//! The one place where blanks and operators may be masked: `NAME='two words'` before a command.
//!
//! Reading stops at any syntax that would make it unsure where commands and quotes begin.

use super::value::could_be_secret;
use super::{MASK, Span, names, rest, skip, slice};

pub(super) fn secrets(text: &[u8]) -> Vec<Span> {
    let mut spans = Vec::new();
    // With any expansion, a variable's value could be run.
    if text.iter().any(|byte| b"$`".contains(byte)) {
        return spans;
    }
    let (mut at, mut before_command) = (0, true);
    loop {
        let end = skip(text, at, |byte| !b" \t\n;|&'\"\\#<>(){}".contains(&byte));
        let word = slice(text, at..end);
        let name = skip(word, 0, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let assigns = name > 0 && word.get(name) == Some(&b'=');
        before_command &= assigns || matches!(word, b"" | b"export" | b"env");
        at = match rest(text, end) {
            [b' ' | b'\t', ..] => end + 1,
            [b'\n' | b';' | b'|' | b'&', ..] => {
                before_command = true;
                end + 1
            }
            [quote @ (b'"' | b'\''), ..] => {
                let close = skip(text, end + 1, |byte| byte != *quote && byte != b'\\');
                let ends_word = matches!(text.get(close + 1), None | Some(b' ' | b'\n' | b';' | b'|' | b'&'));
                if text.get(close) != Some(quote) || !ends_word {
                    return spans;
                }
                before_command &= assigns;
                let value = slice(text, end + 1..close);
                let is_secret = word.len() == name + 1 && names::is_secret(slice(word, 0..name));
                // Over several lines it is a document, such as a private key, whose markers should stay.
                let is_phrase = could_be_secret(value) && !value.contains(&b'\n') && value != MASK.as_bytes();
                if before_command && is_secret && is_phrase {
                    spans.push(end + 1..close);
                }
                close + 1
            }
            _ => return spans,
        }
    }
}
