//! One hook in a settings file, and the command in it that runs Sayso.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{Closing, Layout, Mode, WATCH};
use crate::{HOOK_SECONDS, SettingsError};

/// Longer than the hook's own deadline, since a harness that times out may run the call.
const SECONDS: u32 = 30;
/// The most that Codex waits at the end of a session.
const SECONDS_AT_END: u32 = 3;
/// Gemini CLI takes a failure for a block only if it comes with a message.
const OR_BLOCK: &str = " || { echo 'sayso: the hook failed, so the call is blocked' >&2; exit 2; }";
const OR_PASS: &str = " || true";

/// A hook that runs Sayso.
pub(super) struct Entry {
    pub program: PathBuf,
    /// What the person added after the verb, which an update keeps.
    pub flags: String,
    pub mode: Mode,
    pub blocks_on_failure: bool,
}

impl Layout {
    pub(super) fn entry(&self, hook: &Value) -> Option<Entry> {
        let command = hook.get(self.command_key).or(hook.get("command"))?.as_str()?;
        let plain = [OR_BLOCK, OR_PASS].iter().find_map(|tail| command.strip_suffix(tail)).unwrap_or(command);
        let (program, flags) = plain.rsplit_once(&format!(" hook {}", self.harness))?;
        let [program] = <[String; 1]>::try_from(shlex::split(program)?).ok()?;
        let is_set = |key: &str| hook.get(key) == Some(&Value::Bool(true));
        let blocks_on_failure = match self.closing {
            Closing::OnFailure => {
                hook.get("onFailure").is_some_and(|then| then == "block") && !is_set("async")
            }
            Closing::FailClosed => is_set("failClosed"),
            Closing::InShell => command.ends_with(OR_BLOCK),
            Closing::Always => !command.ends_with(OR_PASS),
        };
        let blocks_on_failure = blocks_on_failure && self.waits_for_verdict(hook, flags);
        let kept: Vec<&str> = flags.split(' ').filter(|flag| *flag != WATCH).collect();
        let mode = if flags.split(' ').any(|flag| flag == WATCH) { Mode::Watch } else { Mode::Enforce };
        let is_ours = is_sayso(Path::new(&program)) && (flags.is_empty() || flags.starts_with(" -"));
        is_ours.then(|| Entry { program: program.into(), flags: kept.join(" "), mode, blocks_on_failure })
    }

    /// Some harnesses run the call if their own time limit passes first.
    fn waits_for_verdict(&self, hook: &Value, flags: &str) -> bool {
        let mut words = flags.split([' ', '=']).skip_while(|word| *word != "--timeout");
        let own = words.nth(1).and_then(|seconds| seconds.parse().ok()).unwrap_or(HOOK_SECONDS);
        let limit = hook.get(self.timeout_key).and_then(Value::as_f64);
        matches!(self.closing, Closing::OnFailure | Closing::FailClosed)
            || limit.is_none_or(|limit| limit > f64::from(own) * f64::from(self.units_per_second))
    }

    /// The hook for `event`. `command` has all its flags but that of the mode.
    pub(super) fn hook(&self, event: &str, command: &str, mode: Mode) -> Value {
        let blocks = mode == Mode::Enforce && (self.before.contains(&event) || self.expansion == Some(event));
        let command = match (mode, self.closing) {
            (Mode::Watch, Closing::InShell | Closing::Always) => format!("{command} {WATCH}{OR_PASS}"),
            (Mode::Watch, _) => format!("{command} {WATCH}"),
            (Mode::Enforce, Closing::InShell) if blocks => format!("{command}{OR_BLOCK}"),
            (Mode::Enforce, _) => command.to_owned(),
        };
        let seconds = if event == self.session_end { SECONDS_AT_END } else { SECONDS };
        let mut hook = Map::from_iter([
            ("type".into(), "command".into()),
            (self.command_key.into(), command.into()),
            (self.timeout_key.into(), (seconds * self.units_per_second).into()),
        ]);
        hook.extend(match self.closing {
            Closing::OnFailure if blocks => Some(("onFailure".into(), "block".into())),
            Closing::FailClosed if blocks => Some(("failClosed".into(), true.into())),
            _ => None,
        });
        hook.into()
    }
}

/// Other gates have a `hook` verb too, so the name decides.
fn is_sayso(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().contains("sayso"))
}

/// The path of a program that a hook can name.
pub(crate) fn program_text(program: &Path) -> Result<&str, SettingsError> {
    let refuse = |cause| SettingsError::Program { program: program.to_owned(), cause };
    if !is_sayso(program) {
        return Err(refuse("its file name must hold `sayso`, by which the hook is found again"));
    }
    program.to_str().ok_or_else(|| refuse("its path is not valid text"))
}

pub(super) fn quoted(program: &Path) -> Result<String, SettingsError> {
    shlex::try_quote(program_text(program)?).map(String::from).map_err(|_| SettingsError::Program {
        program: program.to_owned(),
        cause: "its path is not valid text",
    })
}
