//! `cd`, `pushd`, `popd` and `pwd`.

use sayso_core::path;

use crate::flow::Failure;
use crate::hole::{self, ANY, ELEMENT_END, TOKEN, UNSET};
use crate::shell::Shell;

/// Where the stack of `pushd` is kept. No script can name it.
const STACK: &str = "pushd stack";

impl Shell<'_> {
    /// A `cd` that is not sure to succeed may also leave the shell where it was.
    pub(super) fn change_folder(&mut self, name: &str, flags: &str, operands: &[String]) -> Failure {
        let (before, here) = (self.state.clone(), self.cwd());
        let text = match (name, operands) {
            ("cd", []) => self.value("HOME"),
            (_, [dash]) if dash == "-" => self.own_value("OLDPWD").unwrap_or_else(|| ANY.into()),
            (_, [folder]) if !folder.starts_with('+') && flags.chars().all(|flag| "LP".contains(flag)) => {
                folder.clone()
            }
            _ => ANY.into(),
        };
        let is_sure = self.enter(&text, flags.contains('P')) && !self.may_have_vanished(&here);
        self.store("OLDPWD", vec![here.clone()]);
        if self.state.variables.contains_key("PWD") {
            self.store("PWD", self.state.cwd.clone());
        }
        if name == "pushd" {
            let stack = self.own_value(STACK).unwrap_or_default();
            self.store(STACK, vec![format!("{here}{ELEMENT_END}{stack}")]);
        }
        if name == "pushd" || operands.iter().any(|operand| operand == "-") {
            self.print_unknown();
        }
        Some(if is_sure { before.killed() } else { before })
    }

    /// Whether git or a runner could have removed the folder just entered, coming from `before`.
    fn may_have_vanished(&self, before: &str) -> bool {
        let folder = self.cwd();
        let is_inner = self.scene.places.in_workspace(&folder)
            && !self.scene.places.roots.contains(&folder)
            && !path::is_within(before, &folder);
        is_inner
            && (self.git.has_moved_files
                || (self.has_run_project && self.scene.machine.looks_disposable(&folder)))
    }

    /// Makes `text` the working folder, and says whether it surely is a folder.
    pub fn enter(&mut self, text: &str, physically: bool) -> bool {
        let whole = if text.starts_with('/') { text.to_owned() } else { path::join(&self.cwd(), text) };
        if whole.contains(|char| hole::is_hole(char) && char != TOKEN) || whole.len() > 4096 {
            let found =
                self.spellings(text).filter(|found| (1..=8).contains(&found.len()) && hole::has_holes(text));
            let here = self.cwd();
            self.state.cwd = found.map_or(vec![ANY.into()], |found| {
                found.iter().map(|folder| path::absolute(&here, folder)).collect()
            });
            return false;
        }
        let logical = path::absolute("/", &whole);
        // Bash falls back to the physical route when the logical one is no folder.
        if !physically && self.is_surely_folder(&logical) {
            let is_sure = !text.contains("..") || self.is_surely_folder(&whole);
            self.state.cwd = vec![logical];
            return is_sure;
        }
        let (is_sure, mut folders) = (self.is_surely_folder(&whole), self.locate(&whole, true));
        if !physically && !folders.contains(&logical) {
            folders.push(logical);
        }
        self.state.cwd = folders;
        is_sure
    }

    pub(super) fn pop_folder(&mut self, operands: &[String]) {
        let stack = self.own_value(STACK).filter(|_| operands.is_empty()).unwrap_or_default();
        let (top, rest) =
            stack.split_once(ELEMENT_END).map_or((ANY.to_string(), ""), |(top, rest)| (top.to_owned(), rest));
        self.store("OLDPWD", vec![self.cwd()]);
        self.store(STACK, vec![if rest.is_empty() { UNSET.into() } else { rest.to_owned() }]);
        self.state.cwd = vec![top];
        self.print_unknown();
    }

    pub(super) fn print_folder(&mut self, physically: bool) {
        let here = self.cwd();
        match self.locate(&here, true).as_slice() {
            [resolved] if physically && !hole::has_holes(&here) => self.print(&format!("{resolved}\n")),
            _ => self.print(&format!("{here}\n")),
        }
    }
}
