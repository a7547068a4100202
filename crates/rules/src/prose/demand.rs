//! The answer and the action of one clause.

use sayso_core::Decision;

use super::markers::is_marker;
use super::verbs::VERBS;
use super::word::{Word, after, is_all, skip};

/// What may stand before "never".
const SUBJECTS: &str = "you|you're|we|i|agent|claude|codex|code|ai|assistant|llm|coding|bot|and|but|so|or|then|,|important|\
    note|remember|critical|warning|rule|must|should|to|make|sure|be|careful|that|is|are|it|it's|therefore|always|TICK*";

/// The answer that a clause asks for, and the action, with its verb first.
pub fn demand(clause: &[Word]) -> Option<(Decision, Vec<Word>)> {
    let has = |alternatives| clause.iter().any(|word| word.is(alternatives));
    let is_granted = has("WHEN_ASKED") && has("only");
    let decision = if has("UNASKED") || is_granted { Decision::Ask } else { Decision::Deny };
    let is_kept = |word: &&Word| !(word.is("UNASKED") || is_granted && word.is("WHEN_ASKED|only"));
    let words = Vec::from_iter(clause.iter().filter(is_kept).cloned());
    let with =
        |verb: &str, object: &[Word]| verb.split(' ').map(Word::made).chain(object.iter().cloned()).collect();

    let Some(at) = words.iter().position(is_marker) else {
        let rest = skip(&words, SUBJECTS);
        let action = match rest {
            _ if is_granted => skip(rest, "may|can").to_vec(),
            [first, rest @ ..] if first.is("no") => {
                rest.iter().take_while(|word| !word.is("is|are|allowed")).cloned().collect()
            }
            [first, object @ .., last] if first.is("leave") && last.is("alone|untouched|unchanged|as-is") => {
                with("edit", object)
            }
            [first, object @ ..] if first.is("keep") && has("under|below") => object
                .iter()
                .map(|word| if word.is("under|below") { Word::made("OVER") } else { word.clone() })
                .collect(),
            _ if let Some(action) = kept_for_others(rest) => action,
            _ if has("UP_TO") => {
                let allowed = skip(rest, "may|can|only|do*").iter();
                allowed.map(|word| if word.is("UP_TO") { Word::made("OVER") } else { word.clone() }).collect()
            }
            _ => with("append", after(rest, "only append|add to").or(after(rest, "append only to"))?),
        };
        return Some((decision, action));
    };
    let (before, marker, rest) = (words.get(..at)?, words.get(at)?, words.get(at + 1..)?);
    let subject = skip(skip(before, SUBJECTS), "treat|consider|keep");
    let is_last = is_all(rest, ",|here|too|for|to|you|agent|claude|and|generated*");
    Some(match marker.key.as_str() {
        "NEVER" => match after(rest, "be|get") {
            Some(verbs) => (decision, active(subject, verbs)),
            None if subject.is_empty() => (decision, skip(rest, ",|try|attempt|to*").to_vec()),
            None if after(rest, "OVER").is_some() => (decision, [subject, rest].concat()),
            // It is said of someone else, or only of some cases.
            None => (decision, Vec::new()),
        },
        "ASK" if subject.is_empty() => (Decision::Ask, after(rest, "before you?")?.to_vec()),
        "ASK" if is_last => (Decision::Ask, skip(subject, "before you?").to_vec()),
        "BANNED" if is_last => (decision, subject.to_vec()),
        "FROZEN" if is_last => (decision, with("edit", subject)),
        "HIDDEN" if is_last => (decision, with("access", subject)),
        "APPEND" if is_last => (decision, with("append", subject)),
        _ => return None,
    })
}

/// "`a` is generated and [must not be] edited by agents" as "edited `a`".
fn active(subject: &[Word], verbs: &[Word]) -> Vec<Word> {
    let subject = subject.split(|word| word.is("is|are")).next().unwrap_or_default();
    let count = verbs.iter().take_while(|word| word.is(VERBS) || word.is(",|or|and")).count();
    let (verbs, rest) = verbs.split_at(count);
    match skip(rest, "by you|agent|claude|ai") {
        [preposition] => [verbs, std::slice::from_ref(preposition), subject].concat(),
        rest => [verbs, subject, rest].concat(),
    }
}

/// "`a` may only be edited by CI" as "edited `a`".
fn kept_for_others(words: &[Word]) -> Option<Vec<Word>> {
    (1..words.len()).find_map(|at| {
        let (subject, rest) = words.split_at(at);
        let (verb, by) = after(rest, "must|should|may|can|is|are only be?")?.split_first()?;
        let is_others = is_all(by, "by release? ci|human|maintainer|owner|bot|pipeline|workflow|automation");
        is_others.then(|| [std::slice::from_ref(verb), subject].concat())
    })
}
