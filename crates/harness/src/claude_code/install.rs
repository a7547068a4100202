//! Adding Sayso's hooks to a settings file, finding them and taking them out.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::settings::{Settings, SettingsError};
use super::{EVENT, FINISH_EVENTS};

const VERB: &str = " hook claude-code";
const EVERY_TOOL: &str = "*";
/// The tools whose changes can be undone.
const UNDOABLE_TOOLS: &str = "Bash|Write";

/// What was done to the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The hook is new.
    Added,
    /// A hook of Sayso's was there, but was not as it should be.
    Updated,
    /// The hook is gone.
    Removed,
    /// The file was not written.
    Unchanged,
}

/// What one settings file says about Sayso's hook.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Status {
    /// The program that the hook runs, if there is a hook.
    pub program: Option<PathBuf>,
    /// Whether a crash or a time-out of the hook stops the tool call.
    pub blocks_on_failure: bool,
    /// Whether the hook sees every tool.
    pub covers_every_tool: bool,
    /// Whether Sayso is told when a call has finished.
    pub sees_calls_finish: bool,
    /// Whether the file sets `disableAllHooks`.
    pub hooks_disabled: bool,
}

/// Makes `program` the one Sayso hook of each event in `settings`, and keeps everything else.
pub fn install(settings: &Path, program: &Path) -> Result<Change, SettingsError> {
    let quoted = quote(program)?;
    let mut settings = Settings::read(settings)?;
    let before = settings.values.clone();
    let flags = find(&before, EVENT, EVERY_TOOL).map(|(_, hook)| hook.flags);
    let command = format!("{quoted}{VERB}{}", flags.unwrap_or_default());
    let hook = json!({ "type": "command", "command": command, "timeout": 30, "onFailure": "block" });
    place(&mut settings.values, EVENT, EVERY_TOOL, hook);
    for event in FINISH_EVENTS {
        let hook = json!({ "type": "command", "command": command, "timeout": 30 });
        place(&mut settings.values, event, UNDOABLE_TOOLS, hook);
    }
    if settings.values == before {
        return Ok(Change::Unchanged);
    }
    settings.write()?;
    Ok(if flags.is_some() { Change::Updated } else { Change::Added })
}

/// Removes Sayso's hooks from `settings`, and the containers that this leaves empty.
pub fn uninstall(settings: &Path) -> Result<Change, SettingsError> {
    let mut settings = Settings::read(settings)?;
    let mut events = Vec::from_iter([EVENT].into_iter().chain(FINISH_EVENTS));
    events.retain(|event| find(&settings.values, event, EVERY_TOOL).is_some());
    if events.is_empty() {
        return Ok(Change::Unchanged);
    }
    for event in events {
        remove(&mut settings.values, event);
    }
    settings.write()?;
    Ok(Change::Removed)
}

/// Reports on Sayso's hook in `settings`. An absent file has none.
pub fn status(settings: &Path) -> Result<Status, SettingsError> {
    let values = Settings::read(settings)?.values;
    let hooks_disabled = values.get("disableAllHooks") == Some(&Value::Bool(true));
    let Some((group, hook)) = find(&values, EVENT, EVERY_TOOL) else {
        return Ok(Status { hooks_disabled, ..Status::default() });
    };
    Ok(Status {
        program: Some(hook.program),
        blocks_on_failure: hook.blocks_on_failure,
        covers_every_tool: covers(group, EVERY_TOOL),
        sees_calls_finish: FINISH_EVENTS.iter().all(|event| {
            find(&values, event, UNDOABLE_TOOLS).is_some_and(|(group, _)| covers(group, UNDOABLE_TOOLS))
        }),
        hooks_disabled,
    })
}

fn place(settings: &mut Map<String, Value>, event: &str, tools: &str, hook: Value) {
    let events = settings.entry("hooks").or_insert_with(|| json!({})).as_object_mut();
    if let Some(groups) =
        events.and_then(|events| events.entry(event).or_insert_with(|| json!([])).as_array_mut())
        && let Some(unplaced) = replace_hooks(groups, tools, Some(hook))
    {
        groups.push(json!({ "matcher": tools, "hooks": [unplaced] }));
    }
}

fn remove(settings: &mut Map<String, Value>, event: &str) {
    if let Some(events) = settings.get_mut("hooks").and_then(Value::as_object_mut)
        && let Some(groups) = events.get_mut(event).and_then(Value::as_array_mut)
    {
        replace_hooks(groups, EVERY_TOOL, None);
        if groups.is_empty() {
            events.shift_remove(event);
        }
        if events.is_empty() {
            settings.shift_remove("hooks");
        }
    }
}

/// Takes out Sayso's hooks. `new` takes the place of the first that saw `tools`, or is handed back.
fn replace_hooks(groups: &mut Vec<Value>, tools: &str, mut new: Option<Value>) -> Option<Value> {
    groups.retain_mut(|group| {
        let sees_tools = covers(group, tools);
        let hooks = group.get_mut("hooks").and_then(Value::as_array_mut);
        let Some(hooks) = hooks.filter(|hooks| !hooks.is_empty()) else { return true };
        hooks.retain_mut(|hook| {
            Hook::of(hook).is_none() || new.take_if(|_| sees_tools).map(|new| *hook = new).is_some()
        });
        !hooks.is_empty()
    });
    new
}

/// Sayso's hook for `event` and its group, preferring one that sees `tools`.
fn find<'a>(settings: &'a Map<String, Value>, event: &str, tools: &str) -> Option<(&'a Value, Hook<'a>)> {
    let groups = settings.get("hooks")?.get(event)?.as_array()?;
    groups
        .iter()
        .filter_map(|group| Some((group, group.get("hooks")?.as_array()?.iter().find_map(Hook::of)?)))
        .min_by_key(|(group, _)| !covers(group, tools))
}

fn covers(group: &Value, tools: &str) -> bool {
    let matcher = group.get("matcher").and_then(Value::as_str).unwrap_or_default();
    ["", "*", ".*", tools].contains(&matcher)
}

/// A hook that runs Sayso.
struct Hook<'a> {
    program: PathBuf,
    /// What the person added after the verb, which an update keeps.
    flags: &'a str,
    blocks_on_failure: bool,
}

impl<'a> Hook<'a> {
    fn of(hook: &'a Value) -> Option<Self> {
        let (program, flags) = hook.get("command")?.as_str()?.rsplit_once(VERB)?;
        let [program] = <[String; 1]>::try_from(shlex::split(program)?).ok()?;
        let program = PathBuf::from(program);
        let in_background = hook.get("async") == Some(&Value::Bool(true));
        let blocks_on_failure = hook.get("onFailure").is_some_and(|then| then == "block") && !in_background;
        let is_sayso = is_sayso(&program) && (flags.is_empty() || flags.starts_with(" -"));
        is_sayso.then_some(Self { program, flags, blocks_on_failure })
    }
}

/// Other gates have a `hook claude-code` verb too, so the name decides.
fn is_sayso(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().contains("sayso"))
}

fn quote(program: &Path) -> Result<String, SettingsError> {
    let refuse = |cause| SettingsError::Program { program: program.to_owned(), cause };
    if !is_sayso(program) {
        return Err(refuse("its file name must hold `sayso`, by which the hook is found again"));
    }
    let quoted = program.to_str().and_then(|path| shlex::try_quote(path).ok());
    quoted.map(String::from).ok_or_else(|| refuse("its path is not valid text"))
}
