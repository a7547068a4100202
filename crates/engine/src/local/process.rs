//! Runs git so that it changes nothing and starts no program that a repository chose.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;
use std::{env, io, thread};

use sayso_core::machine::Unknown;

use super::Local;

pub type Lines = Result<Vec<String>, Unknown>;

impl Local<'_> {
    /// Git's output, split at NULs or line ends as `-z` says.
    pub(super) fn git(&self, folder: &str, arguments: &[&str]) -> Result<Vec<String>, Unknown> {
        self.git_with(folder, arguments, &[])
    }

    /// For commands that compare content, which would run a repository's clean filters.
    pub(super) fn git_unfiltered(&self, folder: &str, arguments: &[&str]) -> Result<Vec<String>, Unknown> {
        let keys = self.git(folder, &["config", "-z", "--name-only", "--list"])?;
        let filters: Vec<String> = keys.into_iter().filter(|key| key.starts_with("filter.")).collect();
        self.git_with(folder, arguments, &filters)
    }

    fn git_with(&self, folder: &str, arguments: &[&str], emptied_keys: &[String]) -> Lines {
        let question = [folder].iter().chain(arguments).map(|word| (*word).to_owned()).collect();
        self.answers
            .borrow_mut()
            .entry(question)
            .or_insert_with(|| self.run_git(folder, arguments, emptied_keys))
            .clone()
    }

    fn run_git(&self, folder: &str, arguments: &[&str], emptied_keys: &[String]) -> Lines {
        let failed = |cause: &dyn std::fmt::Display| Unknown(cause.to_string());
        let mut command = Command::new(self.git_program().ok_or_else(|| failed(&"git is not installed"))?);
        command.args(["--no-optional-locks", "--no-pager"]).args(arguments).current_dir(folder);
        command.env_clear().envs(env::var_os("XDG_CONFIG_HOME").map(|folder| ("XDG_CONFIG_HOME", folder)));
        command.env("HOME", self.home).envs([
            ("LC_ALL", "C"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
        ]);
        let fixed = [("core.fsmonitor", "false"), ("core.hooksPath", "/dev/null")];
        let settings: Vec<_> =
            fixed.into_iter().chain(emptied_keys.iter().map(|key| (key.as_str(), ""))).collect();
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (number, (key, value)) in settings.into_iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{number}"), key)
                .env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        let time_left = self
            .deadline
            .get()
            .checked_duration_since(Instant::now())
            .ok_or_else(|| failed(&"time ran out"))?;
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| failed(&error))?;
        let (sender, receiver) = mpsc::channel();
        let stdout = child.stdout.take();
        thread::spawn(move || stdout.map(|stdout| sender.send(io::read_to_string(stdout))));
        let output = receiver.recv_timeout(time_left);
        if output.is_err() {
            child.kill().map_err(|error| failed(&error))?;
        }
        let status = child.wait().map_err(|error| failed(&error))?;
        let output = output.map_err(|_| failed(&"git took too long"))?.map_err(|error| failed(&error))?;
        if !status.success() {
            let verb = arguments.iter().find(|argument| !argument.starts_with('-')).unwrap_or(&"");
            return Err(failed(&format_args!("`git {verb}` failed in {}", self.places.show(folder))));
        }
        Ok(output
            .split_terminator(if arguments.contains(&"-z") { '\0' } else { '\n' })
            .map(str::to_owned)
            .collect())
    }

    /// The first git on the `PATH` that the agent could not have put there.
    fn git_program(&self) -> Option<PathBuf> {
        let search_path = env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".to_owned());
        let files = search_path
            .split(':')
            .filter(|folder| folder.starts_with('/'))
            .map(|folder| Path::new(folder).join("git"));
        files.into_iter().find(|file| file.is_file() && !self.places.is_agents(&crate::resolved(file)))
    }
}
