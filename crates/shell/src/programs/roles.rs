//! What each role of the catalog means.

use sayso_catalog::Role;
use sayso_core::{Effect, Op, wildcard};

use super::Call;
use crate::disk::{Look, Put};
use crate::hole::{self, OWN_PID};
use crate::shell::{COMMAND_STEPS, Shell};

impl Shell<'_> {
    pub(super) fn apply_roles(&mut self, call: &Call<'_>) {
        let mut uses: Vec<(Role, &str)> = Vec::new();
        for (given, flag) in call.flags.iter().filter_map(|given| Some((given, given.flag?))) {
            uses.extend(flag.values.iter().copied().zip(given.values.iter().map(String::as_str)));
            let value = given.values.first().map_or("", String::as_str);
            let is_match =
                |pattern: &str| choices(pattern).any(|choice| wildcard::matches_any_case(choice, value));
            let matched = flag.when.iter().position(|(pattern, _)| is_match(pattern));
            // A value that is partly unknown could match any earlier pattern too.
            let is_open = value.contains(|char| self.holes.is_wild(char));
            let cases = flag.when.iter().enumerate().filter(|(case, _)| {
                matched == Some(*case) || (is_open && matched.is_none_or(|matched| *case < matched))
            });
            let deeds = flag.does.iter().chain(cases.flat_map(|(_, (_, deeds))| deeds));
            uses.extend(deeds.map(|deed| (deed.role, deed.value.as_str())));
        }
        uses.extend(call.operands_with_roles());
        let mut rest = call.rest.as_slice();
        match (call.usage.rest.filter(|_| call.dashes.is_some()), rest.split_first()) {
            (Some(role), Some((first, after))) if role.takes_the_rest() => {
                uses.push((role, first));
                rest = after;
            }
            (Some(role), _) => {
                uses.extend(rest.iter().map(|word| (role, word.as_str())));
                if call.deeds().iter().any(|deed| deed.value == "project.run") {
                    self.pass_on(rest);
                }
            }
            (None, _) => {}
        }
        uses.extend(call.deeds().iter().map(|deed| (deed.role, deed.value.as_str())));
        // The folder and the variables come first, and what is run comes last.
        uses.sort_by_key(|(role, _)| {
            (!matches!(role, Role::Dir | Role::Assign), *role != Role::Url, role.takes_the_rest())
        });
        let searched: Vec<&str> = uses
            .iter()
            .filter(|(role, _)| matches!(role, Role::Search | Role::Tree))
            .map(|(_, folder)| *folder)
            .collect();
        let downloads = uses.iter().any(|(role, _)| *role == Role::Url);
        self.reach_endpoints(call, &uses);
        for (role, value) in &uses {
            match role {
                Role::Glob | Role::Follow => {
                    for folder in &searched {
                        if !self.spend(COMMAND_STEPS) {
                            return;
                        }
                        if *role == Role::Glob {
                            self.read_picked(folder, value)
                        } else {
                            self.read_through_links(folder)
                        }
                    }
                }
                _ if self.spend(1) => {
                    self.apply(call, *role, value, rest);
                    if downloads && *role == Role::Write {
                        self.note_downloaded(value);
                    }
                }
                _ => {}
            }
        }
    }

    fn apply(&mut self, call: &Call<'_>, role: Role, value: &str, rest: &[String]) {
        match role {
            Role::Text
            | Role::Glob
            | Role::Follow
            | Role::Host
            | Role::Port
            | Role::Database
            | Role::Listen => {}
            Role::Arg => self.read_if_path(value),
            Role::Data => {
                let file = value
                    .strip_prefix('@')
                    .or(value.strip_prefix("file://"))
                    .or(value.strip_prefix("fileb://"))
                    .or_else(|| Some(value.split_once("=@").or(value.split_once("=<"))?.1));
                match file {
                    Some(file) => self.read(file.split(';').next().unwrap_or(file), Look::Content),
                    None if value.starts_with(|char| self.holes.is_wild(char)) => {
                        self.unresolved(value, Op::Read)
                    }
                    None => {}
                }
            }
            Role::Stat => self.read(value, Look::Entry),
            Role::List => self.read(value, Look::Names),
            Role::Read => self.read(value, Look::Content),
            Role::Search => self.read(value, Look::Search),
            Role::Tree => self.read(value, Look::Tree),
            Role::Write | Role::Append | Role::Extend if value == "-" => {}
            Role::Extend => self.write(value, Put::Extend),
            Role::Write => self.write(value, Put::Replace),
            Role::Append => {
                self.write(value, Put::Append);
                for located in
                    self.targets(value, Op::Write, true).iter().filter(|_| call.has("-R --recursive"))
                {
                    self.record(Effect { recursive: true, ..located.effect(Op::Write) });
                }
                let repository = format!("{value}/.git");
                if call.has("-R --recursive") && self.may_exist(&repository) {
                    self.write(&repository, Put::Append);
                }
            }
            Role::Edit => self.edit(value),
            Role::Folder => self.write(value, Put::Folder),
            Role::Unpack => self.unpack(value, &call.words),
            Role::Delete => self.delete(value, true),
            Role::Dir => {
                self.enter(value, true);
                self.state.cwd =
                    self.pick(&format!("dir {value}"), &self.state.cwd.clone()).into_iter().collect();
            }
            Role::Url => self.connect(value, None),
            Role::Package => self.package(value),
            Role::Env => self.record(Effect::new(Op::Env, if hole::has_holes(value) { "*" } else { value })),
            Role::Assign => self.assign_exported(value),
            Role::Act if value.starts_with("project.") => self.run_project(value),
            Role::Act => self.act(value),
            Role::Pid if value.starts_with('%') || value.chars().eq([OWN_PID]) => {}
            Role::Pid => self.act("process.signal"),
            Role::Target => self.run_target(&call.words, value),
            Role::NpmScript => self.run_package_script(call, value, None),
            Role::PackageScript => self.run_package_script(call, value, Some(rest)),
            Role::Command => self.run_wrapped(value, rest),
            Role::Tool => self.run_tool(value, rest),
            Role::Fetched => self.run_fetched(value, rest),
            Role::Module => self.run_module(value, rest),
            Role::Shell => drop(self.nested(|shell| shell.child_shell(|shell| shell.run_text(value)))),
            Role::Script => self.run_script_file(value, rest),
            Role::Code => self.run_code(&call.words, value),
        }
    }

    pub fn edit(&mut self, text: &str) {
        if text != "-" {
            self.read(text, Look::Search);
            self.write(text, Put::Append);
        }
    }

    /// For arguments that go to a program which is not described: a path outside the workspace may be written.
    pub(super) fn pass_on(&mut self, arguments: &[String]) {
        for value in arguments.iter().filter_map(|argument| argument.rsplit('=').next()) {
            let folder =
                sayso_core::path::parent(value).filter(|folder| value.starts_with('/') && *folder != "/");
            let is_path = value.starts_with("../") || folder.is_some_and(|folder| self.exists(folder));
            if is_path && !self.locate(value, true).iter().all(|file| self.scene.places.is_agents(file)) {
                self.opaque_inline(&format!("passes on {value}, which may be written to"));
            }
        }
    }

    /// For an argument whose meaning is not known: a path in it may be read.
    pub fn read_if_path(&mut self, word: &str) {
        let text = word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |(_, value)| value);
        let text = text.split("::").next().unwrap_or(text);
        let text = text.strip_prefix("file://").or(text.strip_prefix("fileb://")).unwrap_or(text);
        let leaves = (text.starts_with("../") || text.starts_with(self.scene.places.home.as_str()))
            && !text.contains(char::is_whitespace);
        if self.holes.whole(text).is_some_and(|described| matches!(*described, hole::Described::Paths(_)))
            || leaves
            || (text != "/" && self.may_exist(text))
        {
            self.read(text, Look::Search);
        }
    }
}

/// The alternatives of a pattern, split at each `|` that no backslash escapes.
fn choices(pattern: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    pattern.split(move |char| {
        let splits = char == '|' && !is_escaped;
        is_escaped = char == '\\' && !is_escaped;
        splits
    })
}
