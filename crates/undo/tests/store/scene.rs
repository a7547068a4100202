//! A scratch workspace with a store, and snapshots to compare.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sayso_undo::{About, Applied, Doomed, Edit, Fate, Limits, Store, UndoError, Undoing, Undone};
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item {
    File { text: String, mode: u32, modified: SystemTime },
    Folder { mode: u32 },
    Link(PathBuf),
}

pub type Tree = BTreeMap<PathBuf, Item>;

pub struct Scene {
    scratch: TempDir,
    _state: TempDir,
    pub state: PathBuf,
    pub root: PathBuf,
    pub store: Store,
}

pub const LATEST: Undoing<'static> = Undoing {
    id: None,
    workspace: "here",
    force: false,
    is_replaceable: &|_| false,
    was_written_after: &|_, _| false,
    is_incidental: &|_| false,
};
pub const FORCED: Undoing<'static> = Undoing { force: true, ..LATEST };

impl Scene {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with_state(TempDir::new().unwrap(), Limits::default(), files)
    }

    pub fn limited(bytes: u64, files: &[(&str, &str)]) -> Self {
        Self::with_state(TempDir::new().unwrap(), Limits { bytes, ..Limits::default() }, files)
    }

    /// With the store on another file system, where one is at hand.
    pub fn apart() -> Self {
        Self::with_state(
            TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap(),
            Limits::default(),
            &[],
        )
    }

    fn with_state(state: TempDir, limits: Limits, files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("workspace");
        fs::create_dir(&root).unwrap();
        let store = Store::new(state.path(), limits);
        let scene = Self { scratch, state: state.path().to_owned(), _state: state, root, store };
        for (name, text) in files {
            scene.write(name, text);
        }
        scene
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }

    pub fn content(&self, text: &str) -> PathBuf {
        let (_, path) = NamedTempFile::new_in(self.scratch.path()).unwrap().keep().unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn file(&self, name: &str, text: &str) -> Edit {
        Edit::File { path: self.path(name), content: self.content(text), mode: 0o644, modified: time(1000) }
    }

    pub fn folder(&self, name: &str, mode: u32) -> Edit {
        Edit::Folder { path: self.path(name), mode }
    }

    pub fn remove(&self, name: &str) -> Edit {
        Edit::Remove { path: self.path(name) }
    }

    pub fn stage(&self, id: &str, edits: &[Edit]) {
        self.store.stage(&about(id), edits, SystemTime::now()).unwrap();
    }

    pub fn apply(&self, id: &str, edits: &[Edit]) -> Applied {
        self.stage(id, edits);
        self.store.apply(id).unwrap()
    }

    pub fn doomed(&self, fate: Fate, names: &[&str]) -> Vec<Doomed> {
        names.iter().map(|name| Doomed { path: self.path(name), fate }).collect()
    }

    pub fn keep(&self, id: &str, fate: Fate, names: &[&str]) {
        self.store.keep(&about(id), &self.doomed(fate, names)).unwrap();
    }

    pub fn undo(&self) -> Undone {
        self.store.undo(&LATEST).unwrap()
    }

    pub fn undo_id(&self, id: &str) -> Result<Undone, UndoError> {
        self.store.undo(&Undoing { id: Some(id), ..LATEST })
    }

    pub fn ids(&self) -> Vec<String> {
        self.store.list().unwrap().into_iter().map(|summary| summary.id).collect()
    }

    /// The paths that a refusal names.
    pub fn refused<T: std::fmt::Debug>(&self, result: Result<T, UndoError>) -> Vec<String> {
        let error = result.unwrap_err();
        assert!(error.is_refusal(), "{error}");
        let (UndoError::Changed { paths } | UndoError::NewerWork { paths, .. }) = error else {
            panic!("{error}")
        };
        paths.iter().map(|path| path.strip_prefix(&self.root).unwrap().display().to_string()).collect()
    }

    pub fn tree(&self) -> Tree {
        let item = |path: &Path| {
            let metadata = fs::symlink_metadata(path).unwrap();
            let (mode, modified) = (metadata.permissions().mode() & 0o7777, metadata.modified().unwrap());
            match metadata.file_type() {
                kind if kind.is_dir() => Item::Folder { mode },
                kind if kind.is_symlink() => Item::Link(fs::read_link(path).unwrap()),
                _ => Item::File { text: fs::read_to_string(path).unwrap(), mode, modified },
            }
        };
        let paths = WalkDir::new(&self.root).min_depth(1).into_iter().map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), item(&path))).collect()
    }
}

impl Drop for Scene {
    /// Read-only folders would outlast the test.
    fn drop(&mut self) {
        for entry in WalkDir::new(&self.root).into_iter().flatten().filter(|entry| entry.file_type().is_dir())
        {
            drop(fs::set_permissions(entry.path(), Permissions::from_mode(0o700)));
        }
    }
}

pub fn about(id: &str) -> About {
    About {
        id: id.into(),
        command: format!("make {id}"),
        workspace: "here".into(),
        call: Some(format!("call/{id}")),
    }
}

pub fn time(seconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(seconds)
}

pub fn backdate(path: &Path) {
    File::open(path).unwrap().set_modified(time(1000)).unwrap();
}

/// Waits until the file system's coarse clock has passed the present, and gives that moment.
pub fn tick() -> SystemTime {
    let now = SystemTime::now();
    while tempfile::tempfile().unwrap().metadata().unwrap().modified().unwrap() <= now {
        std::thread::sleep(Duration::from_millis(1));
    }
    now
}

/// Runs `test` under file permissions, which root is not.
pub fn unprivileged(test: fn()) {
    let demoted = move || {
        if rustix::process::geteuid().is_root() {
            #[cfg(target_os = "linux")]
            rustix::thread::set_thread_uid(rustix::process::Uid::from_raw(65534)).unwrap();
        }
        test();
    };
    std::thread::spawn(demoted).join().unwrap();
}
