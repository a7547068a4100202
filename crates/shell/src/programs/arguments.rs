//! Sorts a program's arguments into subcommand, flags and operands, by its catalog entry.

use std::slice;

use sayso_catalog::{Entry, Flag, FlagSet, Reader, Role, Style};
use sayso_core::wildcard;

use super::call::{Call, Given, Unknown};
use crate::hole::{self, Holes, WORDS};

/// How a flag is listed.
#[derive(Clone, Copy)]
struct Listed<'e> {
    flag: Option<&'e Flag>,
    values: usize,
}

struct Parser<'e, 'a> {
    call: Call<'e>,
    words: slice::Iter<'a, String>,
    holes: &'a Holes,
    /// The words that may spell a subcommand, and how many of them do so far.
    subcommand: Vec<&'a str>,
    matched: usize,
    flags_ended: bool,
    /// A flag known only by its family may have a value, which must not pass for a subcommand.
    has_loose_flag: bool,
}

impl<'e> Call<'e> {
    pub fn parse(entry: &'e Entry, arguments: &[String], holes: &Holes) -> Self {
        let flags_ended = entry.style == Style::Plain;
        let mut parser = Parser {
            call: Call::new(entry),
            words: arguments.iter(),
            holes,
            subcommand: Vec::new(),
            matched: 0,
            has_loose_flag: false,
            flags_ended,
        };
        let names_none = arguments
            .iter()
            .all(|word| word.starts_with("--") && !matches!(word.as_str(), "--help" | "--version"));
        if let Some(subcommand) = entry.default_command.as_deref().filter(|_| names_none) {
            parser.word(subcommand);
        }
        while let Some(word) = parser.words.next() {
            parser.word(word);
        }
        parser.finish()
    }
}

impl<'e, 'a> Parser<'e, 'a> {
    fn word(&mut self, word: &'a str) {
        let could_be_flags =
            !self.flags_ended && (word.contains(WORDS) || word.starts_with(|char| self.holes.is_wild(char)));
        if could_be_flags {
            self.unknown(None, format!("gives {} an argument that cannot be worked out", self.call.words));
        }
        if self.flags_ended {
            self.operand(word);
        } else if word == "--" {
            self.close_subcommand();
            self.call.dashes = Some(self.call.operands.len());
            self.flags_ended = true;
            if self.call.usage.rest.is_some() {
                self.call.rest = self.words.by_ref().cloned().collect();
            }
        } else if word.len() > 1
            && (word.starts_with('-')
                || (word.starts_with('+') && self.listed(word, true).or(self.listed(word, false)).is_some()))
        {
            self.flags(word);
        } else if !self.extends_subcommand(word) {
            self.operand(word);
        }
    }

    fn extends_subcommand(&mut self, word: &'a str) -> bool {
        if !self.call.operands.is_empty() || self.has_loose_flag {
            return false;
        }
        self.doubt_guarded_word(word);
        self.subcommand.push(word);
        let candidates =
            self.call.entry.commands.iter().filter(|(pattern, _)| starts_as(pattern, &self.subcommand));
        let (mut is_prefix, mut best) = (false, None);
        for (pattern, usage) in candidates {
            is_prefix = true;
            let wildcards = pattern
                .split(' ')
                .zip(&self.subcommand)
                .map(|(wanted, word)| looseness(wanted, word))
                .sum::<usize>();
            if pattern.split(' ').count() == self.subcommand.len()
                && best.is_none_or(|(fewest, _)| wildcards < fewest)
            {
                best = Some((wildcards, usage));
            }
        }
        if let Some((_, usage)) = best {
            let was_partial = self.matched > 0;
            self.matched = self.subcommand.len();
            self.call.usage = usage;
            self.call.words = format!("{} {}", self.call.entry.name, hole::show(&self.subcommand.join(" ")));
            if was_partial && self.call.entry.reader.is_none() {
                self.reconsider_flags();
            }
        } else if !is_prefix {
            self.subcommand.pop();
        }
        is_prefix
    }

    /// An entry guards an expression with a wildcard subcommand, which text that is partly unknown might match.
    fn doubt_guarded_word(&mut self, word: &str) {
        let Some((known, _)) = word.split_once(|char| self.holes.is_wild(char)) else { return };
        let guards = |(pattern, usage): &(String, sayso_catalog::Usage)| {
            let is_next = starts_as(pattern, &self.subcommand)
                && pattern.split(' ').nth(self.subcommand.len()).is_some_and(|wanted| wanted.contains('*'));
            is_next && usage.does.iter().any(|deed| matches!(deed.role, Role::Code | Role::Env))
        };
        if !known.contains('/') && self.call.entry.commands.iter().any(guards) {
            self.unknown(None, format!("gives {} an expression that is partly computed", self.call.words));
        }
    }

