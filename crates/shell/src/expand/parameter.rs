//! `$name` and every form of `${...}`.

use sayso_core::{Effect, Op, wildcard};
use sayso_syntax::ast::{Operation, Parameter, Word};

use super::fields::Fields;
use super::variables::elements;
use crate::hole::{self, ANY, PLAIN, TOKEN, WORDS};
use crate::shell::Shell;

/// Trimming tries every split of a value, so longer values are left unknown.
const MAX_TRIMMED: usize = 1024;

impl Shell<'_> {
    pub(super) fn expand_parameter(&mut self, parameter: &Parameter, quoted: bool, fields: &mut Fields) {
        let hides_value = matches!(parameter.operation, Operation::Length | Operation::Alternative { .. });
        let mut values = if hides_value {
            self.testing(|shell| shell.selected(parameter))
        } else {
            self.selected(parameter)
        };
        let is_unknown = values
            .first()
            .is_some_and(|value| !value.is_empty() && value.chars().all(|char| self.holes.is_wild(char)));
        let is_missing = |or_empty: bool| values.is_empty() || (or_empty && values.concat().is_empty());
        match &parameter.operation {
            Operation::Value => {}
            Operation::Length => values = vec![TOKEN.into()],
            Operation::Default { or_empty, word } | Operation::Assign { or_empty, word } => {
                let assigns = matches!(parameter.operation, Operation::Assign { .. });
                if is_missing(*or_empty) && !assigns {
                    return self.expand_default(word, quoted, fields);
                }
                let was_testing = self.is_testing;
                self.is_testing &= !assigns;
                let default = self.expand_whole(word);
                self.is_testing = was_testing;
                if assigns && (is_missing(*or_empty) || is_unknown) {
                    self.assign(&parameter.name, default.clone());
                    values = vec![if is_unknown { ANY.into() } else { default }];
                    self.store(&parameter.name, values.clone());
                }
            }
            Operation::Alternative { or_empty, word } => {
                let outcomes = if is_unknown { vec![true, false] } else { vec![!is_missing(*or_empty)] };
                if self.pick(&format!("{}+", parameter.name), &outcomes) == Some(true) {
                    return self.expand_default(word, quoted, fields);
                }
                self.testing(|shell| shell.expand_whole(word));
                values.clear();
            }
            Operation::Require { word } => drop(self.expand_whole(word)),
            Operation::Trim { suffix, longest, pattern } => {
                let pattern = self.expand_pattern(pattern);
                self.spend(
                    values.iter().map(|value| value.len().min(MAX_TRIMMED) * pattern.len()).sum::<usize>()
                        / 8,
                );
                values = values.iter().map(|value| trim(value, &pattern, *suffix, *longest)).collect();
            }
            Operation::Replace { all, pattern, with } => {
                let (pattern, with) = (self.expand_pattern(pattern), self.expand_whole(with));
                let affordable =
                    self.spend(values.iter().map(|value| value.len() * with.len()).sum::<usize>() / 64);
                let replaced = |value: &String| {
                    if affordable { replace(value, &pattern, &with, *all) } else { ANY.into() }
                };
                values = values.iter().map(replaced).collect();
            }
            Operation::Slice(bounds) => {
                self.arithmetic(bounds);
                values = vec![blurred(&values)];
            }
            Operation::ChangeCase(pattern) => {
                self.expand_whole(pattern);
                values = vec![blurred(&values)];
            }
            Operation::Transform(letter) => {
                if *letter == 'P' {
                    self.opaque_inline("expands a value as a prompt, which can run commands");
                }
                values = vec![ANY.into()];
            }
        }
        let selector = parameter.index.as_ref().and_then(Word::as_bare).unwrap_or(&parameter.name);
        if selector == "*" && quoted {
            values = vec![values.join(&self.separators().chars().take(1).collect::<String>())];
        } else if selector != "@" && values.is_empty() {
            values.push(String::new());
        }
        for (position, value) in values.iter().enumerate() {
            if position > 0 {
                fields.end_field();
            }
            self.push_value(value, quoted, fields);
        }
    }

    /// The word of `${a:-word}`, whose unquoted blanks split it.
    fn expand_default(&mut self, word: &Word, quoted: bool, fields: &mut Fields) {
        match word.as_bare().filter(|text| !text.starts_with('~')) {
            Some(text) => self.push_value(text, quoted, fields),
            None if !quoted && word.parts.iter().any(|part| matches!(part, sayso_syntax::ast::Part::Bare(text) if text.contains(char::is_whitespace))) => {
                self.expand_whole(word);
                fields.push_quoted(&WORDS.to_string());
            }
            None => {
                self.push_value("", quoted, fields);
                self.expand_parts(&word.parts, quoted, fields);
            }
        }
    }

    /// The elements that a parameter names, before its operation. None if it is unset.
    fn selected(&mut self, parameter: &Parameter) -> Vec<String> {
        let index = parameter.index.as_ref();
        let takes_all = index.and_then(Word::as_bare).is_some_and(|index| matches!(index, "@" | "*"));
        if parameter.indirect {
            if !takes_all {
                index.into_iter().for_each(|index| self.subscript(index));
                let name = self.value(&parameter.name);
                if super::is_name(&name) {
                    return elements(&self.value(&name));
                }
                self.record(Effect::new(Op::Env, "*"));
                self.opaque_inline("reads a variable whose name cannot be worked out");
            }
            return vec![WORDS.into()];
        }
        let (all, position) = match (parameter.name.as_str(), parameter.name.parse::<usize>()) {
            ("@" | "*", _) => return self.arguments(),
            (_, Ok(number)) if number > 0 => (self.arguments(), Some(number - 1)),
            (name, _) if takes_all => {
                let value = self.value(name);
                return if value.chars().eq([ANY]) { vec![WORDS.into()] } else { elements(&value) };
            }
            (name, _) => {
                index.into_iter().for_each(|index| self.subscript(index));
                (elements(&self.value(name)), index.map_or(Some(0), |index| index.as_bare()?.parse().ok()))
            }
        };
        // An element that splits into unknown words shifts those after it.
        let shifts = |element: &String| {
            element.contains(WORDS) || (self.holes.whole(element).is_some() && all.len() > 1)
        };
        match position.filter(|position| !all.iter().take(position + 1).any(shifts)) {
            Some(position) => all.get(position).cloned().into_iter().collect(),
            None => vec![blurred(&all)],
        }
    }

    fn expand_pattern(&mut self, word: &Word) -> String {
        let mut fields = Fields::whole();
        self.expand_parts(&word.parts, false, &mut fields);
        fields.into_pattern()
    }
}

