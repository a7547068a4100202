//! A home folder with a git project in it, and programs that see no other.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub struct Scratch {
    pub home: PathBuf,
    pub project: PathBuf,
    pub temporary: PathBuf,
    /// What the person types to start a session.
    pub prompt: Mutex<Vec<&'static str>>,
    _root: TempDir,
}

impl Scratch {
    /// The project has one commit, of `notes.txt`.
    pub fn new() -> Self {
        // Away from this repository, whose own settings the client would find in a parent folder.
        let root = TempDir::new().unwrap();
        let top = root.path().canonicalize().unwrap();
        let scratch = Self {
            home: top.join("home"),
            project: top.join("home/project"),
            temporary: top.join("tmp"),
            prompt: vec!["go"].into(),
            _root: root,
        };
        fs::create_dir(&scratch.temporary).unwrap();
        scratch.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        scratch.write("project/notes.txt", "committed\n");
        for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
            succeed(scratch.command("git").args(arguments));
        }
        scratch
    }

    /// `file` is relative to the home folder.
    pub fn write(&self, file: &str, content: &str) {
        let file = self.home.join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    /// `file` is relative to the home folder.
    pub fn read(&self, file: &str) -> Option<String> {
        fs::read_to_string(self.home.join(file)).ok()
    }

    /// Starts in the project. It inherits only `PATH`, so none of the person's keys or settings reach it.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).stdin(Stdio::null()).env_clear();
        command.env("PATH", env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("TMPDIR", &self.temporary);
        command.envs([("SHELL", "/bin/bash"), ("TERM", "dumb"), ("LANG", "C.UTF-8")]);
        command
    }

    /// Starts the pinned copy of a harness, never one from `PATH`.
    pub fn client(&self, folder: &str, name: &str) -> Command {
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
        let program = repository.join(format!("target/harnesses/{folder}/node_modules/.bin/{name}"));
        assert!(
            program.is_file(),
            "{} is missing. Run `scripts/test`, which installs it.",
            program.display()
        );
        // The limit only ends a hang.
        let mut command = self.command("timeout");
        command.args(["--foreground", "--verbose", "--signal=KILL", "5m"]);
        // Claude Code refuses to bypass permissions for root.
        command.args(["unshare", "--map-user=65534", "--map-group=65534"]).arg(program);
        command
    }

    pub fn sayso(&self, arguments: &[&str]) -> String {
        succeed(self.command(env!("CARGO_BIN_EXE_sayso")).args(arguments))
    }

    /// Answers as a person does, at a terminal.
    pub fn answer(&self, question: &str, answer: &str) {
        let driver =
            ["-c", include_str!("../door/programs/terminal.py"), "", "", env!("CARGO_BIN_EXE_sayso")];
        succeed(self.command("python3").args(driver).args(["answer", question, answer]));
    }

    /// The ledger's verdicts, oldest first.
    pub fn verdicts(&self) -> Vec<Value> {
        let entries: Vec<Value> = serde_json::from_str(&self.sayso(&["log", "--all", "--json"])).unwrap();
        entries.iter().map(|entry| entry["body"]["verdict"].clone()).filter(Value::is_object).collect()
    }

    /// The ledger verifies, and holds just these decisions and rows, oldest first.
    #[track_caller]
    pub fn assert_ledger(&self, expected: &[(&str, &str)]) {
        let verdicts = self.verdicts();
        let found: Vec<(&str, &str)> = verdicts
            .iter()
            .filter_map(|verdict| verdict["decision"].as_str().zip(verdict["row"].as_str()))
            .collect();
        assert_eq!(found, expected, "{verdicts:#?}");
        self.sayso(&["log", "verify"]);
    }
}

/// Runs a command that must exit with 0, and gives its standard output.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} ended with {}:\n{printed}{complaint}", output.status);
    printed
}
