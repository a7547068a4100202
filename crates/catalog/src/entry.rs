//! A catalog entry, ready for use. `docs/catalog.md` describes each key and role.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub style: Style,
    pub in_project: bool,
    pub reader: Option<Reader>,
    pub reads_own: Vec<String>,
    pub keeps: Vec<String>,
    pub installs_to: Vec<String>,
    pub credentials: Vec<String>,
    pub twin_sees_all: bool,
    /// Each subcommand that runs others, and those.
    pub steps: Vec<(String, Vec<String>)>,
    pub default_command: Option<String>,
    pub usage: Usage,
    /// Each subcommand's pattern and usage.
    pub commands: Vec<(String, Usage)>,
    pub sets: Vec<FlagSet>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    #[default]
    Gnu,
    Words,
    Plain,
}

/// Code that finishes the reading of a program.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reader {
    ApplyPatch,
    Awk,
    Basename,
    Cat,
    Compress,
    Copy,
    Curl,
    Date,
    Dd,
    Dirname,
    Env,
    Find,
    Git,
    Interpreter,
    Jq,
    Link,
    Mkdir,
    Mktemp,
    Move,
    Patch,
    Perl,
    Remove,
    Rsync,
    Sed,
    Shell,
    Tar,
    Touch,
    Which,
    Xargs,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    pub flags: FlagSet,
    /// Positions in the entry's `sets`.
    pub sets: Vec<usize>,
    pub operands: Operands,
    pub default: Option<String>,
    pub rest: Option<Role>,
    pub flags_first: bool,
    pub does: Vec<Deed>,
    pub host: Option<String>,
    pub port: Option<u16>,
    pub prints: Option<Prints>,
    pub prints_path: Option<String>,
}

/// Spellings are kept as space-separated text, which decodes faster than a list.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct FlagSet {
    pub switches: String,
    pub options: String,
    pub flags: Vec<Flag>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Flag {
    pub spellings: String,
    pub values: Vec<Role>,
    pub does: Vec<Deed>,
    pub instead: Option<Vec<Deed>>,
    pub operands: Option<Operands>,
    pub default: Option<String>,
    pub host: Option<String>,
    pub prints: Option<Prints>,
    pub when: Vec<(String, Vec<Deed>)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Operands {
    pub roles: Vec<Role>,
    /// The position of the role that repeats.
    pub repeats: Option<usize>,
}

/// A role applied to a constant.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Deed {
    pub role: Role,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prints {
    Token,
    Lines,
    Part,
    Paths,
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Text,
    Arg,
    Data,
    Stat,
    List,
    Read,
    Search,
    Tree,
    Glob,
    Follow,
    Write,
    Append,
    Extend,
    Edit,
    Folder,
    Unpack,
    Delete,
    Dir,
    Url,
    Host,
    Port,
    Database,
    Listen,
    Package,
    Env,
    Assign,
    Act,
    Pid,
    Target,
    PackageScript,
    NpmScript,
    Command,
    Tool,
    Fetched,
    Module,
    Shell,
    Script,
    Code,
}

impl Entry {
    /// All that any subcommand or flag does.
    pub fn deeds(&self) -> impl Iterator<Item = &Deed> {
        let usages = || [&self.usage].into_iter().chain(self.commands.iter().map(|(_, usage)| usage));
        let flags = usages().map(|usage| &usage.flags).chain(&self.sets).flat_map(|set| &set.flags);
        let by_flags = flags.flat_map(|flag| {
            let by_value = flag.when.iter().flat_map(|(_, deeds)| deeds);
            flag.does.iter().chain(flag.instead.iter().flatten()).chain(by_value)
        });
        usages().flat_map(|usage| &usage.does).chain(by_flags)
    }
}

impl Role {
    /// Whether every later argument belongs to what this one names.
    pub fn takes_the_rest(self) -> bool {
        matches!(
            self,
            Self::PackageScript | Self::Command | Self::Tool | Self::Fetched | Self::Module | Self::Script
        )
    }
}

impl Operands {
    /// The role of operand `position` out of `count`.
    pub fn role(&self, position: usize, count: usize) -> Option<Role> {
        let index = match self.repeats {
            Some(repeats) if position >= repeats => {
                let after = self.roles.len() - repeats - 1;
                let from_end = count.saturating_sub(position + 1);
                // A lone operand belongs to the repeating role, not to the one after it.
                if from_end < after && position > repeats { self.roles.len() - 1 - from_end } else { repeats }
            }
            _ => position,
        };
        self.roles.get(index).copied()
    }

    /// The role that a default operand takes, if `count` operands leave it empty.
    pub fn unfilled(&self, count: usize) -> Option<Role> {
        let position = self.repeats.or(self.roles.len().checked_sub(1))?;
        self.roles.get(position).copied().filter(|_| count <= position)
    }
}
