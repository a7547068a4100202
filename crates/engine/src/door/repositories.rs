//! Git's own folder. A confined command may do local git work in it, but not change what git runs later.

use std::fs;

use sayso_core::path;

use crate::Workspace;
use crate::workspace::{git_folder, pointed_to};

const SETTINGS: [&str; 3] = ["config", "config.worktree", "commondir"];
const MAX_NESTED: usize = 32;

/// The git folders that lie outside every root: a bare repository's, or a submodule's in its superproject.
pub fn outside(workspace: &Workspace) -> Vec<String> {
    let own = git_folder(&workspace.top);
    let is_submodule =
        own.split_once("/.git/modules/").is_some_and(|(above, _)| path::is_within(&workspace.top, above));
    let is_linked =
        pointed_to(&path::join(&own, "commondir"), "", &own).as_ref() == Some(&workspace.project.repository);
    let folders = [is_submodule.then_some(own), is_linked.then(|| workspace.project.repository.clone())];
    folders.into_iter().flatten().filter(|folder| !workspace.places.in_workspace(folder)).collect()
}

/// Whether git later runs or obeys the file at `inside` its folder.
pub fn is_trusted(inside: &str, sets_git: bool) -> bool {
    let names: Vec<&str> =
        inside.split('/').take_while(|name| !matches!(*name, "refs" | "logs" | "objects")).collect();
    let is_new_hooks = sets_git && (inside.ends_with("/hooks") || inside.ends_with(".sample"));
    inside.is_empty()
        || (names.contains(&"hooks") && !is_new_hooks)
        || (!sets_git && names.iter().any(|name| SETTINGS.contains(name)))
}

/// The trusted files of the git folder `git`, and of its worktrees and submodules.
pub fn trusted_files(git: &str, sets_git: bool) -> Vec<String> {
    let nested = |kind: &str| {
        let folders = fs::read_dir(path::join(git, kind)).into_iter().flatten().flatten().take(MAX_NESTED);
        folders.filter_map(|folder| folder.path().into_os_string().into_string().ok())
    };
    let names = || SETTINGS.into_iter().filter(|_| !sets_git).chain(["hooks"]);
    let folders = [git.to_owned()].into_iter().chain(nested("worktrees")).chain(nested("modules"));
    folders.flat_map(|folder| names().map(move |name| path::join(&folder, name))).collect()
}
