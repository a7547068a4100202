//! Reads and checks an entry's TOML.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IntoDeserializer;

use crate::entry::{Deed, Entry, Flag, FlagSet, Operands, Prints, Reader, Role, Style, Usage};

/// An entry with what only its tests and the index need.
#[derive(Debug)]
pub struct Source {
    pub entry: Entry,
    pub aliases: Vec<String>,
    /// Commands and their expected effects.
    pub examples: Vec<(String, String)>,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("{0}")]
    Toml(#[from] toml::de::Error),
    #[error("in {place}: {problem}")]
    Invalid { place: String, problem: String },
}

/// The entry and its subcommands share one shape, so that errors in both keep their line.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Table {
    describes: Option<String>,
    aliases: Vec<String>,
    style: Option<Style>,
    in_project: bool,
    reader: Option<Reader>,
    reads_own: Vec<String>,
    keeps: Vec<String>,
    installs_to: Vec<String>,
    credentials: Vec<String>,
    twin_sees_all: bool,
    steps: BTreeMap<String, Vec<String>>,
    default_command: Option<String>,
    commands: BTreeMap<String, Table>,
    sets: BTreeMap<String, Table>,
    examples: BTreeMap<String, String>,
    switches: String,
    options: String,
    flags: BTreeMap<String, toml::Value>,
    #[serde(rename = "use")]
    uses: Vec<String>,
    operands: Vec<String>,
    default: Option<String>,
    rest: Option<Role>,
    flags_first: bool,
    does: Vec<String>,
    host: Option<String>,
    port: Option<u16>,
    prints_path: Option<String>,
    prints: Option<Prints>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct FlagTable {
    value: Option<toml::Value>,
    does: Vec<String>,
    instead: Option<Vec<String>>,
    operands: Option<Vec<String>>,
    default: Option<String>,
    host: Option<String>,
    prints: Option<Prints>,
    when: Vec<(String, Vec<String>)>,
}

/// Where in the file an error lies.
struct Place(String);

/// Reads the entry for the program `name`.
pub fn read(name: &str, text: &str) -> Result<Source, SourceError> {
    let table: Table = toml::from_str(text)?;
    let top = Place("the entry".to_owned());
    if table.describes.is_none() {
        return Err(top.error("`describes` is missing; name the program and its version"));
    }
    if table.style == Some(Style::Plain) && !table.commands.is_empty() {
        return Err(top.error("the `plain` style has no subcommands"));
    }
    let set_names: Vec<&String> = table.sets.keys().collect();
    let mut commands = Vec::new();
    for (pattern, command) in &table.commands {
        let place = Place(format!("command `{pattern}`"));
        if !command.commands.is_empty() || !command.sets.is_empty() || !command.examples.is_empty() {
            return Err(place.error("tables do not nest; write the words in one key, as in \"pr view\""));
        }
        if command.style.is_some() || command.reader.is_some() || !command.aliases.is_empty() {
            return Err(place.error("`style`, `reader` and `aliases` belong at the top of the file"));
        }
        commands.push((pattern.clone(), place.usage(command, &set_names)?));
    }
    let sets = table.sets.iter().map(|(name, set)| {
        let place = Place(format!("set `{name}`"));
        if set.uses.is_empty() && set.does.is_empty() && set.operands.is_empty() {
            place.flag_set(set)
        } else {
            Err(place.error("a set holds only `switches`, `options` and `flags`"))
        }
    });
    let entry = Entry {
        name: name.to_owned(),
        style: table.style.unwrap_or_default(),
        in_project: table.in_project,
        reader: table.reader,
        reads_own: table.reads_own.clone(),
        keeps: table.keeps.clone(),
        installs_to: table.installs_to.clone(),
        credentials: table.credentials.clone(),
        twin_sees_all: table.twin_sees_all,
        steps: table.steps.clone().into_iter().collect(),
        default_command: table.default_command.clone(),
        usage: top.usage(&table, &set_names)?,
        commands,
        sets: sets.collect::<Result<_, _>>()?,
    };
    Ok(Source { entry, aliases: table.aliases, examples: table.examples.into_iter().collect() })
}

