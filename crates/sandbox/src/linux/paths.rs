//! Resolves a call's path as its caller sees it. Nothing is opened but with `O_PATH`.

use std::fs;
use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{FileType, Mode, OFlags, ResolveFlags};
use sayso_core::path;

use super::calls::PathAt;
use super::listener::Stopped;
use super::procfs::{self, link_of};
use super::system::kind_of;

const MAX_LINKS: usize = 40;

pub struct Resolved {
    pub path: String,
    /// What the caller has there.
    pub kind: Option<FileType>,
}

/// The absolute path as the caller spelled it. It is empty for a pipe or the like.
pub fn spelled(call: &Stopped, at: PathAt) -> io::Result<String> {
    let bytes = if call.argument(at.path) == 0 { Vec::new() } else { call.text(call.argument(at.path))? };
    let text = String::from_utf8_lossy(&bytes);
    let whole =
        match at.folder.map(|folder| call.argument(folder) as i32).filter(|folder| *folder != libc::AT_FDCWD)
        {
            _ if text.starts_with('/') => text.into_owned(),
            None if text.is_empty() => String::new(),
            None => path::join(&link_of(call.thread, "cwd")?, &text),
            Some(folder) => path::join(&link_of(call.thread, &format!("fd/{folder}"))?, &text),
        };
    // These links mean something else to Sayso than to the caller.
    let own = ["/proc/self", "/proc/thread-self"]
        .iter()
        .find_map(|own| path::relative(&whole, own))
        .or(whole.strip_prefix("/dev/").filter(|rest| rest.starts_with("fd/")));
    let link_length = |rest: &str| match rest.split('/').collect::<Vec<_>>()[..] {
        [name @ ("cwd" | "root" | "exe"), ..] => Some(name.len()),
        ["fd", number, ..] => Some(3 + number.len()),
        _ => None,
    };
    let whole = match own.and_then(|rest| rest.split_at_checked(link_length(rest)?)) {
        Some((link, rest)) => link_of(call.thread, link)? + rest,
        None => whole,
    };
    Ok(if whole.starts_with('/') && !whole.ends_with(" (deleted)") { whole } else { String::new() })
}

/// The entry of `/dev` that `path` is or lies in, unless it may climb out again. It is empty for `/dev` itself.
pub fn device_name(path: &str) -> Option<&str> {
    path::relative(path, "/dev").filter(|_| !path.contains("/.."))?.split('/').next()
}

pub fn open(root: &OwnedFd, path: &str, flags: OFlags) -> rustix::io::Result<OwnedFd> {
    let open = || {
        rustix::fs::openat2(
            root,
            path,
            OFlags::PATH | OFlags::CLOEXEC | flags,
            Mode::empty(),
            ResolveFlags::IN_ROOT,
        )
    };
    // A rename anywhere on the machine makes the kernel ask for another try.
    (0..16)
        .map(|_| open())
        .find(|opened| !matches!(opened, Err(rustix::io::Errno::AGAIN)))
        .unwrap_or_else(open)
}

/// Follows links as far as the path exists under `root`.
pub fn resolve(root: &OwnedFd, spelled: &str, follows: bool) -> Resolved {
    // Most paths hold no link, and then their text is the answer.
    let direct = rustix::fs::openat2(
        root,
        spelled,
        OFlags::PATH | OFlags::CLOEXEC,
        Mode::empty(),
        ResolveFlags::IN_ROOT | ResolveFlags::NO_SYMLINKS,
    );
    if let Ok(kind) = direct.and_then(kind_of) {
        return Resolved { path: path::absolute("/", spelled), kind: Some(kind) };
    }
    let (mut known, mut rest, mut links_left) = (spelled.to_owned(), String::new(), MAX_LINKS);
    loop {
        let opened = open(root, &known, OFlags::NOFOLLOW).ok().and_then(|file| {
            let found = fs::read_link(procfs::path_to(&file)).ok()?.to_string_lossy().into_owned();
            Some((kind_of(&file).ok()?, found, file))
        });
        match opened {
            Some((FileType::Symlink, found, link))
                if (follows || !rest.is_empty()) && links_left > 0 && !found.starts_with("/proc/") =>
            {
                let target = rustix::fs::readlinkat(&link, "", Vec::new())
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned();
                known = if target.starts_with('/') {
                    target
                } else {
                    path::join(path::parent(&found).unwrap_or("/"), &target)
                };
                links_left -= 1;
            }
            Some((kind, found, _)) => {
                return Resolved {
                    path: path::absolute(&found, &rest),
                    kind: rest.is_empty().then_some(kind),
                };
            }
            None => {
                let Some((folder, name)) = known.trim_end_matches('/').rsplit_once('/') else {
                    return Resolved { path: path::absolute("/", spelled), kind: None };
                };
                rest = if rest.is_empty() { name.to_owned() } else { format!("{name}/{rest}") };
                known = if folder.is_empty() { "/".to_owned() } else { folder.to_owned() };
            }
        }
    }
}
