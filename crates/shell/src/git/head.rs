//! Which branch is checked out at each point of a command.

use std::rc::Rc;

use crate::hole;
use crate::programs::Call;
use crate::shell::Shell;

const UNKNOWN: &str = "*";
const ANY_REPOSITORY: &str = "/";
const MAX_REPOSITORIES: usize = 8;

impl Shell<'_> {
    pub(super) fn git_switches(&mut self, call: &Call<'_>, revision: Option<&str>) {
        self.git.has_switched = true;
        match (call.option("-b -B -c -C --create --force-create --orphan"), revision) {
            (Some(made), _) => self.git_moves_head(Some(made)),
            _ if call.has("--detach -d -t --track") => self.git_moves_head(None),
            (None, None | Some("HEAD" | "@")) => {}
            (None, named) => self.git_moves_head(named.filter(|name| *name != "-" && !name.contains('@'))),
        }
    }

    pub(super) fn git_moves_head(&mut self, branch: Option<&str>) {
        let root = self.git_root().filter(|_| self.state.certain.branches.len() < MAX_REPOSITORIES);
        let branch = branch.filter(|branch| root.is_some() && !hole::has_holes(branch)).unwrap_or(UNKNOWN);
        self.state.certain.branches.insert(root.as_deref().unwrap_or(ANY_REPOSITORY).into(), branch.into());
    }

    fn switched_in(&self, root: &str) -> Option<Rc<str>> {
        let branches = &self.state.certain.branches;
        branches.get(ANY_REPOSITORY).or_else(|| branches.get(root)).cloned()
    }

    /// The branch of the working folder's repository, if it is known.
    pub(super) fn git_head(&mut self) -> Option<String> {
        let (folder, root) = (self.git_folder()?, self.git_root()?);
        match self.switched_in(&root) {
            Some(branch) => (*branch != *UNKNOWN).then(|| branch.to_string()),
            None => self.scene.machine.branch(&folder),
        }
    }

    /// Where the command has moved the branch of the repository that it started in.
    pub fn switched_branch(&mut self) -> Option<String> {
        if self.state.certain.branches.is_empty() {
            return None;
        }
        let start = self.locate(self.scene.cwd, true).pop()?;
        let root = self.work_tree_around(&start)?;
        self.switched_in(root).map(|branch| branch.to_string())
    }
}
