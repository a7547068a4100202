//! Splits an action into verbs and their objects, and gathers the rows for them.

use sayso_core::Decision;

use super::path::Project;
use super::verbs::{DELETES, OPENS, READS, VERBS, WRITES};
use super::word::{Word, is_all, skip};
use super::{NOT_AN_EFFECT, limit, object, program};
use crate::draft::{Draft, Outcome};

const SEPARATORS: &str = ",|and|or|nor";
const PRONOUN: &str = "to|with|in|at? it|them|this|these|those|that|there? file|folder|directory|one?";

/// What each part of `action` comes to. `topic` is what a pronoun stands for.
pub fn outcomes(decision: Decision, action: &[Word], topic: &[Word], project: &Project) -> Vec<Outcome> {
    let mut blank = Draft::new(decision);
    let action = limit::taken_from(action, &mut blank);
    let (mut drafts, mut failures) = (Vec::new(), Vec::new());
    for (verb, objects) in phrases(&action) {
        let takes_paths =
            |verb: &Word| [WRITES, DELETES, READS, OPENS, "commit|append"].iter().any(|class| verb.is(class));
        let means_topic = !topic.is_empty() && verb.is_some_and(takes_paths) && is_all(objects, PRONOUN);
        let objects = if means_topic { topic } else { objects };
        let (mut found, mut failed) = (Vec::new(), Vec::new());
        for item in items(objects).chain(objects.is_empty().then_some(objects)) {
            match object::drafts(&blank, verb, item, objects, project) {
                Some(more) => found.extend(more),
                None => failed.push(item),
            }
        }
        if !failed.iter().any(|item| verb.is_none() || is_qualified(item)) {
            found.into_iter().for_each(|draft| draft.merge_into(&mut drafts));
        }
        failures.extend(failed.into_iter().map(|item| Vec::from_iter(verb.into_iter().chain(item).cloned())));
    }
    let why = failures.first().map(|failure| why_not(failure, !drafts.is_empty()));
    drafts.into_iter().map(Outcome::from).chain(why.map(Outcome::Unheld)).collect()
}

/// The paths after "except". `None` if anything else is there.
pub fn excepted(words: &[Word], project: &Project) -> Option<Vec<String>> {
    Some(items(words).map(|item| project.patterns(item)).collect::<Option<Vec<_>>>()?.concat())
}

fn items(objects: &[Word]) -> impl Iterator<Item = &[Word]> {
    objects.split(|word| word.is(SEPARATORS)).filter(|item| !item.is_empty())
}

/// What qualifies one object may qualify those beside it, as in "npm or yarn in CI".
fn is_qualified(item: &[Word]) -> bool {
    let rest = skip(item, "file|anything|code|to|in|under*");
    rest.iter().skip(1).any(|word| word.is("in|on|for|to|with|from|that|which|against|inside|across|via"))
}

fn why_not(failure: &[Word], is_partly_held: bool) -> String {
    match failure {
        [verb, _, ..] if verb.is("commit") => "a row cannot see what a commit holds".to_owned(),
        _ if is_partly_held => {
            let words = Vec::from_iter(failure.iter().map(|word| word.text.as_str()));
            format!("only a part is drafted: no row says \"{}\"", words.join(" "))
        }
        _ => NOT_AN_EFFECT.to_owned(),
    }
}

/// Each verb with its objects. In "edit or delete a", the first verb borrows those of the second.
fn phrases(action: &[Word]) -> Vec<(Option<&Word>, &[Word])> {
    let mut starts = vec![0];
    for (at, pair) in action.windows(2).enumerate() {
        // "To main or release" names a branch.
        let is_branch =
            |word: &Word| word.is("release") && action.iter().take(at).any(|word| word.is("to|on"));
        if matches!(pair, [first, second] if first.is(SEPARATORS) && second.is(VERBS) && !is_branch(second)) {
            starts.push(at + 1);
        }
    }
    let (mut phrases, mut end, mut borrowed) = (Vec::new(), action.len(), &[][..]);
    for start in starts.into_iter().rev() {
        let mut phrase = action.get(start..end).unwrap_or_default();
        while let [shorter @ .., last] = phrase
            && last.is(SEPARATORS)
        {
            phrase = shorter;
        }
        let (verb, objects) = match phrase {
            [verb, objects @ ..] if verb.is(VERBS) && !program::is_spelled_out(phrase) => {
                (Some(verb), objects)
            }
            _ => (None, phrase),
        };
        // "Push or open a pull request" has nothing to share.
        let shares = |verb: &Word| {
            !verb.is("commit|push|force-push|merge|deploy|publish")
                || phrases.last().is_some_and(|(next, _): &(Option<&Word>, _)| {
                    next.is_some_and(|next| next.is("commit|push|force-push|merge|rebase|amend"))
                })
        };
        borrowed =
            if is_all(objects, "to|with|from?") && verb.is_some_and(shares) { borrowed } else { objects };
        phrases.push((verb, borrowed));
        end = start;
    }
    phrases.reverse();
    phrases
}