impl Place {
    fn error(&self, problem: impl ToString) -> SourceError {
        SourceError::Invalid { place: self.0.clone(), problem: problem.to_string() }
    }

    fn usage(&self, table: &Table, set_names: &[&String]) -> Result<Usage, SourceError> {
        let sets = table.uses.iter().map(|wanted| {
            let position = set_names.iter().position(|name| *name == wanted);
            position.ok_or_else(|| self.error(format!("there is no set `{wanted}`")))
        });
        Ok(Usage {
            flags: self.flag_set(table)?,
            sets: sets.collect::<Result<_, _>>()?,
            operands: self.operands(&table.operands)?,
            default: table.default.clone(),
            rest: table.rest,
            flags_first: table.flags_first,
            does: self.deeds(&table.does)?,
            host: table.host.clone(),
            port: table.port,
            prints_path: table.prints_path.clone(),
            prints: table.prints,
        })
    }

    fn flag_set(&self, table: &Table) -> Result<FlagSet, SourceError> {
        let mut seen = Vec::new();
        let mut spellings = |text: &str| {
            for spelling in text.split_whitespace() {
                if !spelling.starts_with(['-', '+']) || spelling.contains('=') {
                    return Err(self.error(format!("`{spelling}` is not a flag's name")));
                }
                if seen.iter().any(|earlier| earlier == spelling) {
                    return Err(self.error(format!("`{spelling}` is listed twice")));
                }
                seen.push(spelling.to_owned());
            }
            Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let (switches, options) = (spellings(&table.switches)?, spellings(&table.options)?);
        let mut flags = Vec::new();
        for (key, value) in &table.flags {
            flags.push(Place(format!("{}, flag `{key}`", self.0)).flag(spellings(key)?, value)?);
        }
        Ok(FlagSet { switches, options, flags })
    }

    fn flag(&self, spellings: String, value: &toml::Value) -> Result<Flag, SourceError> {
        let table = match value {
            toml::Value::Table(_) => value.clone().try_into().map_err(|error| self.error(error))?,
            _ => FlagTable { value: Some(value.clone()), ..FlagTable::default() },
        };
        let values = match table.value {
            None => Ok(Vec::new()),
            Some(roles @ toml::Value::Array(_)) => roles.try_into(),
            Some(role) => role.try_into().map(|role| vec![role]),
        };
        let when = table.when.into_iter().map(|(pattern, deeds)| Ok((pattern, self.deeds(&deeds)?)));
        Ok(Flag {
            spellings,
            values: values.map_err(|error| self.error(error))?,
            does: self.deeds(&table.does)?,
            instead: table.instead.map(|deeds| self.deeds(&deeds)).transpose()?,
            operands: table.operands.map(|roles| self.operands(&roles)).transpose()?,
            default: table.default,
            host: table.host,
            prints: table.prints,
            when: when.collect::<Result<_, SourceError>>()?,
        })
    }

    fn operands(&self, names: &[String]) -> Result<Operands, SourceError> {
        if names.iter().filter(|name| name.ends_with("...")).count() > 1 {
            return Err(self.error("only one operand may end in `...`"));
        }
        let roles = names.iter().map(|name| self.role(name.trim_end_matches("...")));
        let repeats = names.iter().position(|name| name.ends_with("..."));
        Ok(Operands { roles: roles.collect::<Result<_, _>>()?, repeats })
    }

    fn deeds(&self, texts: &[String]) -> Result<Vec<Deed>, SourceError> {
        let deed = |text: &String| match text.split_once(' ') {
            Some((role, value)) => Ok(Deed { role: self.role(role)?, value: value.to_owned() }),
            None if text == "opaque" => Ok(Deed { role: Role::Code, value: String::new() }),
            None => Err(self.error(format!("`{text}` should be `ROLE VALUE` or `opaque`"))),
        };
        texts.iter().map(deed).collect()
    }

    fn role(&self, name: &str) -> Result<Role, SourceError> {
        Role::deserialize(name.into_deserializer())
            .map_err(|error: serde::de::value::Error| self.error(error))
    }
}
