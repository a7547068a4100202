//! The workspace: the roots that an agent works in, and the repository that they belong to.

use std::fs;
use std::path::Path;

use sayso_core::{Places, path};
use sayso_ledger::{Project, Session};

use crate::decide::session_name;
use crate::{Engine, EngineError};

#[derive(Debug)]
pub struct Workspace {
    pub places: Places,
    /// The work tree, or the folder where there is no repository. It is no root if it holds the home folder.
    pub top: String,
    pub project: Project,
}

/// `path` with its links resolved as far as it exists.
pub fn resolved(path: &Path) -> String {
    let found = path
        .ancestors()
        .find_map(|known| Some(fs::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?)));
    path::absolute("/", &found.as_deref().unwrap_or(path).to_string_lossy())
}

/// The top of the work tree around a resolved `folder`.
pub fn work_tree(folder: &str) -> Option<&str> {
    path::ancestors(folder).find(|top| Path::new(top).join(".git").symlink_metadata().is_ok())
}

/// The git folder of the work tree at `top`, which a worktree or a submodule names in a file.
pub fn git_folder(top: &str) -> String {
    let own = path::join(top, ".git");
    pointed_to(&own, "gitdir:", top).unwrap_or(own)
}

/// The path in one of git's one-line files, relative to `base`.
pub fn pointed_to(file: &str, prefix: &str, base: &str) -> Option<String> {
    fs::metadata(file).ok().filter(|metadata| metadata.is_file() && metadata.len() < 8192)?;
    Some(resolved(&Path::new(base).join(fs::read_to_string(file).ok()?.strip_prefix(prefix)?.trim())))
}

/// Every work tree of the repository whose git folder is `common`.
fn work_trees(common: &str) -> Vec<String> {
    let main = path::parent(common).filter(|_| path::name(common) == ".git").map(str::to_owned);
    let records = fs::read_dir(path::join(common, "worktrees")).into_iter().flatten().flatten();
    let linked = records.filter_map(|record| {
        let record = record.path().to_str()?.to_owned();
        let top = path::parent(&pointed_to(&path::join(&record, "gitdir"), "", &record)?)?.to_owned();
        // A stale record may name a folder that is now something else.
        (git_folder(&top) == record).then_some(top)
    });
    main.into_iter().chain(linked).collect()
}

impl Engine {
    /// The folder that the agent session `id` began in, which is `cwd` if the session is new.
    pub fn session_start(&self, id: &str, cwd: &str) -> Result<String, EngineError> {
        Ok(Session::open(&self.folders.state, &session_name(Some(id), ""), cwd)?.cwd)
    }

    /// The workspace of a session that began in `start`, with the folders that its harness adds.
    pub fn workspace(&self, start: &str, added: &[String]) -> Result<Workspace, EngineError> {
        let (home, start) = (resolved(&self.folders.home), resolved(Path::new(start)));
        let is_too_wide = |folder: &str| path::is_within(&home, folder);
        let (top, repository, mut roots) = match work_tree(&start).filter(|top| !is_too_wide(top)) {
            Some(top) => {
                let own = git_folder(top);
                let common = pointed_to(&path::join(&own, "commondir"), "", &own).unwrap_or(own.clone());
                // A `.git` file can name any repository; it counts only if that repository names it back.
                let trees = Some(work_trees(&common)).filter(|trees| trees.iter().any(|tree| tree == top));
                let repository = if trees.is_some() { common } else { path::join(top, ".git") };
                (top.to_owned(), repository, trees.unwrap_or_default())
            }
            None => (start.clone(), start.clone(), Vec::new()),
        };
        let project = Project::load(&self.folders.state, &repository)?;
        roots.retain(|root| *root != top);
        roots.insert(0, top.clone());
        roots.extend(added.iter().chain(&project.added).map(|folder| resolved(Path::new(folder))));
        roots.retain(|root| !is_too_wide(root));

        let named = std::env::var("TMPDIR")
            .ok()
            .filter(|folder| folder.starts_with('/'))
            .map(|folder| resolved(Path::new(&folder)));
        let usual = Places::TEMPORARY.map(str::to_owned);
        let temporary =
            usual.into_iter().chain(named.filter(|folder| *folder != home && folder != "/")).collect();
        let mut sayso = vec![resolved(&self.folders.state)];
        sayso.extend((self.folders.config != self.folders.state).then(|| resolved(&self.folders.config)));
        sayso.extend(
            self.policy_file
                .as_deref()
                .and_then(|file| std::path::absolute(file).ok())
                .map(|file| resolved(&file)),
        );
        Ok(Workspace { places: Places { home, roots, temporary, sayso, session: None }, top, project })
    }
}
