//! Programs other than builtins: which one a name means, and what its catalog entry says it does.

mod arguments;
mod call;
mod network;
mod package_script;
mod resolve;
mod roles;
mod runner;
mod wrapped;

use sayso_catalog::{Entry, Prints, Reader, Role};
use sayso_core::{Effect, Op};

pub use call::{Call, Given};

use crate::flow::Failure;
use crate::hole::{self, Described, Listed, PLAIN, PathSet, TOKEN};
use crate::readers::Finder;
use crate::scene::Use;
use crate::shell::Shell;
use crate::state::State;

/// How many arguments a `run` row can see.
const TYPED_WORDS: usize = 64;

fn typed(name: &str, arguments: &[String]) -> Vec<String> {
    [name.to_owned()].into_iter().chain(arguments.iter().take(TYPED_WORDS).cloned()).collect()
}

impl Shell<'_> {
    /// Follows a program that the catalog knows. Like any process, it cannot change the shell but only files.
    pub fn run_entry(&mut self, entry: &Entry, location: &str, arguments: &[String]) -> Failure {
        let (before, was_in_tools) = (self.state.clone(), self.in_project_tools);
        let arguments = crate::readers::prepared(entry, arguments, self.scene.bsd);
        let call = Call::parse(entry, &arguments, &self.holes);
        let name =
            if entry.name.starts_with("python-m-") { &entry.name } else { sayso_core::path::name(location) };
        self.record(Effect {
            typed: typed(name, &arguments),
            other_path: Some(location.to_owned()),
            ..Effect::new(Op::Run, &call.words)
        });
        let (mut is_assumed_to_succeed, connects, installs) = (false, self.connects, self.installs);
        if call.only_asks_for_help() {
            self.print_unknown();
        } else {
            for unknown in &call.unknown {
                match &unknown.flag {
                    Some(flag) => self.opaque(&format!("{} {flag}", call.words), &unknown.why),
                    None => self.opaque_inline(&unknown.why),
                }
            }
            let printed_before = self.output.len();
            self.apply_roles(&call);
            match entry.reader {
                Some(reader) => self.run_reader(reader, &call),
                None if self.output.len() == printed_before => self.print_as_promised(&call),
                None => {}
            }
            is_assumed_to_succeed =
                matches!(entry.reader, Some(Reader::Mkdir | Reader::Mktemp | Reader::Move | Reader::Remove));
        }
        let used = Use {
            entry: entry.name.clone(),
            location: location.to_owned(),
            connects: self.connects > connects,
            installs: self.installs > installs,
        };
        if !self.reading.uses.contains(&used) {
            self.reading.uses.push(used);
        }
        self.in_project_tools = was_in_tools;
        let certain = std::mem::take(&mut self.state.certain);
        self.state = State { certain, ..before.clone() };
        (!is_assumed_to_succeed).then_some(before)
    }

    /// Prints what the entry lets a later command assume.
    pub fn print_as_promised(&mut self, call: &Call<'_>) {
        let paths: Vec<String> = call
            .operands_with_roles()
            .filter(|(role, _)| matches!(role, Role::Search | Role::Read | Role::List))
            .map(|(_, path)| path.to_owned())
            .collect();
        if let Some(folder) =
            call.usage.prints_path.as_deref().filter(|_| call.flags.is_empty() && call.unknown.is_empty())
        {
            // A variable that the command exports could move the folder.
            if !self.state.variables.values().any(|variable| variable.exported) {
                return self.print(&(folder.replacen('~', &self.scene.places.home, 1) + "\n"));
            }
        }
        match call.prints().filter(|_| call.unknown.is_empty()) {
            Some(Prints::Token) => {
                let could_escape = |word: &str| {
                    word.contains(['/', ' ', '\t', '\n'])
                        || word.contains("..")
                        || word.starts_with('.')
                        || hole::has_holes(word)
                };
                let could_be_code = |word: &str| {
                    word.contains(['$', '`', '[']) || word.contains(|char| self.holes.is_wild(char))
                };
                let words = call.flags.iter().flat_map(|given| &given.values).map(String::as_str);
                let shown: Vec<&str> = words.chain(call.operands.iter().map(String::as_str)).collect();
                let is_format = call
                    .flags
                    .iter()
                    .flat_map(|given| &given.values)
                    .any(|value| value.contains('%') || value.starts_with('-') || could_be_code(value));
                match (is_format, shown.iter().any(|word| could_escape(word))) {
                    (true, _) => self.print_unknown(),
                    (false, true) => self.print(&format!("{PLAIN}\n")),
                    (false, false) => self.print(&format!("{TOKEN}\n")),
                }
            }
            Some(Prints::Part)
                if paths.is_empty()
                    && self.input.as_ref().is_some_and(|input| {
                        input.trim_end().chars().all(|char| matches!(char, TOKEN | PLAIN))
                    }) =>
            {
                self.print(&self.input.clone().unwrap_or_default());
            }
            Some(Prints::Lines) if paths.is_empty() => match self.input.clone() {
                Some(input) if self.is_any_of_its_lines(&input) => self.print(&input),
                _ => self.print_unknown(),
            },
            Some(Prints::Paths) if !paths.is_empty() => {
                // A listed folder's names come without the folder.
                let lists = call.operands_with_roles().any(|(role, _)| role == Role::List)
                    && !call.has("-d --directory");
                if lists && paths.iter().any(|path| hole::has_holes(path) || self.is_surely_folder(path)) {
                    self.print_paths([paths, vec![".".to_owned()]].concat(), Listed::Unknown);
                } else {
                    self.print_paths(paths, search_list(call));
                }
            }
            _ => self.print_unknown(),
        }
    }

    /// Whether `text` stands for each of its lines just as well, so that a filter leaves it true.
    fn is_any_of_its_lines(&self, text: &str) -> bool {
        matches!(self.holes.whole(text).as_deref(), Some(Described::Paths(_)))
            || text.trim_end().chars().all(|char| matches!(char, TOKEN | PLAIN))
    }

    /// Prints paths that lie under `under`, without knowing which.
    pub fn print_paths(&mut self, under: Vec<String>, listed: Listed) {
        let hole = self.holes.add(Described::Paths(PathSet {
            cwd: self.cwd(),
            under,
            listed,
            splits: true,
            is_several: true,
        }));
        self.print(&format!("{hole}\n"));
    }
}

/// What a program that lists matching files could list, by the filters that grep and ripgrep share.
fn search_list(call: &Call<'_>) -> Listed {
    let follows = call
        .flags
        .iter()
        .filter_map(|given| given.flag)
        .flat_map(|flag| &flag.does)
        .any(|deed| deed.role == Role::Follow);
    let is_ripgrep = call.entry.name == "rg";
    if follows || !(is_ripgrep || call.entry.name == "grep" || call.entry.name == "ls") {
        return Listed::Unknown;
    }
    let is_name = |glob: &&str| !glob.contains(['/', '{', '!']) && !hole::has_holes(glob);
    let globs: Vec<&str> = call.values(if is_ripgrep { "-g --glob" } else { "--include" }).collect();
    let names = if globs.iter().all(is_name) && !call.has("--exclude --iglob -t --type") {
        globs.iter().map(|glob| (*glob).to_owned()).collect()
    } else {
        Vec::new()
    };
    let skips_hidden = is_ripgrep
        && !call.has("-. --hidden -u --unrestricted --iglob")
        && globs.iter().all(|glob| glob.starts_with("*."));
    let skipped = call.values("--exclude-dir").filter(is_name).chain(skips_hidden.then_some(".*"));
    Listed::Among(Finder::of_search(names, skipped.map(str::to_owned).collect()))
}
