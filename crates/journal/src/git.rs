//! Reads the log, and adds commits to it. The index and the work tree are never touched, and no hook runs.

use std::env;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use sayso_engine::{Engine, Workspace, careful_git};

use crate::block::OPENING;

const TRIES: usize = 20;
/// What git keeps while it works through a series, which a new commit would be lost from or break.
const SERIES: [(&str, &str); 4] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
    ("sequencer", "a cherry-pick"),
    ("BISECT_LOG", "a bisection"),
];

pub struct Git<'a> {
    pub engine: &'a Engine,
    pub workspace: Workspace,
}

pub struct Commit<'a> {
    pub hash: &'a str,
    pub at: &'a str,
    pub author: &'a str,
    pub message: &'a str,
}

fn complaint(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    match text.contains("tell me who you are") {
        true => {
            "git does not know who commits here; set user.name and user.email with `git config`".to_owned()
        }
        false => format!("git failed: {}", text.trim().trim_start_matches("fatal: ")),
    }
}

impl<'a> Git<'a> {
    pub fn open(engine: &'a Engine, folder: &str) -> Result<Self> {
        let git = Self { engine, workspace: engine.workspace(folder, &[])? };
        git.run(&["rev-parse", "--git-dir"]).context("decisions are kept in git")?;
        Ok(git)
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
        let mut git = careful_git(&self.workspace.places, &self.engine.folders.home, &[])
            .context("git is not installed")?;
        let is_identity = |name: &str| {
            ["GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL", "EMAIL", "TZ"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        git.envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_identity)));
        git.args(["-c", "i18n.commitEncoding=UTF-8"]).args(arguments).current_dir(&self.workspace.top);
        Ok(git)
    }

    fn output(mut git: Command) -> Result<String> {
        let output = git.output().context("cannot run git")?;
        ensure!(output.status.success(), complaint(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        Self::output(self.command(arguments)?)
    }

    /// `None` before its first commit.
    pub fn tip(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
            .ok()
    }

    /// Keeps out every other recorder, in any worktree, until it is dropped.
    pub fn take_turn(&self) -> Result<File> {
        let folder = self.run(&["rev-parse", "--path-format=absolute", "--git-common-dir"])?;
        File::open(&folder)
            .and_then(|turn| turn.lock().map(|()| turn))
            .with_context(|| format!("cannot lock {folder}"))
    }

    /// Visits each commit that holds a block, newest first.
    pub fn log(&self, revisions: &[&str], mut visit: impl FnMut(Commit<'_>)) -> Result<()> {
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
        let mut git = self.command(&[&log[..], revisions, &["--"]].concat())?;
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
                visit(Commit { hash, at, author, message });
            }
        }
        if !running.wait()?.success() {
            errors.rewind()?;
            bail!(complaint(std::io::read_to_string(errors)?.as_bytes()));
        }
        Ok(())
    }

    /// With `everywhere`, in every worktree, for a branch that may be checked out in any.
    pub fn check_is_at_rest(&self, everywhere: bool) -> Result<()> {
        let own = self.run(&[
            "rev-parse",
            "--path-format=absolute",
            if everywhere { "--git-common-dir" } else { "--git-dir" },
        ])?;
        let others = Path::new(&own)
            .join("worktrees")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|_| everywhere);
        let folders = Vec::from_iter(others.map(|folder| folder.path()).chain([own.clone().into()]));
        match SERIES.iter().find(|(name, _)| folders.iter().any(|folder| folder.join(name).exists())) {
            Some((_, what)) => {
                bail!("{what} is under way in this repository, and could lose the commit; finish it first")
            }
            None => Ok(()),
        }
    }

    /// Adds a commit with its parent's files to `branch`, and gives its hash.
    pub fn commit(&self, branch: &str, message: &str) -> Result<String> {
        let attempt = || {
            let parent = self.tip(branch);
            let tree = parent
                .as_ref()
                .map_or_else(|| self.run(&["mktree"]), |parent| Ok(format!("{parent}^{{tree}}")))?;
            let (mut git, mut input) =
                (self.command(&["commit-tree", "--no-gpg-sign", &tree])?, tempfile::tempfile()?);
            input.write_all(message.as_bytes()).and_then(|()| input.rewind())?;
            git.args(parent.iter().flat_map(|parent| ["-p", parent])).stdin(input);
            let commit = Self::output(git)?;
            let moved = self.run(&[
                "update-ref",
                "-m",
                "sayso decision",
                branch,
                &commit,
                parent.as_deref().unwrap_or(""),
            ]);
            anyhow::Ok(moved.map(|_| commit))
        };
        // Someone else may commit meanwhile.
        (1..TRIES).try_fold(attempt()?, |moved, _| if moved.is_ok() { Ok(moved) } else { attempt() })?
    }
}
