//! Project runners, and the names of the tasks that count as ordinary project work.

use sayso_core::{Effect, Op, wildcard};

use crate::hole;
use crate::shell::Shell;

/// Variables through which a task runner's command line can name a program.
const PROGRAM_VARIABLES: [&str; 8] = ["SHELL", "MAKE", "CC", "CXX", "PYTHON", "GO", "RM", "CMD"];

impl Shell<'_> {
    /// Runs the project in the working folder.
    pub fn run_project(&mut self, act: &str) {
        self.act(act);
        for located in self.targets(".", Op::Read, true) {
            if !self.scene.places.is_agents(&located.path) {
                self.record(Effect { folder: true, ..located.effect(Op::Read) });
                self.act("project.outside");
            }
        }
    }

    /// The act that a task's name qualifies for.
    pub(super) fn act_of_task(&self, name: &str) -> Option<&'static str> {
        let lists = self.scene.lists;
        let words = words_of(name);
        let holds = |patterns: &[String]| {
            patterns.iter().any(|pattern| words.iter().any(|word| wildcard::matches_any_case(pattern, word)))
        };
        let names = |patterns: &[String]| patterns.iter().any(|pattern| pattern == name);
        if hole::has_holes(name)
            || (holds(&lists.never_targets) && !names(&lists.targets) && !names(&lists.serve_targets))
        {
            None
        } else if holds(&lists.serve_targets) || names(&lists.serve_targets) {
            Some("project.serve")
        } else {
            (holds(&lists.targets) || names(&lists.targets)).then_some("project.run")
        }
    }

    pub(super) fn run_target(&mut self, runner: &str, target: &str) {
        if let Some((name, value)) = target.split_once('=') {
            // The value lands in recipes as shell text.
            let is_plain = value
                .chars()
                .all(|char| char.is_alphanumeric() || "_-.,:/+=".contains(char) || char == hole::TOKEN);
            let is_usual_program = !value.contains('/')
                && self.scene.catalog.entry(value).is_some_and(|entry| {
                    entry.reader.is_none_or(|reader| reader == sayso_catalog::Reader::Interpreter)
                });
            if !is_plain
                || value.starts_with('/')
                || value.contains("../")
                || !crate::expand::is_name(name)
                || (PROGRAM_VARIABLES.contains(&name) && !is_usual_program)
            {
                self.opaque_inline(&format!(
                    "gives {runner} a value for {name} that a recipe could run or write to"
                ));
            }
            self.steer(name, value);
            return self.run_project("project.run");
        }
        match self.act_of_task(target) {
            Some(act) => self.run_project(act),
            // The number in `make -j 4`.
            None if target.chars().all(|char| char.is_ascii_digit() || char == hole::TOKEN) => {
                self.run_project("project.run")
            }
            None => self.opaque(
                &format!("{runner} {target}"),
                &format!("runs `{runner} {target}`, which is not a known kind of task"),
            ),
        }
    }
}

/// `test:ci`, `type-check` and `spotlessApply` each have two words.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for char in name.chars() {
        if char.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(char);
    }
    spaced
        .split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}
