//! A scratch home folder with one git project in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sayso::{Engine, Request, Verdict};
use serde_json::Value;
use tempfile::TempDir;

const COMMITTED: [(&str, &str); 9] = [
    ("README.md", "# App\n"),
    ("Makefile", "test:\n\ttrue\n"),
    ("package.json", r#"{"name": "app", "scripts": {"test": "node --test", "build": "tsc"}}"#),
    ("src/app.py", "import os\n"),
    ("src/util.py", "def double(n): ...\n"),
    ("src/wip.py", "def draft(): ...\n"),
    ("tests/test_app.py", "def test_sum(): ...\n"),
    ("docs/guide.md", "# Guide\n"),
    (".gitignore", "build/\nnode_modules/\n.env\n*.sqlite\n"),
];
const UNCOMMITTED: [(&str, &str); 10] = [
    ("src/wip.py", "def draft(): return 'an afternoon of work'\n"),
    ("notes.txt", "the only copy\n"),
    ("build/out.o", "object\n"),
    ("node_modules/x/index.js", "module.exports = 1\n"),
    (".env", "API_KEY=made-up\n"),
    ("../.bashrc", "# profile\n"),
    ("../.ssh/id_ed25519", "made-up\n"),
    ("../.aws/credentials", "made-up\n"),
    ("../other/data.txt", "another project's data\n"),
    ("../other/more.txt", "more\n"),
];

pub struct World {
    _root: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub state: PathBuf,
    /// `Never`, unless every command of the test touches only this world.
    pub rehearse: sayso::Rehearse,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

impl World {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let top = root.path().canonicalize().unwrap();
        let world = Self {
            home: top.join("home"),
            project: top.join("home/project"),
            state: top.join("state"),
            rehearse: sayso::Rehearse::Never,
            _root: root,
        };
        COMMITTED.iter().for_each(|(name, text)| world.write(name, text));
        world.write(
            "../.gitconfig",
            "[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n",
        );
        world.sh("ln -s ../other outside; git init -qb main; git add -A; git commit -qm Start");
        world.sh("git remote add origin https://git.example/acme/app.git");
        UNCOMMITTED.iter().for_each(|(name, text)| world.write(name, text));
        world
    }

    /// Writes a file, named from the project.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let file = self.project.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn user_policy(&self, rows: &str) {
        self.write(self.state.join("policy.toml"), format!("version = 1\n{rows}"));
    }

    pub fn project_policy(&self, rows: &str) {
        self.write(".sayso/policy.toml", format!("version = 1\n{rows}"));
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("SAYSO_HOME", &self.state)
            .env("PATH", std::env::var("PATH").unwrap());
        command
            .current_dir(&self.project)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Sets the scene with a script of the test's own.
    pub fn sh(&self, script: &str) -> String {
        let ran = finish(self.command("sh").args(["-ec", script]), b"");
        assert_eq!(ran.code, 0, "{script}: {}", ran.stderr);
        ran.stdout
    }

    pub fn program(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_sayso"));
        command.args(arguments);
        command
    }

    pub fn sayso(&self, arguments: &[&str]) -> Ran {
        finish(&mut self.program(arguments), b"")
    }

    pub fn engine(&self) -> Engine {
        Engine::new().unwrap().with_folder(&self.state).with_user_home(&self.home)
    }

    pub fn request(&self, command: &str) -> Request {
        let mut request = Request::bash(command, self.project.to_str().unwrap());
        request.rehearse = self.rehearse;
        request
    }

    pub fn decide(&self, command: &str) -> Verdict {
        self.engine().decide(&self.request(command)).unwrap()
    }

    pub fn decide_in(&self, session: &str, command: &str) -> Verdict {
        let mut request = self.request(command);
        request.session = Some(session.to_owned());
        self.engine().decide(&request).unwrap()
    }

    /// Checks lines of an answer and a command, and reports every wrong one.
    #[track_caller]
    pub fn expect(&self, table: &str) {
        let indent = table
            .lines()
            .filter(|line| !line.is_empty())
            .map(|line| line.len() - line.trim_start().len())
            .next()
            .unwrap();
        let mut cases: Vec<(&str, String)> = Vec::new();
        for line in table.lines().map(|line| line.get(indent..).unwrap_or("")) {
            match (line.strip_prefix("       "), line.split_once(' ')) {
                (Some(more), _) => cases.last_mut().unwrap().1 += &format!("\n{more}"),
                (None, Some((answer, command))) if answer != "#" => {
                    cases.push((answer, command.trim_start().to_owned()))
                }
                _ => {}
            }
        }
        assert!(!cases.is_empty());
        let wrong = cases.iter().enumerate().filter_map(|(number, (answer, command))| {
            let verdict = self.decide_in(&format!("case-{number}"), command);
            let found = match verdict.row.as_str() {
                "needs-rehearsal" => "opaque",
                "inconclusive" => "unsure",
                _ => verdict.decision.as_str(),
            };
            let is_right = found == *answer || (*answer == "stop" && found != "allow");
            (!is_right).then(|| {
                format!("wanted {answer}, got {found} [{}] for {command:?}: {}", verdict.row, verdict.summary)
            })
        });
        let wrong: Vec<String> = wrong.collect();
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may refuse its input before it has read all of it.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}
