//! The pattern of a `Bash` rule, and the spellings of a command that it is tried on.

use std::cell::OnceCell;

use sayso_core::{path, wildcard};

use super::Deeds;
use super::pieces::pieces;

const KEYWORDS: [&str; 9] = ["!", "{", "do", "elif", "else", "if", "then", "until", "while"];

/// The programs that rules see past, each with its flags that take a word.
const WRAPPERS: [(&str, &[&str]); 10] = [
    ("builtin", &[]),
    ("command", &[]),
    ("env", &["-u", "--unset", "-C", "--chdir"]),
    ("nice", &[]),
    ("noglob", &[]),
    ("nohup", &[]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("time", &[]),
    ("timeout", &["-s", "--signal"]),
    ("xargs", &[]),
];

pub struct Spellings<'a> {
    deeds: &'a Deeds<'a>,
    /// Worked out only once there is a rule to match.
    texts: OnceCell<Vec<String>>,
}

impl<'a> Spellings<'a> {
    pub fn new(deeds: &'a Deeds<'a>) -> Self {
        Self { deeds, texts: OnceCell::new() }
    }

    pub fn any_matches(&self, pattern: &str) -> bool {
        let pattern = single_spaced(pattern);
        let mut globs = match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
            Some(start) => vec![glob(start.trim_end()), glob(start.trim_end()) + " *"],
            None => vec![glob(&pattern)],
        };
        globs.push(wildcard::escape(&pattern));
        let texts = self.texts.get_or_init(|| spell(self.deeds));
        pattern.is_empty() || texts.iter().any(|text| globs.iter().any(|glob| wildcard::matches(glob, text)))
    }
}

/// In a rule only `*` is wild, and a backslash escapes only `*`, a parenthesis or itself.
fn glob(pattern: &str) -> String {
    let mut glob = String::new();
    let mut chars = pattern.chars().peekable();
    while let Some(char) = chars.next() {
        match char {
            '\\' => glob.extend(['\\', chars.next_if(|next| "*()\\".contains(*next)).unwrap_or('\\')]),
            '?' | '[' => glob.extend(['\\', char]),
            _ => glob.push(char),
        }
    }
    glob
}

fn spell(deeds: &Deeds<'_>) -> Vec<String> {
    let mut texts = vec![single_spaced(deeds.command)];
    let programs = deeds.programs.iter().map(|words| words.iter().map(String::as_str).collect());
    let pieces = pieces(deeds.command).into_iter().flat_map(|words| [without_redirects(&words), words]);
    for words in pieces.chain(programs) {
        for words in std::iter::successors(Some(words.as_slice()), |words| unwrapped(words)) {
            let Some((program, arguments)) = words.split_first() else { continue };
            let arguments = arguments.join(" ");
            let names = [*program, if is_assignment(program) { program } else { path::name(program) }];
            texts.extend(names.map(|name| single_spaced(&format!("{name} {arguments}"))));
        }
    }
    texts.sort_unstable();
    texts.dedup();
    texts
}

/// What follows the leading assignments and keywords, or else one wrapper.
fn unwrapped<'a, 'b>(words: &'a [&'b str]) -> Option<&'a [&'b str]> {
    let leading = words.iter().take_while(|word| is_assignment(word) || KEYWORDS.contains(word)).count();
    if leading > 0 {
        return words.get(leading..);
    }
    let (program, mut rest) = words.split_first()?;
    let (_, flags_with_value) = WRAPPERS.iter().find(|(name, _)| name == program)?;
    loop {
        rest = match rest {
            // This only looks a name up.
            ["-v" | "-V", ..] if *program == "command" => return None,
            [flag, _, rest @ ..] if flags_with_value.contains(flag) => rest,
            [word, rest @ ..] if word.starts_with('-') || is_amount(word) => rest,
            _ => return Some(rest),
        };
    }
}

fn is_amount(word: &str) -> bool {
    word.trim_end_matches(['s', 'm', 'h', 'd']).parse::<f32>().is_ok()
}

fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map_or("", |(name, _)| name.trim_end_matches('+'));
    !name.is_empty() && name.chars().all(|char| char.is_ascii_alphanumeric() || "_[]".contains(char))
}

fn without_redirects<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let mut kept = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let operator = word.trim_start_matches(|char: char| char.is_ascii_digit() || char == '&');
        if !operator.starts_with(['<', '>']) {
            kept.push(*word);
        } else if operator.ends_with(['<', '>', '&', '|']) {
            words.next();
        }
    }
    kept
}

fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
