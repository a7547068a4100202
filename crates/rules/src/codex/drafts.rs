//! Rows for Codex's rules.

use sayso_core::{Decision, Op, wildcard};

use super::{Host, Prefix, read};
use crate::command::Words;
use crate::draft::{Draft, Outcome, Rule};

/// How many commands one pattern's alternatives may spell.
const MAX_COMMANDS: usize = 100;

/// Every rule of a `.rules` file, in the order of its lines.
pub fn rules(text: &str) -> Vec<Rule> {
    let file = read(text);
    let mut rules = Vec::new();
    let mut add = |line, text: &str, because: &Option<String>, mut outcome| {
        if let Outcome::Draft(draft) = &mut outcome {
            draft.row.because.clone_from(because);
            // In Codex the strictest rule wins however broad it is, as a guard does.
            draft.row.guard = draft.row.decision != Decision::Allow;
            if !draft.row.guard && !file.unread.is_empty() {
                draft.notes.push("A statement that was not read may restrict this.".to_owned());
            }
        }
        rules.push(Rule { line, text: Vec::from_iter(text.split_whitespace()).join(" "), outcome });
    };
    for rule in &file.prefixes {
        prefix(rule).into_iter().for_each(|outcome| add(rule.line, &rule.text, &rule.justification, outcome));
    }
    for rule in &file.hosts {
        add(rule.line, &rule.text, &rule.justification, host(rule));
    }
    for rule in &file.executables {
        add(
            rule.line,
            &rule.text,
            &None,
            Outcome::unheld("Sayso works out by itself which file a name runs"),
        );
    }
    for statement in &file.unread {
        add(statement.line, &statement.text, &None, Outcome::unheld(&statement.why));
    }
    rules.sort_by_key(|rule| rule.line);
    rules
}

fn prefix(rule: &Prefix) -> Vec<Outcome> {
    let mut commands: Vec<Vec<&str>> = vec![Vec::new()];
    for alternatives in &rule.pattern {
        if commands.len() * alternatives.len() > MAX_COMMANDS || rule.pattern.len() > MAX_COMMANDS {
            return vec![Outcome::unheld(format!("it spells over {MAX_COMMANDS} commands or words"))];
        }
        let longer = |words: &Vec<_>| {
            Vec::from_iter(alternatives.iter().map(|word| [&words[..], &[word.as_str()]].concat()))
        };
        commands = commands.iter().flat_map(longer).collect();
    }
    if rule.pattern.iter().flatten().any(|word| word.is_empty() || word.contains('*')) {
        return vec![Outcome::unheld("a word is empty or holds `*`, which is no wildcard in Codex")];
    }
    let commands = commands.into_iter().map(Words::literal);
    if rule.decision == Decision::Allow {
        return commands.map(|words| words.allow(false)).collect();
    }
    let mut drafts = Vec::new();
    for words in commands {
        match words.stop(rule.decision) {
            Ok(draft) => draft.merge_into(&mut drafts),
            Err(why) => return vec![Outcome::unheld(why)],
        }
    }
    drafts.into_iter().map(Outcome::from).collect()
}

fn host(rule: &Host) -> Outcome {
    let host = wildcard::escape(&rule.host.to_lowercase());
    let (pattern, scheme) = match (rule.decision, rule.protocol.as_str()) {
        (Decision::Allow, "https") => (format!("{host}:443"), "https"),
        (Decision::Allow, "http") => (format!("{host}:80"), "http"),
        (Decision::Allow, _) => return Outcome::unheld("a row cannot be limited to this protocol"),
        _ => (host, "https"),
    };
    let example =
        shlex::try_quote(&format!("{scheme}://{}/", rule.host)).ok().map(|url| format!("curl {url}"));
    Draft::new(rule.decision).covering(Op::Connect, [pattern]).shown_by(example).into()
}
