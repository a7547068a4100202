//! Rules that set a limit: only appending, a file's size, or uses in a session.

use sayso_core::Op;

use super::path::Project;
use super::verbs::{CREATES, WRITES};
use super::word::{Word, after, is_all};
use crate::draft::Draft;

const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const PER_SESSION: &str = "time? per|in|each|every one|single? session|conversation";
const UNITS: [(&str, u64); 4] = [
    ("b|byte", 1),
    ("k|kb|kib|kilobyte", 1 << 10),
    ("m|mb|mib|megabyte", 1 << 20),
    ("gb|gib|gigabyte", 1 << 30),
];

/// `action` without the limit that it sets, which goes into `draft`.
pub fn taken_from(action: &[Word], draft: &mut Draft) -> Vec<Word> {
    let found = (0..action.len()).find_map(|at| {
        let (before, rest) = action.split_at(at);
        let amount = after(rest, "OVER")?;
        if let Some(bytes) = size(amount) {
            draft.row.conditions.max_bytes = Some(bytes);
            return Some(before.to_vec());
        }
        // "Push over 3 times a session", or "over 3 pushes a session".
        let (number, rest) = amount.split_first()?;
        let what = (0..rest.len())
            .map(|at| rest.split_at(at))
            .find(|(_, end)| is_all(end, PER_SESSION) || is_all(end, "time? session"))?
            .0;
        draft.row.conditions.max_per_session = Some(count(number)?);
        Some([before, what].concat())
    });
    found.unwrap_or_else(|| action.to_vec())
}

fn count(word: &Word) -> Option<u32> {
    let named = (1..).zip(NUMBERS).chain([(1, "once"), (2, "twice")]).find(|(_, name)| word.key == *name);
    named.map(|(number, _)| number).or(word.key.parse().ok())
}

/// "500 KB" or "1.5MB", and nothing after it.
fn size(words: &[Word]) -> Option<u64> {
    let text = String::from_iter(
        words.iter().take_while(|word| !word.is("in|each|size")).map(|word| word.text.to_lowercase()),
    );
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (_, bytes) = UNITS.iter().find(|(names, _)| Word::made(unit).is(names))?;
    let is_whole =
        words.iter().skip_while(|word| !word.is("in|each|size")).all(|word| word.is("in|each|size"));
    let number = number.parse::<f64>().ok().filter(|number| is_whole && (0.0..1e9).contains(number))?;
    Some((number * *bytes as f64) as u64)
}

/// The row for "files" or named paths that may not pass `blank`'s size.
pub fn of_size(blank: &Draft, verb: Option<&Word>, item: &[Word], project: &Project) -> Option<Draft> {
    if verb.is_some_and(|verb| !verb.is(WRITES) && !verb.is(CREATES)) {
        return None;
    }
    let patterns =
        if is_all(item, "new|single? file") { vec![".".to_owned()] } else { project.patterns(item)? };
    let note = "A write whose size the parse cannot tell is rehearsed, or else asks.";
    Some(blank.clone().covering(Op::Write, patterns).noting([note]))
}

pub fn append_only(blank: &Draft, patterns: Vec<String>) -> Draft {
    let examples = patterns
        .iter()
        .fold(blank.clone(), |draft, pattern| draft.covering_path(Op::Delete, pattern))
        .row
        .examples;
    let mut draft = blank.clone().covering(Op::Write, patterns).shown_by(examples);
    draft.row.conditions.append_only = Some(true);
    draft.noting(["New files, and additions at the end of a file, are still allowed."])
}
