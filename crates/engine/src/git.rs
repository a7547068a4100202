//! Starts git so that it reaches no host and starts no program that a repository chose.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use sayso_core::Places;

use crate::{Engine, Workspace};

/// `None` if there is no git on the `PATH` that an agent could not have put there. `emptied_keys` are settings to blank.
pub fn careful_git(places: &Places, home: &Path, emptied_keys: &[String]) -> Option<Command> {
    let search_path = env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".to_owned());
    let folders = search_path.split(':').filter(|folder| folder.starts_with('/'));
    let mut files = folders.map(|folder| Path::new(folder).join("git"));
    let mut command =
        Command::new(files.find(|file| file.is_file() && !places.is_agents(&crate::resolved(file)))?);
    command.args(["--no-optional-locks", "--no-pager"]).stdin(Stdio::null());
    command.env_clear().envs(env::var_os("XDG_CONFIG_HOME").map(|folder| ("XDG_CONFIG_HOME", folder)));
    command.env("HOME", home).envs([
        ("LC_ALL", "C"),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_ALLOW_PROTOCOL", "none"),
    ]);
    let fixed = [("core.fsmonitor", "false"), ("core.hooksPath", "/dev/null")];
    let settings: Vec<_> =
        fixed.into_iter().chain(emptied_keys.iter().map(|key| (key.as_str(), ""))).collect();
    command.env("GIT_CONFIG_COUNT", settings.len().to_string());
    for (number, (key, value)) in settings.into_iter().enumerate() {
        command.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
    }
    Some(command)
}

/// A [`careful_git`] at the top of a workspace, with no deadline.
pub struct Git {
    places: Places,
    home: PathBuf,
    top: String,
    prepare: fn(&mut Command),
}

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed")]
    Absent,
    #[error("cannot run git: {0}")]
    Io(io::Error),
    #[error("git {verb} failed: {cause}")]
    Failed { verb: String, cause: String },
}

impl GitError {
    pub fn failed(arguments: &[&str], stderr: &str) -> Self {
        let verb = arguments.iter().find(|argument| argument.starts_with(char::is_alphabetic));
        Self::Failed {
            verb: verb.copied().unwrap_or_default().to_owned(),
            cause: stderr.trim().trim_start_matches("fatal: ").to_owned(),
        }
    }
}

impl Git {
    /// `prepare` adds the variables and options that every call needs.
    pub fn new(engine: &Engine, workspace: &Workspace, prepare: fn(&mut Command)) -> Self {
        Self {
            places: workspace.places.clone(),
            home: engine.folders.home.clone(),
            top: workspace.top.clone(),
            prepare,
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Result<Command, GitError> {
        let mut git = careful_git(&self.places, &self.home, &[]).ok_or(GitError::Absent)?;
        (self.prepare)(&mut git);
        git.args(arguments).current_dir(&self.top);
        Ok(git)
    }

    /// Gives the output without its last line's end.
    pub fn run(&self, arguments: &[&str]) -> Result<String, GitError> {
        self.run_with(arguments, |git| git)
    }

    pub fn run_with(
        &self,
        arguments: &[&str],
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<String, GitError> {
        let output = adjust(&mut self.command(arguments)?).output().map_err(GitError::Io)?;
        if !output.status.success() {
            return Err(GitError::failed(arguments, &String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }

    /// The hash of the commit that `name` stands for, if there is one.
    pub fn commit_of(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    pub fn is_shallow(&self) -> Result<bool, GitError> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"])? == "true")
    }
}
