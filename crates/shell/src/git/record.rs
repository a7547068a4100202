//! Git commands that take work in: `add`, `commit` and `apply`.

use sayso_core::path;

use crate::disk::Look;
use crate::hole;
use crate::programs::Call;
use crate::shell::Shell;

impl Shell<'_> {
    /// Staging a secret by name is how it gets into history.
    pub(super) fn git_add(&mut self, call: &Call<'_>) {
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
            let root = self.git_root_or_cwd();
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

    pub(super) fn git_commit(&mut self, call: &Call<'_>) {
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

    pub(super) fn git_apply(&mut self, call: &Call<'_>) {
        let is_look = call.has("--check --stat --numstat --summary") && !call.has("--apply");
        if is_look {
            return;
        }
        self.git_changes_repository();
        if call.has("--cached --abort --continue --skip --quit") {
            return;
        }
        let strip = call.value("-p").map_or(Some(1), |count| count.parse().ok());
        let root = self.git_root_or_cwd();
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
