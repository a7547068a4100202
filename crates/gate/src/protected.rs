//! The files that decide how changes are checked or applied, and so cannot vouch for a change to themselves.

use sayso_core::policy::covers_path;
use sayso_core::{Places, path};

use crate::settings::Settings;

const FOLDERS: [&str; 11] = [
    ".sayso",
    ".github/workflows",
    ".github/actions",
    ".gitlab",
    ".circleci",
    ".buildkite",
    ".ci",
    ".woodpecker",
    ".teamcity",
    ".forgejo/workflows",
    ".gitea/workflows",
];
/// In any folder, and with the ending of a settings file.
const FILES: [&str; 11] = [
    "appveyor",
    ".appveyor",
    "codeowners",
    ".gitlab-ci",
    ".travis",
    ".drone",
    ".woodpecker",
    "azure-pipelines",
    "bitbucket-pipelines",
    "cloudbuild",
    ".gitmodules",
];
/// Where a program that the policy's command names finds its recipes.
const RECIPES: [(&str, &str); 6] = [
    ("make gmake", "makefile gnumakefile"),
    ("just", "justfile .justfile"),
    ("task", "taskfile.yml taskfile.yaml"),
    ("npm pnpm yarn bun", "package.json"),
    ("rake", "rakefile"),
    ("mise", "mise.toml .mise.toml"),
];
const TOP: &str = "/project";

/// Letter case does not count, since it does not on every disk.
fn absolute(file: &str) -> String {
    path::absolute(TOP, file.trim().replace('\\', "/").to_lowercase().trim_start_matches('/'))
}

/// Whether one of a policy's path patterns covers a file of the project.
pub fn covers(patterns: &[String], file: &str) -> bool {
    let places = || Places { roots: vec![TOP.to_owned()], ..Places::default() };
    patterns.iter().any(|pattern| {
        covers_path(pattern.to_lowercase().trim_start_matches('/'), &absolute(file), &places())
    })
}

pub fn is_protected(file: &str, settings: &Settings) -> bool {
    let whole = absolute(file);
    let Some(inside) = path::relative(&whole, TOP) else { return true };
    let is_named = |name: &str| {
        path::name(inside)
            .strip_prefix(name)
            .is_some_and(|ending| ["", ".yml", ".yaml", ".json", ".groovy"].contains(&ending))
    };
    let has = |words: &str, word: &str| words.split(' ').any(|listed| listed == word);
    let is_run = |word: &str| {
        absolute(word) == whole
            || RECIPES
                .iter()
                .any(|(programs, files)| has(programs, path::name(word)) && has(files, path::name(inside)))
    };
    let words = settings.command.iter().flat_map(|command| command.split_whitespace());
    // A link in place of a folder above one would stand for it.
    FOLDERS.iter().any(|folder| path::is_within(inside, folder) || path::is_within(folder, inside))
        || FILES.into_iter().any(is_named)
        || path::name(inside).split('.').any(|part| part == "jenkinsfile")
        || covers(&settings.protected, file)
        || words.map(|word| word.trim_matches(['"', '\'', ';'])).any(is_run)
}
