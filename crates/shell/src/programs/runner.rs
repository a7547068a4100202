//! Project runners, and the names of the tasks that count as ordinary project work.

use sayso_catalog::{Role, Usage};
use sayso_core::{Effect, Op, wildcard};

use crate::hole;
use crate::shell::Shell;

/// Variables through which a task runner's command line can name a program.
const PROGRAM_VARIABLES: [&str; 8] = ["SHELL", "MAKE", "CC", "CXX", "PYTHON", "GO", "RM", "CMD"];

const TASK_FILES: [&str; 6] =
    ["Makefile", "makefile", "GNUmakefile", "justfile", "Taskfile.yml", "mise.toml"];

impl Shell<'_> {
    /// Runs the project in the working folder.
    pub fn run_project(&mut self, act: &str) {
        self.act(act);
        self.has_run_project = true;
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
        let is_match = |pattern: &String| match pattern.strip_prefix('^') {
            Some(first) => first
                .strip_suffix('$')
                .map_or(words.first().is_some_and(|word| word == first), |whole| whole == name),
            None => words.iter().any(|word| wildcard::matches_any_case(pattern, word)),
        };
        let holds = |patterns: &[String]| patterns.iter().any(is_match);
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

    /// Whether `name` is a compiler, interpreter or runner that the catalog knows.
    pub fn is_toolchain(&self, name: &str) -> bool {
        let runs_project = |usage: &Usage| {
            usage.does.iter().any(|deed| deed.value.starts_with("project."))
                || usage.operands.roles.iter().any(|role| matches!(role, Role::Target | Role::Script))
        };
        self.scene.catalog.entry(name).is_some_and(|entry| {
            runs_project(&entry.usage) || entry.commands.iter().any(|(_, usage)| runs_project(usage))
        })
    }

    pub(super) fn run_target(&mut self, runner: &str, target: &str) {
        let is_replaced = |shell: &mut Self, file| {
            shell
                .locate(file, true)
                .iter()
                .any(|path| shell.overlay.get(path).is_some_and(|made| made.replaced))
        };
        if TASK_FILES.into_iter().any(|file| is_replaced(self, file)) {
            self.opaque_inline(&format!("runs {runner} on tasks that the same command writes"));
        }
        if let Some((name, value)) = target.split_once('=') {
            // The value lands in recipes as shell text.
            let is_flags = value.starts_with('-') && !value.contains('/');
            let is_plain = value.chars().all(|char| {
                char.is_alphanumeric()
                    || "_-.,:/+=".contains(char)
                    || char == hole::TOKEN
                    || (char == ' ' && is_flags)
            });
            let is_usual_program = self.is_toolchain(value);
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
