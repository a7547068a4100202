//! The undo class of losing a file: does anything else hold it, or can it be made again?

use sayso_core::machine::{Copies, Files, Node};
use sayso_core::policy::covers_path;
use sayso_core::text::count;
use sayso_core::{Loss, path};

use super::Local;
use super::status::{Standing, Status};

impl Copies for Local<'_> {
    fn is_regenerable(&self, path: &str) -> bool {
        let always = self.listed_top(&self.lists.regenerable, path);
        if (always.is_none() && self.listed_top(&self.lists.regenerable_if_ignored, path).is_none())
            || self.is_sheltered(path)
        {
            return false;
        }
        let scope = always.unwrap_or(path);
        match self.status(scope, scope) {
            None => true,
            Some(Err(_)) => false,
            Some(Ok(status)) if status.standing(path) == Standing::Ignored => {
                !status.tracks_within(path) && (always.is_some() || self.is_ignored_as_listed(path, &status))
            }
            Some(Ok(status)) => always.is_some_and(|top| !status.tracks_within(top)),
        }
    }

    fn is_rewritable(&self, file: &str) -> bool {
        self.is_temporary_output(file) || crate::own_edits::are_all_in(file, self)
    }

    fn looks_disposable(&self, path: &str) -> bool {
        let is_listed = [&self.lists.regenerable, &self.lists.regenerable_if_ignored]
            .into_iter()
            .any(|list| self.listed_top(list, path).is_some());
        is_listed || self.places.is_temporary(path) || self.claimed_at(path).next().is_some()
    }

    fn loss(&self, file: &str, scope: &str) -> Option<Loss> {
        let lost = |why: &str| Some(Loss { subject: file.to_owned(), why: why.to_owned() });
        match self.node(file)? {
            Node::Folder if path::name(file) == ".git" => {
                return self.history_loss(file).and_then(|why| lost(&why));
            }
            Node::File { size, .. } if size > 0 && path::name(file) != ".git" => {}
            _ => return None,
        }
        if self.is_own(file) {
            return None;
        }
        if path::ancestors(file).any(|at| path::name(at) == ".git") {
            return lost("is part of the repository").filter(|_| !file.ends_with(".lock"));
        }
        let why = match self.status(file, scope).map(|status| status.map(|status| status.standing(file))) {
            Some(Ok(Standing::Held)) => return None,
            Some(Ok(Standing::Edited)) => return lost("has uncommitted edits"),
            Some(Err(unknown)) => return lost(&format!("may be the only copy ({unknown})")),
            Some(Ok(Standing::Untracked)) => "was never committed",
            Some(Ok(Standing::Ignored)) => "is ignored by git and cannot be made again",
            None => "is in no repository",
        };
        lost(why).filter(|_| !self.is_regenerable(file))
    }
}

impl Local<'_> {
    /// Whether git holds a file as it is now.
    pub fn is_held(&self, file: &str) -> bool {
        self.status(file, file)
            .is_some_and(|status| status.is_ok_and(|status| status.standing(file) == Standing::Held))
    }

    /// In the temporary folder only a listed ending counts, such as `*.log`. A folder there called `out` may be anyone's.
    fn is_temporary_output(&self, file: &str) -> bool {
        let listed = self.lists.regenerable.iter().chain(&self.lists.regenerable_if_ignored);
        let mut endings = listed
            .filter_map(|pattern| pattern.strip_prefix("**/*").filter(|ending| ending.starts_with('.')));
        self.places.is_temporary(file)
            && endings.any(|ending| file.ends_with(ending))
            && !self.is_sheltered(file)
            && crate::workspace::work_tree(file).is_none()
    }

    /// Whether git ignores what the list names, and not just this file in it, as it may `out/.env`.
    fn is_ignored_as_listed(&self, path: &str, status: &Status) -> bool {
        let ignores_all_in =
            |folder: &str| self.git(folder, &["check-ignore", "-q", "--", "any-name"]).is_ok();
        self.listed(&self.lists.regenerable_if_ignored, path)
            .any(|at| status.standing(at) == Standing::Ignored || (at != path && ignores_all_in(at)))
    }

    fn listed_top<'p>(&self, list: &[String], path: &'p str) -> Option<&'p str> {
        self.listed(list, path).last()
    }

    /// `path` and the folders around it, if a list names them. Its patterns hold only inside the workspace.
    fn listed<'p>(&self, list: &[String], path: &'p str) -> impl Iterator<Item = &'p str> {
        let is_listed = |at: &&str| {
            list.iter().any(|pattern| match pattern.strip_prefix("**/").filter(|name| !name.contains('/')) {
                Some(name) => sayso_core::wildcard::matches(name, path::name(at)),
                None => covers_path(pattern, at, self.places),
            })
        };
        let inside = path::ancestors(path).take_while(|at| {
            self.places.in_workspace(at) && !self.places.roots.iter().any(|root| root == at)
        });
        inside.filter(is_listed)
    }

    /// Why removing a `.git` folder would lose something.
    fn history_loss(&self, git_folder: &str) -> Option<String> {
        let top = path::parent(git_folder)?;
        if self.places.roots.iter().any(|root| root == top) {
            return Some("holds the repository's history".to_owned());
        }
        if self.is_own(git_folder) {
            return None;
        }
        match self.count_commits(top, &["--all", "--not", "--remotes"]) {
            Ok(0) => None,
            Ok(commits) => Some(format!("holds {} that no remote has", count(commits, "commit"))),
            Err(unknown) => Some(format!("may hold unpushed commits ({unknown})")),
        }
    }
}
