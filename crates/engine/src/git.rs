//! Starts git so that it reaches no host and starts no program that a repository chose.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use sayso_core::Places;

/// `None` if there is no git on the `PATH` that an agent could not have put there. `emptied_keys` are settings to blank.
pub fn careful_git(places: &Places, home: &Path, emptied_keys: &[String]) -> Option<Command> {
    let search_path = env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".to_owned());
    let folders = search_path.split(':').filter(|folder| folder.starts_with('/'));
    let mut files = folders.map(|folder| Path::new(folder).join("git"));
    let mut command =
        Command::new(files.find(|file| file.is_file() && !places.is_agents(&crate::resolved(file)))?);
    command.args(["--no-optional-locks", "--no-pager"]).stdin(Stdio::null());
    command.env_clear().envs(env::var_os("XDG_CONFIG_HOME").map(|folder| ("XDG_CONFIG_HOME", folder)));
    command.env("HOME", home).envs([
        ("LC_ALL", "C"),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_ALLOW_PROTOCOL", "none"),
    ]);
    let fixed = [("core.fsmonitor", "false"), ("core.hooksPath", "/dev/null")];
    let settings: Vec<_> =
        fixed.into_iter().chain(emptied_keys.iter().map(|key| (key.as_str(), ""))).collect();
    command.env("GIT_CONFIG_COUNT", settings.len().to_string());
    for (number, (key, value)) in settings.into_iter().enumerate() {
        command.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
    }
    Some(command)
}
