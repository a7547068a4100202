//! Conditionals, loops and functions. Every branch is followed, whatever its condition.

use std::mem;
use std::rc::Rc;

use sayso_syntax::ast::{CaseArm, Command, CommandKind, Script, Word};

use super::{Failure, Frame};
use crate::hole::{self, ANY, UNSET, WORDS};
use crate::shell::Shell;
use crate::state::{MAX_NAMES, State};

/// After this many rounds of a loop, whatever still changes is unknown.
const EXACT_ROUNDS: usize = 2;

impl Shell<'_> {
    pub(super) fn run_compound(&mut self, kind: &CommandKind) -> Failure {
        match kind {
            CommandKind::Group(script) => return self.run_script(script),
            CommandKind::Subshell(script) => return self.subshell(|shell| shell.run_script(script)),
            CommandKind::Simple { assignments, words } => return self.run_simple(assignments, words, &[]),
            CommandKind::Coproc(command) => {
                drop(self.capture(|shell| shell.subshell(|shell| shell.run_command(command))))
            }
            CommandKind::If { branches, otherwise } => {
                self.printing_unsurely(|shell| shell.run_if(branches, otherwise.as_ref()))
            }
            CommandKind::While { until, condition, body } => self.repeat(|shell| {
                let failure = shell.run_script(condition);
                let failed = failure.unwrap_or_else(|| shell.state.clone());
                let finished = if *until { mem::replace(&mut shell.state, failed) } else { failed };
                shell.run_body(body);
                shell.go_on_after(Some(finished));
            }),
            CommandKind::ArithmeticFor { header, body } => {
                self.expanding(|shell| shell.arithmetic(header));
                self.repeat(|shell| shell.run_body(body));
            }
            CommandKind::For { name, words, body } => {
                self.expanding(|shell| shell.run_for(name, words.as_deref(), body))
            }
            CommandKind::Case { subject, arms } => {
                self.printing_unsurely(|shell| shell.run_case(subject, arms))
            }
            CommandKind::Function { name, body } => self.define(name, body),
            CommandKind::Test(words) => self.expanding(|shell| {
                let words = shell
                    .testing(|shell| words.iter().map(|word| shell.expand_whole(word)).collect::<Vec<_>>());
                shell.test(&words, true);
            }),
            CommandKind::Arithmetic(word) => self.expanding(|shell| shell.arithmetic(word)),
        }
        None
    }

    fn expanding(&mut self, mut work: impl FnMut(&mut Self)) {
        let failure = self.for_each_alternative(|shell| {
            work(shell);
            None
        });
        self.go_on_after(failure);
    }

    fn run_body(&mut self, body: &Script) {
        let failure = self.run_script(body);
        self.go_on_after(failure);
    }

    fn run_if(&mut self, branches: &[(Script, Script)], otherwise: Option<&Script>) {
        let mut ends = self.state.killed();
        for (condition, body) in branches {
            let failure = self.run_script(condition);
            let failed = failure.unwrap_or_else(|| self.state.clone());
            self.run_body(body);
            ends = mem::replace(&mut self.state, failed).join(&ends);
        }
        if let Some(body) = otherwise {
            self.run_body(body);
        }
        self.go_on_after(Some(ends));
    }

    fn run_case(&mut self, subject: &Word, arms: &[CaseArm]) {
        self.expanding(|shell| {
            let words = [subject].into_iter().chain(arms.iter().flat_map(|arm| &arm.patterns));
            shell.testing(|shell| words.for_each(|word| drop(shell.expand_whole(word))));
        });
        let (mut start, mut ends) = (self.state.clone(), self.state.clone());
        for arm in arms {
            self.state = start.clone();
            self.run_body(&arm.body);
            if arm.falls_through {
                start = start.join(&self.state);
            }
            ends = ends.join(&self.state);
        }
        self.state = ends;
    }

    fn run_for(&mut self, name: &str, words: Option<&[Word]>, body: &Script) {
        let items = match words {
            Some(words) => self.expand_words(words),
            None => self.arguments(),
        };
        self.looping(|shell| {
            for item in items {
                if !shell.spend(1) {
                    break;
                }
                let item = item.replace(WORDS, &ANY.to_string());
                let round = |shell: &mut Self| {
                    shell.assign(name, item.clone());
                    shell.run_body(body);
                };
                if hole::has_holes(&item) {
                    shell.repeat(round);
                } else {
                    round(shell);
                    shell.go_on_after(shell.frame.escaped.clone());
                }
            }
        });
    }

    fn looping(&mut self, work: impl FnOnce(&mut Self)) {
        self.frame.loops += 1;
        self.printing_unsurely(work);
        self.frame.loops -= 1;
        if self.frame.loops == 0 && !self.frame.in_function {
            self.frame.escaped = None;
        }
    }

    /// Follows `round` as if it ran any number of times, none included.
    fn repeat(&mut self, mut round: impl FnMut(&mut Self)) {
        self.reading.repeats = true;
        self.looping(|shell| {
            for rounds in 1.. {
                let (before, changes) = (shell.state.clone(), shell.overlay.changes());
                round(shell);
                shell.go_on_after(shell.frame.escaped.clone());
                shell.state = before.clone().join(&shell.state);
                let files_settled = rounds > EXACT_ROUNDS || shell.overlay.changes() == changes;
                if (shell.state.is_settled_since(&before) && files_settled) || !shell.spend(1) {
                    break;
                }
                if rounds >= EXACT_ROUNDS {
                    shell.state.widen_since(&before);
                }
            }
        });
    }

    fn define(&mut self, name: &str, body: &Rc<Command>) {
        if self.state.functions.len() >= MAX_NAMES {
            return self.too_large("defines too many functions to follow");
        }
        // The agent's shell may keep the function, and a later command would be read as the real program.
        if crate::builtins::is_builtin(name) || self.scene.catalog.entry(name).is_some() {
            self.capture(|shell| shell.subshell(|shell| shell.call(body, &[WORDS.into()])));
        }
        Rc::make_mut(&mut self.state.functions).insert(name.into(), vec![Some(body.clone())]);
    }

    pub(super) fn call(&mut self, body: &Command, arguments: &[String]) -> Failure {
        let exited = self.frame.exited.take();
        let outer = mem::replace(&mut self.frame, Frame { in_function: true, exited, ..Frame::default() });
        self.make_local("@");
        self.set_arguments(arguments);
        let (printed, failure) = self.capture(|shell| shell.run_command(body));
        self.go_on_after(failure);
        let Frame { locals, escaped, exited, .. } = mem::replace(&mut self.frame, outer);
        if escaped.is_some() && !printed.is_empty() {
            self.print_unknown()
        } else {
            self.print(&printed)
        }
        self.go_on_after(escaped);
        self.frame.exited = exited;
        for (name, before) in locals.into_iter().rev() {
            self.restore(name, before);
        }
        None
    }

    /// `break`, `continue`, `return` and `exit`: the state goes on somewhere else.
    pub fn leave(&mut self, how: &str) {
        let (applies, destination) = match how {
            "break" | "continue" => (self.frame.loops > 0, &mut self.frame.escaped),
            "return" => (self.frame.in_function, &mut self.frame.escaped),
            _ => (true, &mut self.frame.exited),
        };
        if applies {
            *destination = Some(destination.iter().fold(self.state.clone(), State::join));
            self.state.dead = true;
        }
    }

    /// Starts a variable afresh until the function returns.
    pub fn make_local(&mut self, name: &str) {
        if self.frame.in_function && !self.frame.locals.iter().any(|(local, _)| **local == *name) {
            self.frame.locals.push((name.into(), self.state.variables.get(name).cloned()));
            self.store(name, vec![UNSET.into()]);
        }
    }
}
