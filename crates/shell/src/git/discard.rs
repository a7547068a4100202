//! Git commands that overwrite or delete files in the work tree, and what exactly they would lose.

use sayso_core::machine::{Strays, Unknown};
use sayso_core::{DoubtKind, Effect, Loss, Op, Undo, path};

use crate::hole;
use crate::programs::Call;
use crate::shell::Shell;

const WHOLE_TREE: &str = ":/";

/// What replaces the files.
#[derive(Clone, Copy, PartialEq)]
enum Source<'a> {
    Index,
    Revision(&'a str),
}

impl Shell<'_> {
    pub(super) fn git_checkout(&mut self, call: &Call<'_>) {
        self.git_changes_repository();
        let operands = call.operands.as_slice();
        if let Some(branch) = call.option("-B -C --force-create") {
            self.git_drops_commits(branch, Some(operands.first().map_or("HEAD", String::as_str)));
        }
        let takes_paths = call.subcommand() == "checkout" && !call.has("-b -B --orphan --detach");
        let revisions = match (call.dashes, operands.first()) {
            _ if !takes_paths => operands.len(),
            (Some(dashes), _) => dashes,
            (None, Some(first)) => usize::from(self.is_revision(first, operands.len())),
            (None, None) => 0,
        };
        let (revisions, paths) = operands.split_at(revisions.min(operands.len()));
        let revision = revisions.first().map(String::as_str);
        if !paths.is_empty() || call.has("-p --patch") {
            let paths = if paths.is_empty() { &[WHOLE_TREE.to_owned()] } else { paths };
            return self.discard(paths, revision.map_or(Source::Index, Source::Revision));
        }
        if call.has("-f --force --discard-changes") {
            self.discard(&[WHOLE_TREE.to_owned()], Source::Revision(revision.unwrap_or("HEAD")));
        }
        self.git_switches(call, revision);
    }

    /// Git is asked only when the name could be a path too.
    fn is_revision(&mut self, name: &str, operands: usize) -> bool {
        if hole::has_holes(name) {
            return !name.contains(|char| hole::is_hole(char) && !matches!(char, hole::TOKEN | hole::PLAIN));
        }
        let could_be_path =
            operands > 1 || name.contains(['*', '?', '[']) || name.starts_with(':') || self.may_exist(name);
        !could_be_path
            || self.git_folder().is_some_and(|folder| self.scene.machine.is_revision(&folder, name))
    }

    pub(super) fn git_restore(&mut self, call: &Call<'_>) {
        self.git_changes_repository();
        let staged = call.has("-S --staged");
        if !staged || call.has("-W --worktree") {
            let source = call.value("-s --source").or(staged.then_some("HEAD"));
            if !call.operands.is_empty() || call.has("-p --patch") {
                self.discard(&call.operands, source.map_or(Source::Index, Source::Revision));
            }
        }
    }

    pub(super) fn git_reset(&mut self, call: &Call<'_>) {
        self.git_changes_repository();
        let revision =
            call.operands.first().filter(|_| call.dashes != Some(0)).map_or("HEAD", String::as_str);
        let moves_branch = !matches!(revision, "HEAD" | "@") && call.operands.len() == 1;
        if !call.has("--hard --merge --keep") {
            self.git.edits_arrived |= moves_branch && !self.exists(revision);
            self.state.certain.edits_saved = None;
            return;
        }
        if !call.has("--keep") || call.has("--hard --merge") {
            self.discard(&[WHOLE_TREE.to_owned()], Source::Revision(revision));
        }
        if moves_branch {
            self.git_drops_commits("HEAD", Some(revision));
        }
    }

    /// Giving up a rebase's step resets the work tree. What the step itself staged is no loss.
    pub(super) fn git_abandon_step(&mut self) {
        let git = self.git_root().map(|root| path::join(&root, ".git")).unwrap_or_default();
        let is_rebasing =
            ["rebase-merge", "rebase-apply"].iter().any(|name| self.real(&path::join(&git, name)).is_some());
        if is_rebasing || self.is_blind() || !self.may_be_folder(&git) {
            self.discard(&[WHOLE_TREE.to_owned()], Source::Index);
        }
    }

    pub(super) fn git_rm(&mut self, call: &Call<'_>) {
        if call.has("-n --dry-run") {
            return;
        }
        self.git_changes_repository();
        if call.has("--cached") {
            self.git.has_untracked = true;
            return;
        }
        // Without --force, git refuses to remove a file that has edits.
        if call.has("-f --force") && !call.operands.is_empty() {
            self.discard(&call.operands, Source::Revision("HEAD"));
        }
        for operand in &call.operands {
            for located in self.targets(operand, Op::Delete, false) {
                self.record(Effect { recursive: call.has("-r"), ..located.effect(Op::Delete) });
            }
        }
    }

    pub(super) fn git_clean(&mut self, call: &Call<'_>) {
        if call.has("-n --dry-run") {
            return;
        }
        self.git_changes_repository();
        let Some((folder, pathspecs)) = self.pathspecs(&call.operands) else { return };
        let are_saved =
            self.git_root().is_some_and(|root| self.state.certain.strays_saved.as_deref() == Some(&root));
        let rules = self.git_root().map(|root| path::join(&root, ".gitignore")).unwrap_or_default();
        let rules_differ = self.overlay.holds(&rules)
            || self.removed.contains(&rules)
            || call.values("-e --exclude").any(|rule| rule.starts_with('!') || call.has("-X"));
        if self.git.has_untracked {
            self.discard(&call.operands, Source::Revision("HEAD"));
        }
        let which = match (call.has("-x") || rules_differ, call.has("-X"), are_saved) {
            (true, _, false) => Strays::Both,
            (true, _, true) | (_, true, _) => Strays::Ignored,
            (false, false, false) => Strays::Untracked,
            (false, false, true) => return,
        };
        let enters_folders = call.has("-d") || !pathspecs.is_empty();
        let strays = self.scene.machine.strays(&folder, &pathspecs, which);
        for stray in
            self.answered(strays, &folder).iter().filter(|stray| enters_folders || !stray.ends_with('/'))
        {
            self.delete(stray.trim_end_matches('/'), true);
        }
        self.lose_what_arrived(&folder, &pathspecs);
    }

    /// Replaces tracked files, losing their edits.
    fn discard(&mut self, operands: &[String], source: Source<'_>) {
        let Some((folder, pathspecs)) = self.pathspecs(operands) else { return };
        let machine = self.scene.machine;
        for operand in pathspecs.iter().filter(|operand| !operand.starts_with(':') && !operand.contains('*'))
        {
            for located in self.targets(operand, Op::Write, false) {
                self.record(Effect {
                    folder: self.may_be_folder(&located.path),
                    ..located.effect(Op::Write)
                });
            }
        }
        if (self.scene.is_refused)(&folder) {
            return;
        }
        let root = self.git_root();
        if root.is_none() || self.state.certain.edits_saved.as_deref() != root.as_deref() {
            let changes = self.answered(machine.changes(&folder, &pathspecs), &folder);
            for change in changes
                .into_iter()
                .filter(|change| change.unstaged || (change.staged && source != Source::Index))
            {
                let loss = Loss { subject: change.path.clone(), why: "has uncommitted edits".to_owned() };
                self.lose(&change.path, Some(loss), &folder, &pathspecs);
            }
        }
        if let Source::Revision(revision) = source {
            let mut strays = Vec::new();
            for (added_in, added) in
                self.git.added.clone().into_iter().filter(|_| !self.git.has_committed).collect::<Vec<_>>()
            {
                strays.extend(self.answered(machine.strays(&added_in, &added, Strays::Untracked), &folder));
            }
            strays.iter().for_each(|stray| self.delete(stray.trim_end_matches('/'), true));
            if !matches!(revision, "HEAD" | "@") && !hole::has_holes(revision) {
                self.overwrite_strays(&folder, revision, &pathspecs);
            }
        }
        self.lose_what_arrived(&folder, &pathspecs);
    }

    /// Another revision may hold a file at a path that is untracked here.
    fn overwrite_strays(&mut self, folder: &str, revision: &str, pathspecs: &[String]) {
        let machine = self.scene.machine;
        let strays = self.answered(machine.strays(folder, pathspecs, Strays::Both), folder);
        if strays.is_empty() || !machine.is_revision(folder, revision) {
            return;
        }
        let strays: std::collections::HashSet<&str> =
            strays.iter().map(|stray| stray.trim_end_matches('/')).collect();
        for file in self.answered(machine.files_of(folder, revision), folder) {
            if path::ancestors(&file).any(|at| strays.contains(at)) && self.real(&file).is_some() {
                self.lose(&file, machine.loss(&file, &file), folder, pathspecs);
            }
        }
    }

    fn lose(&mut self, file: &str, loss: Option<Loss>, folder: &str, pathspecs: &[String]) {
        let named = pathspecs
            .iter()
            .map(|pathspec| path::absolute(folder, pathspec))
            .find(|named| path::is_within(file, named));
        let scope = named.or_else(|| self.git_root()).filter(|scope| scope != file);
        self.record(Effect { scope, ..Effect::new(Op::Write, file) }.losing(loss));
    }

    /// Loses what earlier parts of the line brought into the work tree.
    fn lose_what_arrived(&mut self, folder: &str, pathspecs: &[String]) {
        let root = self.git_root().unwrap_or_else(|| folder.to_owned());
        if self.git.edits_arrived {
            let loss = Loss {
                subject: "the work tree".to_owned(),
                why: "by then holds edits that an earlier part brought in".to_owned(),
            };
            self.record(Effect { folder: true, ..Effect::new(Op::Write, &root) }.losing(Some(loss)));
        }
        let is_plain = !pathspecs.is_empty()
            && pathspecs
                .iter()
                .all(|pathspec| !pathspec.starts_with(':') && !pathspec.contains(['*', '?', '[']));
        let scopes = if is_plain {
            pathspecs.iter().map(|pathspec| path::absolute(folder, pathspec)).collect()
        } else {
            vec![root]
        };
        scopes.iter().for_each(|scope| self.lose_moved_in(scope));
    }

    /// The folder and the operands, once they are known.
    fn pathspecs(&mut self, operands: &[String]) -> Option<(String, Vec<String>)> {
        let Some(folder) = self.git_folder() else {
            self.unresolved(".", Op::Delete);
            return None;
        };
        let mut pathspecs = Vec::new();
        for operand in operands {
            match self.spellings(operand) {
                Some(spellings) => {
                    pathspecs.extend(spellings.into_iter().map(|spelling| spelling.replace(hole::TOKEN, "*")))
                }
                None => self.unresolved(operand, Op::Delete),
            }
        }
        (operands.is_empty() || !pathspecs.is_empty()).then_some((folder, pathspecs))
    }

    /// Git's answer. If it gave none, what would be lost is unknown, and that asks.
    pub(super) fn answered<T: Default>(&mut self, answer: Result<T, Unknown>, folder: &str) -> T {
        answer.unwrap_or_else(|unknown| {
            let effect = Effect { folder: true, undo: Undo::No, ..Effect::new(Op::Write, folder) };
            self.record(
                effect.doubted(
                    DoubtKind::Unresolved,
                    format!("may lose work, and git could not say: {unknown}"),
                ),
            );
            T::default()
        })
    }
}
