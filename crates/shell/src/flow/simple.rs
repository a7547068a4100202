//! One simple command: its words, its assignments and its redirects, in bash's order.

use sayso_syntax::ast::{Assignment, Part, Redirect, RedirectKind, Word};

use super::Failure;
use crate::builtins;
use crate::hole::{self, ANY, ELEMENT_END, UNSET};
use crate::shell::Shell;

/// How much of what is run the reading lists.
const KEPT_WORDS: usize = 64;
const KEPT_COMMANDS: usize = 1000;

impl Shell<'_> {
    pub(super) fn run_simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        redirects: &[Redirect],
    ) -> Failure {
        let arguments = self.expand_command(words);
        let Some((name, rest)) = arguments.split_first() else {
            assignments.iter().for_each(|assignment| self.run_assignment(assignment));
            return self.redirected(redirects, |shell| {
                // `$(< file)` prints the file.
                if matches!(redirects, [Redirect { kind: RedirectKind::Read(_), .. }]) {
                    shell.print(&shell.input.clone().unwrap_or_default());
                }
                None
            });
        };
        let failure = self.redirected(redirects, |shell| {
            let mut saved = Vec::new();
            for assignment in assignments {
                saved.push((
                    assignment.name.as_str(),
                    shell.state.variables.get(assignment.name.as_str()).cloned(),
                ));
                shell.run_assignment(assignment);
                shell.export(&assignment.name);
            }
            let bodies = shell.state.functions.get(name.as_str()).cloned().unwrap_or_default();
            let mut failure = match shell.pick(&format!("{name}()"), &bodies).flatten() {
                Some(body) => shell.call(&body, rest),
                None => shell.run_arguments(&arguments),
            };
            for (name, before) in saved.into_iter().rev() {
                shell.restore(name.into(), before);
                if let Some(failed) = &mut failure {
                    failed.variables = shell.state.variables.clone();
                }
            }
            failure
        });
        if name == "exec" && !redirects.is_empty() {
            self.input = Some(ANY.into());
            self.print_unknown();
        }
        failure
    }

    /// Runs a builtin or a program, never a function.
    pub fn run_arguments(&mut self, arguments: &[String]) -> Failure {
        let (name, rest) = arguments.split_first()?;
        let words = || arguments.iter().take(KEPT_WORDS).map(|word| hole::show(word)).collect();
        if self.reading.commands.len() < KEPT_COMMANDS {
            self.reading.commands.push(words());
        }
        let ran_code = std::mem::take(&mut self.runs_code);
        self.launch_depth += 1;
        let failure = if builtins::is_builtin(name) {
            self.run_builtin(name, rest)
        } else {
            self.run_program(name, rest)
        };
        self.launch_depth -= 1;
        if self.launch_depth == 0 && std::mem::take(&mut self.runs_code) {
            self.reading.launchers.push(words());
        }
        self.runs_code |= ran_code;
        failure
    }

    fn expand_command(&mut self, words: &[Word]) -> Vec<String> {
        match words.first().and_then(Word::as_bare) {
            Some("test" | "[") => self.testing(|shell| shell.expand_words(words)),
            // Their assignments are not split or globbed.
            Some("export" | "local" | "declare" | "typeset" | "readonly") => {
                let expand = |word: &Word| match word.parts.first() {
                    Some(Part::Bare(text)) if text.contains('=') => vec![self.expand_assigned(word)],
                    _ => self.expand_words(std::slice::from_ref(word)),
                };
                words.iter().flat_map(expand).collect()
            }
            _ => self.expand_words(words),
        }
    }

    fn run_assignment(&mut self, assignment: &Assignment) {
        let mut value = self.expand_assigned(&assignment.value);
        if let Some(index) = &assignment.index {
            self.subscript(index);
            value = format!("{}{ELEMENT_END}", hole::WORDS);
        } else if assignment.append {
            let mut before = self.value(&assignment.name).replace(UNSET, "");
            if value.ends_with(ELEMENT_END) && !before.is_empty() && !before.ends_with(ELEMENT_END) {
                before.push(ELEMENT_END);
            }
            self.spend(before.len() / 64);
            let extends_first = before.ends_with(ELEMENT_END) && !value.ends_with(ELEMENT_END);
            value = if extends_first {
                before.replacen(ELEMENT_END, &format!("{value}{ELEMENT_END}"), 1)
            } else {
                before + &value
            };
        }
        self.assign(&assignment.name, value);
    }
}
