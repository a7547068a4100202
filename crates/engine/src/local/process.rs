//! Puts questions to git, within the deadline.

use std::process::Stdio;
use std::sync::mpsc;
use std::time::Instant;
use std::{io, thread};

use sayso_core::machine::Unknown;

use super::Local;
use crate::careful_git;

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
        let mut command = careful_git(self.places, self.home, emptied_keys)
            .ok_or_else(|| failed(&"git is not installed"))?;
        command.args(arguments).current_dir(folder);
        let time_left = self
            .deadline
            .get()
            .checked_duration_since(Instant::now())
            .ok_or_else(|| failed(&"time ran out"))?;
        let mut child =
            command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(|error| failed(&error))?;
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
}
