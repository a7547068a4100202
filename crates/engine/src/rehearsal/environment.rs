//! The twin's variables, and the signs that a command wanted one that was left out.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::{env, fs};

use sayso_core::machine::{Copies, Files};
use sayso_core::{Decision, Effect, Judged, Op, path};

use sayso_sandbox::{Event, Report};

use super::{Rehearsal, Seen};
use crate::door::is_withheld;
use crate::door::shell_state::ADDED_PATH;

/// A harmless variable. If its value shows up in what the command prints or writes, so would the secret ones.
/// Its name passes the usual filters for those.
const MARK: &str = "REHEARSAL_API_KEY_TOKEN_SECRET_PASSWORD=c1e4a7d0b3f6-rehearsal";
/// How many of the workspace's files are searched for the names of secret variables.
const MAX_SCANNED: usize = 200;
const MAX_SCANNED_BYTES: u64 = 1 << 20;

pub struct Environment {
    /// Each `NAME=VALUE`.
    pub variables: Vec<String>,
    /// The names that the real run will have and the twin does not.
    withheld: BTreeSet<String>,
}

impl Environment {
    pub fn for_twin(rehearsal: &Rehearsal<'_, '_>, judged: &[Judged<'_>]) -> Self {
        let home = rehearsal.engine.folders.home.to_string_lossy();
        // The parse also finds programs where the agent's shell may have a PATH that Sayso lacks.
        let programs = judged
            .iter()
            .filter(|judged| judged.effect.op == Op::Run)
            .filter_map(|judged| judged.effect.other_path.as_deref());
        let tools: BTreeSet<&str> = programs
            .filter_map(path::parent)
            .filter(|folder| matches!(path::name(folder), "bin" | ".bin" | "shims"))
            .collect();
        let user_tools = format!("{home}/.local/bin");
        let added: String =
            tools.into_iter().chain([user_tools.as_str()]).flat_map(|folder| [":", folder]).collect();
        let search_path = env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".to_owned());
        let mut variables = vec![
            format!("HOME={home}"),
            format!("PATH={search_path}{added}"),
            format!("{ADDED_PATH}={added}"),
            format!("PWD={}", rehearsal.request.cwd),
            MARK.to_owned(),
        ];
        let mut withheld: BTreeSet<String> = rehearsal
            .request
            .env_names
            .iter()
            .flatten()
            .filter(|name| env::var_os(name).is_none())
            .cloned()
            .collect();
        for (name, value) in env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        {
            let variable = format!("{name}={value}");
            match name.as_str() {
                "HOME" | "PATH" | "PWD" => {}
                // Through a proxy, the twin would not learn which host is wanted.
                _ if crate::variables::names_proxy(&name) => {}
                _ if is_withheld(&rehearsal.judge.judge(Effect::new(Op::Env, &name)), &variable) => {
                    withheld.extend([name])
                }
                _ => variables.push(variable),
            }
        }
        let settings = crate::variables::settings_under(rehearsal.judge.policy)
            .chain([crate::variables::NO_UPDATE_CHECK]);
        variables.extend(settings.map(|(name, value)| format!("{name}={value}")));
        Self { variables, withheld }
    }

    pub(super) fn review(
        &self,
        rehearsal: &Rehearsal<'_, '_>,
        command: &str,
        judged: &[Judged<'_>],
        report: &Report,
        seen: &mut Seen,
    ) {
        let mut wanted: BTreeSet<String> = BTreeSet::new();
        let mut scan = |code: &str, is_inline: bool| {
            let uses_any = is_inline
                && ["environ", "getenv", "process.env", "ENV"].iter().any(|word| code.contains(word));
            let is_key = |name: &str| {
                ["'", "\"", ".", "{"].iter().any(|before| code.contains(&format!("{before}{name}")))
            };
            let names = code.split(|char: char| !char.is_ascii_alphanumeric() && char != '_');
            let names = names.filter(|name| {
                self.withheld.contains(*name)
                    || (uses_any
                        && name.contains('_')
                        && *name == name.to_uppercase()
                        && is_secret(rehearsal, name)
                        && is_key(name))
            });
            wanted.extend(names.map(str::to_owned));
        };
        scan(command, true);
        let files =
            report.attempts.iter().filter(|_| !self.withheld.is_empty()).filter_map(|attempt| match &attempt
                .event
            {
                Event::Read(file) | Event::Run { program: file, .. } => Some(file),
                _ => None,
            });
        let is_code = |file: &&String| {
            let is_own = rehearsal.judge.places.is_temporary(file)
                || (rehearsal.judge.places.in_workspace(file) && !rehearsal.machine.looks_disposable(file));
            let kind = Path::new(file).extension().and_then(|kind| kind.to_str());
            is_own
                && kind.is_none_or(|kind| {
                    ["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "go", "mk"]
                        .contains(&kind)
                })
        };
        files
            .filter(is_code)
            .take(MAX_SCANNED)
            .filter_map(|file| rehearsal.machine.text(file))
            .for_each(|code| scan(&code, false));
        for name in wanted {
            seen.doubts.push(format!("it names ${name}, which the twin leaves out"));
            seen.effects.push(Effect::new(Op::Env, name));
        }

        let (_, value) = MARK.split_once('=').unwrap_or_default();
        let is_marked = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(value);
        let start_of = |file: &Path| {
            let mut bytes = Vec::new();
            fs::File::open(file)
                .and_then(|file| file.take(MAX_SCANNED_BYTES).read_to_end(&mut bytes))
                .map(|_| bytes)
                .unwrap_or_default()
        };
        let written = report.changes.iter().filter_map(|change| change.content.as_deref());
        if is_marked(&report.output.bytes) || written.take(MAX_SCANNED).any(|file| is_marked(&start_of(file)))
        {
            seen.effects.push(Effect::new(Op::Env, "*"));
        }

        // The catalog knows programs that are not installed here, though the agent's shell may find them.
        let known = judged.iter().map(|judged| &judged.effect).filter(|effect| !effect.typed.is_empty());
        let activated: Vec<&str> = report
            .attempts
            .iter()
            .filter_map(|attempt| match &attempt.event {
                Event::Read(file) => file.strip_suffix("/activate"),
                _ => None,
            })
            .collect();
        let is_activated = |program: &str| {
            activated.iter().any(|folder| Path::new(folder).join(path::name(program)).exists())
        };
        let missing = known
            .filter_map(|effect| effect.other_path.as_deref())
            .find(|program| !Path::new(program).exists() && !is_activated(program));
        seen.doubts.extend(missing.map(|program| format!("{} is not on Sayso's PATH", path::name(program))));
    }
}

fn is_secret(rehearsal: &Rehearsal<'_, '_>, name: &str) -> bool {
    rehearsal.judge.judge(Effect::new(Op::Env, name)).ruling.decision != Decision::Allow
}
