//! Shell wildcards within one name: `*`, `?`, `[a-z]` and `\` to escape.

/// Whether `pattern` matches all of `text`. Time is at most the product of their lengths.
pub fn matches(pattern: &str, text: &str) -> bool {
    matches_by(pattern, text, |a, b| a == b)
}

/// As [`matches`], ignoring the case of ASCII letters.
pub fn matches_any_case(pattern: &str, text: &str) -> bool {
    matches_by(pattern, text, |a, b| a.eq_ignore_ascii_case(&b))
}

/// Whether `text` holds a wildcard that no backslash escapes.
pub fn is_pattern(text: &str) -> bool {
    let last_close = text.rfind(']');
    let mut chars = text.char_indices();
    while let Some((at, char)) = chars.next() {
        match char {
            '*' | '?' => return true,
            '[' if last_close.is_some_and(|close| close > at + 1) => return true,
            '\\' => drop(chars.next()),
            _ => {}
        }
    }
    false
}

/// The pattern that matches exactly `text`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for char in text.chars() {
        if matches!(char, '*' | '?' | '[' | ']' | '\\') {
            escaped.push('\\');
        }
        escaped.push(char);
    }
    escaped
}

/// The text of a pattern with its escapes removed.
pub fn unescape(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| {
        chars.next().map(|char| if char == '\\' { chars.next().unwrap_or(char) } else { char })
    })
    .collect()
}

/// How many characters of a pattern are not `*` or `?`.
pub fn literal_count(pattern: &str) -> usize {
    pattern.chars().filter(|char| !matches!(char, '*' | '?' | '\\')).count()
}

fn matches_by(mut pattern: &str, mut text: &str, same: fn(char, char) -> bool) -> bool {
    // Only the latest star ever needs to take more text.
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            retry = Some((pattern, text));
            continue;
        }
        let Some((char, text_rest)) = split_char(text) else { return pattern.is_empty() };
        if let Some(pattern_rest) = consume(pattern, char, same) {
            (pattern, text) = (pattern_rest, text_rest);
            continue;
        }
        let Some((after_star, taken_to)) = retry else { return false };
        let Some((_, further)) = split_char(taken_to) else { return false };
        (pattern, text) = (after_star, further);
        retry = Some((pattern, text));
    }
}

fn split_char(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    chars.next().map(|char| (char, chars.as_str()))
}

/// The rest of `pattern`, if its first element matches `char`.
fn consume(pattern: &str, char: char, same: fn(char, char) -> bool) -> Option<&str> {
    let (first, rest) = split_char(pattern)?;
    let (held, rest) = match first {
        '?' => (true, rest),
        '[' => bracket(rest, char, same).unwrap_or((char == '[', rest)),
        '\\' => split_char(rest).map_or((char == '\\', rest), |(next, rest)| (same(next, char), rest)),
        _ => (same(first, char), rest),
    };
    held.then_some(rest)
}

/// Reads a bracket expression after its `[`. `None` if it never closes.
fn bracket(body: &str, char: char, same: fn(char, char) -> bool) -> Option<(bool, &str)> {
    let (negated, mut rest) = body.strip_prefix(['!', '^']).map_or((false, body), |rest| (true, rest));
    let (mut held, start) = (false, rest.len());
    loop {
        if let Some(after) = rest.strip_prefix(']').filter(|_| rest.len() < start) {
            return Some((held != negated, after));
        }
        if let Some((class, after)) = rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            held |= in_class(class, char);
            rest = after;
            continue;
        }
        let (low, after) = split_char(rest.strip_prefix('\\').unwrap_or(rest))?;
        rest = after;
        held |= same(low, char);
        if let Some((high, after)) =
            rest.strip_prefix('-').and_then(split_char).filter(|(high, _)| *high != ']')
        {
            held |= (low..=high).contains(&char);
            rest = after;
        }
    }
}

fn in_class(class: &str, char: char) -> bool {
    match class {
        "alpha" => char.is_alphabetic(),
        "alnum" => char.is_alphanumeric(),
        "word" => char.is_alphanumeric() || char == '_',
        "digit" => char.is_ascii_digit(),
        "xdigit" => char.is_ascii_hexdigit(),
        "lower" => char.is_lowercase(),
        "upper" => char.is_uppercase(),
        "space" => char.is_whitespace(),
        "blank" => matches!(char, ' ' | '\t'),
        "punct" => char.is_ascii_punctuation(),
        "cntrl" => char.is_control(),
        "print" => !char.is_control(),
        "graph" => !char.is_control() && !char.is_whitespace(),
        "ascii" => char.is_ascii(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_a_shell_does() {
        for (pattern, text, expected) in [
            ("*.py", "wip.py", true),
            ("*.py", "wip.pyc", false),
            ("a*b*c", "aXbYbZc", true),
            ("?", "é", true),
            ("[a-c]x", "bx", true),
            ("[!a-c]x", "bx", false),
            ("[]]", "]", true),
            ("[[:digit:]]*", "9lives", true),
            ("[open", "[open", true),
            (r"\*", "x", false),
            (r"\[id\]", "[id]", true),
            ("", "", true),
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn an_escaped_name_matches_only_itself() {
        let name = r"a*[b]?\c";
        assert!(matches(&escape(name), name) && !is_pattern(&escape(name)));
        assert_eq!(unescape(&escape(name)), name);
    }
}
