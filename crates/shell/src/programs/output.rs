//! What a later command may assume of a known program's output.

use sayso_catalog::{Prints, Role};

use super::Call;
use crate::hole::{self, Described, Listed, PLAIN, PathSet, TOKEN};
use crate::readers::Finder;
use crate::shell::Shell;

impl Shell<'_> {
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
                if paths.is_empty() && self.input.as_ref().is_some_and(|input| is_only_words(input)) =>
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
        matches!(self.holes.whole(text).as_deref(), Some(Described::Paths(_))) || is_only_words(text)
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

/// Whether `text` holds nothing but the stand-ins for tokens and plain words.
fn is_only_words(text: &str) -> bool {
    text.trim_end().chars().all(|char| matches!(char, TOKEN | PLAIN))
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
