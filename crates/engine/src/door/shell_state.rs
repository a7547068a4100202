//! Carries a confined command's folder and exports back to the shell that it was meant for.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use sayso_core::text::single_quoted;
use sayso_core::{Request, path};
use sayso_sandbox::SHELL_STATE;
use sayso_shell::{Reading, is_name};

use super::Leave;

const CHANGERS: [&str; 11] =
    ["cd", "pushd", "popd", "export", "unset", "source", ".", "declare", "typeset", "set", "eval"];
/// What the `activate` and `env` scripts that the parse accepts unread may set.
const ACTIVATED: [&str; 8] =
    ["PATH", "VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "NVM_DIR", "NVM_BIN", "NVM_INC", "SDKMAN_DIR", "ASDF_DIR"];
const SHELLS_OWN: [&str; 5] = ["_", "PWD", "OLDPWD", "SHLVL", "PS1"];

/// Holds what a twin has on its `PATH` that the real shell lacks.
pub const ADDED_PATH: &str = "REHEARSAL_PATH";

fn is_name_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || char == '_'
}

fn runs_any(reading: &Reading, names: &[&str]) -> bool {
    reading.commands.iter().filter_map(|words| words.first()).any(|name| names.contains(&name.as_str()))
}

pub fn may_change(command: &str, reading: &Reading) -> bool {
    let mut words = command.split(|char: char| char.is_whitespace() || ";&|({".contains(char));
    runs_any(reading, &CHANGERS)
        || words.any(|word| word.split_once('=').is_some_and(|(name, _)| is_name(name.trim_end_matches('+'))))
}

/// Patterns for the variables that may come back. Confined code can forge the report, so only those that the verdict saw do.
pub fn returned_names(command: &str, reading: &Reading) -> Vec<String> {
    if reading.changes_the_shell {
        return vec!["*".to_owned()];
    }
    let assigned = command
        .split('=')
        .rev()
        .skip(1)
        .filter_map(|before| before.trim_end_matches('+').rsplit(|char| !is_name_char(char)).next());
    let declares = |words: &&Vec<String>| {
        words.first().is_some_and(|name| ["export", "unset", "declare", "typeset"].contains(&name.as_str()))
    };
    let named = reading.commands.iter().filter(declares).flatten().filter_map(|word| word.split('=').next());
    let activated = ACTIVATED.into_iter().filter(|_| runs_any(reading, &["source", "."]));
    let mut names: Vec<String> =
        assigned.chain(named).chain(activated).filter(|name| is_name(name)).map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names
}

fn shell_name(request: &Request) -> &str {
    request.shell.as_deref().map_or("bash", path::name)
}

/// The command, after a trap on the same line, so that its line numbers hold.
pub fn script(command: &str, request: &Request, reports: bool) -> String {
    let (names, value) = match shell_name(request) {
        _ if !reports => return command.to_owned(),
        "zsh" => ("${(k)parameters[(R)*export*]}", "${(P)__name}"),
        _ => ("$(compgen -e)", "${!__name}"),
    };
    let report = format!(
        r#"printf "%s\0" "$PWD"; for __name in {names}; do printf "%s=%s\0" "$__name" "{value}"; done"#
    );
    format!("trap '{{ set +eux; unset IFS; {report}; }} 2>/dev/null >&{SHELL_STATE}' EXIT; {command}")
}

pub fn command_line(script: &str, request: &Request) -> io::Result<[String; 3]> {
    let name = shell_name(request);
    let mut shells = ["/bin", "/usr/bin", "/usr/local/bin", "/run/current-system/sw/bin"]
        .into_iter()
        .map(|folder| path::join(folder, name));
    let shell = shells
        .find(|file| Path::new(file).is_file())
        .ok_or_else(|| io::Error::other(format!("{name} is not installed")))?;
    Ok([shell, "-c".to_owned(), script.to_owned()])
}

/// Shell text that brings this process's parent to where the command's shell ended. `given` tells its starting variables.
pub fn resume(report: &[u8], leave: &Leave, cwd: &str, given: &dyn Fn(&str) -> Option<String>) -> String {
    let mut fields = report.split(|byte| *byte == 0).filter_map(|field| str::from_utf8(field).ok());
    let Some(folder) = fields.next().filter(|folder| folder.starts_with('/')) else { return String::new() };
    let mut exported: BTreeMap<&str, &str> = fields.filter_map(|field| field.split_once('=')).collect();
    let real_path = exported
        .get("PATH")
        .zip(exported.get(ADDED_PATH))
        .and_then(|(all, added)| all.rsplit_once(added))
        .map(|(before, after)| [before, after].concat());
    exported.extend(real_path.as_deref().map(|real| ("PATH", real)));
    let mut lines = Vec::from_iter((folder != cwd).then(|| format!("cd -- {}", single_quoted(folder))));
    let is_any = leave.returned_names == ["*"];
    let own: Vec<String> = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
    let mut names: Vec<&str> = exported.keys().copied().chain(own.iter().map(String::as_str)).collect();
    names.sort_unstable();
    names.dedup();
    for name in names {
        let is_doors = SHELLS_OWN.contains(&name)
            || crate::variables::UNDER_SKILLS.iter().any(|(own, _)| *own == name)
            || crate::variables::names_proxy(name)
            || name.starts_with("REHEARSAL_");
        let is_returned =
            leave.returned_names.iter().any(|returned| returned == name) || (is_any && !is_doors);
        match exported.get(name) {
            now if !is_name(name) || !is_returned || now.copied() == given(name).as_deref() => {}
            Some(value) => lines.push(format!("export {name}={}", single_quoted(value))),
            None => lines.push(format!("unset {name}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