    /// A flag that stood before the subcommand's last word may mean more under the whole of it.
    fn reconsider_flags(&mut self) {
        let mut flags = std::mem::take(&mut self.call.flags);
        for given in &mut flags {
            let listed = self.listed(&given.name, false).filter(|listed| listed.values == given.values.len());
            given.flag = listed.and_then(|listed| listed.flag).or(given.flag);
        }
        self.call.flags = flags;
    }

    /// Words that began a subcommand but did not finish one are operands.
    fn close_subcommand(&mut self) {
        self.call.operands.extend(self.subcommand.drain(self.matched..).map(str::to_owned));
    }

    fn operand(&mut self, word: &str) {
        self.close_subcommand();
        self.call.operands.push(word.to_owned());
        let position = self.call.operands.len() - 1;
        let role = self.call.roles().role(position, usize::MAX);
        // Where the entry has a `rest`, the program goes on reading its own flags until `--`.
        if role.is_some_and(Role::takes_the_rest)
            && (self.call.usage.rest.is_none() || role != Some(Role::PackageScript))
        {
            self.call.rest = self.words.by_ref().cloned().collect();
        }
        // As in `ssh HOST -L ...` and `flock FILE -c ...`, flags may come once more before the command.
        let next_runs = role == Some(Role::Host)
            || self.call.roles().role(position + 1, usize::MAX).is_some_and(Role::takes_the_rest);
        self.flags_ended |= self.call.usage.flags_first
            && !(next_runs && self.words.as_slice().first().is_some_and(|next| next.starts_with('-')));
    }

    fn flags(&mut self, word: &str) {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let is_long = word.starts_with("--") || self.call.entry.style == Style::Words || name.len() > 2;
        let whole =
            if is_long { self.listed(name, false).map(|listed| (name, attached, listed)) } else { None };
        let is_number = word.bytes().skip(1).all(|byte| byte.is_ascii_digit());
        let whole = whole.or_else(|| self.listed(word, false).map(|listed| (word, None, listed)));
        let whole = whole
            .or_else(|| self.listed("-NUM", false).filter(|_| is_number).map(|listed| (word, None, listed)));
        if let Some((name, attached, listed)) = whole {
            return self.given(name, attached, listed);
        }
        if word.starts_with("--") || word.starts_with('+') || self.call.entry.style == Style::Words {
            let short = word
                .get(..2)
                .filter(|short| *short != "--")
                .and_then(|short| Some((short, self.listed(&format!("{short}*"), false)?)));
            return match (short, self.listed(name, true)) {
                (_, Some(listed)) if listed.values == 0 || word.starts_with("--") => {
                    self.has_loose_flag |= self.matched > 0 && attached.is_none();
                    self.given(name, attached, listed)
                }
                (Some((short, listed)), _) => {
                    self.given(short, word.get(2..).filter(|rest| !rest.is_empty()), listed)
                }
                (None, Some(listed)) => self.given(name, attached.or(Some(word)), listed),
                (None, None) => self.unknown_flag(name),
            };
        }
        for (at, letter) in word.char_indices().skip(1) {
            let (name, rest) =
                (format!("-{letter}"), word.get(at + letter.len_utf8()..).filter(|rest| !rest.is_empty()));
            if let Some(listed) = self.listed(&format!("{name}*"), false) {
                return self.given(&name, rest, listed);
            }
            match self
                .listed(&name, false)
                .or_else(|| self.listed("-NUM", false).filter(|_| letter.is_ascii_digit()))
            {
                // Many programs read `-X=value` as `-X value`.
                Some(listed) if listed.values > 0 => {
                    return self.given(
                        &name,
                        rest.map(|rest| {
                            rest.strip_prefix('=').filter(|value| !value.is_empty()).unwrap_or(rest)
                        }),
                        listed,
                    );
                }
                Some(listed) => self.given(&name, None, listed),
                None => match self.listed(word, true).filter(|_| at == 1) {
                    Some(listed) => return self.given(word, None, listed),
                    None => return self.unknown_flag(&name),
                },
            }
        }
    }

    fn given(&mut self, name: &str, attached: Option<&str>, listed: Listed<'e>) {
        let mut values: Vec<String> = attached.map(str::to_owned).into_iter().collect();
        values.extend(self.words.by_ref().take(listed.values.saturating_sub(values.len())).cloned());
        let undoes_itself = listed.values == 0
            && listed.flag.is_some_and(|flag| flag.instead.is_some())
            && attached.is_some_and(|value| !matches!(value, "true" | "client"));
        let lacks_value = values.len() < listed.values && listed.flag.is_none_or(|flag| flag.when.is_empty());
        if undoes_itself
            || lacks_value
            || values.iter().any(|value| value.contains(WORDS))
            || hole::has_holes(name)
        {
            self.unknown(
                None,
                format!("gives {} a value for {name} that cannot be worked out", self.call.words),
            );
        }
        if listed.flag.and_then(|flag| flag.values.first()).is_some_and(|role| role.takes_the_rest()) {
            self.call.rest = self.words.by_ref().cloned().collect();
        }
        self.call.flags.push(Given {
            name: name.to_owned(),
            flag: listed.flag.filter(|_| !undoes_itself),
            values,
        });
    }

