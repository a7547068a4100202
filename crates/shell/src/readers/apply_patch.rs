//! `apply_patch`, which a harness offers as a tool and as a program.

use sayso_syntax::apply_patch::{self, START, Step};

use crate::disk::{Put, Transfer};
use crate::programs::Call;
use crate::shell::Shell;

impl Shell<'_> {
    /// Only the harness has this program, so no twin could show what an unknown patch does.
    pub(super) fn apply_patch_program(&mut self, call: &Call<'_>) {
        let given = call.operands.first().cloned().unwrap_or_else(|| self.content_of("-"));
        let text = self.known_text(given);
        let Some(text) = text else {
            return self.unreadable("the patch is not known beforehand; give it in a quoted here-document");
        };
        self.follow_patch(&text);
        // Codex takes a lone here-document as it is written, with none of the shell's expansions.
        let command = self.text();
        if command.matches(START).count() == 1 && !command.contains(text.trim()) {
            apply_patch::read(command).into_iter().flatten().for_each(|step| self.follow_step(step));
        }
    }

    pub fn follow_patch(&mut self, text: &str) {
        match apply_patch::read(text) {
            Ok(steps) => steps.into_iter().for_each(|step| self.follow_step(step)),
            Err(unclear) => self.unreadable(&unclear.to_string()),
        }
    }

    fn follow_step(&mut self, step: Step<'_>) {
        match step {
            Step::Add(file) => self.tool_paths(file).iter().for_each(|file| self.write(file, Put::Replace)),
            Step::Delete(file) => self.tool_paths(file).iter().for_each(|file| self.delete(file, false)),
            Step::Update(file) => self.tool_paths(file).iter().for_each(|file| self.edit(file)),
            Step::Move { from, to } => {
                let how = Transfer { moves: true, exact: true, ..Transfer::default() };
                for from in self.tool_paths(from) {
                    self.tool_paths(to)
                        .iter()
                        .for_each(|to| self.transfer(std::slice::from_ref(&from), to, how));
                }
            }
        }
    }
}
