//! One call of a known program, with its arguments sorted.

use sayso_catalog::{Deed, Entry, Flag, Operands, Prints, Role, Usage};

pub struct Call<'e> {
    pub entry: &'e Entry,
    pub usage: &'e Usage,
    /// The program and its subcommand.
    pub words: String,
    pub flags: Vec<Given<'e>>,
    pub operands: Vec<String>,
    /// How many operands stand before `--`.
    pub dashes: Option<usize>,
    /// The arguments that go to another program.
    pub rest: Vec<String>,
    pub unknown: Vec<Unknown>,
}

pub struct Given<'e> {
    pub name: String,
    pub flag: Option<&'e Flag>,
    pub values: Vec<String>,
}

/// An argument that the entry does not cover.
pub struct Unknown {
    /// The flag or subcommand, where a row could name it.
    pub flag: Option<String>,
    pub why: String,
}

impl<'e> Call<'e> {
    pub(super) fn new(entry: &'e Entry) -> Self {
        Self {
            entry,
            usage: &entry.usage,
            words: entry.name.clone(),
            flags: Vec::new(),
            operands: Vec::new(),
            dashes: None,
            rest: Vec::new(),
            unknown: Vec::new(),
        }
    }

    pub fn subcommand(&self) -> &str {
        self.words.split_once(' ').map_or("", |(_, subcommand)| subcommand)
    }

    /// Whether any of the space-separated `spellings` was given.
    pub fn has(&self, spellings: &str) -> bool {
        self.flags.iter().any(|given| spellings.split(' ').any(|spelling| spelling == given.name))
    }

    pub fn values<'c>(&'c self, spellings: &'c str) -> impl Iterator<Item = &'c str> {
        let given =
            self.flags.iter().filter(|given| spellings.split(' ').any(|spelling| spelling == given.name));
        given.flat_map(|given| given.values.iter().map(String::as_str))
    }

    pub fn value<'c>(&'c self, spellings: &'c str) -> Option<&'c str> {
        self.values(spellings).last()
    }

    /// As [`Self::value`], passing over a flag of the same spelling that has a role, such as git's own `-C`.
    pub fn option(&self, spellings: &str) -> Option<&str> {
        let is_named =
            |given: &&Given<'_>| given.flag.is_none() && spellings.split(' ').any(|name| name == given.name);
        self.flags.iter().rfind(is_named)?.values.last().map(String::as_str)
    }

    pub fn only_asks_for_help(&self) -> bool {
        let is_help = |name: &str| matches!(name, "--help" | "--version");
        let names = self
            .flags
            .iter()
            .map(|given| Some(given.name.as_str()))
            .chain(self.unknown.iter().map(|unknown| unknown.flag.as_deref()));
        let mut names = names.peekable();
        self.operands.is_empty()
            && self.rest.is_empty()
            && names.peek().is_some()
            && names.all(|name| name.is_some_and(is_help))
    }

    /// The flags that matter, latest first.
    fn deciding(&self) -> impl Iterator<Item = &'e Flag> {
        self.flags.iter().rev().filter_map(|given| given.flag)
    }

    /// With several flags that say what the operands are, one that changes them counts before one that reads them.
    pub fn roles(&self) -> &'e Operands {
        let changes = |operands: &&Operands| {
            operands.roles.iter().any(|role| matches!(role, Role::Edit | Role::Write | Role::Delete))
        };
        let mut given = self.deciding().filter_map(|flag| flag.operands.as_ref()).peekable();
        let latest = given.peek().copied();
        given.find(changes).or(latest).unwrap_or(&self.usage.operands)
    }

    /// Each operand with its role, the default included. One with no role is taken to be a possible path.
    pub fn operands_with_roles(&self) -> impl Iterator<Item = (Role, &str)> {
        let (roles, count) = (self.roles(), self.operands.len());
        let default =
            self.deciding().find_map(|flag| flag.default.as_deref()).or(self.usage.default.as_deref());
        let given =
            self.operands.iter().enumerate().map(move |(position, word)| {
                (roles.role(position, count).unwrap_or(Role::Arg), word.as_str())
            });
        given.chain(roles.unfilled(count).zip(default))
    }

    /// What a flag such as `--dry-run` puts in place of the usage's deeds, unless a later flag takes it back.
    fn instead(&self) -> Option<&'e [Deed]> {
        let stands = |given: &&Given<'e>| {
            !self.has(&given.name.replacen("--", "--no-", 1)) || !given.name.starts_with("--")
        };
        self.flags
            .iter()
            .rev()
            .filter(|given| given.flag.is_some_and(|flag| flag.instead.is_some()))
            .find(stands)?
            .flag?
            .instead
            .as_deref()
    }

    pub fn deeds(&self) -> &'e [Deed] {
        self.instead().unwrap_or(&self.usage.does)
    }

    pub fn host(&self) -> Option<&'e str> {
        let usual = self
            .usage
            .host
            .as_deref()
            .or(self.entry.usage.host.as_deref())
            .filter(|_| self.instead().is_none());
        self.deciding().find_map(|flag| flag.host.as_deref()).or(usual)
    }

    pub fn prints(&self) -> Option<Prints> {
        let mut promised = self.deciding().filter_map(|flag| flag.prints);
        let first = promised.next().or(self.usage.prints);
        first.filter(|first| promised.all(|other| other == *first))
    }
}
