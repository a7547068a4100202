//! Cuts a sentence into clauses, and drafts rows for those that forbid with no condition.

use sayso_core::Decision;

use super::action;
use super::demand::demand;
use super::lead::{applied, lead};
use super::markers::is_marker;
use super::path::Project;
use super::word::{Word, after, skip};
use crate::draft::Outcome;

const CONDITIONS: &str =
    "if|when|whenever|while|unless|except|until|without|before|after|during|other|only|outside";
/// Words that start a reason or advice, after a comma.
const REMARKS: &str = "it|it's|its|they|they're|this|that|that's|we|ci|use|run|instead|even|prefer|always|open|create|which|\
    otherwise|not|you|there|period|go|work|let|see|regenerate|leave|ask|ASK|NEVER|no|especially|including|those|only";

const CONDITIONAL: &str = "it has a condition that no row can test";

/// Reads the sentences of one block.
pub struct Reader<'a> {
    project: &'a Project,
    /// The paths that "it" or "them" would mean.
    topic: Vec<Word>,
}

impl<'a> Reader<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, topic: Vec::new() }
    }

    /// Nothing, for a sentence that forbids nothing.
    pub fn read(&mut self, words: &[Word]) -> Vec<Outcome> {
        let (mut outcomes, mut is_conditional) = (Vec::new(), false);
        let clauses = clauses(&with_rejections(&without_asides(&with_inline_lead(words))));
        for (position, clause) in clauses.into_iter().enumerate() {
            // "It has no tests, and no CI" lists what there is not.
            let is_inventory = position > 0
                && outcomes.is_empty()
                && after(&clause, "no").is_some()
                && words.iter().any(|word| word.is("has|have|with|is|are"));
            match demand(&clause).filter(|_| !is_inventory) {
                // "It is protected" only says why.
                Some(_) if !outcomes.is_empty() && after(&clause, "it|they FROZEN|HIDDEN").is_some() => {}
                Some(_) if is_conditional => outcomes.push(Outcome::unheld(CONDITIONAL)),
                Some((decision, action)) => outcomes.extend(self.outcomes(decision, &action)),
                None => {
                    is_conditional |=
                        clause.first().is_some_and(|first| first.is(CONDITIONS) || first.is("for|in|on"));
                    let named = skip(&clause, "file|everything|anything|code|in|under|inside*");
                    let named =
                        named.iter().take_while(|word| word.is(",|and|or") || self.project.is_path(word));
                    let named = Vec::from_iter(named.cloned());
                    let subject = clause.split(|word| word.is("is|are")).next().unwrap_or_default();
                    if named.iter().any(|word| self.project.is_path(word)) {
                        self.topic = named;
                    } else if subject.len() < clause.len() && self.project.patterns(subject).is_some() {
                        self.topic = subject.to_vec();
                    }
                }
            }
        }
        outcomes
    }

    fn outcomes(&self, decision: Decision, action: &[Word]) -> Vec<Outcome> {
        let at = action.iter().position(|word| word.is("except|excluding|besides")).unwrap_or(action.len());
        let (action, excepted) = action.split_at(at);
        let excepted = action::excepted(skip(excepted, "except|excluding|besides for?"), self.project);
        let is_scoped = |word: &Word| word.is(CONDITIONS) && !word.is("outside|only|other");
        let Some(excepted) = excepted.filter(|_| !action.iter().any(is_scoped)) else {
            return vec![Outcome::unheld(CONDITIONAL)];
        };
        let mut outcomes = action::outcomes(decision, action, &self.topic, self.project);
        for outcome in outcomes.iter_mut().filter(|_| !excepted.is_empty()) {
            match outcome {
                Outcome::Draft(draft) if draft.row.patterns.iter().all(|(op, _)| op.is_path()) => {
                    draft.row.except.extend_from_slice(&excepted);
                }
                _ => *outcome = Outcome::unheld(CONDITIONAL),
            }
        }
        outcomes
    }
}

