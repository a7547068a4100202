//! Sentences, their words, and patterns over words.

use super::markdown::plain;

const IRREGULAR: [(&str, &str); 9] = [
    ("written", "write"),
    ("overwritten", "overwrite"),
    ("rewritten", "rewrite"),
    ("made", "make"),
    ("told", "tell"),
    ("given", "give"),
    ("shown", "show"),
    ("dont", "don't"),
    ("&", "and"),
];
const SHORT_VERBS: [&str; 9] = ["use", "run", "add", "ask", "put", "tag", "get", "pr", "dep"];
const ABBREVIATIONS: [&str; 4] = ["e.g", "i.e", "etc", "vs"];
const CROSSES: [char; 6] = ['❌', '🚫', '⛔', '✗', '✘', '🛑'];

#[derive(Debug, Clone, Default)]
pub struct Word {
    /// As written.
    pub text: String,
    /// What patterns are matched against: lower case, or a marker in capitals. Empty for code but a flag.
    pub key: String,
    pub is_code: bool,
    /// Punctuation that ends a clause.
    pub is_stop: bool,
}

pub struct Sentence {
    pub text: String,
    pub words: Vec<Word>,
    pub lines_before: usize,
}

impl Word {
    /// A word that the text did not hold as such.
    pub fn made(key: &str) -> Self {
        Self { text: key.to_owned(), key: key.to_owned(), is_code: false, is_stop: matches!(key, ";" | ":") }
    }

    fn written(text: &str) -> Self {
        let key = text.to_lowercase().replace('’', "'");
        let key = IRREGULAR.iter().find(|(form, _)| *form == key).map_or(key, |(_, base)| (*base).to_owned());
        Self { text: text.to_owned(), key, ..Self::default() }
    }

    /// Whether it is a form of one of the words between the bars.
    pub fn is(&self, alternatives: &str) -> bool {
        alternatives.split('|').any(|base| self.is_form_of(base))
    }

    fn is_form_of(&self, base: &str) -> bool {
        let Some((stem, last)) = base.split_at_checked(base.len().saturating_sub(1)) else {
            return self.key == base;
        };
        let Some(ending) = self.key.strip_prefix(stem) else { return false };
        let inflects = || base.len() > 3 || SHORT_VERBS.contains(&base);
        match (ending.strip_prefix(last), last) {
            (Some(""), _) => true,
            (Some("s" | "es" | "ed" | "ing"), _) | (Some("d"), "e") => inflects(),
            (Some(more), _) => matches!(more.strip_prefix(last), Some("ed" | "ing")) && inflects(),
            (None, "e") => ending == "ing" && inflects(),
            (None, "y") => matches!(ending, "ies" | "ied"),
            (None, _) => false,
        }
    }
}

/// What follows `pattern` at the start of `words`, after its longest match.
///
/// A pattern is a row of elements, each some words between bars. `?` after one makes it optional, and `*` repeats it.
pub fn after<'w>(words: &'w [Word], pattern: &str) -> Option<&'w [Word]> {
    if pattern.is_empty() {
        return Some(words);
    }
    let (element, more) = pattern.split_once(' ').unwrap_or((pattern, ""));
    let alternatives = element.trim_end_matches(['?', '*']);
    let next = if element.ends_with('*') { pattern } else { more };
    let taken = words
        .split_first()
        .filter(|(first, _)| first.is(alternatives))
        .and_then(|(_, rest)| after(rest, next));
    taken.or_else(|| (alternatives != element).then(|| after(words, more)).flatten())
}

/// `words` without what `pattern` matches at their start, if anything.
pub fn skip<'w>(words: &'w [Word], pattern: &str) -> &'w [Word] {
    after(words, pattern).unwrap_or(words)
}

pub fn is_all(words: &[Word], pattern: &str) -> bool {
    after(words, pattern).is_some_and(<[Word]>::is_empty)
}

