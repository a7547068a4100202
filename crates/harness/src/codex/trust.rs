//! Codex skips a hook, with no warning, until its hash is recorded under its position in the file.

use std::path::{Path, PathBuf};
use std::{env, fs};

use sayso_core::hash;
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Codex, LAYOUT, config};
use crate::hooks::Document;
use crate::settings::{replace, with_endings_of};
use crate::{Change, Harness, Hooks, Mode, SettingsError, Status};

const HANDLER_TYPES: [&str; 4] = ["command", "mcp_tool", "prompt", "agent"];
const DEFAULT_SECONDS: u32 = 600;

/// Keeps the records in the user's `config.toml` in step with a hooks file.
pub(super) struct TrustedHooks;

impl Hooks for TrustedHooks {
    fn install(&self, file: &Path, program: &Path, mode: Mode) -> Result<Change, SettingsError> {
        let mut document = Document::read(file, &LAYOUT)?;
        let change = LAYOUT.add_to(&mut document.values, program, mode)?;
        let has_new_records = write(file, &document)?;
        Ok(if has_new_records && change == Change::Unchanged { Change::Updated } else { change })
    }

    fn uninstall(&self, file: &Path) -> Result<Change, SettingsError> {
        let mut document = Document::read(file, &LAYOUT)?;
        match LAYOUT.remove_from(&mut document.values) {
            Change::Unchanged => Ok(Change::Unchanged),
            change => write(file, &document).map(|_| change),
        }
    }

    fn status(&self, file: &Path) -> Result<Option<Status>, SettingsError> {
        LAYOUT.status(file)
    }
}

/// A hook at its place in a file.
struct Placed<'a> {
    key: String,
    hash: String,
    hook: &'a Value,
}

fn placed<'a>(file: &Path, values: &'a Map<String, Value>) -> Vec<Placed<'a>> {
    let mut all = Vec::new();
    for (event, groups) in values.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        let event = snake_case(event);
        for (group_index, group) in groups.as_array().into_iter().flatten().enumerate() {
            all.extend(LAYOUT.hooks_of(group).iter().enumerate().map(|(index, hook)| Placed {
                key: format!("{}:{event}:{group_index}:{index}", file.display()),
                hash: identity(&event, group.get("matcher"), hook),
                hook,
            }));
        }
    }
    all
}

fn snake_case(name: &str) -> String {
    let letters =
        name.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter]));
    letters.collect::<String>().trim_start_matches('_').to_lowercase()
}

/// The hash that Codex takes of a hook, after it has filled in the defaults.
fn identity(event: &str, matcher: Option<&Value>, hook: &Value) -> String {
    let mut hook = hook.as_object().cloned().unwrap_or_default();
    hook.entry("async").or_insert(false.into());
    hook.entry("timeout").or_insert(DEFAULT_SECONDS.into());
    let mut identity = Map::from_iter([("event_name".into(), event.into()), ("hooks".into(), json!([hook]))]);
    identity.extend(
        matcher.filter(|matcher| matcher.is_string()).map(|matcher| ("matcher".into(), matcher.clone())),
    );
    hash::of_json(&identity).unwrap_or_default()
}

/// The records count only in the user's own settings, wherever the hooks file is.
fn user_config(hooks_file: &Path) -> PathBuf {
    let folder = env::home_dir().map(|home| Codex.folder(&home));
    folder.map_or_else(|| hooks_file.with_file_name(config::NAME), |folder| folder.join(config::NAME))
}

/// Writes the hooks and their records, and tells whether the records changed.
fn write(file: &Path, document: &Document<'_>) -> Result<bool, SettingsError> {
    let config_file = user_config(file);
    let (old, mut config) = config::read(&config_file)?;
    let as_read = config.to_string();
    let records = records(&mut config).ok_or_else(|| {
        SettingsError::at(&config_file, &old, old.find("hooks").unwrap_or(0), "`hooks.state` is not a table")
    })?;
    update(records, &placed(file, &document.as_read), &placed(file, &document.values));
    document.write()?;
    match config.to_string() {
        text if text == as_read => Ok(false),
        text if text.is_empty() && !config_file.is_symlink() => {
            fs::remove_file(&config_file).map(|()| true).map_err(SettingsError::io(&config_file))
        }
        text => replace(&config_file, &with_endings_of(&old, text)).map(|()| true),
    }
}

fn records(config: &mut DocumentMut) -> Option<&mut dyn TableLike> {
    let unwritten = || {
        let mut table = Table::new();
        table.set_implicit(true);
        Item::Table(table)
    };
    let hooks = config.entry("hooks").or_insert_with(unwritten).as_table_like_mut()?;
    if !hooks.contains_key("state") {
        hooks.insert("state", unwritten());
    }
    hooks.get_mut("state")?.as_table_like_mut()
}

fn update(records: &mut dyn TableLike, before: &[Placed<'_>], after: &[Placed<'_>]) {
    let is_saysos = |placed: &&Placed<'_>| LAYOUT.is_saysos(placed.hook);
    let is_others = |placed: &&Placed<'_>| !is_saysos(placed);
    let stays = |old: &&Placed<'_>| after.iter().filter(is_saysos).any(|new| new.key == old.key);
    before.iter().filter(is_saysos).filter(|old| !stays(old)).for_each(|old| drop(records.remove(&old.key)));
    // The person's other hooks keep their order, and would lose their trust if their records stayed behind.
    let pairs = before.iter().filter(is_others).zip(after.iter().filter(is_others));
    let moved = pairs.filter(|(old, new)| old.key != new.key);
    let moved: Vec<_> = moved.filter_map(|(old, new)| Some((&new.key, records.remove(&old.key)?))).collect();
    moved.into_iter().for_each(|(key, record)| drop(records.insert(key, record)));
    for new in after.iter().filter(is_saysos) {
        if fault(records.get(&new.key), new).is_some() {
            records.insert(&new.key, Item::Table(Table::from_iter([("trusted_hash", &new.hash)])));
        }
    }
}

fn fault(record: Option<&Item>, hook: &Placed<'_>) -> Option<&'static str> {
    let field = |name: &str| record?.get(name);
    match field("trusted_hash").and_then(Item::as_str) {
        _ if field("enabled").and_then(Item::as_bool) == Some(false) => Some("is disabled"),
        None => Some("is not trusted"),
        Some(hash) => (hash != hook.hash).then_some("has changed since it was trusted"),
    }
}

/// Why Codex would pass over Sayso's hooks in `file`.
pub(super) fn why_skipped(file: &Path, user_config: &Path) -> Result<Option<String>, SettingsError> {
    let (document, (_, config)) = (Document::read(file, &LAYOUT)?, config::read(user_config)?);
    let hooks = placed(file, &document.values);
    let mut types = hooks.iter().filter_map(|placed| placed.hook.get("type")?.as_str());
    if let Some(unknown) = types.find(|kind| !HANDLER_TYPES.contains(kind)) {
        return Ok(Some(format!(
            "Codex drops all of {} for its hook of the type `{unknown}`; remove that hook",
            file.display()
        )));
    }
    let record = |key: &str| config.get("hooks")?.get("state")?.get(key);
    let mut own = hooks.iter().filter(|placed| LAYOUT.is_saysos(placed.hook));
    Ok(own.find_map(|hook| fault(record(&hook.key), hook)).map(|fault| {
        format!(
            "the hook in {} {fault} in {}, so Codex skips it; run `sayso install codex` again",
            file.display(),
            user_config.display()
        )
    }))
}
