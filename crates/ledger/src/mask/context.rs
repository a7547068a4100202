//! Secrets known by what stands before them: a name, a header, a flag or a URL's user.
//!
//! One pass over the words. Each rule moves past what it has read, masked or not, so time is linear.

use super::programs::{Program, command_end};
use super::value::{self, Value, after_blanks, after_quote, ends_word};
use super::{MASK, Span, contains, names, rest, settings, skip, slice};

pub(super) fn secrets(text: &[u8]) -> Vec<Span> {
    let mut scan = Scan { text, at: 0, program: None, command_end: 0, spans: Vec::new() };
    while scan.at < text.len() {
        let start = skip(text, scan.at, |byte| !in_name(byte));
        scan.at = skip(text, start, in_name);
        // The letter of an escaped line break is no part of the name after it.
        let escaped = matches!(rest(text, start.saturating_sub(1)), [b'\\', b'n', ..]);
        scan.word(start + usize::from(escaped && start > 0)..scan.at);
    }
    scan.spans
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

struct Scan<'a> {
    text: &'a [u8],
    at: usize,
    /// The program whose short flags apply, up to `command_end`.
    program: Option<Program>,
    command_end: usize,
    spans: Vec<Span>,
}

impl Scan<'_> {
    fn word(&mut self, span: Span) {
        let text = self.text;
        let (before, word) = (slice(text, 0..span.start), slice(text, span.clone()));
        if word.starts_with(b"-")
            && before.last().is_some_and(u8::is_ascii_whitespace)
            && self.short_flag(&span)
        {
            return;
        }
        let quoted_end = after_quote(text, span.end);
        let separator = after_blanks(text, quoted_end);
        let touches = separator == span.end;
        if separator > quoted_end
            && let Some(secret) = settings::secret(text, span.clone(), separator)
        {
            return self.take(Some(secret.clone()), secret.end);
        }
        match rest(text, separator) {
            _ if before.ends_with(b"$") => {}
            [b':', b'/', b'/', ..] if touches => self.url(word, separator + 3),
            [b'=', ..] if touches => self.assignment(before, word, separator + 1),
            [b'=' | b':', ..] if names::is_cookie(word) => self.cookies(after_blanks(text, separator + 1)),
            [b'=' | b':', ..] if names::is_secret(word) => self.field(before, word, separator),
            _ if after_blanks(text, span.end) > span.end => self.before_blank(word, separator),
            _ => {}
        }
    }

    fn take(&mut self, span: Option<Span>, end: usize) {
        self.spans.extend(span.filter(|span| slice(self.text, span.clone()) != MASK.as_bytes()));
        self.at = self.at.max(end);
    }

    fn take_value(&mut self, value: Value) {
        self.take(value.is_literal.then_some(value.span), value.end);
    }

    fn take_named(&mut self, name: &[u8], mut value: Value) {
        // Docker's `--secret id=npm,src=FILE` says which file is read.
        let starts_with = |key: &&str| rest(self.text, value.span.start).starts_with(key.as_bytes());
        value.is_literal &=
            name != b"--secret" || !["id=", "src=", "source=", "type="].iter().any(starts_with);
        self.take_value(value);
    }

    fn short_flag(&mut self, flag: &Span) -> bool {
        let program = self.program.filter(|_| flag.start < self.command_end);
        let Some((password, end)) = program.and_then(|program| program.password(self.text, flag.clone()))
        else {
            return false;
        };
        self.take(password, end);
        // The next `-p` in `sshpass -p X ssh -p 22` is another program's.
        self.program.take_if(|program| matches!(program, Program::Flag(_) | Program::SecretSet));
        true
    }

    /// `scheme://user:password@host` and `https://token@host`
    fn url(&mut self, scheme: &[u8], start: usize) {
        let end = skip(self.text, start, |byte| !ends_word(byte) && !b"/?#".contains(&byte));
        if let Some(length) = slice(self.text, start..end).iter().rposition(|&byte| byte == b'@') {
            let user = start..skip(self.text, start, |byte| byte != b':' && byte != b'@');
            // Elsewhere, as over SSH, even a random-looking user is only an account.
            if names::is_any(scheme, "http https") && value::is_token(slice(self.text, user.clone())) {
                self.take(Some(user.clone()), user.end);
            }
            self.take(value::password_in(self.text, start..start + length), start + length);
        }
    }

    /// `NAME=value`, `--flag=value` and `?parameter=value`
    fn assignment(&mut self, before: &[u8], name: &[u8], at: usize) {
        let (is_secret, stops): (bool, &[u8]) = match before.last() {
            Some(b'?' | b'&') => (names::is_secret_parameter(name), b"#"),
            // Part of a path, or of a `sed` script.
            Some(b'/') => (names::is_secret(name), b"/"),
            _ => (names::is_secret(name), b",}"),
        };
        if is_secret {
            self.take_named(name, value::read(self.text, at, stops));
        } else if names::is_cookie(name) {
            self.cookies(at);
        }
    }

    /// `"name": "value"`, `name = "value"`, a line of YAML or a header. Prose has colons too.
    fn field(&mut self, before: &[u8], name: &[u8], separator: usize) {
        let text = self.text;
        let start = after_blanks(text, separator + 1);
        let value = value::read(text, start, b"");
        let credentials = after_blanks(text, value.span.end);
        if names::is_scheme(slice(text, value.span.clone())) && credentials > value.span.end {
            return self.take_value(value::read(text, credentials, b""));
        }
        let opens =
            matches!(before.iter().rfind(|byte| !b" \t-".contains(byte)), None | Some(b'\n' | b'"' | b'\''))
                || before.ends_with(b"\\n")
                || before.ends_with(b"-H ");
        let closes = matches!(text.get(value.span.end), None | Some(b'\n' | b'\r' | b'"' | b'\'' | b'\\'));
        let is_header = names::is_any(name, "authorization x-api-key x-auth-token private-token");
        let is_spaced = start > separator + 1;
        if value.quoted || opens && (is_header || closes && is_spaced) {
            self.take_value(value);
        } else {
            // The value's last word may be a name, a flag or a program.
            let length = slice(text, value.span.start..value.end).iter().rposition(|&byte| !in_name(byte));
            self.at = value.span.start + length.unwrap_or(0);
        }
    }

    /// `--flag value`, `Bearer value`, or a program's name.
    fn before_blank(&mut self, word: &[u8], next: usize) {
        if word == b"--cookie" {
            self.cookies(next);
        } else if word.starts_with(b"-") && names::is_secret_flag(word) {
            if self.text.get(next) != Some(&b'-') {
                self.take_named(word, value::read(self.text, next, b""));
            }
        } else if word.eq_ignore_ascii_case(b"bearer") {
            let value = value::read(self.text, next, b",");
            let token = slice(self.text, value.span.clone());
            // Not the prose of "Bearer tokens", nor a word that an earlier masking made longer.
            let is_token = token.len() >= 20 || token.len() >= 6 && token.iter().any(u8::is_ascii_digit);
            if token.starts_with(MASK.as_bytes()) || is_token && !contains(token, MASK) {
                self.take_value(value);
            }
        } else if let Some(program) = Program::named(word, rest(self.text, next)) {
            self.program = Some(program);
            if next >= self.command_end {
                self.command_end = command_end(self.text, next);
            }
        }
    }

    /// `a=value; b=value`, keeping the names and the semicolons.
    fn cookies(&mut self, at: usize) {
        let mut name = after_quote(self.text, at);
        loop {
            let equals = skip(self.text, name, in_name);
            if equals == name || self.text.get(equals) != Some(&b'=') {
                return;
            }
            self.take_value(value::read(self.text, equals + 1, b""));
            if self.text.get(self.at) != Some(&b';') {
                return;
            }
            name = after_blanks(self.text, self.at + 1);
        }
    }
}