    /// Finds a flag in the subcommand, its sets, then the entry. An exact spelling beats a family.
    fn listed(&self, name: &str, by_family: bool) -> Option<Listed<'e>> {
        let (entry, usage) = (self.call.entry, self.call.usage);
        // Git's own flags stand only before the subcommand.
        let inherited = (entry.reader != Some(Reader::Git)).then_some(&entry.usage);
        let unfinished = entry.commands.iter().filter(|(pattern, _)| {
            self.subcommand.len() > self.matched && starts_as(pattern, &self.subcommand)
        });
        let usages = [usage].into_iter().chain(inherited).chain(unfinished.map(|(_, usage)| usage));
        let sets = usages.flat_map(|usage| {
            [&usage.flags].into_iter().chain(usage.sets.iter().filter_map(|set| entry.sets.get(*set)))
        });
        // Searching a long list is quicker than splitting it.
        let mark = if by_family { "*" } else { name.trim_start_matches('-') };
        let is_spelled = |spellings: &str| {
            spellings.contains(mark)
                && spellings.split(' ').any(|spelling| match (by_family, entry.style) {
                    (true, _) => spelling.ends_with('*') && wildcard::matches(spelling, name),
                    (false, Style::Words) if name.len() > 3 || name.starts_with("--") => {
                        !spelling.is_empty()
                            && spelling.trim_start_matches('-') == name.trim_start_matches('-')
                    }
                    (false, _) => spelling == name,
                })
        };
        sets.into_iter().find_map(|FlagSet { switches, options, flags }| {
            let flag = flags
                .iter()
                .find(|flag| is_spelled(&flag.spellings))
                .map(|flag| Listed { flag: Some(flag), values: flag.values.len() });
            let plain =
                |spellings: &str, values| is_spelled(spellings).then_some(Listed { flag: None, values });
            flag.or_else(|| plain(options, 1)).or_else(|| plain(switches, 0))
        })
    }

    fn unknown_flag(&mut self, name: &str) {
        self.unknown(Some(name), format!("gives {} the unknown flag {name}", self.call.words));
    }

    fn unknown(&mut self, flag: Option<&str>, why: String) {
        self.call.unknown.push(Unknown { flag: flag.map(str::to_owned), why });
    }

    fn finish(mut self) -> Call<'e> {
        self.close_subcommand();
        // A list of paths fills the next role too, as in `xargs uniq`.
        let (count, roles) = (self.call.operands.len(), self.call.roles());
        let is_list = |word: &&String| matches!(self.holes.whole(word).as_deref(), Some(hole::Described::Paths(set)) if set.is_several);
        let last = self.call.operands.last().filter(is_list).cloned();
        self.call.operands.extend(last.filter(|_| roles.roles.len() > count));
        let (count, roles) = (self.call.operands.len(), self.call.roles());
        let spare = self
            .call
            .operands
            .iter()
            .enumerate()
            .find(|(position, _)| roles.role(*position, count).is_none());
        if let Some((position, word)) = spare.map(|(position, word)| (position, word.clone())) {
            let is_subcommand =
                position == 0 && !self.call.entry.commands.is_empty() && !word.contains(['/', ' ']);
            let named = self
                .call
                .operands
                .iter()
                .take(2)
                .take_while(|word| !word.contains(['/', ' ']))
                .cloned()
                .collect::<Vec<_>>()
                .join(" ");
            let why = format!("runs `{} {word}`, which the catalog does not describe", self.call.words);
            self.unknown(is_subcommand.then_some(named.as_str()), why);
        }
        self.call
    }
}

fn starts_as(pattern: &str, words: &[&str]) -> bool {
    let mut wanted = pattern.split(' ');
    words.iter().all(|word| {
        wanted.next().is_some_and(|wanted| wanted.split('|').any(|choice| wildcard::matches(choice, word)))
    })
}

/// How many of the word's characters the best choice leaves to wildcards.
fn looseness(wanted: &str, word: &str) -> usize {
    let choices = wanted.split('|').filter(|choice| wildcard::matches(choice, word));
    let loose = |choice: &str| {
        word.len().saturating_sub(wildcard::literal_count(choice)) + usize::from(choice.contains('*'))
    };
    choices.map(loose).min().unwrap_or_default()
}
