//! Records a decision.

use anyhow::{Context, Result};
use sayso_engine::Engine;
use sayso_ledger::mask;
use sayso_store::Database;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::decision::{Decision, Proposed};
use crate::repository::Repository;
use crate::{SUBJECT, block, escalating};

#[derive(Serialize)]
pub struct Recorded {
    v: u32,
    #[serde(flatten)]
    pub decision: Decision,
    pub escalated: bool,
    /// Absent with `no_commit`, as `question` is.
    pub commit: Option<String>,
    pub question: Option<String>,
    pub message: String,
}

/// What a question keeps, so that its answer can be committed.
#[derive(Serialize, Deserialize)]
pub struct Escalated {
    pub decision: Decision,
    /// Its full name. `None` if no branch was checked out.
    pub branch: Option<String>,
}

/// Every branch counts, so that merging two of them brings no id twice. Only the reflog still holds a commit that was
/// left behind on a detached `HEAD`.
fn next_id(repository: &Repository) -> Result<String> {
    let mut last = 0;
    repository.log(&["--all", "--reflog"], |commit| {
        last = block::blocks(&commit.message)
            .iter()
            .flat_map(|block| block::numbers(block))
            .fold(last, u64::max);
    })?;
    Ok(format!("D-{:03}", last + 1))
}

pub fn record(engine: &Engine, folder: &str, proposed: Proposed) -> Result<Recorded> {
    let (commits, mut decision) = (!proposed.no_commit, proposed.checked()?);
    let repository = Repository::open(engine, folder)?;
    let causes = escalating::causes(engine, &repository.workspace, folder, &decision)?;
    let escalated = !causes.is_empty();
    if escalated {
        "escalated".clone_into(&mut decision.status);
        decision.reason = Some(Vec::from_iter(causes.iter().map(|cause| cause.text.as_str())).join(", and "));
    }
    let _turn = repository.take_turn()?;
    decision.id = Some(next_id(&repository)?);
    let mut recorded = Recorded {
        v: 1,
        message: block::write(&decision),
        decision,
        escalated,
        commit: None,
        question: None,
    };
    if !commits {
        return Ok(recorded);
    }
    repository.check_is_at_rest(false)?;
    // A state folder that cannot be used must stop it before there is a commit.
    engine.signer()?;
    let inbox = escalated.then(|| Database::open(&engine.folders.state)).transpose()?;
    let (commit, decision) = (repository.commit("HEAD", &recorded.message)?, &recorded.decision);
    let ask = |inbox| {
        let mut matter = escalating::matter(decision, &causes);
        matter.covers.insert("commit".to_owned(), commit.clone());
        matter.source = json!(Escalated {
            decision: decision.clone(),
            branch: repository.git.run(&["symbolic-ref", "-q", "HEAD"]).ok()
        });
        matter.file(&inbox, &repository.workspace, &commit, None, |_| true).map(|question| question.id)
    };
    let filed = inbox.map(ask).transpose().and_then(|question| {
        let entry = json!({
            "id": decision.id, "title": mask(&decision.title()), "status": decision.status, "commit": commit, "question": question,
        });
        engine.note(SUBJECT, &entry).map(|_| question)
    });
    recorded.question = filed.with_context(|| format!("it is committed as {commit:.12}, but not filed"))?;
    Ok(Recorded { commit: Some(commit), ..recorded })
}
