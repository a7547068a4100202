//! Git. The catalog lists its flags; this reads what they mean for the work tree, the refs and the remotes.

mod config;
mod discard;
mod refs;
mod remote;

use std::collections::HashMap;

use sayso_core::{Effect, Op, Undo, path};

use crate::disk::{Look, Put, Transfer};
use crate::hole::{self, Described, Listed};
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

    fn git_print(&mut self, call: &Call<'_>) {
        let lists_names = call.subcommand() == "ls-files"
            && call.flags.iter().all(|given| given.flag.is_none() || given.name == "-C");
        let prints_hashes = call
            .value("--format --pretty")
            .is_some_and(|format| matches!(format.trim_start_matches("format:"), "%H" | "%h"));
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
            ("ls-files", _) if lists_names && !call.has("-o --others") => {
                self.print_listed(".", Listed::Tracked(call.operands.clone()))
            }
            ("ls-files", _) if lists_names && call.has("--exclude-standard") => {
                self.print_paths(vec![".".to_owned()], Listed::Unknown)
            }
            ("diff", Some(root)) if call.has("--name-only") && !call.has("--no-index") => {
                let is_work_tree = call
                    .operands
                    .iter()
                    .take(call.dashes.unwrap_or(usize::MAX))
                    .all(|operand| operand == "HEAD");
                let listed = if is_work_tree { Listed::Changed } else { Listed::Tracked(Vec::new()) };
                let is_at_root = self.git_folder().as_ref() == Some(&root);
                self.print_listed(&root, if is_at_root { listed } else { Listed::Unknown });
            }
            ("grep", _)
                if call.has("--name-only -l --files-with-matches") && !call.has("--no-index --untracked") =>
            {
                let pathspecs =
                    call.dashes.and_then(|dashes| call.operands.get(dashes..)).unwrap_or_default();
                self.print_listed(".", Listed::Tracked(pathspecs.to_vec()));
            }
            ("log" | "show", _)
                if prints_hashes
                    && call.flags.iter().all(|given| {
                        given.name.len() <= 3 && !"-p -u".contains(&given.name)
                            || matches!(
                                given.name.as_str(),
                                "--format" | "--pretty" | "--reverse" | "--no-merges"
                            )
                    })
                    && (call.subcommand() == "log" || call.has("-s")) =>
            {
                self.print(&format!("{}\n", hole::TOKEN));
            }
            _ => self.print_as_promised(call),
        }
    }

    /// After a change to the index or the branch, the real repository no longer says what git would list.
    fn print_listed(&mut self, under: &str, listed: Listed) {
        let is_stale = !self.git.added.is_empty() || self.git.has_moved_files || self.git.has_committed;
        self.print_paths(vec![under.to_owned()], if is_stale { Listed::Unknown } else { listed });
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
        call.values("-L")
            .filter_map(|range| range.rsplit_once(':'))
            .for_each(|(_, file)| self.read(file, Look::Content));
        let lists_only = |given: &crate::programs::Given<'_>| {
            !given.name.starts_with("-U") && !"-p -u -c -m -L -W -S -G --patch --unified --cc --word-diff --color-words --binary --patch-with-stat --diff-merges --remerge-diff".split(' ').any(|flag| flag == given.name)
        };
        if call.subcommand() == "log" && call.flags.iter().all(lists_only) {
            return;
        }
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
        if call.has("-f --force")
            && (call.operands.is_empty()
                || call.operands.iter().any(|operand| operand.contains(['*', '?', '[', ':'])))
        {
            let root = self.git_root().unwrap_or_else(|| self.cwd());
            self.read(&root, Look::Tree);
        }
        let is_whole = match call.operands.as_slice() {
            [] => call.has("-A --all"),
            [only] => only == "." && self.git_folder() == self.git_root(),
            _ => false,
        };
        if is_whole && !call.has("-u --update -N --intent-to-add -p --patch") {
            self.state.certain.all_staged = self.git_root().map(Into::into);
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
        let root = self.git_root().map(Into::into);
        let holds_all = call.operands.is_empty()
            && !call.has("-o --only")
            && self.state.certain.all_staged.take() == root;
        if holds_all {
            self.state.certain.strays_saved = root.clone();
        }
        if holds_all || call.has("-a --all") {
            self.state.certain.edits_saved = root;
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
