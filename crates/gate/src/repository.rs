//! Reads a repository's objects. Neither its work tree nor its attributes have a say in what a change holds.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use sayso_engine::{Engine, Git, Workspace};

const MAX_FILE: u64 = 16 << 20;

pub struct Repository {
    pub git: Git,
    objects: RefCell<Option<(Child, BufReader<ChildStdout>)>>,
}

pub enum Object {
    Blob(Vec<u8>),
    TooLarge,
    Other,
}

pub struct Range {
    /// As they were given.
    pub names: [String; 2],
    pub base: String,
    pub head: String,
    /// Where the change left the base's history.
    pub fork: String,
}

impl Repository {
    pub fn new(engine: &Engine, workspace: &Workspace) -> Self {
        let git = Git::new(engine, workspace, |git| {
            git.arg("--no-replace-objects").env("GIT_GRAFT_FILE", "/dev/null/none");
        });
        Self { git, objects: RefCell::default() }
    }

    /// Such as `refs/heads/main`. `None` for a commit's own name.
    pub fn full_name(&self, name: &str) -> Option<String> {
        self.git
            .run(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name])
            .ok()
            .filter(|full| full.starts_with("refs/"))
    }

    pub fn range(&self, text: &str) -> Result<Range> {
        let (base, head) = text
            .split_once("...")
            .or(text.split_once(".."))
            .filter(|(base, _)| !base.is_empty())
            .context("write the range as BASE..HEAD")?;
        let names = [base, if head.is_empty() { "HEAD" } else { head }].map(str::to_owned);
        let lacking = |what: String| match self.git.is_shallow() {
            Ok(true) => anyhow!(
                "{what} in this shallow clone; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
            ),
            Ok(false) => anyhow!("{what} in this repository"),
            Err(error) => error.into(),
        };
        let [base, head] = names.each_ref().map(|name| {
            self.git.commit_of(name).ok_or_else(|| lacking(format!("there is no commit `{name}`")))
        });
        let (base, head) = (base?, head?);
        let fork = self
            .git
            .run(&["merge-base", &base, &head])
            .map_err(|_| lacking(format!("{} have no history in common", names.join(" and "))))?;
        Ok(Range { names, base, head, fork })
    }

    /// Of the newest twenty commits, oldest first.
    pub fn subjects(&self, Range { base, head, .. }: &Range) -> Result<Vec<String>> {
        // The mark tells a subject from the line that git puts before it.
        let listed = self.git.run(&[
            "rev-list",
            "--no-merges",
            "--reverse",
            "-n20",
            "--format=>%s",
            head,
            "--not",
            base,
        ])?;
        let subjects = listed.lines().filter_map(|line| line.strip_prefix('>'));
        Ok(subjects.filter(|subject| !subject.is_empty()).map(str::to_owned).collect())
    }

    pub fn object(&self, name: &str) -> Result<Object> {
        let mut objects = self.objects.borrow_mut();
        let (git, output) = match &mut *objects {
            Some(running) => running,
            None => {
                let mut command = self.git.command(&["cat-file", "--batch"])?;
                let mut git =
                    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
                let output = BufReader::new(git.stdout.take().context("git has no output")?);
                objects.insert((git, output))
            }
        };
        git.stdin.as_mut().context("git has no input")?.write_all(format!("{name}\n").as_bytes())?;
        let (mut header, mut bytes) = (String::new(), Vec::new());
        output.read_line(&mut header)?;
        let size: u64 =
            header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok()).with_context(|| {
                format!("the repository lacks the object {name}; a partial clone must fetch it first")
            })?;
        let wanted = if header.contains(" blob ") && size <= MAX_FILE { size } else { 0 };
        output.take(wanted).read_to_end(&mut bytes)?;
        let skipped = io::copy(&mut output.take(size - wanted + 1), &mut io::sink())?;
        ensure!(bytes.len() as u64 + skipped == size + 1, "the object {name} is damaged");
        Ok(match () {
            () if !header.contains(" blob ") => Object::Other,
            () if size > MAX_FILE => Object::TooLarge,
            () => Object::Blob(bytes),
        })
    }

    /// Git stops before it would overwrite anything that is not committed.
    pub fn fast_forward(&self, tree: &str, commit: &str) -> Result<()> {
        let merge =
            ["-C", tree, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", commit];
        // Checking out can need a filter, as that for large files.
        self.git.run_with(&merge, |git| git.envs(std::env::var_os("PATH").map(|path| ("PATH", path))))?;
        Ok(())
    }

    /// A plain file as `commit` has it.
    pub fn file(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let listed = self.git.run(&["--literal-pathspecs", "ls-tree", "--full-tree", commit, "--", path])?;
        let [mode, _, name, ..] = listed.split_whitespace().collect::<Vec<_>>()[..] else { return Ok(None) };
        match mode.starts_with("100").then(|| self.object(name)).transpose()? {
            Some(Object::Blob(bytes)) => Ok(Some(bytes)),
            _ => Err(anyhow!("{path} in the base is not a plain file")),
        }
    }
}

impl Drop for Repository {
    fn drop(&mut self) {
        // Waiting closes its input.
        self.objects.get_mut().as_mut().map(|(git, _)| git.wait());
    }
}