/// "Never edit these: a, b" reads as "never edit a, b".
fn with_inline_lead(words: &[Word]) -> Vec<Word> {
    let colons = words.iter().enumerate().filter(|(_, word)| word.is_stop);
    let mut led = colons.filter_map(|(at, _)| {
        let (title, item) = (words.get(..at)?, words.get(at + 1..).filter(|item| !item.is_empty())?);
        Some(applied(&lead(title)?, item.to_vec())).filter(|led| led.is_led)
    });
    led.next().map_or_else(|| words.to_vec(), |led| led.words)
}

/// Drops what is in brackets, unless it forbids, lists or makes an exception.
fn without_asides(words: &[Word]) -> Vec<Word> {
    let mut parts = words.split(|word| word.is("("));
    let mut kept = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let mut halves = part.splitn(2, |word| word.is(")"));
        let (aside, rest) = (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
        let sign = match aside.first() {
            Some(first) if first.is(CONDITIONS) || first.is("UNASKED|not") => Some(","),
            _ if aside.iter().any(is_marker) => Some(";"),
            _ => aside.iter().all(|word| word.is_code || word.is(",|and|or")).then_some(","),
        };
        if let Some(sign) = sign {
            kept.extend([Word::made(sign)].into_iter().chain(aside.iter().cloned()));
            kept.extend((sign == ";").then(|| Word::made(sign)));
        }
        kept.extend_from_slice(rest);
    }
    kept
}

/// "Use a, not b" forbids b.
fn with_rejections(words: &[Word]) -> Vec<Word> {
    let chosen = words.iter().position(|word| word.is("use|run|prefer|NEVER"));
    let Some(chosen) =
        chosen.filter(|at| words.get(*at).is_some_and(|word| matches!(word.key.as_str(), "use" | "run")))
    else {
        return words.to_vec();
    };
    let mut rejections = (chosen + 2..words.len()).filter_map(|at| {
        let (before, rest) = words.split_at(at);
        let rejected =
            ["not", "instead of", "rather than"].iter().find_map(|pattern| after(rest, pattern))?;
        Some([before, &[";", "NEVER", "use"].map(Word::made), rejected].concat())
    });
    let is_conditional =
        words.iter().any(|word| word.is(CONDITIONS) && !word.is("only") || word.is("where|possible"));
    rejections.next().filter(|_| !is_conditional).unwrap_or_else(|| words.to_vec())
}

fn clauses(words: &[Word]) -> Vec<Vec<Word>> {
    let (mut clauses, mut clause) = (Vec::new(), Vec::<Word>::new());
    for (at, word) in words.iter().enumerate() {
        let rest = words.get(at + 1..).unwrap_or_default();
        let next_is = |alternatives| rest.first().is_some_and(|next| next.is(alternatives));
        // "Before pushing, ask" and "unless asked, never push" are one clause each.
        let is_opening = clause
            .first()
            .is_some_and(|first| first.is("before") || first.is("UNASKED") && clause.len() == 1);
        let has_demand = clause.iter().any(is_marker);
        let is_statement = || {
            rest.iter().take_while(|word| !word.is_stop && !word.is(",")).any(|word| word.is("is|are|will"))
        };
        let ends = match word.key.as_str() {
            ";" | ":" => {
                !(has_demand && next_is("unless|except|UNASKED|until")
                    || word.is(":")
                        && has_demand
                        && rest.iter().all(|word| word.is_code || word.is(",|and|or")))
            }
            "," if is_opening => false,
            "," if next_is("only") => !has_demand,
            "," => next_is(REMARKS) || has_demand && is_statement(),
            "and" | "but" | "so" => {
                next_is("NEVER|always|ASK|no")
                    || word.is("so")
                    || word.is("and") && has_demand && next_is("use|prefer")
            }
            "because" | "since" | "otherwise" | "even" => true,
            "as" | "or" => next_is("it|it's|they|they're|this|that|you|we|ci|else"),
            _ => false,
        };
        if ends {
            clauses.push(std::mem::take(&mut clause));
        } else {
            clause.push(if word.is_stop { Word::made(",") } else { word.clone() });
        }
    }
    clauses.push(clause);
    clauses
}
