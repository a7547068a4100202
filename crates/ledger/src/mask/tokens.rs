//! Tokens that their issuers mark with a prefix.

use std::iter;

use super::{Span, contains, is_varied, rest, skip, slice};

/// What follows the prefix.
#[derive(Clone, Copy)]
enum Body {
    /// Letters, digits, `_` and `-`, after a prefix that nothing else uses.
    Any,
    /// The same, but the prefix also starts ordinary names, so it must not read as words.
    NotWords,
    /// Letters and digits alone, unlike `npm_config_cache`.
    Unbroken,
    /// Exactly 16 capitals and digits.
    Aws,
    /// Three parts joined by dots.
    Jwt,
}

struct Kind {
    prefixes: &'static [&'static str],
    body: Body,
    /// Its name and the shortest body of a real one. `None` for kinds that are common in test data.
    real: Option<(&'static str, usize)>,
}

const fn kind(prefixes: &'static [&'static str], body: Body, name: &'static str, shortest: usize) -> Kind {
    Kind { prefixes, body, real: Some((name, shortest)) }
}

const KINDS: &[Kind] = &[
    kind(&["ghp_", "gho_", "ghs_", "ghu_", "ghr_"], Body::Any, "a GitHub token", 36),
    kind(&["sayso_"], Body::NotWords, "a Sayso token", 60),
    kind(&["github_pat_"], Body::NotWords, "a GitHub token", 60),
    kind(&["glpat-", "glrt-", "gldt-", "glptt-"], Body::Any, "a GitLab token", 20),
    kind(&["sk-ant-"], Body::Any, "an Anthropic API key", 40),
    kind(&["sk-"], Body::NotWords, "an API key", 32),
    kind(&["sk_live_", "rk_live_"], Body::Any, "a Stripe key", 24),
    kind(
        &["xoxa-", "xoxb-", "xoxc-", "xoxd-", "xoxe-", "xoxp-", "xoxr-", "xoxs-"],
        Body::Any,
        "a Slack token",
        32,
    ),
    kind(&["AKIA", "ASIA"], Body::Aws, "an AWS access key", 16),
    kind(&["AIza"], Body::NotWords, "a Google API key", 35),
    kind(&["ya29.", "GOCSPX-"], Body::Any, "a Google token", 28),
    kind(&["npm_"], Body::Unbroken, "an npm token", 36),
    kind(&["pypi-"], Body::NotWords, "a PyPI token", 60),
    kind(&["hf_"], Body::Unbroken, "a Hugging Face token", 34),
    kind(&["dckr_pat_"], Body::Any, "a Docker token", 27),
    kind(&["dop_v1_"], Body::Unbroken, "a DigitalOcean token", 64),
    kind(&["shpat_"], Body::Unbroken, "a Shopify token", 32),
    kind(&["hvs."], Body::NotWords, "a Vault token", 24),
    kind(&["AGE-SECRET-KEY-"], Body::Unbroken, "a private key", 59),
    Kind { prefixes: &["sk_test_", "rk_test_", "whsec_", "xapp-"], body: Body::NotWords, real: None },
    Kind { prefixes: &["eyJ"], body: Body::Jwt, real: None },
];

/// Whether any prefix starts with a byte, which spares most words the table.
const STARTS_PREFIX: u128 = {
    let (mut bits, mut kinds) = (0, KINDS);
    while let [kind, others @ ..] = kinds {
        let mut prefixes = kind.prefixes;
        while let [prefix, others @ ..] = prefixes {
            if let [first, ..] = prefix.as_bytes() {
                bits |= 1 << *first;
            }
            prefixes = others;
        }
        kinds = others;
    }
    bits
};

const PLACEHOLDERS: [&str; 8] =
    ["example", "xxxxxx", "00000000", "placeholder", "redacted", "changeme", "your_", "your-"];

pub(super) fn secrets(text: &[u8]) -> Vec<Span> {
    tokens(text).map(|(span, ..)| span).collect()
}

pub(super) fn first_real(text: &[u8]) -> Option<&'static str> {
    tokens(text).find_map(|(_, kind, body)| {
        let (name, shortest) = kind.real?;
        let is_real = body.len() >= shortest
            && is_varied(body)
            && body.iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
            && !PLACEHOLDERS.iter().any(|word| contains(body, word));
        is_real.then_some(name)
    })
}

/// Each token, its kind and its body.
fn tokens(text: &[u8]) -> impl Iterator<Item = (Span, &'static Kind, &[u8])> {
    let mut at = 0;
    iter::from_fn(move || {
        while at < text.len() {
            let start = at;
            let Some((kind, prefix)) = prefix_at(text, start) else {
                at = next_word(text, start);
                continue;
            };
            // A body that does not fit is passed over all the same, which keeps the scan linear.
            at = kind.body.end(text, start + prefix);
            let body = slice(text, start + prefix..at);
            if kind.body.fits(body) {
                return Some((start..at, kind, body));
            }
        }
        None
    })
}

fn prefix_at(text: &[u8], at: usize) -> Option<(&'static Kind, usize)> {
    let text = rest(text, at);
    text.first().filter(|first| first.is_ascii() && STARTS_PREFIX >> **first & 1 == 1)?;
    KINDS.iter().find_map(|kind| {
        kind.prefixes
            .iter()
            .find(|prefix| text.starts_with(prefix.as_bytes()))
            .map(|prefix| (kind, prefix.len()))
    })
}

/// A token starts a word, also one that follows an escape such as `\n` or `%3D`.
fn next_word(text: &[u8], at: usize) -> usize {
    match rest(text, at) {
        [b'\\', b'n' | b'r' | b't', ..] => at + 2,
        [b'%', b'0'..=b'9', low, ..] if low.is_ascii_hexdigit() => at + 3,
        _ => skip(text, at, |byte| byte.is_ascii_alphanumeric()).max(at + 1),
    }
}

impl Body {
    fn end(self, text: &[u8], from: usize) -> usize {
        let part = |from| skip(text, from, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        match self {
            Self::Any | Self::NotWords => part(from),
            Self::Unbroken | Self::Aws => skip(text, from, |byte| byte.is_ascii_alphanumeric()),
            Self::Jwt => (0..2)
                .fold(part(from), |end, _| if text.get(end) == Some(&b'.') { part(end + 1) } else { end }),
        }
    }

    fn fits(self, body: &[u8]) -> bool {
        match self {
            Self::Any => body.len() >= 8,
            Self::NotWords => {
                let classes = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
                body.len() >= 12 && classes.iter().all(|class| body.iter().any(class))
                    || body.split(|byte| b"_-".contains(byte)).any(|word| word.len() >= 16)
            }
            Self::Unbroken => body.len() >= 20,
            Self::Aws => body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase),
            Self::Jwt => body.len() >= 20 && body.split(|&byte| byte == b'.').count() == 3,
        }
    }
}
