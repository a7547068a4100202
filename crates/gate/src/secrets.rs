//! Finds the secrets that a change adds. One refuses it, so only near certainty counts.

use sayso_ledger::{find_credential, mask};

const SHORTEST: usize = 20;
/// Words of a path, each with or without an `s`.
const SAMPLES: [&str; 12] = [
    "test",
    "testdata",
    "conftest",
    "spec",
    "fixture",
    "example",
    "sample",
    "mock",
    "doc",
    "documentation",
    "md",
    "snap",
];

/// The number of each line that holds one, from 0, and what it holds.
pub fn find(path: &str, text: &str) -> Vec<(usize, &'static str)> {
    let lower = path.to_lowercase();
    let mut words = lower.split(|char: char| !char.is_alphanumeric());
    let is_sample = words.any(|word| SAMPLES.contains(&word.trim_end_matches('s')));
    let may_guess = !is_sample && !sayso_dependencies::is_lock_file(path);
    let sure = find_credential(text);
    let on_line = |line: &str| {
        sure.and_then(|_| find_credential(line))
            .or((may_guess && (holds_password(line) || holds_login(line))).then_some("a password or key"))
    };
    let mut found =
        Vec::from_iter(text.lines().enumerate().filter_map(|(number, line)| Some((number, on_line(line)?))));
    // A private key spans lines.
    let begins = || text.lines().position(|line| line.contains("PRIVATE KEY")).unwrap_or(0);
    found.extend(
        sure.filter(|kind| !found.iter().any(|(_, known)| known == kind)).map(|kind| (begins(), kind)),
    );
    found
}

/// A random word that the words before it show to be a secret.
fn holds_password(line: &str) -> bool {
    let mut random = line
        .split(|char: char| !char.is_ascii_alphanumeric() && !"+/".contains(char))
        .filter(|word| is_random(word))
        .take(8)
        .peekable();
    random.peek().is_some() && {
        let masked = mask(line);
        masked != line && random.any(|word| !masked.contains(word))
    }
}

/// A URL with a password that is no placeholder, for a host that is not a developer's own.
fn holds_login(line: &str) -> bool {
    let logins = line
        .split("://")
        .skip(1)
        .filter_map(|rest| rest.split(['/', ' ', '"', '\'']).next()?.split_once('@'));
    logins
        .filter(|(_, host)| host.contains('.') && !host.starts_with("127."))
        .filter_map(|(login, _)| login.split_once(':'))
        .any(|(_, password)| {
            password.len() >= 10
                && !password.contains(['$', '{', '<', '('])
                && [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase]
                    .iter()
                    .all(|is| password.as_bytes().iter().any(is))
        })
}

/// Names change between letters and digits, or cases, far less often.
fn is_random(word: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    word.len() >= SHORTEST
        && word.bytes().filter(u8::is_ascii_digit).count() >= 2
        && word.as_bytes().chunk_by(|a, b| kind(a) == kind(b)).count() * 5 >= word.len() * 2
        && !word.to_lowercase().contains("example")
}
