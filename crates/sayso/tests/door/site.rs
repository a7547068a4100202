//! A scratch world, and the surroundings that Sayso is started in.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command};

use serde_json::Value;

use crate::world::{Ran, World, finish};

pub const SAYSO: &str = env!("CARGO_BIN_EXE_sayso");
/// The tester's own PATH may lead into their home, which is not the home of a test.
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const NOBODY: [&str; 4] = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const ORDINARY_ID: [&str; 3] = ["unshare", "--map-user=1000", "--map-group=1000"];
/// No tool may ask a host of its own accord.
const OFFLINE: [(&str, &str); 8] = [
    ("npm_config_update_notifier", "false"),
    ("npm_config_audit", "false"),
    ("npm_config_fund", "false"),
    ("npm_config_registry", "http://registry.invalid"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("PIP_CONFIG_FILE", "/dev/null"),
    ("PIP_INDEX_URL", "http://registry.invalid"),
    ("CARGO_NET_OFFLINE", "true"),
];

pub struct Site {
    pub world: World,
    /// Programs that each start the next, and at last the command.
    wrappers: Vec<String>,
    variables: Vec<(String, String)>,
    path: String,
    is_nobodys: bool,
}

/// A command that is still running. It is killed if its test fails.
pub struct Running {
    pub child: Child,
    pub output: BufReader<ChildStdout>,
}

pub fn is_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

impl Site {
    pub fn new() -> Self {
        let world = World::new();
        world.write("Makefile", "test:\n\t@exec sh -e recipe.sh\n");
        Self {
            world,
            wrappers: Vec::new(),
            variables: Vec::new(),
            path: SYSTEM_PATH.into(),
            is_nobodys: false,
        }
    }

    /// The folder that holds the home and the state.
    pub fn top(&self) -> &Path {
        self.world.home.parent().unwrap()
    }

    pub fn wrapped(mut self, words: &[&str]) -> Self {
        self.wrappers.extend(words.iter().map(|word| word.to_string()));
        self
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Links a toolchain into the home folder, where a version manager would keep it and the profile lets it be read.
    pub fn with_toolchain(mut self, name: &str, folder: &Path) -> Self {
        symlink(folder, self.world.home.join(name)).unwrap();
        self.path = format!("{}/bin:{}", folder.display(), self.path);
        self
    }

    pub fn with_node(self) -> Self {
        let found = Command::new("node").args(["-p", "process.execPath"]).output().expect("run scripts/test");
        let node = PathBuf::from(String::from_utf8(found.stdout).unwrap().trim());
        match node.ancestors().nth(2).unwrap() {
            system if system.starts_with("/usr") => self,
            folder => self.with_toolchain(".nvm", folder),
        }
    }

    /// Root becomes `nobody` if that user can reach the programs, and otherwise takes an ordinary id in a namespace.
    pub fn unprivileged(mut self) -> Self {
        if !is_root() {
            return self;
        }
        let folders = self.path.split(':').filter_map(|folder| fs::canonicalize(folder).ok());
        self.is_nobodys = folders.chain([SAYSO.into()]).all(|file| {
            Command::new(NOBODY[0])
                .args(&NOBODY[1..])
                .args(["test", "-x"])
                .arg(file)
                .status()
                .unwrap()
                .success()
        });
        if self.is_nobodys { self.wrapped(&NOBODY) } else { self.wrapped(&ORDINARY_ID) }
    }

    /// Shows the world at /mnt. A real home is outside the temporary folder, and so gets other mounts.
    pub fn outside_tmp(self) -> Self {
        let (top, script) = (
            self.top().display().to_string(),
            r#"mount --bind "$0" /mnt && cd /mnt/home/project && exec "$@""#,
        );
        self.wrapped(&["unshare", "-Urm", "sh", "-c", script, &top])
            .wrapped(&ORDINARY_ID)
            .with("HOME", "/mnt/home")
            .with("SAYSO_HOME", "/mnt/state")
    }

    /// The limit is that of a namespace made for the purpose, so the machine's stays as it is.
    pub fn without_namespaces(self) -> Self {
        let script = r#"echo 0 > /proc/sys/user/max_user_namespaces && exec "$@""#;
        self.wrapped(&["unshare", "-Ur", "sh", "-c", script, "sh"])
    }

    /// Under a sandbox that holds the one seccomp listener, only the kernel's rules act.
    pub fn without_watch(self) -> Self {
        let program = self.top().join("hold-listener").display().to_string();
        self.world.write(format!("{program}.c"), include_str!("programs/hold_listener.c"));
        self.world.sh(&format!("cc -o {program} {program}.c"));
        self.wrapped(&[&program])
    }

    pub fn command(&self, words: &[&str]) -> Command {
        if self.is_nobodys {
            self.world.sh(&format!("chown -hR 65534:65534 {}", self.top().display()));
        }
        let mut words = self.wrappers.iter().map(String::as_str).chain(words.iter().copied());
        let mut command = self.world.command(words.next().unwrap());
        command.args(words).env("PATH", &self.path).envs(OFFLINE).envs(self.variables.clone());
        command
    }

    /// Runs a script of the test's own, as the same user but unconfined.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let ran = finish(&mut self.command(&["sh", "-ec", script]), b"");
        assert_eq!(ran.code, 0, "{script}: {}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    pub fn sayso(&self, arguments: &[&str]) -> Ran {
        finish(&mut self.command(&[&[SAYSO], arguments].concat()), b"")
    }

    pub fn run(&self, command: &str) -> Ran {
        self.sayso(&["run", "--", command])
    }

    pub fn start(&self, command: &str) -> Running {
        let mut child = self.command(&[SAYSO, "run", "--", command]).spawn().unwrap();
        Running { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// Runs a recipe that the verdict cannot see into, so only the door can stop it.
    pub fn make(&self, recipe: &str) -> Ran {
        self.write("recipe.sh", recipe);
        self.run("make test")
    }

    pub fn make_python(&self, program: &str) -> Ran {
        self.write("recipe.py", program);
        self.make("exec python3 recipe.py")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        self.world.write(name, content);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.world.project.join(name)).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        fs::symlink_metadata(self.world.project.join(name)).is_ok()
    }

    pub fn policy(&self, rows: &str) {
        self.world.user_policy(rows);
    }

    /// Adds the row that a refusal offers, such as `allow read .env`.
    pub fn allow(&self, needs: &str) {
        let (op, pattern) = needs.strip_prefix("allow ").unwrap().split_once(' ').unwrap();
        self.policy(&format!("[[allow]]\n{op} = ['{pattern}']"));
    }

    /// The rows in force, as `sayso policy show` gives them.
    pub fn rows(&self) -> Vec<Value> {
        let shown = self.sayso(&["policy", "show", "--json"]).json();
        let layers = shown["layers"].as_array().unwrap();
        layers.iter().flat_map(|layer| layer["rows"].as_array().unwrap().clone()).collect()
    }

    pub fn ledger(&self, kind: &str) -> Vec<Value> {
        let log = self.sayso(&["log", "--all", "--json"]).json();
        let entries = log.as_array().unwrap().iter();
        entries.filter(|entry| entry["kind"] == kind).map(|entry| entry["body"].clone()).collect()
    }

    /// Checks that the command failed with one line that names `row`, and that the ledger has it too. Gives the row on offer.
    #[track_caller]
    pub fn refused(&self, ran: &Ran, row: &str) -> String {
        assert!(![0, 125, 126].contains(&ran.code), "{}", ran.shown());
        let [line] = ran.lines()[..] else { panic!("wanted one line of Sayso's: {}", ran.shown()) };
        assert!(line.contains(&format!("by the row `{row}`")), "{line}");
        let entry = self.ledger("refusal").into_iter().rfind(|entry| entry["routine"] == false).unwrap();
        assert_eq!(entry["row"], row);
        assert!(line.contains(entry["refused"].as_str().unwrap()), "{line}\n{entry}");
        let needs = entry["needs"].as_str().unwrap_or_default();
        assert!(line.contains(needs), "{line}\n{entry}");
        needs.to_owned()
    }
}

impl Ran {
    /// What Sayso itself said.
    pub fn lines(&self) -> Vec<&str> {
        self.stderr.lines().filter(|line| line.starts_with("sayso:")).collect()
    }

    pub fn shown(&self) -> String {
        format!("exit {}\n{}{}", self.code, self.stdout, self.stderr)
    }

    /// Checks that the command succeeded and Sayso had nothing to say. Gives the output.
    #[track_caller]
    pub fn passed(&self) -> &str {
        assert!(self.code == 0 && !self.stderr.contains("sayso:"), "{}", self.shown());
        &self.stdout
    }

    #[track_caller]
    pub fn says(&self, text: &str) {
        assert!(self.lines().iter().any(|line| line.contains(text)), "no {text:?} in {}", self.shown());
    }
}

impl Running {
    /// Empty once every writer has gone.
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
