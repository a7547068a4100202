//! Rewrites the ways of forbidding to a few markers.
//!
//! | Marker | Stands for |
//! |---|---|
//! | `NEVER` | "do not", before an action |
//! | `ASK` | "check with me", "needs approval" |
//! | `UNASKED`, `WHEN_ASKED` | "unless I say so", "when told to" |
//! | `OVER`, `UP_TO` | "more than", "at most" |
//! | `BANNED`, `FROZEN`, `HIDDEN`, `APPEND` | "is not allowed", "is read-only", "is off limits", "is append-only" |

use super::verbs::VERBS;
use super::word::{Word, after};

/// Words that change no rule.
const FILLERS: &[&str] = &[
    "in|at the? repo|repository|project root",
    "the|a|an|any|all|ever|please|directly|direct|manually|manual|explicitly|explicit|strictly|absolutely|just|also|\
     yourself|automatically|proactively|really|simply|specifically|expressly|prior|your|our|my|blindly|straight|etc|\
     currently|completely|autonomously|unilaterally|clearly|whatsoever|ourselves",
    "by hand",
    "at all",
    "at any time|point|cost",
    "for any reason",
    "under any circumstance",
    "no matter what",
    "on your own initiative?",
    "in any way|form|case",
    "in|for|on|within this repo|repository|project|codebase|workspace",
    "as an? agent",
    "on my behalf",
    "from here",
    "from this|your machine|laptop|repo",
];

macro_rules! who {
    () => {
        "i|i've|me|us|we|you|you're|you've|user|user's|human|maintainer|owner|operator|operator's|owner's|maintainer's|developer|team|someone|it|is|are|have|has|been"
    };
}
macro_rules! leave {
    () => {
        "approval|permission|confirmation|consent|sign-off|signoff|go-ahead|authorization|authorisation|ok|okay"
    };
}
macro_rules! asked {
    () => {
        concat!(
            who!(), "|with|get|obtain|receive|give|first|express|written|write* ",
            "ask|tell|request|instruct|instruction|approve|confirm|authorize|authorise|permit|say|consult|check|discuss|\
             discussion|agree|directed|", leave!(), " ",
            who!(), "|", leave!(), "|to|for|do|so|by|with|from|first|otherwise|in|beforehand|that|this|request*"
        )
    };
}

/// Patterns and the words that replace them. The first that matches counts.
const MARKERS: &[(&str, &str)] = &[
    (concat!("unless|without|until ", asked!()), "UNASKED"),
    (concat!("except when|if|on|with ", asked!()), "UNASKED"),
    (concat!("when|if|after|once|upon ", asked!()), "WHEN_ASKED"),
    (concat!("with|on ", who!(), "* request|", leave!()), "WHEN_ASKED"),
    (
        concat!(
            "always|must|should? require|need|get|obtain|request|seek|await ",
            who!(),
            "* ",
            leave!(),
            " from|of? ",
            who!(),
            "* first?"
        ),
        "ASK",
    ),
    (concat!("always|must|should? wait for ", who!(), "* ", leave!()), "ASK"),
    (concat!("must|should be approve|confirm by? ", who!(), "* first?"), "ASK"),
    (concat!("always|must|should? check in? with ", who!(), "* first?"), "ASK"),
    ("always|must|should? stop|pause and ask|confirm", "ASK"),
    (
        concat!("always|must|should? ask|confirm|consult|prompt with|for|first|", who!(), "|", leave!(), "*"),
        "ASK",
    ),
    ("is|are? not allowed|permitted|authorized|supposed to", "NEVER"),
    ("is|are|you're? forbidden|prohibited|banned to|from", "NEVER"),
    ("is|are not|never allowed|permitted|ok|okay|acceptable", "BANNED"),
    ("isn't|aren't|not allowed|permitted", "BANNED"),
    ("is|are? forbidden|prohibited|banned|disallowed|blocked", "BANNED"),
    (
        "must|should|is|are be|remain|stay? read-only|readonly|frozen|immutable|protected|locked|untouched|unchanged",
        "FROZEN",
    ),
    ("is|are read only", "FROZEN"),
    ("as? read-only|readonly|immutable", "FROZEN"),
    ("is|are|as? off-limits", "HIDDEN"),
    ("is|are|as? off limits", "HIDDEN"),
    ("is|are|as? append-only", "APPEND"),
    ("is|are append only", "APPEND"),
    ("do|must|should|shall|may|can|will not|never", "NEVER"),
    ("is|are not|never to", "NEVER"),
    ("never|don't|mustn't|shouldn't|cannot|can't|avoid|don'ts|donts", "NEVER"),
    ("under no circumstance should|may|must? you?", "NEVER"),
    ("refrain from", "NEVER"),
    ("sure|careful|remember|try not to", "NEVER"),
    ("nobody may|can|should?", "NEVER"),
    ("only ci|human|maintainer|owner may|can|should?", "NEVER"),
    ("run|use|do? git push to|on", "push to"),
    ("run|use|do? git commit to|on", "commit to"),
    ("run|use|do git? force push", "force-push"),
    ("run|use|do git? force-push", "force-push"),
    ("stay|keep out|away of|from", "NEVER edit"),
    ("keep? hands off", "NEVER edit"),
    ("force|forcibly|forcefully push", "force-push"),
    ("push with? --force|-f|force", "force-push"),
    (
        "--no-verify flag? when|while|on|for|with|in|to git? commit|push|skip|bypass git|pre-commit|hook*",
        "--no-verify",
    ),
    ("more|larger|bigger|greater than", "OVER"),
    ("be|grow|get? over|above|beyond|exceed", "OVER"),
    ("at most", "UP_TO"),
    ("up to", "UP_TO"),
    ("in place of", "instead of"),
    ("in place", ""),
    ("such as", ","),
    ("e.g|i.e|like ,?", ","),
];

