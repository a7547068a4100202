//! The event that starts a GitHub Actions workflow. A review or a run counts only for the commit that it saw.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::record::PullRequest;
use crate::{Ci, Source};

const RUNS: [&str; 3] = ["workflow_run", "check_suite", "check_run"];
/// Anyone can approve a public pull request.
const MAY_REVIEW: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];

pub struct Event(Value);

impl Event {
    pub fn read(file: &Path) -> Result<Self> {
        super::read_with(file, |text| {
            let event: Value = serde_json::from_str(text)?;
            let mut kinds = RUNS.iter().chain(&["pull_request", "merge_group", "after"]);
            ensure!(
                kinds.any(|kind| event.get(kind).is_some()),
                "it is not the event of a pull request, a review, a push, a merge queue or a run"
            );
            Ok(Self(event))
        })
    }

    fn text(&self, pointer: &str) -> Option<&str> {
        self.0.pointer(pointer)?.as_str()
    }

    pub fn range(&self) -> Option<String> {
        let ends = [
            ("/pull_request/base/sha", "/pull_request/head/sha"),
            ("/merge_group/base_sha", "/merge_group/head_sha"),
            ("/workflow_run/pull_requests/0/base/sha", "/workflow_run/head_sha"),
            ("/before", "/after"),
        ];
        // A push that makes or removes a branch has zeros for one end.
        let commit = |end| self.text(end).filter(|commit| commit.contains(|digit| digit != '0'));
        ends.into_iter().find_map(|(base, head)| Some(format!("{}..{}", commit(base)?, commit(head)?)))
    }

    pub(super) fn add_to(&self, source: &mut Source) {
        let (owned, given) = (|pointer| self.text(pointer).map(str::to_owned), &mut source.given);
        (given.repo, given.author, given.branch) = (
            owned("/repository/full_name"),
            owned("/pull_request/user/login"),
            owned("/pull_request/head/ref"),
        );
        given.pull_request =
            self.0.pointer("/pull_request/number").and_then(Value::as_u64).map(PullRequest::Number);
        given.stated_intent = given.stated_intent.take().or(owned("/pull_request/title"));
        // With no range, the record's own commit must be the event's, and that is checked when it is read.
        let seen = |pointer: &str| self.text(pointer);
        let commits =
            ["/review/commit_id", "/workflow_run/head_sha", "/check_suite/head_sha", "/check_run/head_sha"];
        let head = given.commit.clone().or(commits.into_iter().find_map(owned));
        given.commit.clone_from(&head);

        for run in RUNS.into_iter().filter(|run| self.0.get(run).is_some()) {
            let is_heads = seen(&format!("/{run}/head_sha")) == head.as_deref();
            let conclusion = seen(&format!("/{run}/conclusion"))
                .filter(|_| is_heads)
                .and_then(|word| Ci::try_from(word.to_owned()).ok());
            source.given.ci_status = source.given.ci_status.max(conclusion.or(Some(Ci::NotRun)));
            source.tell(
                "ci_status",
                format!(
                    "the event's run {}",
                    if is_heads { "is of this commit" } else { "is of another commit" }
                ),
            );
        }
        let Some(state) = seen("/review/state").map(str::to_lowercase) else { return };
        let flaw = match () {
            () if seen("/review/commit_id") != head.as_deref() => Some("is of another commit"),
            () if seen("/review/user/login")
                .is_some_and(|login| Some(login) == source.given.author.as_deref()) =>
            {
                Some("is the author's own")
            }
            () if seen("/review/author_association").is_some_and(|role| !MAY_REVIEW.contains(&role)) => {
                Some("is by someone outside the project")
            }
            () => None,
        };
        source.tell("review_state", format!("the event's review {}", flaw.unwrap_or("is of this commit")));
        // A mere comment takes back no approval that a flag gives.
        if flaw.is_none() && (state != "commented" || source.given.review_state.is_none()) {
            source.given.review_state = Some(state);
        }
    }
}
