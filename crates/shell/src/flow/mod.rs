//! The order in which commands run: lists, `&&` and `||`, pipelines and subshells.

mod alternatives;
mod compound;
mod redirect;
mod simple;

use std::mem;
use std::rc::Rc;

use sayso_syntax::ast::{Chain, Command, CommandKind, Connector, Pipeline, Script};

pub use alternatives::Pick;

use crate::hole::{self, ANY, Described};
use crate::shell::{COMMAND_STEPS, Shell};
use crate::state::{State, Variable};

/// Commands within commands, counting those that `eval`, `bash -c` and functions add. A level of syntax
/// takes at most two.
const MAX_DEPTH: usize = 2 * sayso_syntax::MAX_DEPTH + 8;

/// The state if a command fails, where it differs from the state on success, which the shell holds.
pub type Failure = Option<State>;

/// What belongs to one function call or subshell.
#[derive(Default)]
pub struct Frame {
    pub loops: usize,
    pub in_function: bool,
    /// Variables to put back when the function returns.
    pub locals: Vec<(Rc<str>, Option<Variable>)>,
    /// The states at each `break`, `continue` and `return`.
    pub escaped: Option<State>,
    /// The states at each `exit`.
    pub exited: Option<State>,
}

impl Shell<'_> {
    /// Runs the command as it was given.
    pub fn run_source(&mut self, text: &str) -> Failure {
        match sayso_syntax::parse(text) {
            Ok(script) => self.run_script(&script),
            Err(error) => {
                self.unreadable(&error.to_string());
                None
            }
        }
    }

    /// Runs text that the command hands to a shell.
    pub fn run_text(&mut self, text: &str) -> Failure {
        if let Some(Described::Content(file)) = self.holes.whole(text).as_deref() {
            self.run_file(file);
        } else if !text.contains(|char| self.holes.is_wild(char)) {
            return self.spend(text.len() / 4).then(|| self.run_source(text)).flatten();
        } else if self.has_downloaded {
            self.unreadable("downloaded text is run as code");
        } else if text.trim_start().starts_with(hole::is_hole) {
            self.unreadable("a shell is given text that only exists once the command runs");
        } else {
            self.opaque_inline("runs shell text that is partly computed");
        }
        self.forget_variables();
        self.print_unknown();
        None
    }

    pub fn run_script(&mut self, script: &Script) -> Failure {
        let mut failure = None;
        for chain in &script.chains {
            self.go_on_after(failure);
            failure = if chain.background {
                let certain = self.state.certain.clone();
                self.printing_unsurely(|shell| shell.subshell(|shell| shell.run_chain(chain)));
                self.state.certain.go_back_to(&certain);
                None
            } else {
                self.run_chain(chain)
            };
        }
        failure
    }

    /// Goes on whether or not the last command failed.
    pub fn go_on_after(&mut self, failure: Failure) {
        if let Some(failed) = failure {
            self.state = mem::take(&mut self.state).join(&failed);
        }
    }

    fn run_chain(&mut self, chain: &Chain) -> Failure {
        let mut failure = self.run_pipeline(&chain.first);
        for (connector, pipeline) in &chain.rest {
            let failed = failure.unwrap_or_else(|| self.state.clone());
            let skipped = match connector {
                Connector::And => failed,
                Connector::Or => mem::replace(&mut self.state, failed),
            };
            let (printed, next) = self.capture(|shell| shell.run_pipeline(pipeline));
            match (printed.is_empty(), skipped.dead) {
                (false, false) => self.print_unknown(),
                _ => self.print(&printed),
            }
            let next = next.unwrap_or_else(|| self.state.clone());
            failure = Some(match connector {
                Connector::And => next.join(&skipped),
                Connector::Or => {
                    self.go_on_after(Some(skipped));
                    next
                }
            });
        }
        failure
    }

    fn run_pipeline(&mut self, pipeline: &Pipeline) -> Failure {
        let failure = match pipeline.commands.as_slice() {
            [only] => self.run_command(only),
            stages => self.run_stages(stages),
        };
        if pipeline.negated { failure.map(|failed| mem::replace(&mut self.state, failed)) } else { failure }
    }

    fn run_stages(&mut self, stages: &[Command]) -> Failure {
        let (outer_input, certain) = (self.input.clone(), self.state.certain.clone());
        for (position, stage) in stages.iter().enumerate() {
            let (printed, ()) = self.capture(|shell| {
                // zsh keeps the last stage in the current shell.
                if shell.zsh && position + 1 == stages.len() {
                    let failure = shell.run_command(stage);
                    shell.go_on_after(failure);
                } else {
                    shell.subshell(|shell| shell.run_command(stage));
                }
            });
            self.input = Some(printed);
            // Stages run at once, so none may count on what another did.
            self.state.certain.go_back_to(&certain);
        }
        let printed = mem::replace(&mut self.input, outer_input).unwrap_or_default();
        self.print(&printed);
        None
    }

    pub fn run_command(&mut self, command: &Command) -> Failure {
        self.nested(|shell| match &command.kind {
            CommandKind::Simple { assignments, words } => {
                shell.for_each_alternative(|shell| shell.run_simple(assignments, words, &command.redirects))
            }
            kind if command.redirects.is_empty() => shell.run_compound(kind),
            kind => shell.for_each_alternative(|shell| {
                shell.redirected(&command.redirects, |shell| shell.run_compound(kind))
            }),
        })
    }

    /// Runs `work` one level down, within the limits.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self) -> Failure) -> Failure {
        if self.depth >= MAX_DEPTH {
            self.unreadable("commands are nested too deep, or call themselves");
            // It is denied already, and a function that calls itself twice would use up the whole budget.
            self.stop();
            return None;
        }
        if !self.spend(COMMAND_STEPS) {
            return None;
        }
        self.depth += 1;
        let failure = work(self);
        self.depth -= 1;
        failure
    }

    /// Runs `work` in a copy of the shell. Only what it did to files is kept.
    pub fn subshell(&mut self, work: impl FnOnce(&mut Self) -> Failure) -> Failure {
        let outer = self.state.clone();
        let in_function = self.frame.in_function;
        let outer_frame = mem::replace(&mut self.frame, Frame { in_function, ..Frame::default() });
        self.state.traps = Rc::default();
        let failure = work(self);
        let left_early = [self.frame.escaped.take(), self.frame.exited.take()];
        let succeeded = left_early.iter().flatten().fold(self.state.clone(), State::join);
        let failed =
            left_early.iter().flatten().fold(failure.unwrap_or_else(|| self.state.clone()), State::join);
        self.state = succeeded.clone().join(&failed);
        for trap in mem::take(&mut self.state.traps).iter() {
            let failure = self.printing_unsurely(|shell| shell.run_text(trap));
            self.go_on_after(failure);
        }
        self.frame = outer_frame;
        let back = |inner: State| State { certain: inner.certain, ..outer.clone() };
        self.state = back(succeeded);
        Some(back(failed))
    }

    /// Runs `work` in a new shell, which has no functions and only the exported variables.
    pub fn child_shell(&mut self, work: impl FnOnce(&mut Self) -> Failure) -> Failure {
        self.subshell(|shell| {
            shell.frame.in_function = false;
            shell.state.functions = Rc::default();
            for variable in
                Rc::make_mut(&mut shell.state.variables).values_mut().filter(|variable| !variable.exported)
            {
                // It is exported after all if the environment already had the name.
                *variable = Variable {
                    values: Rc::new([ANY.into(), hole::INHERITED.into()]),
                    ..Variable::new(String::new())
                };
            }
            shell.set_arguments(&[]);
            work(shell)
        })
    }
}
