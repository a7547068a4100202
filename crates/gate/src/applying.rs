//! Applies a change that needs no approval, or whose seal still holds.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use sayso_core::{Choice, hash};
use sayso_engine::questions::{Question, Seal, person};
use sayso_store::{Database, State};
use serde::Serialize;
use serde_json::json;

use crate::gate::{Gate, Proposal};
use crate::refusal::{Refusal, refuse};
use crate::repository::{Range, Repository};
use crate::ruling::{Outcome, Ruling, safe};

pub struct Target<'a> {
    pub branch: Option<&'a str>,
    pub credential: Option<&'a str>,
    /// Starts `sayso`.
    pub program: Command,
}

#[derive(Serialize)]
pub struct Applied {
    pub id: String,
    /// The branch that it advanced, or else the exit code of the command.
    pub branch: Option<String>,
    pub exit_code: Option<i32>,
    pub approved_by: Option<String>,
}

impl Gate {
    pub fn apply(&self, proposal: &Proposal, target: Target<'_>) -> Result<Applied> {
        // A record's own time must not get it past a freeze.
        let ruling = self.decide_at(proposal, Timestamp::now())?;
        let inbox = Database::open(&self.engine.folders.state)?;
        let sealed = self.leave_for(&ruling, self.questions_about(&inbox, proposal)?)?;
        let (question, seal) = sealed.unzip();
        let question_id = question.as_ref().map(|question| question.id.as_str());
        let receipt = self.take_receipt(proposal, &ruling, question_id)?;
        let note = |step: &str, result| {
            let entry = json!({
                "id": ruling.id, "step": step, "covers": ruling.covers, "by": person(), "result": result,
            });
            self.engine.note("apply", &entry)
        };
        let begun = note("begun", json!(question_id)).map_err(anyhow::Error::from);
        let applied = match begun.and_then(|_| self.carry_out(proposal, &ruling, target)) {
            Ok(applied) => Applied { approved_by: seal.map(|seal| seal.by), ..applied },
            Err(error) => {
                fs::remove_file(&receipt)?;
                note("stopped", json!(safe(&format!("{error:#}"))))?;
                return Err(error);
            }
        };
        note("ended", json!(applied))?;
        if let Some(question) = question {
            inbox.replace(&question, &Question { state: State::Closed, ..question.clone() })?;
        }
        Ok(applied)
    }

    /// Of two who race, one makes this file.
    fn take_receipt(&self, proposal: &Proposal, ruling: &Ruling, question: Option<&str>) -> Result<PathBuf> {
        let name = hash::of_json(&(&proposal.thing, &ruling.covers, question))?;
        let folder = self.engine.folders.state.join("applied");
        let receipt = folder.join(name.trim_start_matches("sha256:"));
        match fs::create_dir_all(&folder).and_then(|()| File::create_new(&receipt)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => match question {
                Some(_) => refuse!("its seal is used"),
                None => refuse!("it was applied already"),
            },
            made => made.map(|_| receipt).with_context(|| format!("cannot write in {}", folder.display())),
        }
    }

    fn carry_out(&self, proposal: &Proposal, ruling: &Ruling, target: Target<'_>) -> Result<Applied> {
        let (branch, exit_code) = match (&self.settings.command, &proposal.range) {
            (Some(command), _) if target.branch.is_none() => {
                (None, Some(self.run(command, proposal, ruling, target)?))
            }
            (_, Some(range)) => (Some(self.advance(range, target.branch)?), None),
            _ => bail!(
                "there is nothing to apply it with: give its commits with --range BASE..HEAD, or a `command` in the policy's [gate]"
            ),
        };
        Ok(Applied { id: ruling.id.clone(), branch, exit_code, approved_by: None })
    }

    /// The seal that lets it through, if it needs one.
    fn leave_for(&self, ruling: &Ruling, questions: Vec<Question>) -> Result<Option<(Question, Seal)>> {
        let reasons = ruling.reason_names().join(", ");
        match ruling.outcome {
            Outcome::Applied => return Ok(None),
            Outcome::Refused => refuse!("the policy now refuses it, for {reasons}"),
            Outcome::Escalated => {}
        }
        // A person's last word on it counts.
        let answered =
            questions.into_iter().filter_map(|question| Some((question.answer.clone()?, question)));
        let Some((answer, question)) = answered.max_by_key(|(answer, _)| answer.at) else {
            refuse!("it is escalated for {reasons}, and nobody has approved it")
        };
        let seal = match self.engine.seal_of(&question)? {
            _ if answer.choice != Choice::Once => refuse!("it is not approved: {} refused it", answer.by),
            None => refuse!("its seal was not signed with this machine's key"),
            Some(seal) => seal,
        };
        let parts = BTreeSet::from_iter(seal.covers.keys().chain(ruling.covers.keys()));
        let changed = Vec::from_iter(
            parts
                .into_iter()
                .filter(|part| seal.covers.get(*part) != ruling.covers.get(*part))
                .map(String::as_str),
        );
        match () {
            () if !changed.is_empty() => refuse!(
                "its seal no longer matches: the {} changed since {} approved it",
                changed.join(" and the "),
                seal.by
            ),
            () if question.state != State::Holding => refuse!("its seal is used"),
            () if seal.until <= Timestamp::now() => refuse!("its seal expired at {:.0}", seal.until),
            () => Ok(Some((question, seal))),
        }
    }

    /// Only ever to the very commit that was decided, and from the very base.
    fn advance(
        &self,
        Range { names: [base_name, _], base, head, fork }: &Range,
        branch: Option<&str>,
    ) -> Result<String> {
        let repository = Repository::new(&self.engine, &self.workspace);
        let named = branch
            .or(self.settings.target.as_deref())
            .map(|branch| format!("refs/heads/{}", branch.trim_start_matches("refs/heads/")));
        let full = named.or_else(|| repository.full_name(base_name)).unwrap_or_default();
        let branch = full.strip_prefix("refs/heads/").with_context(|| {
            format!("{base_name} is no local branch; name the one to advance with --target")
        })?;
        match repository.git.commit_of(&full).with_context(|| format!("there is no branch `{branch}`"))? {
            tip if tip != *base => {
                refuse!("{branch} is at {tip:.12}, and the change was decided against {base:.12}")
            }
            _ if fork != base => refuse!(
                "{branch} has moved on since the change began; rebase it or merge {branch} into it, and check it again"
            ),
            _ => {}
        }
        let trees = repository.git.run(&["worktree", "list", "--porcelain"])?;
        let tree = trees
            .split("\n\n")
            .find(|tree| tree.lines().any(|line| line.strip_prefix("branch ") == Some(&full)));
        match tree.and_then(|tree| tree.lines().next()?.strip_prefix("worktree ")) {
            Some(tree) => repository
                .fast_forward(tree, head)
                .map_err(|error| Refusal(format!("{branch} is checked out in {tree}, and {error}")))?,
            None => _ = repository.git.run(&["update-ref", "-m", "sayso gate apply", &full, head, base])?,
        }
        Ok(branch.to_owned())
    }
}
