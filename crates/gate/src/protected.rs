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
/// In any folder, and with any ending.
const FILES: [&str; 10] = [
    "codeowners",
    "jenkinsfile",
    ".gitlab-ci",
    ".travis",
    ".drone",
    ".woodpecker",
    "azure-pipelines",
    "bitbucket-pipelines",
    "cloudbuild",
    ".gitmodules",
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
    // A link in place of a folder above one would stand for it.
    FOLDERS.iter().any(|folder| path::is_within(inside, folder) || path::is_within(folder, inside))
        || FILES.into_iter().any(is_named)
        || covers(&settings.protected, file)
        || settings
            .command
            .iter()
            .flat_map(|command| command.split_whitespace())
            .any(|word| absolute(word.trim_matches(['"', '\'', ';'])) == whole)
}
