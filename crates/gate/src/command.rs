//! Runs the policy's command through the door. This is the one place where a credential is resolved.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use sayso_core::{Decision, Verdict, path};

use crate::applying::Target;
use crate::gate::{Gate, Proposal};
use crate::record::stated;
use crate::refusal::refuse;
use crate::repository::{Range, Repository};
use crate::ruling::Ruling;

const VARIABLE: &str = "SAYSO_CREDENTIAL";
const NOT_RUN: [i32; 2] = [125, 126];

impl Gate {
    /// Gives the command's exit code. An error means that it did not start.
    pub(crate) fn run(
        &self,
        command: &str,
        proposal: &Proposal,
        ruling: &Ruling,
        target: Target<'_>,
    ) -> Result<i32> {
        let Target { program: mut door, credential, .. } = target;
        self.check_work_tree(proposal)?;
        let secret = credential
            .or(stated(&proposal.record.credential))
            .map(|reference| self.resolve(reference))
            .transpose()?;
        door.args(["run", "--json"])
            .args(self.engine.policy_file.iter().flat_map(|file| ["--policy".as_ref(), file.as_os_str()]));
        door.args(["--", command])
            .current_dir(&self.workspace.top)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        for name in self
            .settings
            .credentials
            .iter()
            .filter_map(|reference| reference.strip_prefix("env:"))
            .chain([VARIABLE])
        {
            door.env_remove(name);
        }
        let known = |name: &str| ruling.covers.get(name).map_or("", String::as_str);
        let environment = stated(&proposal.record.environment).unwrap_or_default();
        door.envs([
            ("SAYSO_CHANGE", &*ruling.id),
            ("SAYSO_COMMIT", known("commit")),
            ("SAYSO_BASE", known("base")),
            ("SAYSO_ENVIRONMENT", environment),
        ]);
        let mut running = door
            .envs(secret.iter().map(|secret| (VARIABLE, secret)))
            .spawn()
            .context("cannot start the command")?;

        let (output, errors, secret) =
            (running.stdout.take(), running.stderr.take(), secret.unwrap_or_default());
        let verdict = thread::scope(|scope| {
            scope.spawn(|| output.map(|output| relay(output, &secret, false)));
            errors.and_then(|errors| relay(errors, &secret, true))
        });
        let code = running.wait().ok().and_then(|status| status.code()).unwrap_or(1);
        match verdict {
            None => refuse!("the command was not decided, and did not run"),
            Some(verdict) if verdict.decision != Decision::Allow && NOT_RUN.contains(&code) => {
                refuse!(
                    "the door did not run the command: {}. It needs rows that allow it, and those in the project's file count once you run `sayso trust`",
                    verdict.summary
                )
            }
            Some(_) => Ok(code),
        }
    }

    /// The command sees the work tree, so that must be the very commit, and the base must still be the policy's source.
    fn check_work_tree(&self, Proposal { range, record, .. }: &Proposal) -> Result<()> {
        let repository = Repository::new(&self.engine, &self.workspace);
        if let Some(Range { names: [name, _], base, head, .. }) = range {
            let target = self.settings.target.clone().or_else(|| repository.full_name(name));
            let target = target.context(
                "its base is a bare commit, so the policy's [gate] must name its branch as `target`",
            )?;
            let tip = repository
                .git
                .commit_of(&target)
                .with_context(|| format!("there is no branch `{target}`"))?;
            if tip != *base && tip != *head {
                refuse!("{target} is at {tip:.12}, and the change was decided against {base:.12}");
            }
        }
        // A record may be about a repository elsewhere.
        let commit = range.as_ref().map(|range| range.head.clone());
        let Some(commit) = commit.or_else(|| repository.git.commit_of(stated(&record.commit)?)) else {
            return Ok(());
        };
        if repository.git.commit_of("HEAD").as_ref() != Some(&commit) {
            refuse!("the command runs in the work tree, so check out {commit:.12} first");
        }
        match repository.git.run(&["status", "--porcelain", "--untracked-files=normal"])?.lines().next() {
            Some(line) => {
                refuse!("the work tree holds what is not in {commit:.12}: {}", line.get(3..).unwrap_or(line))
            }
            None => Ok(()),
        }
    }

    /// No error repeats the reference, which may be the secret itself by mistake.
    fn resolve(&self, reference: &str) -> Result<String> {
        if !self.settings.credentials.iter().any(|listed| listed == reference) {
            refuse!("its credential is not one of the references under `credentials` in the policy's [gate]");
        }
        let secret = match reference.split_once(':') {
            Some(("env", name)) => {
                env::var(name).ok().context("the variable that its credential names is not set")?
            }
            Some(("file", file)) => {
                let home = self.engine.folders.home.to_string_lossy();
                let file = file.strip_prefix("~/").map_or_else(
                    || path::absolute(&self.workspace.top, file),
                    |rest| path::join(&home, rest),
                );
                crate::input::read(file.as_ref())
                    .ok()
                    .context("the file that its credential names cannot be read")?
            }
            _ => anyhow::bail!("a credential is written env:NAME or file:PATH"),
        };
        ensure!(!secret.trim().is_empty(), "its credential is empty");
        Ok(secret.trim().to_owned())
    }
}

/// Passes a stream on to standard error without the secret. With `has_verdict`, it takes the door's verdict out and gives it.
fn relay(stream: impl Read, secret: &str, has_verdict: bool) -> Option<Verdict> {
    let mut verdict = None;
    for line in BufReader::new(stream).split(b'\n').map_while(Result::ok) {
        if has_verdict
            && verdict.is_none()
            && let Ok(given) = serde_json::from_slice(&line)
        {
            verdict = Some(given);
            continue;
        }
        let pieces = secret.lines().map(str::trim).filter(|piece| !piece.is_empty());
        let line = pieces
            .fold(String::from_utf8_lossy(&line).into_owned(), |line, piece| line.replace(piece, "[masked]"));
        // The command must not stall because nobody listens.
        writeln!(io::stderr(), "{}", sayso_ledger::mask(&line)).ok();
    }
    verdict
}
