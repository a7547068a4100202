//! Reads the log, and adds commits to it. The index and the work tree are never touched, and no hook runs.

use std::env;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use sayso_engine::{Engine, Git, GitError, Workspace};

use crate::block::OPENING;

const TRIES: usize = 20;
/// What git keeps while it works through a series, which a new commit would be lost from or break.
const SERIES: [(&str, &str); 4] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
    ("sequencer", "a cherry-pick"),
    ("BISECT_LOG", "a bisection"),
];

pub struct Repository {
    pub git: Git,
    pub workspace: Workspace,
    /// The git folder of this worktree, and the one that all worktrees share.
    own_folder: PathBuf,
    common_folder: PathBuf,
}

pub struct Commit {
    pub hash: String,
    pub at: String,
    pub author: String,
    pub message: String,
}

fn prepare_to_commit(git: &mut Command) {
    let is_identity = |name: &str| {
        ["GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL", "EMAIL", "TZ"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    git.envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_identity)));
    git.args(["-c", "i18n.commitEncoding=UTF-8"]);
}

impl Repository {
    pub fn open(engine: &Engine, folder: &str) -> Result<Self> {
        let workspace = engine.workspace(folder, &[])?;
        let git = Git::new(engine, &workspace, prepare_to_commit);
        let folders = git
            .run(&["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"])
            .context("decisions are kept in git")?;
        // A folder's name may hold a line's end, so the second path is found by its slash.
        let (own, common) = folders.split_once("\n/").context("git did not name its folders")?;
        Ok(Self { own_folder: own.into(), common_folder: format!("/{common}").into(), git, workspace })
    }

    /// Keeps out every other recorder, in any worktree, until it is dropped.
    pub fn take_turn(&self) -> Result<File> {
        File::open(&self.common_folder)
            .and_then(|turn| turn.lock().map(|()| turn))
            .with_context(|| format!("cannot lock {}", self.common_folder.display()))
    }

    /// Visits each commit that holds a block, newest first.
    pub fn log(&self, revisions: &[&str], mut visit: impl FnMut(Commit)) -> Result<()> {
        let grep = format!("--grep={OPENING}");
        let log = [
            "log",
            "-z",
            "--format=%H%n%aI%n%an%n%B",
            "--encoding=UTF-8",
            "--no-show-signature",
            "--no-notes",
            "-F",
            &grep,
        ];
        let mut errors = tempfile::tempfile()?;
        let mut git = self.git.command(&[&log[..], revisions, &["--"]].concat())?;
        // Git would write to a pipe once for each commit.
        let mut running = git
            .env("GIT_FLUSH", "0")
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?)
            .spawn()
            .context("cannot run git")?;
        let output = BufReader::with_capacity(1 << 16, running.stdout.take().context("git has no output")?);
        for record in output.split(0) {
            let record = record?;
            if let [hash, at, author, message] =
                String::from_utf8_lossy(&record).splitn(4, '\n').collect::<Vec<_>>()[..]
            {
                visit(Commit {
                    hash: hash.into(),
                    at: at.into(),
                    author: author.into(),
                    message: message.into(),
                });
            }
        }
        if !running.wait()?.success() {
            errors.rewind()?;
            bail!(GitError::failed(&log, &io::read_to_string(errors)?));
        }
        Ok(())
    }

    /// With `everywhere`, in every worktree, for a branch that may be checked out in any.
    pub fn check_is_at_rest(&self, everywhere: bool) -> Result<()> {
        let mut folders = vec![self.own_folder.clone()];
        if everywhere {
            let worktrees = self.common_folder.join("worktrees").read_dir().into_iter().flatten().flatten();
            folders.extend(worktrees.map(|folder| folder.path()).chain([self.common_folder.clone()]));
        }
        match SERIES.iter().find(|(name, _)| folders.iter().any(|folder| folder.join(name).exists())) {
            Some((_, what)) => {
                bail!("{what} is under way in this repository, and could lose the commit; finish it first")
            }
            None => Ok(()),
        }
    }

    /// Adds a commit with its parent's files to `branch`, and gives its hash.
    pub fn commit(&self, branch: &str, message: &str) -> Result<String> {
        let mut tries = 1;
        loop {
            let parent = self.git.commit_of(branch);
            let commit = self.write_commit(parent.as_deref(), message)?;
            let expected = parent.as_deref().unwrap_or_default();
            match self.git.run(&["update-ref", "-m", "sayso decision", branch, &commit, expected]) {
                Ok(_) => return Ok(commit),
                // Someone else may have committed meanwhile.
                Err(_) if tries < TRIES => tries += 1,
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn write_commit(&self, parent: Option<&str>, message: &str) -> Result<String> {
        let tree = match parent {
            Some(parent) => format!("{parent}^{{tree}}"),
            None => self.git.run(&["mktree"])?,
        };
        let mut input = tempfile::tempfile()?;
        input.write_all(message.as_bytes()).and_then(|()| input.rewind())?;
        let parents = parent.into_iter().flat_map(|parent| ["-p", parent]);
        match self
            .git
            .run_with(&["commit-tree", "--no-gpg-sign", &tree], |git| git.args(parents).stdin(input))
        {
            Err(GitError::Failed { cause, .. }) if cause.contains("tell me who you are") => {
                bail!("git does not know who commits here; set user.name and user.email with `git config`")
            }
            written => Ok(written?),
        }
    }
}
