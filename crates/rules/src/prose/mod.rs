//! Plain English rules in Markdown, as in `CLAUDE.md` and `AGENTS.md`.
//!
//! The text is cut into blocks ([`markdown`]) and sentences ([`word`]). The many ways to forbid are rewritten to a
//! few markers ([`markers`]), which give each clause an answer and an action ([`demand`]). An action becomes a row
//! only if every word of it is understood ([`action`]): "never push broken code" is not "never push".

mod action;
mod branch;
mod clause;
mod deeds;
mod demand;
mod lead;
mod limit;
mod markdown;
mod markers;
mod object;
mod path;
mod program;
mod verbs;
mod word;

use crate::draft::{Outcome, Rule};
use lead::Leads;
use markdown::Kind;
use word::{Sentence, Word};

pub use path::Project;

const NOT_AN_EFFECT: &str = "it forbids no command, path, branch or host that Sayso can recognise";

/// Words in a heading that may limit when its rules hold.
const CONDITIONS: &str = "when|while|if|during|old|deprecated|obsolete|longer|example";

/// Every sentence that reads as a rule, in order.
pub fn rules(text: &str, project: &Project) -> Vec<Rule> {
    let (mut rules, mut leads) = (Vec::new(), Leads::default());
    let mut blocks = markdown::blocks(text).into_iter().peekable();
    let mut condition = None;
    while let Some(block) = blocks.next() {
        let sentences = word::sentences(&block.text);
        if block.kind == Kind::Heading {
            let is_conditional =
                sentences.iter().flat_map(|sentence| &sentence.words).any(|word| word.is(CONDITIONS));
            condition = is_conditional.then(|| {
                format!(
                    "It stands under \"{}\", but the row would always hold.",
                    markdown::plain(&block.text)
                )
            });
        }
        let introduces = blocks.peek().is_some_and(|next| next.kind.depth() > block.kind.depth());
        let (mut lead, is_lead) = leads.enter(&block, &sentences);
        if block.kind == Kind::Code && lead.is_empty() {
            continue;
        }
        let rules_before = rules.len();
        let recommends_lease = sentences.iter().any(deeds::recommends_lease);
        let (mut reader, count) = (clause::Reader::new(project), sentences.len());
        for (position, sentence) in sentences.into_iter().enumerate() {
            let is_title =
                position + 1 == count && (block.kind == Kind::Heading || introduces && block.is_label());
            let follows_rule = rules.len() > rules_before;
            let words = markers::marked(&sentence.words);
            let led = lead::applied(&std::mem::take(&mut lead), words);
            let mut outcomes = reader.read(&led.words);
            if is_title && (is_lead || block.kind == Kind::Heading) {
                outcomes.retain(|outcome| matches!(outcome, Outcome::Draft(_)));
            } else if outcomes.is_empty()
                && (led.is_led || is_instruction(&sentence, is_title || follows_rule))
            {
                outcomes.push(Outcome::unheld(NOT_AN_EFFECT));
            }
            let text =
                if led.is_led { format!("{}: {}", leads.title(), sentence.text) } else { sentence.text };
            for mut outcome in outcomes {
                if let Outcome::Draft(draft) = &mut outcome {
                    draft.notes.extend(condition.clone().filter(|_| block.kind != Kind::Heading));
                    if recommends_lease {
                        deeds::spare_lease(draft);
                    }
                    draft.row.because =
                        Some(if count > 1 && !led.is_led { block.reason(&text) } else { text.clone() });
                }
                rules.push(Rule { line: block.line + sentence.lines_before, text: text.clone(), outcome });
            }
        }
    }
    rules
}

/// Whether a sentence tells the agent something to do, rather than describing. In doubt it does, unless it
/// is an aside: a title, or what follows a rule in its block.
fn is_instruction(sentence: &Sentence, is_aside: bool) -> bool {
    const DEMANDS: &str =
        "must|never|always|should|shall|avoid|prefer|don't|only|ensure|require|forbidden|sure";
    const OPENINGS: &str =
        "this|that|the|these|those|it|it's|its|there|a|an|our|we|see|each|most|some|here|they";
    let words = sentence.words.as_slice();
    let is_description = match words {
        [first, ..] if first.is_code || first.is(OPENINGS) => true,
        [_] | [_, Word { is_stop: true, .. }, ..] => words.iter().all(|word| word.text.is_ascii()),
        _ => words.iter().take(5).any(|word| word.is("is|are|has|lives|live|contains|uses|provides")),
    };
    words.iter().any(|word| word.is(DEMANDS)) || !(is_description || is_aside)
}
