//! Branches, stashes and worktrees: git commands that can drop the last reference to work.

use sayso_core::text::count;
use sayso_core::{Effect, Loss, Op};

use crate::disk::Put;
use crate::hole;
use crate::programs::Call;
use crate::shell::Shell;

const LISTS_BRANCHES: &str =
    "-l --list --contains --no-contains --merged --no-merged --points-at --show-current";

impl Shell<'_> {
    pub(super) fn git_branch(&mut self, call: &Call<'_>) {
        let is_forced = call.has("-f --force");
        let changes =
            call.has("-d --delete -D -m --move -M -c --copy -C -u --set-upstream-to --unset-upstream");
        if !changes && (call.operands.is_empty() || call.has(LISTS_BRANCHES)) {
            return;
        }
        self.git_changes_repository();
        match call.operands.as_slice() {
            _ if call.has("-r --remotes") => {}
            branches if call.has("-D") || (is_forced && call.has("-d --delete")) => {
                branches.iter().for_each(|branch| self.git_drops_commits(branch, None));
                // Two branches can each be all that keeps the other's commits.
                if let [first, second, ..] = branches
                    && self.share_unkept_commits(branches)
                {
                    self.drop_commits(
                        format!("branches {first} and {second}"),
                        "hold commits that nothing else does",
                    );
                }
            }
            [.., replaced] if call.has("-M -C") || (is_forced && call.has("-m --move -c --copy")) => {
                let kept = call.operands.iter().rev().nth(1).map_or("HEAD", String::as_str);
                self.git_drops_commits(replaced, Some(kept));
            }
            [branch, start @ ..] if is_forced => {
                self.git_drops_commits(branch, Some(start.first().map_or("HEAD", String::as_str)))
            }
            _ => {}
        }
    }

    fn share_unkept_commits(&mut self, branches: &[String]) -> bool {
        let Some(folder) =
            self.git_folder().filter(|_| !branches.iter().any(|branch| hole::has_holes(branch)))
        else {
            return false;
        };
        let commits = self.scene.machine.commits_only_on(&folder, branches, None);
        self.answered(commits, &folder) > 0
    }

    /// Moves or deletes `branch`, which may be `HEAD`. Commits that `kept` reaches stay.
    pub(super) fn git_drops_commits(&mut self, branch: &str, kept: Option<&str>) {
        let subject = if branch == "HEAD" {
            "this branch".to_owned()
        } else {
            format!("branch {}", hole::show(branch))
        };
        let is_current = branch == "HEAD";
        let is_open = hole::has_holes(branch)
            || kept.is_some_and(hole::has_holes)
            || self.git.has_dropped_tag
            || (self.git.has_switched && self.git.has_committed)
            || (is_current && (self.git.has_switched || self.git.has_committed));
        match self.git_folder().filter(|_| !is_open) {
            Some(folder) if (self.scene.is_refused)(&folder) => {}
            Some(folder) => {
                let commits = self.scene.machine.commits_only_on(&folder, &[branch.to_owned()], kept);
                let commits = self.answered(commits, &folder);
                if commits > 0 {
                    self.drop_commits(
                        subject,
                        &format!(
                            "has {} that no other branch, tag or remote holds",
                            count(commits, "commit")
                        ),
                    );
                }
            }
            None => self.drop_commits(subject, "may have commits that nothing else holds"),
        }
    }

    fn drop_commits(&mut self, subject: String, why: &str) {
        self.record(
            Effect::new(Op::Act, "git.commits.drop").losing(Some(Loss { subject, why: why.to_owned() })),
        );
    }

    pub(super) fn git_stash(&mut self, call: &Call<'_>) {
        if matches!(call.subcommand(), "stash list" | "stash show") {
            return;
        }
        self.git_changes_repository();
        match call.subcommand() {
            "stash" | "stash push" | "stash save" => {
                self.git.has_stashed = true;
                let has_paths = !call.operands.is_empty() && call.subcommand() != "stash save";
                if !has_paths && !call.has("-k --keep-index -p --patch -S --staged") {
                    self.state.certain.edits_saved = self.git_root().map(Into::into);
                    if call.has("-u --include-untracked -a --all") {
                        self.state.certain.strays_saved = self.state.certain.edits_saved.clone();
                    }
                }
            }
            "stash drop" | "stash clear" => {
                let stashes = match self.git_folder() {
                    Some(folder) => self.answered(self.scene.machine.stash_count(&folder), &folder),
                    None => 1,
                };
                if stashes > 0 || self.git.has_stashed {
                    let loss = Loss {
                        subject: "the stash".to_owned(),
                        why: "may be the only copy of its edits".to_owned(),
                    };
                    self.record(Effect::new(Op::Act, "git.stash.drop").losing(Some(loss)));
                }
            }
            "stash pop" | "stash apply" | "stash branch" => {
                self.git.edits_arrived |= call.subcommand() != "stash apply";
                (
                    self.state.certain.edits_saved,
                    self.state.certain.strays_saved,
                    self.state.certain.all_staged,
                ) = (None, None, None);
            }
            _ => {}
        }
    }

    pub(super) fn git_worktree(&mut self, call: &Call<'_>) {
        let Some(folder) = call.operands.first() else { return };
        match call.subcommand() {
            "worktree add" => {
                if let Some(branch) = call.value("-B") {
                    self.git_drops_commits(branch, Some(call.operands.get(1).map_or("HEAD", String::as_str)));
                }
                for located in self.targets(folder, Op::Write, true) {
                    if self.scene.places.is_agents(&located.path) {
                        self.write(&located.path, Put::Folder);
                    } else {
                        self.act("git.worktree.outside");
                    }
                }
            }
            // Even without --force, ignored files go. Git also takes a worktree's last name alone.
            "worktree remove" => {
                let by_name = self
                    .scene
                    .places
                    .roots
                    .iter()
                    .filter(|root| root.ends_with(&format!("/{}", folder.trim_end_matches('/'))));
                by_name.chain([folder]).for_each(|worktree| self.delete(worktree, true));
            }
            _ => {}
        }
    }
}
