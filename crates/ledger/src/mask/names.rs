//! Which names of variables, fields, headers and flags announce a secret.
//!
//! A name is judged by how it ends, so `TOKEN_FILE`, `PASSWORD_COMMAND` and `max_tokens` are ordinary.

const ENDINGS: &str = "token secret password passwd passphrase credential credentials authorization apikey \
    sshpass secret_key_base _pass -pass _pwd -pwd _auth _pat";
/// What makes a name that ends in `key` a secret.
const SECRET_KEYS: &str = "api secret private access auth account client app master signing encryption license \
    subscription session admin service deploy";
/// What makes a variable that ends in `_KEY` ordinary.
const ORDINARY_KEYS: &str = "public pub primary foreign sort cache partition object idempotency";
/// Secrets only as the whole name of a URL's parameter.
const PARAMETERS: &str = "key sig signature x-amz-signature x-goog-signature auth pass pwd jwt";
/// How flags that take no value start: `--no-password`, `--with-token`.
const SWITCHES: &str = "no- ask- show- with- use- prompt- print- skip- allow- reset-";
const SCHEMES: &str = "bearer basic token digest negotiate ntlm bot apikey api-key key oauth";

pub(super) fn is_secret(name: &[u8]) -> bool {
    let name = trim_end(name, |byte| byte.is_ascii_digit() || byte == b'_');
    let Some(kind) = strip_ending(name, "key") else { return ends_with_any(name, ENDINGS) };
    let is_variable = kind.ends_with(b"_") && !name.iter().any(u8::is_ascii_lowercase);
    let kind = trim_end(kind, |byte| b"_-.".contains(&byte));
    ends_with_any(kind, SECRET_KEYS) || is_variable && !ends_with_any(kind, ORDINARY_KEYS)
}

pub(super) fn is_secret_parameter(name: &[u8]) -> bool {
    is_any(name, PARAMETERS) || is_secret(name)
}

/// Whether the word after this flag is a secret.
pub(super) fn is_secret_flag(flag: &[u8]) -> bool {
    let Some(name) = flag.strip_prefix(b"--").or(flag.strip_prefix(b"-")) else { return false };
    is_secret(flag) && !SWITCHES.split(' ').any(|start| name.starts_with(start.as_bytes()))
}

pub(super) fn is_cookie(name: &[u8]) -> bool {
    is_any(name, "cookie set-cookie --cookie")
}

/// Whether the word names a way to authenticate, which stays readable before its secret.
pub(super) fn is_scheme(word: &[u8]) -> bool {
    is_any(word, SCHEMES)
}

pub(super) fn is_any(word: &[u8], list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|item| word.eq_ignore_ascii_case(item))
}

fn ends_with_any(name: &[u8], list: &str) -> bool {
    list.split(' ').any(|ending| strip_ending(name, ending).is_some())
}

fn strip_ending<'a>(name: &'a [u8], ending: &str) -> Option<&'a [u8]> {
    let (start, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending.as_bytes()).then_some(start)
}

fn trim_end(mut name: &[u8], unwanted: fn(u8) -> bool) -> &[u8] {
    while let [start @ .., last] = name
        && unwanted(*last)
    {
        name = start;
    }
    name
}