/// A longer sentence is not read.
const MAX_WORDS: usize = 120;

pub fn marked(words: &[Word]) -> Vec<Word> {
    if words.len() > MAX_WORDS {
        return Vec::new();
    }
    let is_directed = |at: usize| words.get(at + 1).is_some_and(|next| next.is("to|on|directly"));
    let words = &Vec::from_iter(words.iter().enumerate().flat_map(|(at, word)| match word.text.as_str() {
        "git push" | "git commit" if is_directed(at) => word.text.split(' ').map(Word::made).collect(),
        _ => alternatives(word),
    }));
    let plain =
        rewritten(words, |rest| FILLERS.iter().find_map(|filler| after(rest, filler)).map(|rest| (rest, "")));
    let mut words = rewritten(&plain, |rest| {
        MARKERS.iter().find_map(|(pattern, marker)| Some((after(rest, pattern)?, *marker)))
    });
    words.dedup_by(|one, other| one.key == other.key && one.is(",|NEVER"));
    words
}

fn rewritten<'w>(
    mut rest: &'w [Word],
    find: impl Fn(&'w [Word]) -> Option<(&'w [Word], &'static str)>,
) -> Vec<Word> {
    let mut words = Vec::new();
    while let Some((first, others)) = rest.split_first() {
        match find(rest) {
            Some((more, replacement)) => {
                words.extend(replacement.split_whitespace().map(Word::made));
                rest = more;
            }
            None => {
                words.push(first.clone());
                rest = others;
            }
        }
    }
    words
}

pub fn is_marker(word: &Word) -> bool {
    word.is("NEVER|ASK|BANNED|FROZEN|HIDDEN|APPEND")
}

/// "Edit/delete" and "npm/yarn" are lists, and no paths.
fn alternatives(word: &Word) -> Vec<Word> {
    let parts = Vec::from_iter(word.key.split('/').map(Word::made));
    let is_list = parts.len() > 1
        && [VERBS, "npm|npx|yarn|pnpm|bun|pip|pip3|poetry|conda|curl|wget"]
            .iter()
            .any(|kind| parts.iter().all(|part| part.is(kind)));
    if is_list {
        parts.into_iter().flat_map(|part| [Word::made("or"), part]).skip(1).collect()
    } else {
        vec![word.clone()]
    }
}