pub fn sentences(text: &str) -> Vec<Sentence> {
    let (mut sentences, mut words, mut lines_before) = (Vec::new(), Vec::new(), 0);
    let (mut start, mut rest) = (text.trim_start(), text.trim_start());
    while !rest.is_empty() {
        let (is_end, more) = take(rest, &mut words);
        rest = more.trim_start();
        if is_end || rest.is_empty() {
            let whole = start.get(..start.len() - rest.len()).unwrap_or_default();
            if !words.is_empty() {
                sentences.push(Sentence {
                    text: plain(whole),
                    words: std::mem::take(&mut words),
                    lines_before,
                });
            }
            (start, lines_before) = (rest, lines_before + whole.matches('\n').count());
        }
    }
    sentences
}

/// Takes one code span, or one word with its punctuation. Says whether the sentence ends there.
fn take<'t>(text: &'t str, words: &mut Vec<Word>) -> (bool, &'t str) {
    let ticks = text.len() - text.trim_start_matches('`').len();
    if let Some((fence, inner)) = text.split_at_checked(ticks).filter(|_| ticks > 0) {
        let Some((code, rest)) = inner.split_once(fence) else { return (false, inner) };
        let text = code.trim().replace('\n', " ");
        let key = if text.starts_with("--") { text.clone() } else { String::new() };
        words.push(Word { text, key, is_code: true, is_stop: false });
        return (false, rest);
    }
    if let Some(rest) = text.strip_prefix(['—', '–', '→']) {
        words.push(Word::made(";"));
        return (false, rest);
    }
    let end = text.find(|char: char| char.is_whitespace() || "`—–→".contains(char)).unwrap_or(text.len());
    let (chunk, rest) = text.split_at(end);
    let follows_add = words.last().is_some_and(|last| last.is("add|checkout|restore"));
    if chunk == "." && follows_add {
        words.push(Word::written(chunk));
        return (false, rest);
    }
    // A link's address is not part of the sentence.
    let chunk = match chunk.split_once("](").and_then(|(shown, link)| Some((shown, link.split_once(')')?.1)))
    {
        Some((shown, after)) => format!("{shown}{after}"),
        None => chunk.to_owned(),
    };
    (push_chunk(&chunk, words), rest)
}

fn push_chunk(chunk: &str, words: &mut Vec<Word>) -> bool {
    let is_mark = |char: char| !char.is_ascii() && !char.is_alphanumeric() || "\"'[]".contains(char);
    let opened = chunk.trim_start_matches(|char| is_mark(char) || char == '(');
    let opening = chunk.get(..chunk.len() - opened.len()).unwrap_or_default();
    words.extend(opening.contains('(').then(|| Word::made("(")));
    words.extend((opening.contains(CROSSES) && words.is_empty()).then(|| Word::made("CROSS")));
    words.extend((opening.contains(['✅', '✓', '✔']) && words.is_empty()).then(|| Word::made("TICK")));

    // A star that starts or ends a path is a wildcard, and any other is emphasis.
    let is_glob = opened.starts_with("*.") || opened.starts_with("**/");
    let opened = if is_glob { opened } else { opened.trim_start_matches('*') };
    let mut core = opened.trim_end_matches(|char| is_mark(char) || ".,;:!?)*".contains(char));
    let mut closing = opened.get(core.len()..).unwrap_or_default();
    if closing.starts_with('*') && core.ends_with('/') {
        (core, closing) = opened.split_at(opened.len() - closing.trim_start_matches('*').len());
    }
    let core = if core.contains(['.', '/']) { core } else { core.trim_matches('_') };
    match core {
        "" => {}
        "-" | "--" | "->" | "=>" => words.push(Word::made(";")),
        "/" | "and/or" => words.push(Word::made("or")),
        _ => words.push(Word::written(core)),
    }
    let signs = closing.matches([',', ';', ':', ')']);
    words.extend(signs.map(Word::made));
    closing.contains(['.', '!', '?']) && !ABBREVIATIONS.contains(&core)
}
