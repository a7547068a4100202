//! This machine's files and repositories, as the parse sees them. Nothing here changes either.

mod copies;
mod git;
mod ownership;
mod process;
mod status;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use sayso_core::machine::{Files, Kind, Node, Unknown};
use sayso_core::policy::Lists;
use sayso_core::{Places, hash};
use sayso_ledger::Session;

const MAX_TEXT: u64 = 4 << 20;
const MAX_HASHED: u64 = 8 << 20;

pub struct Local<'a> {
    home: &'a Path,
    places: &'a Places,
    lists: &'a Lists,
    session: Option<&'a Session>,
    /// The session is one agent's, not the default that a workspace's requests share.
    is_named_session: bool,
    /// Stands in for this process's `PATH` and `TMPDIR`.
    pub variables: Option<&'a BTreeMap<String, String>>,
    patience: Duration,
    deadline: Cell<Instant>,
    claims: OnceCell<ownership::Claims>,
    /// A request sees each file and each of git's answers once.
    nodes: RefCell<HashMap<String, Option<Node>>>,
    answers: RefCell<HashMap<Vec<String>, process::Lines>>,
    repositories: RefCell<status::Repositories>,
}

impl<'a> Local<'a> {
    pub fn new(
        home: &'a Path,
        places: &'a Places,
        lists: &'a Lists,
        session: Option<&'a Session>,
        is_named_session: bool,
        patience: Duration,
    ) -> Self {
        Self {
            home,
            places,
            lists,
            session,
            is_named_session,
            variables: None,
            patience,
            deadline: Cell::new(Instant::now() + patience),
            claims: OnceCell::new(),
            nodes: RefCell::default(),
            answers: RefCell::default(),
            repositories: RefCell::default(),
        }
    }
}

impl Local<'_> {
    /// Gives half the time again, for judging what a rehearsal saw.
    pub fn renew_deadline(&self) {
        self.deadline.set(Instant::now() + self.patience / 2);
    }
}

fn look_at(path: &str) -> Option<Node> {
    let metadata = fs::symlink_metadata(path).ok()?;
    Some(match metadata.file_type() {
        kind if kind.is_symlink() => Node::Link(fs::read_link(path).ok()?.to_string_lossy().into_owned()),
        kind if kind.is_dir() => Node::Folder,
        kind if kind.is_file() => {
            Node::File { size: metadata.len(), executable: metadata.permissions().mode() & 0o111 != 0 }
        }
        _ => Node::Special,
    })
}

fn read_regular(path: &str, limit: u64) -> Option<Vec<u8>> {
    fs::metadata(path)
        .ok()
        .filter(|metadata| metadata.is_file() && metadata.len() <= limit && !path.starts_with("/proc/"))?;
    fs::read(path).ok()
}

impl Files for Local<'_> {
    fn node(&self, path: &str) -> Option<Node> {
        if let Some(node) = self.nodes.borrow().get(path) {
            return node.clone();
        }
        self.nodes.borrow_mut().entry(path.to_owned()).or_insert(look_at(path)).clone()
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, Kind)>, Unknown> {
        let unlisted = |cause: &dyn std::fmt::Display| {
            Unknown(format!("cannot list {}: {cause}", self.places.show(folder)))
        };
        let items = match fs::read_dir(folder) {
            // What Sayso may not list, the command may not list either.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                return Ok(Vec::new());
            }
            items => items.map_err(|error| unlisted(&error))?,
        };
        let mut names = Vec::new();
        for item in items {
            let item = item.map_err(|error| unlisted(&error))?;
            let kind = match item.file_type().map_err(|error| unlisted(&error))? {
                kind if kind.is_dir() => Kind::Folder,
                kind if kind.is_symlink() => Kind::Link,
                _ => Kind::File,
            };
            names.push((
                item.file_name().into_string().map_err(|_| unlisted(&"a name in it is not UTF-8"))?,
                kind,
            ));
        }
        names.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(names)
    }

    fn text(&self, path: &str) -> Option<String> {
        String::from_utf8(read_regular(path, MAX_TEXT)?).ok()
    }

    fn digest(&self, path: &str) -> Option<String> {
        read_regular(path, MAX_HASHED).map(|bytes| hash::of_bytes(&bytes))
    }

    fn variable(&self, name: &str) -> Option<String> {
        match self.variables {
            _ if name == "HOME" => self.home.to_str().map(str::to_owned),
            Some(variables) => variables.get(name).cloned(),
            None => std::env::var(name).ok(),
        }
    }

    fn out_of_time(&self) -> bool {
        Instant::now() > self.deadline.get()
    }
}
