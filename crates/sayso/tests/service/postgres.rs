//! A real PostgreSQL in a scratch folder, reached by a socket there. It ends with the test process, however that ends.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use crate::server::eventually;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;
const MINDER: &str = r#"read -r _; "$0/pg_ctl" stop -D "$1/data" -m immediate; rm -rf "$1""#;

pub struct Postgres {
    folder: PathBuf,
    minder: Option<Child>,
}

fn programs() -> PathBuf {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let path = env::var_os("PATH").unwrap();
    let mut folders = env::split_paths(&path).chain(debian.map(|version| version.path().join("bin")));
    folders
        .find(|folder| folder.join("initdb").exists())
        .expect("run `scripts/test`, which installs PostgreSQL")
}

/// An empty database of its own, on a server that tests share.
pub fn new_database() -> String {
    static SHARED: LazyLock<Postgres> = LazyLock::new(Postgres::new);
    static MADE: AtomicUsize = AtomicUsize::new(0);
    let name = format!("test{}", MADE.fetch_add(1, Ordering::Relaxed));
    sql(&SHARED.url("postgres"), &format!("CREATE DATABASE {name}"));
    SHARED.url(&name)
}

pub fn sql(url: &str, statements: &str) {
    postgres::Client::connect(url, postgres::NoTls).unwrap().batch_execute(statements).unwrap();
}

impl Postgres {
    pub fn new() -> Self {
        let mut server = Self { folder: tempfile::tempdir().unwrap().keep(), minder: None };
        if server.folder.metadata().unwrap().uid() == 0 {
            chown(&server.folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut minder = server.command(Path::new("/bin/sh"));
        minder.args(["-c", MINDER]).arg(programs()).arg(&server.folder).stdin(Stdio::piped());
        server.minder =
            Some(minder.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().unwrap());
        server.run(
            "initdb",
            &["-D", "data", "-U", "sayso", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
        );
        server.start();
        server
    }

    fn command(&self, program: &Path) -> Command {
        let (mut command, owner) = (Command::new(program), self.folder.metadata().unwrap());
        command
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .envs(env::vars().filter(|(name, _)| name == "LD_LIBRARY_PATH"));
        command.current_dir(&self.folder).uid(owner.uid()).gid(owner.gid());
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(&programs().join(program)).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn start(&self) {
        let settings = format!("-c listen_addresses= -c unix_socket_directories={}", self.folder.display());
        self.run("pg_ctl", &["start", "-D", "data", "-l", "log", "-W", "-o", &settings]);
        eventually("PostgreSQL answers", || {
            postgres::Client::connect(&self.url("postgres"), postgres::NoTls).ok()
        });
    }

    /// As in a crash: nothing is written out first.
    pub fn stop(&self) {
        self.run("pg_ctl", &["stop", "-D", "data", "-m", "immediate"]);
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgres:///{database}?user=sayso&host={}", self.folder.display())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Waiting closes its input.
        self.minder.as_mut().map(Child::wait);
    }
}
