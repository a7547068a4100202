//! Git. The catalog lists its flags; this reads what they mean for the work tree, the refs and the remotes.

mod config;
mod discard;
mod head;
mod record;
mod refs;
mod remote;
mod show;

use std::collections::HashMap;

use sayso_core::{Effect, Op, Undo, path};

use crate::disk::{Look, Put, Transfer};
use crate::hole;
use crate::programs::Call;
use crate::shell::Shell;

/// What earlier git commands in the line may have done.
#[derive(Default)]
pub struct GitMemory {
    /// The folder and pathspecs of each `git add`, after which a hard reset deletes those files.
    added: Vec<(String, Vec<String>)>,
    /// Edits came into the work tree that the real one does not show yet.
    edits_arrived: bool,
    pub has_moved_files: bool,
    /// Files left the index, so a clean takes them too.
    has_untracked: bool,
    has_dropped_tag: bool,
    has_stashed: bool,
    has_committed: bool,
    has_switched: bool,
    remote_urls: HashMap<String, Vec<String>>,
}

impl Shell<'_> {
    pub fn git(&mut self, call: &Call<'_>) {
        call.flags
            .iter()
            .filter(|given| given.name == "-c" && given.flag.is_some())
            .flat_map(|given| &given.values)
            .for_each(|setting| self.git_setting(setting));
        let subcommand = call.subcommand();
        if matches!(subcommand, "reset" | "restore" | "rm" | "update-index") {
            self.state.certain.all_staged = None;
        }
        let needs_no_repository =
            matches!(subcommand, "" | "version" | "help" | "clone" | "init" | "ls-remote")
                || call.has("--global");
        if !needs_no_repository {
            self.read(".", Look::Names);
        }
        match subcommand {
            "diff" | "log" | "show" | "blame" | "annotate" | "grep" | "cat-file" | "archive"
            | "whatchanged" | "diff-tree" | "diff-index" | "diff-files" | "format-patch" => {
                self.git_show(call);
            }
            "add" | "stage" => self.git_add(call),
            "commit" => self.git_commit(call),
            "mv" => {
                self.git_changes_repository();
                if let Some((destination, sources)) =
                    call.operands.split_last().filter(|_| !call.has("-n --dry-run"))
                {
                    self.transfer(
                        sources,
                        destination,
                        Transfer { moves: true, spares: !call.has("-f --force"), ..Transfer::default() },
                    );
                }
            }
            "apply" | "am" => self.git_apply(call),
            "init" => {
                self.act("git.local");
                self.write(call.operands.first().map_or(".", String::as_str), Put::Folder);
            }
            "checkout" | "switch" => self.git_checkout(call),
            "restore" => self.git_restore(call),
            "reset" => self.git_reset(call),
            "clean" => self.git_clean(call),
            "rm" => self.git_rm(call),
            "branch" => self.git_branch(call),
            "config" | "config get" | "config list" | "config set" | "config unset" => self.git_config(call),
            "tag"
                if call.operands.is_empty()
                    || call
                        .has("-l --list -n --contains --no-contains --points-at --merged --no-merged -v") => {
            }
            "symbolic-ref" if call.operands.len() < 2 => {}
            "tag" | "symbolic-ref" => {
                self.git_changes_repository();
                self.git.has_dropped_tag |= call.has("-d --delete -f --force");
            }
            "rebase" if call.has("--abort --skip") => self.git_abandon_step(),
            "push" => self.git_push(call),
            "clone" => self.git_clone(call),
            _ if subcommand.starts_with("stash") => self.git_stash(call),
            _ if subcommand.starts_with("worktree ") => self.git_worktree(call),
            _ => self.git_remote_work(call),
        }
        if call.deeds().iter().any(|deed| deed.value == "git.local") {
            self.git_changes_repository();
            self.git.has_committed |=
                matches!(subcommand, "merge" | "pull" | "rebase" | "cherry-pick" | "revert");
            self.state.certain.edits_saved = None;
        }
        let leaves_branch = match subcommand {
            "rebase" | "symbolic-ref" => call.operands.len() > 1,
            "branch" => call.has("-m -M --move"),
            _ => subcommand == "stash branch",
        };
        if leaves_branch {
            self.git_moves_head(None);
        }
        let moves_files = matches!(
            subcommand,
            "checkout"
                | "switch"
                | "restore"
                | "reset"
                | "rm"
                | "merge"
                | "pull"
                | "rebase"
                | "revert"
                | "cherry-pick"
        );
        self.git.has_moved_files |= moves_files || subcommand.starts_with("stash");
        self.git_print(call);
    }

    /// The working folder with its links resolved, if it is known.
    fn git_folder(&mut self) -> Option<String> {
        let cwd = self.cwd();
        if hole::has_holes(&cwd) { None } else { self.locate(&cwd, true).pop() }
    }

    /// The top of the work tree around the working folder.
    fn git_root(&mut self) -> Option<String> {
        let folder = self.git_folder()?;
        self.work_tree_around(&folder).map(str::to_owned)
    }

    fn git_root_or_cwd(&mut self) -> String {
        self.git_root().unwrap_or_else(|| self.cwd())
    }

    fn work_tree_around<'f>(&self, folder: &'f str) -> Option<&'f str> {
        path::ancestors(folder).find(|folder| self.real(&path::join(folder, ".git")).is_some())
    }

    /// The write places the deed, so that work on a repository elsewhere is judged as a write there.
    fn git_changes_repository(&mut self) {
        self.has_unnamed_writes = true;
        self.act("git.local");
        let is_made_here = self.git_folder().is_some_and(|folder| self.real(&folder).is_none());
        let root = self.git_root().filter(|_| !is_made_here).unwrap_or_else(|| ".".to_owned());
        for located in self.targets(&root, Op::Write, true) {
            self.record(Effect { folder: true, undo: Undo::WithEffort, ..located.effect(Op::Write) });
        }
    }
}
