//! Programs that start others: `env`, `xargs`, shells and interpreters.

use std::mem;

use sayso_core::{Effect, Op};

use crate::disk::Look;
use crate::hole::{self, ANY, Described, UNSET, WORDS};
use crate::programs::Call;
use crate::shell::Shell;

impl Shell<'_> {
    pub(super) fn env(&mut self, call: &Call<'_>) {
        if call.has("-i --ignore-environment") {
            self.forget_variables();
            self.store("HOME", vec![UNSET.into()]);
        }
        call.values("-u --unset").for_each(|name| self.assign(name, UNSET.into()));
        let assignments = call.operands.iter().take_while(|word| word.contains('=')).count();
        let (assignments, command) = call.operands.split_at(assignments);
        assignments.iter().for_each(|assignment| self.assign_exported(assignment));
        match command.split_first() {
            Some((name, rest)) => self.run_wrapped(name, rest),
            None => {
                self.record(Effect::new(Op::Env, "*"));
                self.print_unknown();
            }
        }
    }

    pub(super) fn xargs(&mut self, call: &Call<'_>) {
        let command = if call.operands.is_empty() { &["echo".to_owned()] } else { call.operands.as_slice() };
        let placeholder = call.value("-I -J -i --replace").or(call.has("-i --replace").then_some("{}"));
        let input = self.input.take().filter(|_| !call.has("-a --arg-file")).unwrap_or_else(|| ANY.into());
        let per_run =
            call.value("-n --max-args").and_then(|count| count.parse().ok()).filter(|count| *count > 0);
        let is_plain = !input.contains(|char| self.holes.is_wild(char) || "'\"\\".contains(char))
            && !call.has("-0 --null -d --delimiter -L -l --max-lines -E -s");
        let items: Vec<String> = match self.holes.whole(&input).as_deref() {
            Some(Described::Paths(set)) => {
                let set =
                    hole::PathSet { is_several: placeholder.is_none() && per_run != Some(1), ..set.clone() };
                vec![self.holes.add(Described::Paths(set)).into()]
            }
            _ if !is_plain => vec![if placeholder.is_some() { ANY } else { WORDS }.into()],
            _ if placeholder.is_some() => input.lines().map(|line| line.trim_start().to_owned()).collect(),
            _ => input.split_ascii_whitespace().map(str::to_owned).collect(),
        };
        let size = if placeholder.is_some() { 1 } else { per_run.unwrap_or(usize::MAX) };
        let may_run_bare = placeholder.is_none()
            && !call.has("-r --no-run-if-empty")
            && items.iter().all(|item| hole::has_holes(item));
        // The run with no items prints nothing worth following.
        if may_run_bare {
            self.capture(|shell| shell.run_repeatedly(command, ""));
        }
        for batch in items.chunks(size) {
            let filled: Vec<String> = match placeholder.zip(batch.first()) {
                Some((placeholder, item)) => {
                    command.iter().map(|word| word.replace(placeholder, item)).collect()
                }
                None => [command, batch].concat(),
            };
            if self.spend(filled.iter().map(String::len).sum::<usize>() / 16) {
                self.run_repeatedly(&filled, batch.first().map_or("", String::as_str));
            }
        }
        self.input = Some(ANY.into());
    }

    pub(super) fn shell(&mut self, call: &Call<'_>) {
        let (first, rest) =
            call.operands.split_first().map_or((None, &[][..]), |(first, rest)| (Some(first), rest));
        if call.has("-n") && !call.has("-i") {
            return first
                .filter(|_| !call.has("-c"))
                .into_iter()
                .for_each(|file| self.read(file, Look::Content));
        }
        let (text, arguments) = match (first, self.input.clone()) {
            (Some(text), _) if call.has("-c") => (text.clone(), rest.get(1..).unwrap_or_default()),
            (Some(file), _)
                if !call.has("-s")
                    && self.holes.whole(file).is_none()
                    && !matches!(file.as_str(), "-" | "/dev/stdin") =>
            {
                return self.run_script_file(file, rest);
            }
            (Some(pipe), _) if !call.has("-s") => (self.content_of(pipe), rest),
            (_, Some(input)) => (input, call.operands.as_slice()),
            (_, None) => return self.await_typing("a shell"),
        };
        // A script on the input may read the rest of itself.
        let outer_input = if call.has("-c") { self.input.clone() } else { self.input.replace(ANY.into()) };
        self.traces |= call.has("-x") || call.values("-o").any(|option| option == "xtrace");
        let was_zsh = mem::replace(&mut self.zsh, call.entry.name == "zsh");
        self.nested(|shell| {
            shell.child_shell(|shell| {
                shell.set_arguments(arguments);
                if let Some(name) = rest.first().filter(|_| call.has("-c")) {
                    shell.store("0", vec![name.clone()]);
                }
                shell.run_text(&text)
            })
        });
        (self.zsh, self.input) = (was_zsh, outer_input);
    }

    /// With no script and no flag that says what to do, an interpreter runs its input.
    pub(super) fn interpreter(&mut self, call: &Call<'_>) {
        let says_what = call.flags.iter().filter_map(|given| given.flag).any(|flag| flag.operands.is_some());
        if call.operands.is_empty() && !says_what {
            match self.input.clone() {
                Some(input) => self.run_code(&call.words, &input),
                None => self.await_typing(&call.words),
            }
        }
    }

    /// A harness can type into a program that is still running. A twin would see it end at once, and harmlessly.
    pub fn await_typing(&mut self, program: &str) {
        self.reading.changes_the_shell = true;
        self.opaque_inline(&format!("starts {program} with no script, to take commands that no hook sees"));
        self.print_unknown();
    }
}