/// Some unknown part of `values`.
fn blurred(values: &[String]) -> String {
    let is_plain =
        values.iter().all(|value| value.chars().all(|char| char.is_ascii_alphanumeric() || char == TOKEN));
    if is_plain && values.len() <= 1 { PLAIN } else { ANY }.into()
}

fn trim(value: &str, pattern: &str, suffix: bool, longest: bool) -> String {
    if hole::has_holes(value)
        || hole::has_holes(pattern)
        || value.len() > MAX_TRIMMED
        || pattern.contains('(')
    {
        return ANY.into();
    }
    let splits = value.char_indices().map(|(at, _)| at).chain([value.len()]).map(|at| value.split_at(at));
    let sides = splits.map(|(before, after)| if suffix { (after, before) } else { (before, after) });
    let mut kept = sides.filter(|(cut, _)| wildcard::matches(pattern, cut)).map(|(_, kept)| kept);
    if suffix == longest { kept.next() } else { kept.next_back() }.unwrap_or(value).to_owned()
}

fn replace(value: &str, pattern: &str, with: &str, all: bool) -> String {
    let is_plain =
        !wildcard::is_pattern(pattern) && !pattern.starts_with(['#', '%']) && !pattern.contains('(');
    if !is_plain
        || pattern.is_empty()
        || with.contains('&')
        || hole::has_holes(value)
        || hole::has_holes(pattern)
    {
        return ANY.into();
    }
    value.replacen(&wildcard::unescape(pattern), with, if all { usize::MAX } else { 1 })
}
