//! Plans the twin's mounts. The plan is made before the fork, since the child may not allocate.

use std::ffi::{CStr, CString};
use std::fmt;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;

use sayso_core::path;

use crate::Twin;
use crate::confinement::is_kernels;
use crate::linux::{procfs, resolver};

/// The twin's own tmpfs lies here while the mounts are made, and is then covered by a minimal `/dev`.
const STAGE: &str = "/dev";
pub const DEVICES: [&str; 5] = ["null", "zero", "full", "random", "urandom"];
/// Descriptors from here up hold real files, which later mounts cover.
pub const FIRST_SLOT: i32 = crate::linux::system::CONTROL + 1;
/// How much of a hidden folder's shape is kept.
const HIDDEN_NAMES: usize = 64;

pub enum Step {
    /// Opens `path`, from the descriptor `under` if it is relative, as the descriptor `slot`.
    Open {
        under: Option<i32>,
        path: CString,
        slot: i32,
    },
    Folder {
        path: CString,
        mode: u32,
    },
    /// A file that holds `text` and then zeros up to `size`.
    File {
        path: CString,
        text: &'static str,
        size: u64,
    },
    Link {
        path: CString,
        target: CString,
    },
    Mount {
        kind: &'static CStr,
        at: CString,
        options: CString,
    },
    Bind {
        from: CString,
        at: CString,
        read_only: bool,
    },
    /// The next step may fail.
    Try,
}

/// Words that follow "cannot". The twin's first process prints them, so this does not allocate.
impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn text(name: &CStr) -> &str {
            name.to_str().unwrap_or_default()
        }
        match self {
            Self::Mount { kind, at, .. } => write!(formatter, "mount {} on {}", text(kind), text(at)),
            Self::Bind { at: path, .. }
            | Self::Open { path, .. }
            | Self::Folder { path, .. }
            | Self::File { path, .. }
            | Self::Link { path, .. } => write!(formatter, "set up {}", text(path)),
            Self::Try => Ok(()),
        }
    }
}

/// One folder of the twin that takes changes.
pub struct Layer {
    pub folder: String,
    /// Where its changes go, from the stage.
    pub upper: String,
    /// An overlay cannot span a mount, so a folder with one beneath it is rebuilt from its children instead.
    /// These are their names.
    pub rebuilt_from: Option<Vec<String>>,
}

#[derive(Default)]
pub struct Layout {
    pub steps: Vec<Step>,
    pub layers: Vec<Layer>,
    /// Paths that lie in a layer but cannot be changed.
    pub read_only: Vec<String>,
    /// The folders under which Landlock lets files change.
    pub writable: Vec<CString>,
    mount_points: Vec<String>,
    roots: Vec<String>,
    slots: i32,
}

fn c(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).unwrap_or_default()
}

impl Layout {
    pub fn of(twin: &Twin<'_>) -> io::Result<Self> {
        let mut roots: Vec<String> = twin
            .overlays
            .iter()
            .filter(|root| *root != "/" && !is_kernels(root))
            .filter(|root| fs::symlink_metadata(root).is_ok_and(|found| found.is_dir()))
            .cloned()
            .collect();
        roots.sort();
        roots.dedup();
        let mut layout = Self { mount_points: mount_points()?, roots: roots.clone(), ..Self::default() };
        let root_slots: Vec<i32> = roots.iter().map(|root| layout.open(None, root)).collect();
        let device_slots = DEVICES.map(|name| layout.open(None, &format!("/dev/{name}")));
        let options = format!(
            "size={},nr_inodes={},mode=755",
            twin.caps.disk_bytes,
            (twin.caps.disk_bytes / 4096).max(4096)
        );
        layout.steps.push(Step::Mount { kind: c"tmpfs", at: c(STAGE), options: c(options) });
        layout.open(None, STAGE);
        for (root, slot) in roots.iter().zip(root_slots) {
            layout.cover(root, slot)?;
            layout.writable.push(c(root.as_str()));
        }
        for (number, hidden) in twin.hidden.iter().enumerate() {
            // Something inside a hidden folder is hidden with it, and a root must stay in sight.
            let is_inside = twin.hidden.iter().take(number).any(|outer| path::is_within(hidden, outer));
            if let (Ok(found), false) =
                (fs::metadata(hidden), is_inside || roots.iter().any(|root| path::is_within(root, hidden)))
            {
                let likeness = format!("{STAGE}/hidden{number}");
                layout.imitate(hidden, &likeness, &found, &mut { HIDDEN_NAMES });
                layout.steps.push(Step::Bind { from: c(likeness), at: c(hidden.as_str()), read_only: true });
                layout.read_only.push(hidden.clone());
            }
        }
        layout.name_the_resolver();
        layout.build_devices(device_slots);
        Ok(layout)
    }

    /// The descriptor of the stage.
    pub fn stage_slot(&self) -> i32 {
        FIRST_SLOT + (self.roots.len() + DEVICES.len()) as i32
    }

    /// The layer that takes a change to `path`.
    pub fn layer_of(&self, path: &str) -> Option<&Layer> {
        self.layers
            .iter()
            .filter(|layer| path::is_within(path, &layer.folder))
            .max_by_key(|layer| layer.folder.len())
    }

    fn open(&mut self, under: Option<i32>, path: &str) -> i32 {
        let slot = FIRST_SLOT + self.slots;
        self.slots += 1;
        self.steps.push(Step::Open { under, path: c(path), slot });
        slot
    }

    fn folder(&mut self, path: &str, mode: u32) {
        self.steps.push(Step::Folder { path: c(path), mode });
    }

