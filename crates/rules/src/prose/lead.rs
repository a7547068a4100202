//! Titles that forbid what is listed beneath them, such as "Never edit these files:".

use super::markdown::{Block, Kind, plain};
use super::markers::{is_marker, marked};
use super::verbs::VERBS;
use super::word::{Sentence, Word, skip};

const PLACEHOLDERS: &str = "these|those|following|below|file|folder|directory|dirs|path|command|thing|action|operation|\
    list|rule|what|you|agent|claude|codex|ai|assistant|of|to|do|is|are|be|must|that|important|critical|hard|strict|git|\
    shell|area|zone|and|or|,|:|(|)|;|before|first|doing|generated|dangerous|destructive|boundary|pattern|practice|\
    branch|CROSS|will|this|tool|in|absolute|always";

/// The titles that the current block lies under.
#[derive(Default)]
pub struct Leads {
    open: Vec<Lead>,
    /// The title that the current block's lead came from.
    title: String,
}

struct Lead {
    depth: usize,
    title: String,
    /// What to put before each item. Empty if the title forbids nothing.
    words: Vec<Word>,
}

pub struct Led {
    pub words: Vec<Word>,
    pub is_led: bool,
}

impl Leads {
    /// The words that lead `block`, and whether it is a lead itself.
    pub fn enter(&mut self, block: &Block, sentences: &[Sentence]) -> (Vec<Word>, bool) {
        let depth = block.kind.depth();
        self.open.retain(|lead| lead.depth < depth);
        let outer = self.open.last().filter(|_| depth > Kind::Paragraph.depth());
        let outer = outer.map(|lead| (lead.words.clone(), lead.title.clone())).unwrap_or_default();
        let last = sentences.last().filter(|_| block.kind != Kind::Code);
        let words = last.and_then(|sentence| lead(&marked(&sentence.words))).unwrap_or_default();
        let is_lead = !words.is_empty();
        if is_lead || block.is_label() || matches!(block.kind, Kind::Item(_)) {
            let title =
                last.map(|sentence| plain(sentence.text.trim_end_matches([':', '.']))).unwrap_or_default();
            self.open.push(Lead { depth, title, words });
        }
        self.title = outer.1;
        (outer.0, is_lead)
    }

    pub fn title(&self) -> &str {
        &self.title
    }
}

/// What a title puts before each item, if it holds only a marker, verbs and words that point at the list.
pub fn lead(words: &[Word]) -> Option<Vec<Word>> {
    let has = |alternatives| words.iter().any(|word| word.is(alternatives));
    let is_understood = |word: &Word| {
        is_marker(word)
            || word.is(PLACEHOLDERS)
            || word.is(VERBS)
            || word.is("UNASKED|not|protected|restricted")
    };
    // "Do and don't" lists both.
    let is_mixed = words
        .windows(2)
        .any(|pair| matches!(pair, [first, second] if first.is("do|always") && second.is("and|or")));
    if is_mixed || !words.iter().all(is_understood) {
        return None;
    }
    let verbs =
        Vec::from_iter(words.iter().filter(|word| word.is(VERBS)).map(|word| word.key.as_str())).join(" or ");
    // "Never push" is a rule of its own.
    if has("push|commit|merge|force-push|deploy|publish") && !has("these|following|branch|to") {
        return None;
    }
    let implied = match () {
        () if !verbs.is_empty() => &verbs,
        () if has("branch") => "push to",
        () if has("HIDDEN") => "access",
        () if has("FROZEN|protected|file|folder|directory|path") => "edit",
        () => "",
    };
    let start = match () {
        () if has("ASK|UNASKED") => "ASK before",
        () if has("APPEND") => "only append to",
        () if has("NEVER|BANNED|FROZEN|HIDDEN|protected") || has("not") && has("do") => "NEVER",
        () => return None,
    };
    Some(start.split(' ').chain(implied.split_whitespace()).map(Word::made).collect())
}

/// An item's words under `lead`, unless it speaks for itself.
pub fn applied(lead: &[Word], words: Vec<Word>) -> Led {
    let item = skip(&words, if lead.is_empty() { "CROSS" } else { "CROSS? before?" });
    let first_clause = item.split(|word| word.is_stop || word.is("(")).next().unwrap_or_default();
    let speaks = first_clause.iter().any(is_marker)
        || item
            .first()
            .is_some_and(|first| first.is("TICK|always|no|only|instead|prefer|do|leave|exception|except"));
    let (lead, is_led) = match lead {
        _ if speaks => (Vec::new(), false),
        [] => (Vec::from_iter((item.len() < words.len()).then(|| Word::made("NEVER"))), false),
        // An item with a verb of its own needs none from its title.
        _ if item.first().is_some_and(|first| first.is(VERBS) && first.key != "release") => {
            (lead.iter().take_while(|word| !word.is(VERBS)).cloned().collect(), true)
        }
        _ => (lead.to_vec(), true),
    };
    Led { words: [&lead, item].concat(), is_led }
}
