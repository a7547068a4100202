//! A service in a scratch home.

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

pub struct Home(pub TempDir);

pub struct Running {
    pub process: Child,
    pub url: String,
}

fn field(json: &[u8], name: &str) -> Result<Value> {
    serde_json::from_slice::<Value>(json)?.get(name).cloned().with_context(|| format!("no `{name}`"))
}

impl Home {
    pub fn new() -> Result<Self> {
        // A temporary folder may lie in memory, where waiting for the disk costs nothing.
        Ok(Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?))
    }

    fn sayso(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sayso"));
        command
            .args(arguments)
            .arg("--json")
            .env_clear()
            .env("HOME", self.0.path())
            .current_dir(self.0.path());
        command.envs(env::vars().filter(|(name, _)| name == "SAYSO_DATABASE_URL"));
        command
    }

    /// One field of what a verb prints.
    pub fn printed(&self, arguments: &[&str], name: &str) -> Result<Value> {
        field(&self.sayso(arguments).output()?.stdout, name)
    }

    pub fn token(&self) -> Result<String> {
        Ok(serde_json::from_value(self.printed(&["token", "create", "--role", "agent", "bench"], "token")?)?)
    }

    pub fn serve(&self) -> Result<Running> {
        let mut process =
            self.sayso(&["serve", "--listen", "0", "--rate", "1000000"]).stdout(Stdio::piped()).spawn()?;
        let line = BufReader::new(process.stdout.take().context("no output")?)
            .lines()
            .next()
            .context("no address")??;
        Ok(Running { process, url: serde_json::from_value(field(line.as_bytes(), "url")?)? })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
