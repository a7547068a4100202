//! A request's effects, by the parse.

use std::cell::RefCell;

use sayso_core::machine::Machine;
use sayso_core::{Decision, DoubtKind, Effect, Judge, Op, Request, Ruling, path};
use sayso_ledger::find_credential;
use sayso_shell::{Catalog, Reading, Scene};

use crate::local::Local;
use crate::record::command_of;
use crate::{Engine, EngineError, user_catalog};

impl Engine {
    pub(crate) fn read(
        &self,
        request: &Request,
        machine: &Local<'_>,
        judge: &Judge<'_>,
    ) -> Result<Reading, EngineError> {
        self.with_catalog(|catalog| read_by(catalog, request, machine, judge))?
    }

    /// Does `work` with the built-in catalog under the user's. It fails if an entry that it needed is broken.
    pub(crate) fn with_catalog<T>(&self, work: impl FnOnce(&Catalog<'_>) -> T) -> Result<T, EngineError> {
        let (folder, broken) = (self.folders.user_catalog(), RefCell::new(None));
        let users = |name: &str| {
            user_catalog::entry_in(&folder, name).map_err(|error| broken.replace(Some(error))).ok().flatten()
        };
        let done = work(&Catalog::new(&users));
        broken.take().map_or(Ok(done), Err)
    }
}

pub fn read_by(
    catalog: &Catalog<'_>,
    request: &Request,
    machine: &dyn Machine,
    judge: &Judge<'_>,
) -> Result<Reading, EngineError> {
    let stopping = judge.policy.rows().filter(|row| row.decision != Decision::Allow);
    let reads = stopping
        .flat_map(|row| &row.patterns)
        .filter(|(op, pattern)| *op == Op::Read && !matches!(pattern.as_str(), "/" | "~"));
    let secret_names: Vec<&str> = reads
        .filter(|(_, pattern)| !pattern.starts_with(['/', '~', '$']))
        .map(|(_, pattern)| path::name(pattern))
        .collect();
    let os = request.os.as_deref().unwrap_or(std::env::consts::OS).to_lowercase();
    let scene = Scene {
        machine,
        places: judge.places,
        lists: &judge.policy.lists,
        catalog,
        cwd: &path::absolute("/", &request.cwd),
        zsh: request.shell.as_deref().is_some_and(|shell| path::name(shell) == "zsh"),
        bsd: matches!(os.as_str(), "macos" | "darwin") || os.ends_with("bsd"),
        follows_branch: judge.policy.names_branches(),
        secret_names: &secret_names,
        is_refused: &|path| {
            [Op::Write, Op::Delete]
                .into_iter()
                .map(|op| Effect { appends: true, bytes: Some(0), ..Effect::new(op, path) })
                .all(|least| {
                    // A written row can have conditions, which the real effect might escape.
                    let is_sure = |stop: &Ruling<'_>| {
                        stop.decision == Decision::Deny && !stop.is_written && stop.skill.is_none()
                    };
                    judge.judge(least).stops().any(is_sure)
                })
        },
    };

    let mut reading = match (request.tool.as_str(), command_of(request), &request.input) {
        ("Bash" | "Monitor", Some(command), _) => sayso_shell::read_command(command, &scene),
        ("Bash", None, _) => return Err(EngineError::Request("`command` is missing")),
        (tool, _, Some(input)) => sayso_shell::read_tool(tool, input, &scene)?,
        (_, _, None) => return Err(EngineError::Request("`input` is missing")),
    };
    let is_foreign = request
        .shell
        .as_deref()
        .is_some_and(|shell| !matches!(path::name(shell), "bash" | "zsh" | "sh" | "dash"));
    if is_foreign && command_of(request).is_some() {
        reading.effects.push(
            Effect::new(Op::Run, "shell")
                .doubted(DoubtKind::Unreadable, "the command is for a shell other than bash or zsh"),
        );
    }
    if reading.effects.iter().any(|effect| effect.op == Op::Write && !effect.folder)
        && holds_credential(request)
    {
        reading.effects.push(Effect::new(Op::Act, "secret.write"));
    }
    if judge.policy.limits_content() && !machine.is_blind() {
        crate::measure::measure(request, machine, judge.places, &mut reading);
    }
    Ok(reading)
}

/// Whether the text that would be written holds a private key or a token.
fn holds_credential(request: &Request) -> bool {
    let edits = request
        .input
        .iter()
        .filter_map(|input| input.get("edits")?.as_array())
        .flatten()
        .filter_map(|edit| edit.as_object());
    let fields =
        request.input.iter().chain(edits).flat_map(|input| {
            ["content", "new_string", "new_source"].map(|field| input.get(field)?.as_str())
        });
    fields.flatten().chain(command_of(request)).any(|text| find_credential(text).is_some())
}
