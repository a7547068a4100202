//! Webhook URLs, whose path is their password.
//!
//! The host and the ids before the secret stay, as they say where a message is sent.

use super::{Span, names, rest, skip, slice};

const SLACK: &str = "hooks.slack.com hooks.slack-gov.com";
const DISCORD: &str = "discord.com discordapp.com canary.discord.com ptb.discord.com";
/// Real secrets have 18 characters or more; `YOUR_TOKEN` has fewer.
const SHORTEST: usize = 16;

pub(super) fn secrets(text: &[u8]) -> Vec<Span> {
    let separators = text.windows(3).enumerate().filter(|(_, window)| window == b"://");
    separators.filter_map(|(at, _)| secret(text, at + 3)).collect()
}

/// Reads no further than the next colon, which keeps the scan linear.
fn secret(text: &[u8], host: usize) -> Option<Span> {
    let in_id = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let segment = |at: usize| (text.get(at) == Some(&b'/')).then(|| at + 1..skip(text, at + 1, in_id));
    let path = skip(text, host, |byte| in_id(byte) || byte == b'.');
    let (host, mut last) = (slice(text, host..path), segment(path)?);
    let ids = match slice(text, last.clone()) {
        b"services" | b"triggers" if names::is_any(host, SLACK) => 2,
        b"workflows" if names::is_any(host, SLACK) => 3,
        b"api" if names::is_any(host, DISCORD) => {
            if rest(text, last.end).starts_with(b"/v") {
                last = segment(last.end)?;
            }
            last = segment(last.end).filter(|name| slice(text, name.clone()) == b"webhooks")?;
            1
        }
        _ => return None,
    };
    (0..=ids).try_fold(last, |last, _| segment(last.end)).filter(|secret| secret.len() >= SHORTEST)
}
