//! File names in headers: C quoting and timestamps.

use super::unclear;
use crate::Unclear;
use crate::scanner::Scanner;

/// Reads what follows `---` or `+++`. `None` is `/dev/null`.
pub fn in_header(text: &str) -> Result<Option<String>, Unclear> {
    let text = text.trim_start();
    let name = if text.starts_with('"') {
        unquote(&mut Scanner::new(text))?
    } else if let Some((name, _)) = text.split_once('\t') {
        name.trim_end_matches(' ').to_owned()
    } else {
        // With no tab, `patch` ends the name at a space, and git only at a timestamp.
        let (name, rest) = text.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((text, ""));
        if !is_timestamp(rest.trim()) {
            return unclear("has a file name with a space and no tab after it");
        }
        name.to_owned()
    };
    match name.as_str() {
        "" => unclear("has an empty file name"),
        "/dev/null" => Ok(None),
        _ => Ok(Some(name)),
    }
}

/// Nothing at all, or such as `2024-01-31 12:00:00.5 +0100`.
fn is_timestamp(text: &str) -> bool {
    let is_date = |date: &str| date.split('-').map(str::len).eq([4, 2, 2]);
    text.chars().all(|c| c.is_ascii_digit() || "-+:. ".contains(c))
        && text.split_whitespace().next().is_none_or(is_date)
}

/// Reads a name from its opening double quote to after the closing one.
pub fn unquote(text: &mut Scanner) -> Result<String, Unclear> {
    decode(text).map_or_else(|| unclear("has a quoted file name that does not decode to text"), Ok)
}

fn decode(text: &mut Scanner) -> Option<String> {
    text.next();
    let mut bytes = Vec::new();
    loop {
        bytes.extend(text.take_while(|c| c != '"' && c != '\\').bytes());
        if text.next()? == '"' {
            return String::from_utf8(bytes).ok();
        }
        bytes.push(match text.digits(8, 3) {
            Some(code) => u8::try_from(code).ok().filter(|&byte| byte != 0)?,
            None => match text.next()? {
                'a' => 7,
                'b' => 8,
                't' => 9,
                'n' => 10,
                'v' => 11,
                'f' => 12,
                'r' => 13,
                '"' => b'"',
                '\\' => b'\\',
                _ => return None,
            },
        });
    }
}
