//! From a request to its verdict.

use std::cell::RefCell;
use std::collections::HashSet;
use std::time::Instant;

use sayso_core::explain::{self, Asked};
use sayso_core::machine::Git;
use sayso_core::policy::Policy;
use sayso_core::{Decision, DoubtKind, Effect, Judge, Judged, Op, Request, Verdict, hash, path, wildcard};
use sayso_ledger::{Session, find_credential, mask};
use sayso_shell::{Catalog, Reading, Scene};

use crate::local::Local;
use crate::record::{action_of, command_of};
use crate::{Engine, EngineError, Workspace, layers, user_catalog};

/// How many effects are judged between looks at the clock.
const JUDGED_BETWEEN_CHECKS: usize = 1024;

impl Engine {
    /// Decides, signs and records.
    pub fn decide(&self, request: &Request) -> Result<Verdict, EngineError> {
        check(request)?;
        let open = |id: &str| Session::open(&self.folders.state, id, &request.cwd);
        let named = request.session.as_deref().map(|id| open(&format!("id {id}"))).transpose()?;
        let began_in = named.as_ref().map_or(&request.cwd, |session| &session.cwd);
        let (start, added) = request.workspace.split_first().unwrap_or((began_in, &[]));
        let mut workspace = self.workspace(start, added)?;
        let is_name = |id: &String| {
            !id.is_empty() && id.chars().all(|char| char.is_ascii_alphanumeric() || "-_".contains(char))
        };
        workspace.places.session = request.session.clone().filter(is_name);
        let session = named.map_or_else(|| open(&format!("workspace {}", workspace.top)), Ok)?;

        let mut policy = self.policy(&workspace)?;
        if request.skill.is_some() {
            policy.ceilings.push(layers::unknown_skill()?);
        }
        let mut verdict = match request.policy.as_ref().filter(|expected| **expected != policy.hash) {
            Some(expected) => explain::refusal(
                "policy-mismatch",
                &format!("the request expects the policy {expected}, but {} is in force", policy.hash),
            ),
            None => self.judge(request, &workspace, &policy, Some(&session))?,
        };
        verdict.policy.clone_from(&policy.hash);
        self.record(request, verdict, &policy.ceilings)
    }

    /// The unsigned verdict. With no `session`, nothing is remembered.
    pub fn judge(
        &self,
        request: &Request,
        workspace: &Workspace,
        policy: &Policy,
        session: Option<&Session>,
    ) -> Result<Verdict, EngineError> {
        let (places, deadline) = (&workspace.places, Instant::now() + self.deadline);
        let machine = Local::new(
            &self.folders.home,
            places,
            &policy.lists,
            session,
            request.session.is_some(),
            deadline,
        );
        let branch = || machine.branch(&crate::resolved(request.cwd.as_ref()));
        let judge = Judge { policy, places, branch: &branch };
        let Reading { effects, mut created, sheltered } = self.read(request, &machine, &judge)?;
        let facts_hash = hash::of_bytes(&serde_json::to_vec(&effects)?);
        let mut judged: Vec<Judged<'_>> = Vec::with_capacity(effects.len());
        for mut effect in effects {
            if judged.len() % JUDGED_BETWEEN_CHECKS == JUDGED_BETWEEN_CHECKS - 1
                && Instant::now() > deadline + self.deadline / 2
            {
                judged.push(
                    judge.judge(
                        Effect::new(Op::Run, "bash")
                            .doubted(DoubtKind::TooLarge, "has too many effects to judge in time"),
                    ),
                );
                break;
            }
            if let Some(doubt) = &mut effect.doubt {
                doubt.why = mask(&doubt.why).into_owned();
            }
            judged.push(judge.judge(effect));
        }
        // An editor replaces a file to change it, which would end the session's claim to it.
        let rewritten = judged
            .iter()
            .map(|judged| &judged.effect)
            .filter(|effect| effect.op == Op::Write && !effect.folder);
        created.extend(
            rewritten
                .filter(|effect| machine.is_own(&effect.target))
                .map(|effect| wildcard::escape(&effect.target)),
        );
        let undeclared = judged.iter().filter(|judged| judged.ruling.row == "skill-undeclared").take(100);
        let skill_delta = undeclared
            .map(|judged| {
                format!("{} {}: not declared", judged.effect.op.as_str(), places.show(&judged.effect.target))
            })
            .collect();

        let intent = request.intent.as_deref().map(mask);
        let asked = Asked {
            action: &action_of(request),
            intent: intent.as_deref(),
            can_ask: request.can_ask != Some(false),
        };
        let mut verdict = explain::verdict(judged, places, &asked);
        (verdict.facts_hash, verdict.skill_delta) = (facts_hash, skill_delta);
        if let Some(session) = session
            .filter(|_| verdict.decision != Decision::Deny && !(created.is_empty() && sheltered.is_empty()))
        {
            // An ask may be refused, and then a file of that name would be someone else's.
            created.retain(|_| verdict.decision == Decision::Allow);
            session.record(outermost(created), sheltered)?;
        }
        Ok(verdict)
    }

    fn read(
        &self,
        request: &Request,
        machine: &Local<'_>,
        judge: &Judge<'_>,
    ) -> Result<Reading, EngineError> {
        let (folder, broken) = (self.folders.user_catalog(), RefCell::new(None));
        let users = |name: &str| {
            user_catalog::entry_in(&folder, name).map_err(|error| broken.replace(Some(error))).ok().flatten()
        };
        let stopping = judge
            .policy
            .own
            .iter()
            .chain(&judge.policy.ceilings)
            .flat_map(|sheet| &sheet.rows)
            .filter(|row| row.decision != Decision::Allow);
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
            catalog: &Catalog::new(&users),
            cwd: &path::absolute("/", &request.cwd),
            zsh: request.shell.as_deref().is_some_and(|shell| path::name(shell) == "zsh"),
            bsd: matches!(os.as_str(), "macos" | "darwin") || os.ends_with("bsd"),
            secret_names: &secret_names,
            is_refused: &|path| {
                [Op::Write, Op::Delete]
                    .into_iter()
                    .all(|op| judge.judge(Effect::new(op, path)).ruling.decision == Decision::Deny)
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
        broken.take().map_or(Ok(reading), Err)
    }
}

fn check(request: &Request) -> Result<(), EngineError> {
    let is_folder = |folder: &String| {
        folder.starts_with('/')
            && folder.len() <= 4096
            && !folder.contains(|char| char == '\0' || char >= '\u{100000}')
    };
    match () {
        () if request.v != 1 => {
            Err(EngineError::Request("`v` is not 1, the only version that this Sayso reads"))
        }
        () if !is_folder(&request.cwd) => Err(EngineError::Request("`cwd` is not an absolute path")),
        () if !request.workspace.iter().all(is_folder) => {
            Err(EngineError::Request("`workspace` holds a path that is not absolute"))
        }
        () => Ok(()),
    }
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

/// The paths that lie under no other.
fn outermost(paths: Vec<String>) -> Vec<String> {
    let all: HashSet<&str> = paths.iter().map(String::as_str).collect();
    paths
        .iter()
        .filter(|path| !path::ancestors(path).skip(1).any(|folder| all.contains(folder)))
        .cloned()
        .collect()
}