    fn cover(&mut self, folder: &str, slot: i32) -> io::Result<()> {
        let upper = format!("upper{}", self.layers.len());
        let staged = format!("{STAGE}/{upper}");
        self.folder(&staged, fs::metadata(folder)?.mode() & 0o7777);
        if !self.mount_points.iter().any(|point| point != folder && path::is_within(point, folder)) {
            self.folder(&format!("{staged}.work"), 0o700);
            let options = format!(
                "lowerdir={},upperdir={staged},workdir={staged}.work,userxattr",
                procfs::path_to(&slot)
            );
            self.steps.push(Step::Mount { kind: c"overlay", at: c(folder), options: c(options) });
            self.layers.push(Layer { folder: folder.to_owned(), upper, rebuilt_from: None });
            return Ok(());
        }
        let children = fs::read_dir(folder)?
            .flatten()
            .filter_map(|child| Some((child.file_name().into_string().ok()?, child.metadata().ok()?)));
        let children: Vec<(String, Metadata)> =
            children.filter(|(_, found)| found.is_dir() || found.is_file() || found.is_symlink()).collect();
        self.layers.push(Layer {
            folder: folder.to_owned(),
            upper,
            rebuilt_from: Some(children.iter().map(|(name, _)| name.clone()).collect()),
        });
        self.steps.push(Step::Bind { from: c(staged), at: c(folder), read_only: false });
        for (name, found) in children {
            let child = path::join(folder, &name);
            if let Ok(target) = fs::read_link(&child) {
                self.steps.push(Step::Link { path: c(child), target: c(target.into_os_string().into_vec()) });
                continue;
            }
            self.steps.push(if found.is_dir() {
                Step::Folder { path: c(child.as_str()), mode: 0o755 }
            } else {
                Step::File { path: c(child.as_str()), text: "", size: 0 }
            });
            if self.roots.contains(&child) {
                continue;
            }
            // A child can vanish before the twin starts, as files in the temporary folder do.
            self.steps.push(Step::Try);
            let child_slot = self.open(Some(slot), &name);
            let is_own =
                found.uid() == rustix::process::geteuid().as_raw() || rustix::process::geteuid().is_root();
            let leads_to_root = self.roots.iter().any(|root| path::is_within(root, &child));
            if found.is_dir()
                && is_own
                && (leads_to_root || !self.roots.iter().any(|root| root == folder && is_shared(root)))
            {
                self.cover(&child, child_slot)?;
            } else {
                self.steps.extend([
                    Step::Try,
                    Step::Bind {
                        from: c(procfs::path_to(&child_slot)),
                        at: c(child.as_str()),
                        read_only: true,
                    },
                ]);
                self.read_only.push(child);
            }
            self.slots -= 1;
        }
        Ok(())
    }

    /// Builds something with the names and sizes of `real`, so that a test for a secret goes as it really would.
    fn imitate(&mut self, real: &str, likeness: &str, found: &Metadata, names_left: &mut usize) {
        if !found.is_dir() {
            return self.steps.push(Step::File {
                path: c(likeness),
                text: "",
                size: found.len().min(1 << 16),
            });
        }
        self.folder(likeness, 0o700);
        let children: Vec<_> = fs::read_dir(real).into_iter().flatten().flatten().take(*names_left).collect();
        *names_left -= children.len();
        for child in children {
            if let (Some(name), Ok(found)) = (child.file_name().to_str(), child.metadata()) {
                self.imitate(&path::join(real, name), &path::join(likeness, name), &found, names_left);
            }
        }
    }

    /// Where these files are missing, the C library asks loopback anyway.
    fn name_the_resolver(&mut self) {
        for (name, text) in [
            ("resolv.conf", resolver::SETTINGS),
            ("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"),
        ] {
            let staged = c(format!("{STAGE}/{name}"));
            self.steps.push(Step::File { path: staged.clone(), text, size: text.len() as u64 });
            self.steps.extend([
                Step::Try,
                Step::Bind { from: staged, at: c(format!("/etc/{name}")), read_only: true },
            ]);
        }
    }

    fn build_devices(&mut self, slots: [i32; DEVICES.len()]) {
        self.folder(&format!("{STAGE}/dev"), 0o755);
        self.steps.push(Step::Bind { from: c(format!("{STAGE}/dev")), at: c("/dev"), read_only: false });
        for (name, slot) in DEVICES.into_iter().zip(slots) {
            let at = c(format!("/dev/{name}"));
            self.steps.extend([
                Step::File { path: at.clone(), text: "", size: 0 },
                Step::Bind { from: c(procfs::path_to(&slot)), at, read_only: false },
            ]);
        }
        for (name, target) in [
            ("fd", "/proc/self/fd"),
            ("stdin", "fd/0"),
            ("stdout", "fd/1"),
            ("stderr", "fd/2"),
            ("ptmx", "pts/ptmx"),
        ] {
            self.steps.push(Step::Link { path: c(format!("/dev/{name}")), target: c(target) });
        }
        self.folder("/dev/shm", 0o1777);
        self.folder("/dev/pts", 0o755);
        self.steps.extend([
            Step::Try,
            Step::Mount { kind: c"devpts", at: c("/dev/pts"), options: c("newinstance,ptmxmode=666,max=64") },
        ]);
        self.steps.push(Step::Mount { kind: c"proc", at: c("/proc"), options: c("") });
        self.writable.push(c("/dev"));
    }
}

/// A temporary folder holds too many strangers' folders to give each an overlay.
fn is_shared(folder: &str) -> bool {
    fs::metadata(folder).is_ok_and(|found| found.mode() & libc::S_ISVTX != 0)
}

fn mount_points() -> io::Result<Vec<String>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let unescaped = |point: &str| {
        point.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\")
    };
    Ok(String::from_utf8_lossy(&table)
        .lines()
        .filter_map(|line| line.split(' ').nth(4))
        .map(unescaped)
        .collect())
}
