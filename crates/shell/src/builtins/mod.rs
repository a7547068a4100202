//! Commands that the shell runs itself.

mod folders;
mod printing;
mod variables;

use std::rc::Rc;

use sayso_core::path;

use crate::disk::Look;
use crate::flow::Failure;
use crate::hole::{self, ANY};
use crate::shell::Shell;

const BUILTINS: &str = ": . [ alias bg break builtin cd command compgen continue declare dirs disown echo enable eval exec exit \
    export false fg getopts hash help history jobs let local mapfile popd printf pushd pwd read readarray readonly return set \
    shift shopt source test times trap true type typeset ulimit umask unalias unset wait";

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.split(' ').any(|builtin| builtin == name)
}

/// Splits leading flags from the operands. Returns the flags' letters.
fn split_flags(arguments: &[String]) -> (String, &[String]) {
    let count =
        arguments.iter().take_while(|word| word.len() > 1 && word.starts_with('-') && *word != "--").count();
    let (flags, rest) = arguments.split_at(count);
    let rest = rest.split_first().filter(|(first, _)| *first == "--").map_or(rest, |(_, rest)| rest);
    (flags.concat().replace('-', ""), rest)
}

impl Shell<'_> {
    pub fn run_builtin(&mut self, name: &str, arguments: &[String]) -> Failure {
        let (flags, operands) = split_flags(arguments);
        match name {
            "cd" | "pushd" => return self.change_folder(name, &flags, operands),
            "popd" => self.pop_folder(operands),
            "pwd" => self.print_folder(flags.contains('P')),
            "echo" => self.echo(arguments),
            "printf" => self.printf(arguments),
            "export" | "declare" | "typeset" | "local" | "readonly" => self.declare(name, &flags, operands),
            "unset" => self.unset(&flags, operands),
            "read" | "mapfile" | "readarray" => self.read_variables(name, arguments),
            "getopts" => operands.iter().skip(1).take(1).for_each(|name| self.assign_named(name, ANY.into())),
            "set" => self.set(arguments),
            "shift" => self.shift(operands),
            "shopt" => self.shopt(&flags, operands),
            "let" => arguments.iter().for_each(|expression| self.evaluate(expression)),
            "test" | "[" => self.test(arguments, false),
            "eval" => return self.nested(|shell| shell.run_text(&operands_of_eval(arguments).join(" "))),
            "source" | "." => operands.iter().take(1).for_each(|file| self.source(file)),
            "command" if flags.contains(['v', 'V']) => self.locate_programs(operands, flags == "v"),
            "command" | "builtin" => return self.nested(|shell| shell.run_arguments(operands)),
            "exec" if !flags.is_empty() => self.opaque_inline("gives `exec` a flag"),
            "exec" if operands.is_empty() => {}
            "exec" => {
                self.nested(|shell| shell.run_arguments(operands));
                self.leave("exit");
            }
            "exit" | "return" | "break" | "continue" => self.leave(name),
            "trap" => self.trap(operands),
            "alias" if operands.iter().any(|word| word.contains('=') || hole::has_holes(word)) => {
                self.reading.changes_the_shell = true;
                self.opaque_inline("defines an alias, which changes what a name runs");
            }
            "hash" | "enable" | "history" | "compgen"
                if flags.contains(|flag| !"rlce".contains(flag)) || name == "enable" =>
            {
                self.reading.changes_the_shell = true;
                self.opaque_inline(&format!("gives `{name}` a flag that can change what runs"));
            }
            "jobs" | "wait" if flags.contains('x') || (name == "wait" && flags.contains('p')) => {
                self.opaque_inline(&format!("gives `{name}` a flag that is not followed"));
            }
            "jobs" if flags.contains('p') => self.print(&hole::OWN_PID.to_string()),
            ":" | "true" | "false" | "wait" | "disown" | "unalias" => {}
            _ => self.print_unknown(),
        }
        None
    }

    /// `test`, `[` and `[[`. Only `[[` evaluates its numbers as arithmetic.
    pub fn test(&mut self, words: &[String], evaluates: bool) {
        for (operator, operand) in words.iter().zip(words.iter().skip(1)) {
            match operator.as_str() {
                "-e" | "-f" | "-d" | "-r" | "-w" | "-x" | "-s" | "-L" | "-h" if !hole::has_holes(operand) => {
                    self.read(operand, Look::Entry);
                }
                "-v" | "-R" if !crate::expand::is_name(operand) => self.evaluate(operand),
                _ => {}
            }
            let compares =
                |word: &str| evaluates && matches!(word, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge");
            for (_, number) in
                [(operator, operand), (operand, operator)].into_iter().filter(|(word, _)| compares(word))
            {
                self.evaluate(number);
            }
        }
    }

    fn source(&mut self, file: &str) {
        let name = path::name(file);
        let folder = file.strip_suffix(name).unwrap_or_default();
        let is_untouched =
            !hole::has_holes(file) && self.locate(file, true).iter().all(|path| !self.overlay.holds(path));
        let is_environment = name == "activate"
            && self.locate(folder, true).iter().all(|folder| self.is_project_tools(folder));
        let home = &self.scene.places.home;
        let is_toolchain = [".cargo/env", ".nvm/nvm.sh", ".sdkman/bin/sdkman-init.sh", ".asdf/asdf.sh"]
            .iter()
            .any(|known| path::join(home, known) == file);
        if is_untouched && (is_environment || is_toolchain) {
            self.read(file, Look::Content);
            if is_environment {
                self.act("project.run");
            }
        } else {
            let content = self.content_of(file);
            self.nested(|shell| shell.run_text(&content));
        }
    }

    fn trap(&mut self, operands: &[String]) {
        let Some((command, signals)) =
            operands.split_first().filter(|(command, _)| !matches!(command.as_str(), "" | "-"))
        else {
            return;
        };
        if signals.is_empty() {
            return;
        }
        let at_the_end = |signal: &String| {
            matches!(
                signal.to_uppercase().trim_start_matches("SIG"),
                "EXIT" | "0" | "INT" | "TERM" | "HUP" | "QUIT"
            )
        };
        if !signals.iter().all(at_the_end) {
            self.opaque_inline("sets a trap that can run between any two commands");
        }
        if self.state.traps.len() < crate::state::MAX_NAMES {
            Rc::make_mut(&mut self.state.traps).push(command.as_str().into());
        } else {
            self.too_large("sets too many traps to follow");
        }
    }

    fn shopt(&mut self, flags: &str, options: &[String]) {
        for option in options.iter().filter(|_| flags.contains('s')) {
            match option.as_str() {
                "dotglob" | "nocaseglob" => self.state.wide_globs = true,
                "nullglob" => self.state.null_globs = true,
                "extglob" | "globstar" | "failglob" | "nocasematch" | "inherit_errexit" | "checkwinsize" => {}
                _ => self.opaque_inline(&format!("sets the shell option {option}")),
            }
        }
    }
}

fn operands_of_eval(arguments: &[String]) -> &[String] {
    arguments.split_first().filter(|(first, _)| *first == "--").map_or(arguments, |(_, rest)| rest)
}
