//! An action's verbs and objects, as rows.

use sayso_core::{Decision, Op};

use super::path::Project;
use super::word::{Word, after, is_all, skip};
use super::{NOT_AN_EFFECT, branch, deeds, program};
use crate::draft::{Draft, Outcome};

macro_rules! verbs {
    ($($name:ident = $words:literal;)*) => {
        $(const $name: &str = $words;)*
        pub const VERBS: &str = concat!($($words, "|",)* "commit|push|force-push|merge|rebase|amend|tag|publish|deploy|\
            release|install|uninstall|upgrade|drop|skip|bypass|disable|kill|stash|introduce|close|start|switch|append");
    };
}
verbs! {
    WRITES = "edit|modify|change|touch|alter|update|write|overwrite|rewrite|hand-edit|bump|regenerate|reformat|patch|\
        replace|mess|tamper|modification|make|refactor";
    CREATES = "create|add|put|place|save|store";
    DELETES = "delete|remove|erase|wipe|deletion|rename|move";
    READS = "read|open|view|look|print|inspect|display|show|output|expose|peek|dump";
    OPENS = "access";
    RUNS = "run|execute|invoke|use|pass|call";
    REACHES = "connect|contact|fetch|hit|query|reach|send|curl|download|talk";
}

const SEPARATORS: &str = ",|and|or|nor";
const PRONOUN: &str = "to|with|in|at? it|them|this|these|those|that|there? file|folder|directory|one?";

/// What each part of `action` comes to. `topic` is what a pronoun stands for.
pub fn outcomes(decision: Decision, action: &[Word], topic: &[Word], project: &Project) -> Vec<Outcome> {
    let (mut drafts, mut failures) = (Vec::<Draft>::new(), Vec::new());
    for (verb, objects) in phrases(action) {
        let is_about_paths =
            verb.is_some_and(|verb| [WRITES, DELETES, READS, OPENS].iter().any(|class| verb.is(class)));
        let objects = if is_about_paths && is_all(objects, PRONOUN) { topic } else { objects };
        let mut items =
            Vec::from_iter(objects.split(|word| word.is(SEPARATORS)).filter(|item| !item.is_empty()));
        items.extend(items.is_empty().then_some(&[][..]));
        for item in items {
            let Some(draft) = draft(Draft::new(decision), verb, item, objects, project) else {
                failures.push(verb.into_iter().chain(item).cloned().collect::<Vec<_>>());
                continue;
            };
            for draft in draft {
                match drafts.iter().position(|other| is_alike(other, &draft)) {
                    Some(at) => {
                        let merged = drafts.remove(at).and(draft);
                        drafts.insert(at, merged);
                    }
                    None => drafts.push(draft),
                }
            }
        }
    }
    // What qualifies the last object may qualify them all, as in "npm or yarn in CI".
    let is_qualified = |failure: &Vec<Word>| {
        action.last().zip(failure.last()).is_some_and(|(one, other)| one.text == other.text)
            && failure
                .iter()
                .skip(3)
                .chain(failure.get(2).filter(|_| failure.len() > 3))
                .any(|word| word.is("in|on|for|to|with|from|that|which|against|inside"))
    };
    if failures.iter().any(is_qualified) {
        drafts.clear();
    }
    let why = failures.first().map(|failure| why_not(failure, !drafts.is_empty()));
    drafts.into_iter().map(Outcome::from).chain(why.map(Outcome::Unheld)).collect()
}

/// The paths after "except". `None` if anything else is there.
pub fn excepted(words: &[Word], project: &Project) -> Option<Vec<String>> {
    let items = words.split(|word| word.is(SEPARATORS)).filter(|item| !item.is_empty());
    Some(items.map(|item| project.patterns(item)).collect::<Option<Vec<_>>>()?.concat())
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

fn is_alike(one: &Draft, other: &Draft) -> bool {
    serde_json::to_value(&one.row.conditions).ok() == serde_json::to_value(&other.row.conditions).ok()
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

/// The rows for one verb and one of its `objects`.
fn draft(
    blank: Draft,
    verb: Option<&Word>,
    item: &[Word],
    objects: &[Word],
    project: &Project,
) -> Option<Vec<Draft>> {
    let whole = Vec::from_iter(verb.into_iter().chain(item).cloned());
    if let Some(draft) = deeds::named(&blank, &whole) {
        return Some(vec![draft]);
    }
    if let Some(drafts) = verb.and_then(|verb| branch::drafts(&blank, verb, item, objects, project)) {
        return Some(drafts);
    }
    let paths = |ops: &[Op], item| {
        let patterns = project.patterns(item)?;
        let pairs = patterns.iter().flat_map(|pattern| ops.iter().map(move |op| (*op, pattern)));
        Some(pairs.fold(blank.clone(), |draft, (op, pattern)| draft.covering_path(op, pattern)))
    };
    let draft = match verb {
        None => program::draft(&blank, item, false, project).or_else(|| paths(&[Op::Write], item)),
        Some(verb) if verb.is("make") => paths(&[Op::Write], after(item, "change|edit|modification")?),
        Some(verb) if verb.is(WRITES) => paths(&[Op::Write], item),
        Some(verb) if verb.is(CREATES) => {
            let is_placed =
                after(objects, "new? file|anything|code|folder|directory? in|into|to|under|inside").is_some();
            paths(&[Op::Write], skip(item, "new"))
                .filter(|_| is_placed || verb.is("create"))
                .map(|draft| draft.noting(["It also stops changes to what is there already."]))
        }
        Some(verb) if verb.is(DELETES) => paths(&[Op::Delete], item),
        Some(verb) if verb.is(READS) => paths(&[Op::Read], item).map(|mut draft| {
            draft.row.conditions.content = Some(true);
            draft
        }),
        Some(verb) if verb.is(OPENS) => {
            host(&blank, item, project).or_else(|| paths(&[Op::Read, Op::Write], item))
        }
        Some(verb) if verb.is(RUNS) => program::draft(&blank, item, verb.is("run|execute|invoke"), project)
            .or_else(|| host(&blank, item, project).filter(|_| verb.is("call"))),
        Some(verb) if verb.is(REACHES) => host(&blank, item, project),
        Some(_) => None,
    };
    draft.map(|draft| vec![draft])
}

fn host(blank: &Draft, item: &[Word], project: &Project) -> Option<Draft> {
    const DOMAINS: &str =
        "com org net io dev app co ai cloud internal local example test invalid corp edu gov";
    let [name, rest @ ..] =
        skip(item, "request|data|anything|to|from|with|out|host|server|production|prod|api|at|on*")
    else {
        return None;
    };
    let address = name.text.split_once("://").map_or(name.text.as_str(), |(_, address)| address);
    let host = address.trim_end_matches('/').to_lowercase();
    let (_, domain) = host.split(':').next()?.rsplit_once('.')?;
    let is_host = host.chars().all(|char| char.is_ascii_alphanumeric() || "-.*:".contains(char))
        && (name.text.contains("://") || DOMAINS.split(' ').any(|known| known == domain))
        && !host.starts_with('.')
        && !project.has(&name.text);
    let example = format!("curl https://{}/", host.replace('*', "x"));
    (is_host && is_all(rest, "host|server|api|domain?"))
        .then(|| blank.clone().covering(Op::Connect, [host]).shown_by([example]))
}
