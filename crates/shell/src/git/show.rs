//! Git commands that print: what they read, and what a later command may assume of their output.

use sayso_core::path;

use crate::disk::{Look, Put};
use crate::hole::{self, Described, Listed};
use crate::programs::Call;
use crate::shell::Shell;

impl Shell<'_> {
    /// Commands that print content: an operand may be a revision, a path, or `revision:path`.
    pub(super) fn git_show(&mut self, call: &Call<'_>) {
        let skipped = usize::from(call.subcommand() == "grep" && !call.has("-e -f"));
        let root = self.git_root_or_cwd();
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
                    || self.may_exist(operand) =>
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

    pub(super) fn git_print(&mut self, call: &Call<'_>) {
        let lists_names = call.subcommand() == "ls-files"
            && call.flags.iter().all(|given| given.flag.is_none() || given.name == "-C");
        let prints_hashes = call
            .value("--format --pretty")
            .is_some_and(|format| matches!(format.trim_start_matches("format:"), "%H" | "%h"));
        let names_head = (call.subcommand() == "branch" && call.has("--show-current"))
            || (call.subcommand() == "rev-parse" && call.has("--abbrev-ref") && call.operands == ["HEAD"]);
        let is_alone = call.flags.iter().filter(|given| given.name != "-C").count() == 1;
        if names_head
            && is_alone
            && let Some(branch) = self.git_head()
        {
            return self.print(&(branch + "\n"));
        }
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
}
