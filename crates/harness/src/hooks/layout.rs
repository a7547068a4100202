//! Hooks in a JSON file, which five harnesses write in nearly the same way.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::entry::{Entry, quoted};
use super::{Change, Document, Hooks, Mode, Status};
use crate::SettingsError;

type Values = Map<String, Value>;

pub(crate) struct Layout {
    /// The name after `sayso hook`.
    pub harness: &'static str,
    /// The matcher of a group that sees every tool. Without one, hooks stand in no group, and the file has a `version`.
    pub every_tool: Option<&'static str>,
    /// The events that wait for an answer. A file has the hook if it has the first.
    pub before: &'static [&'static str],
    pub after: &'static [&'static str],
    /// The person sends a message.
    pub message: &'static str,
    /// The person types a skill's name. It waits for an answer.
    pub expansion: Option<&'static str>,
    pub session_start: Option<&'static str>,
    pub session_end: &'static str,
    pub command_key: &'static str,
    pub timeout_key: &'static str,
    pub units_per_second: u32,
    pub closing: Closing,
    pub takes_comments: bool,
}

/// What makes the harness block a call when its hook fails.
#[derive(Clone, Copy)]
pub(crate) enum Closing {
    /// `"onFailure": "block"`
    OnFailure,
    /// `"failClosed": true`
    FailClosed,
    /// Nothing of its own, so the command does it.
    InShell,
    Always,
}

impl Hooks for Layout {
    fn install(&self, file: &Path, program: &Path, mode: Mode) -> Result<Change, SettingsError> {
        let mut document = Document::read(file, self)?;
        let change = self.add_to(&mut document.values, program, mode)?;
        document.write().map(|()| change)
    }

    fn uninstall(&self, file: &Path) -> Result<Change, SettingsError> {
        let mut document = Document::read(file, self)?;
        let change = self.remove_from(&mut document.values);
        document.write().map(|()| change)
    }

    fn status(&self, file: &Path) -> Result<Option<Status>, SettingsError> {
        let values = Document::read(file, self)?.values;
        let sees = |event: &&str| self.find(&values, event).is_some_and(|(sees_all, _)| sees_all);
        let found = || self.before.iter().filter_map(|event| self.find(&values, event));
        Ok(found().next().map(|(_, entry)| Status {
            program: entry.program,
            mode: entry.mode,
            blocks_on_failure: found().all(|(_, entry)| entry.blocks_on_failure),
            covers_every_tool: self.before.iter().all(sees),
            sees_endings: self
                .events()
                .filter(|event| !self.before.contains(event))
                .all(|event| sees(&event)),
        }))
    }
}

impl Layout {
    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        let others = [Some(self.message), self.expansion, self.session_start, Some(self.session_end)];
        self.before.iter().chain(self.after).copied().chain(others.into_iter().flatten())
    }

    pub fn is_saysos(&self, hook: &Value) -> bool {
        self.entry(hook).is_some()
    }

    pub fn add_to(&self, values: &mut Values, program: &Path, mode: Mode) -> Result<Change, SettingsError> {
        let before = values.clone();
        let flags =
            self.before.iter().find_map(|event| self.find(&before, event)).map(|(_, entry)| entry.flags);
        let command =
            format!("{} hook {}{}", quoted(program)?, self.harness, flags.as_deref().unwrap_or_default());
        if self.every_tool.is_none() && !values.contains_key("version") {
            values.shift_insert(0, "version".into(), 1.into());
        }
        self.events().for_each(|event| self.place(values, event, self.hook(event, &command, mode)));
        Ok(match flags {
            _ if *values == before => Change::Unchanged,
            Some(_) => Change::Updated,
            None => Change::Added,
        })
    }

    pub fn remove_from(&self, values: &mut Values) -> Change {
        let Some(events) = values.get_mut("hooks").and_then(Value::as_object_mut) else {
            return Change::Unchanged;
        };
        let (before, mut change) = (events.len(), Change::Unchanged);
        events.retain(|_, items| {
            let Some(items) = items.as_array_mut() else { return true };
            let had_hook = items.iter().flat_map(|item| self.hooks_of(item)).any(|hook| self.is_saysos(hook));
            if had_hook {
                self.replace_hooks(items, None);
                change = Change::Removed;
            }
            !(had_hook && items.is_empty())
        });
        if events.is_empty() && before > 0 {
            values.shift_remove("hooks");
        }
        change
    }

    /// The hooks in one item of an event's list.
    pub fn hooks_of<'a>(&self, item: &'a Value) -> &'a [Value] {
        match self.every_tool {
            Some(_) => item.get("hooks").and_then(Value::as_array).map_or(&[], Vec::as_slice),
            None => std::slice::from_ref(item),
        }
    }

    fn place(&self, values: &mut Values, event: &str, hook: Value) {
        let events = values.entry("hooks").or_insert_with(|| json!({})).as_object_mut();
        let items = events.and_then(|events| events.entry(event).or_insert_with(|| json!([])).as_array_mut());
        if let Some(items) = items
            && let Some(unplaced) = self.replace_hooks(items, Some(hook))
        {
            let is_for_tools = self.before.contains(&event) || self.after.contains(&event);
            items.push(match self.every_tool {
                Some(matcher) if is_for_tools => json!({ "matcher": matcher, "hooks": [unplaced] }),
                Some(_) => json!({ "hooks": [unplaced] }),
                None => unplaced,
            });
        }
    }

    /// Takes out Sayso's hooks. `new` takes the place of the first that saw every tool, or is handed back.
    fn replace_hooks(&self, items: &mut Vec<Value>, mut new: Option<Value>) -> Option<Value> {
        items.retain_mut(|item| {
            let sees_all = sees_every_tool(item);
            let mut stays = |hook: &mut Value| {
                !self.is_saysos(hook) || new.take_if(|_| sees_all).map(|new| *hook = new).is_some()
            };
            if self.every_tool.is_none() {
                return stays(item);
            }
            let hooks = item.get_mut("hooks").and_then(Value::as_array_mut);
            let Some(hooks) = hooks.filter(|hooks| !hooks.is_empty()) else { return true };
            hooks.retain_mut(stays);
            !hooks.is_empty()
        });
        new
    }

    /// Sayso's hook for `event` and whether it sees every tool, preferring one that does.
    fn find(&self, values: &Values, event: &str) -> Option<(bool, Entry)> {
        let items = values.get("hooks")?.get(event)?.as_array()?.iter();
        items
            .filter_map(|item| {
                Some((sees_every_tool(item), self.hooks_of(item).iter().find_map(|hook| self.entry(hook))?))
            })
            .min_by_key(|(sees_all, _)| !sees_all)
    }
}

fn sees_every_tool(item: &Value) -> bool {
    ["", "*", ".*"].contains(&item.get("matcher").and_then(Value::as_str).unwrap_or_default())
}
