//! Git. The catalog lists its flags; this reads what they mean for the work tree, the refs and the remotes.

mod config;
mod discard;
mod refs;
mod remote;

use std::collections::HashMap;

use sayso_core::{Effect, Op, Undo, path};

use crate::disk::{Look, Put, Transfer};
use crate::hole::{self, Described};
use crate::programs::Call;
use crate::shell::Shell;

/// What earlier git commands in the line may have done.
#[derive(Default)]
pub struct GitMemory {
    /// The folder and pathspecs of each `git add`, after which a hard reset deletes those files.
    added: Vec<(String, Vec<String>)>,
    /// Edits came into the work tree that the real one does not show yet.
    edits_arrived: bool,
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
            "tag" | "symbolic-ref" => self.git_changes_repository(),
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
        self.git_print(call);
    }

    fn git_print(&mut self, call: &Call<'_>) {
        let lists_names =
            call.subcommand() == "ls-files" && call.flags.iter().all(|given| given.flag.is_none());
        match (call.subcommand(), self.git_root()) {
            ("rev-parse", Some(root))
                if call
                    .flags
                    .iter()
                    .filter(|given| given.name != "-C")
                    .map(|given| &given.name)
                    .eq(["--show-toplevel"])
                    && call.operands.is_empty() =>
            {
                self.print(&(root + "\n"));
            }
            ("ls-files", _) if lists_names => self.print_paths(vec![".".to_owned()], None),
            ("diff" | "grep", Some(root))
                if call.has("--name-only -l --files-with-matches") && !call.has("--no-index") =>
            {
                self.print_paths(vec![root], None)
            }
            _ => self.print_as_promised(call),
        }
    }

    /// The working folder with its links resolved, if it is known.
    fn git_folder(&mut self) -> Option<String> {
        let cwd = self.cwd();
        if hole::has_holes(&cwd) { None } else { self.locate(&cwd, true).pop() }
    }

    /// The top of the work tree around the working folder.
    fn git_root(&mut self) -> Option<String> {
        let folder = self.git_folder()?;
        path::ancestors(&folder)
            .find(|folder| self.real(&path::join(folder, ".git")).is_some())
            .map(str::to_owned)
    }

    /// The write places the deed, so that work on a repository elsewhere is judged as a write there.
    fn git_changes_repository(&mut self) {
        self.act("git.local");
        let is_made_here = self.git_folder().is_some_and(|folder| self.real(&folder).is_none());
        let root = self.git_root().filter(|_| !is_made_here).unwrap_or_else(|| ".".to_owned());
        for located in self.targets(&root, Op::Write, true) {
            self.record(Effect { folder: true, undo: Undo::WithEffort, ..located.effect(Op::Write) });
        }
    }

    /// Commands that print content: an operand may be a revision, a path, or `revision:path`.
    fn git_show(&mut self, call: &Call<'_>) {
        let skipped = usize::from(call.subcommand() == "grep" && !call.has("-e -f"));
        let root = self.git_root().unwrap_or_else(|| self.cwd());
        for (position, operand) in call.operands.iter().enumerate().skip(skipped) {
            let is_path = call.has("--no-index")
                || call.dashes.is_some_and(|dashes| position >= dashes)
                || operand.starts_with('/');
            let lists_paths = matches!(self.holes.whole(operand).as_deref(), Some(Described::Paths(_)));
            match operand.split_once(':').filter(|_| !is_path) {
                Some((_, file)) if hole::has_holes(file) => {}
                Some((_, file)) if file.starts_with("./") || file.starts_with("../") => {
                    self.read(file, Look::Content)
                }
                Some((_, file)) => {
                    self.read(&path::join(&root, file.rsplit(':').next().unwrap_or(file)), Look::Content)
                }
                None if operand.contains('*') => self.read_picked(".", operand),
                None if is_path
                    || lists_paths
                    || (operand.starts_with('.') && !operand.starts_with(".."))
                    || self.exists(operand) =>
                {
                    let is_folder = !hole::has_holes(operand) && self.is_surely_folder(operand);
                    self.read(
                        operand,
                        if call.has("--no-index") && is_folder { Look::Tree } else { Look::Search },
                    );
                }
                None => {}
            }
        }
        if call.subcommand() == "format-patch" && !call.has("--stdout -o --output-directory") {
            self.write(".", Put::Folder);
        }
    }

    /// Staging a secret by name is how it gets into history.
    fn git_add(&mut self, call: &Call<'_>) {
        if call.has("-n --dry-run") {
            return;
        }
        self.git_changes_repository();
        for operand in call
            .operands
            .iter()
            .filter(|operand| !operand.contains(|char| hole::is_hole(char) || char == '*'))
        {
            self.read(operand, if call.has("-f --force") { Look::Tree } else { Look::Search });
        }
        if let Some(folder) = self.git_folder().filter(|_| !call.has("-u --update")) {
            let is_open =
                call.operands.is_empty() || call.operands.iter().any(|operand| hole::has_holes(operand));
            self.git
                .added
                .push((folder, if is_open { vec![":/".to_owned()] } else { call.operands.clone() }));
        }
    }

    fn git_commit(&mut self, call: &Call<'_>) {
        if call.has("--dry-run") {
            return;
        }
        self.git_changes_repository();
        self.git.has_committed = true;
        if call.has("-a --all") {
            self.state.certain.edits_saved = self.git_root().map(Into::into);
        }
    }

    fn git_apply(&mut self, call: &Call<'_>) {
        let is_look = call.has("--check --stat --numstat --summary") && !call.has("--apply");
        if is_look {
            return;
        }
        self.git_changes_repository();
        if call.has("--cached --abort --continue --skip --quit") {
            return;
        }
        let strip = call.value("-p").map_or(Some(1), |count| count.parse().ok());
        let root = self.git_root().unwrap_or_else(|| self.cwd());
        let sources: Vec<String> = call
            .operands
            .iter()
            .map(|file| if file == "-" { file.clone() } else { path::absolute(&self.cwd(), file) })
            .collect();
        self.state.cwd = vec![root];
        for source in sources.iter().map(String::as_str).chain(sources.is_empty().then_some("-")) {
            self.apply_patch(source, strip, call.has("-R --reverse"));
        }
    }
}
