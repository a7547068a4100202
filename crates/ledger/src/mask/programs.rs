//! Short flags that take a password in one program and something harmless in the next.

use super::value::{self, after_blanks, after_quote, ends_word};
use super::{Span, rest, skip, slice};

#[derive(Clone, Copy)]
pub(super) enum Program {
    /// `-u user:password`
    Curl,
    /// `-pPASSWORD`; a separate word is the database.
    Mysql,
    /// This flag, then the password.
    Flag(&'static [u8]),
    /// `gh secret set`, with `-b` or `--body`.
    SecretSet,
}

impl Program {
    /// The program that `word` names, given the arguments `after` it.
    pub fn named(word: &[u8], after: &[u8]) -> Option<Self> {
        let subcommand = || slice(after, 0..skip(after, 0, |byte| !ends_word(byte)));
        match word {
            b"secret" if subcommand() == b"set" => Some(Self::SecretSet),
            b"twine" if matches!(subcommand(), b"upload" | b"register") => Some(Self::Flag(b"-p")),
            b"curl" => Some(Self::Curl),
            b"mysql" | b"mysqldump" | b"mysqladmin" | b"mysqlimport" | b"mariadb" | b"mariadb-dump" => {
                Some(Self::Mysql)
            }
            b"sshpass" | b"login" | b"mongosh" | b"mongodump" | b"mongorestore" => Some(Self::Flag(b"-p")),
            b"redis-cli" => Some(Self::Flag(b"-a")),
            _ => None,
        }
    }

    /// The password that `flag` introduces, and where reading should go on. `None` for any other flag.
    pub fn password(self, text: &[u8], flag: Span) -> Option<(Option<Span>, usize)> {
        let word = slice(text, flag.clone());
        let after = |end: usize| if text.get(end) == Some(&b'=') { end + 1 } else { after_blanks(text, end) };
        let start = match (self, word) {
            (Self::Curl, _) => return login(text, flag),
            (Self::Mysql, [b'-', b'p', ..]) => flag.start + 2,
            (Self::Flag(name), _) if word.starts_with(name) => after(flag.start + name.len()),
            (Self::SecretSet, b"--body") => after(flag.end),
            (Self::SecretSet, [b'-', b'b', ..]) => after(flag.start + 2),
            _ => return None,
        };
        let value = value::read(text, start, b"");
        let word = slice(text, value.span.clone());
        // As in `docker run --name mysql -p3306:3306`.
        let is_ports = word.contains(&b':') && word.iter().all(|byte| b"0123456789.:".contains(byte));
        let is_password = value.is_literal && !is_ports && !word.starts_with(b"-");
        Some((is_password.then_some(value.span), value.end))
    }
}

fn login(text: &[u8], flag: Span) -> Option<(Option<Span>, usize)> {
    let start = match slice(text, flag.clone()) {
        b"--user" | b"--proxy-user" => flag.end + usize::from(text.get(flag.end) == Some(&b'=')),
        [b'-', b'u' | b'U', ..] => flag.start + 2,
        [b'-', switches @ .., b'u'] if switches.iter().all(|switch| b"sSfLkivI".contains(switch)) => flag.end,
        _ => return None,
    };
    let start = after_quote(text, after_blanks(text, start));
    let end = skip(text, start, |byte| !ends_word(byte));
    Some((value::password_in(text, start..end), end))
}

/// Where the simple command that goes on at `at` ends.
pub(super) fn command_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = match rest(text, at) {
            [] | [b';' | b'|' | b'&' | b'\n', ..] => return at,
            [b'\\', ..] => at + 2,
            [quote @ (b'"' | b'\''), ..] => skip(text, at + 1, |byte| byte != *quote) + 1,
            _ => at + 1,
        }
    }
}
