//! The command's view of the files: read-only but for what it may change, with covers over what Landlock cannot hide.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags};
use rustix::mount::{self, MountFlags, MoveMountFlags, OpenTreeFlags};
use sayso_core::path;

use super::child::step;
use crate::linux::landlock::{self, Ruleset};
use crate::linux::system::{self, make_read_only};
use crate::linux::{procfs, resolver};
use crate::{Confinement, Mount, PathRule, mounts_for};

/// The command's own, and so a place to make files that are mounted elsewhere. They stay, or those mounts would lose their names.
const SHARED_MEMORY: &str = "/dev/shm";

/// `None` if the path has gone or gained a link since it was judged, as an earlier command's leftovers could arrange.
pub fn open_source(path: &str) -> Option<OwnedFd> {
    rustix::fs::openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
        .ok()
}

pub fn open_sources(rules: &[PathRule]) -> Vec<Option<OwnedFd>> {
    rules.iter().map(|rule| open_source(&rule.path)).collect()
}

fn copy_of(source: impl AsFd) -> rustix::io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_EMPTY_PATH
        | OpenTreeFlags::AT_RECURSIVE;
    mount::open_tree(source, "", flags)
}

fn attach(tree: &OwnedFd, at: &str) -> rustix::io::Result<()> {
    mount::move_mount(
        tree,
        "",
        CWD,
        at,
        MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_SYMLINKS,
    )
}

fn attach_read_only(source: impl AsFd, at: &str) -> rustix::io::Result<()> {
    let tree = copy_of(source)?;
    make_read_only(tree.as_fd(), c"").and_then(|()| attach(&tree, at))
}

fn mount_memory(at: &str, options: &std::ffi::CStr) -> rustix::io::Result<()> {
    mount::mount("tmpfs", at, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, options)
}

pub fn build(
    confinement: &Confinement<'_>,
    sources: &[Option<OwnedFd>],
    ruleset: &Ruleset,
) -> io::Result<()> {
    let rules = confinement.paths;
    let links: Vec<_> =
        confinement.links.iter().filter_map(|link| Some((link, fs::read_link(link).ok()?))).collect();
    step("make mounts private", system::make_mounts_private())?;
    let mut planned = Vec::new();
    for ((rule, source), kind) in rules.iter().zip(sources).zip(mounts_for(rules)) {
        if let (Some(source), Some(kind)) = (source, kind) {
            let is_folder = system::kind_of(source)? == FileType::Directory;
            let tree = if kind == Mount::Cover { None } else { Some(step("copy a mount", copy_of(source))?) };
            planned.push((rule.path.as_str(), kind, is_folder, tree));
        }
    }
    if !planned.iter().any(|(at, kind, ..)| *at == "/" && *kind == Mount::Writable) {
        step("make the machine read-only", make_read_only(CWD, c"/"))?;
    }
    step("mount /dev/shm", mount_memory(SHARED_MEMORY, c"mode=1777"))?;
    let blank_file = File::create_new(path::join(SHARED_MEMORY, ".sayso-blank"))?;
    blank_file.set_permissions(Permissions::from_mode(0o000))?;
    let mut covers: Vec<&str> = Vec::new();
    for (at, kind, is_folder, tree) in planned.into_iter().filter(|(at, ..)| *at != "/") {
        let place = || -> io::Result<()> {
            if covers.iter().any(|cover| path::is_within(at, cover)) && !Path::new(at).exists() {
                fs::create_dir_all(if is_folder { at } else { path::parent(at).unwrap_or("/") })?;
                (!is_folder).then(|| File::create(at)).transpose()?;
            }
            match &tree {
                Some(tree) if kind == Mount::ReadOnly => {
                    make_read_only(tree.as_fd(), c"").and_then(|()| attach(tree, at))?
                }
                Some(tree) => attach(tree, at)?,
                None if is_folder => mount_memory(at, c"mode=755")?,
                None => attach_read_only(&blank_file, at)?,
            }
            Ok(())
        };
        step(&format!("mount on {at}"), place())?;
        covers.extend((kind == Mount::Cover && is_folder).then_some(at));
    }
    for (link, target) in
        links.iter().filter(|(link, _)| covers.iter().any(|cover| path::is_within(link, cover)))
    {
        // It is there already if a mount brought it back.
        fs::create_dir_all(path::parent(link).unwrap_or("/"))
            .and_then(|()| std::os::unix::fs::symlink(target, link))
            .ok();
    }
    for at in covers {
        step(
            "seal a cover",
            mount::mount_remount(
                at,
                MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV,
                "",
            ),
        )?;
    }
    name_the_resolver(ruleset)?;
    own_terminals()
}

fn name_the_resolver(ruleset: &Ruleset) -> io::Result<()> {
    let mut settings = File::create_new(path::join(SHARED_MEMORY, ".sayso-resolver"))?;
    settings.write_all(resolver::SETTINGS.as_bytes())?;
    ruleset.allow(&settings, landlock::READ)?;
    // Where the file is missing, the C library asks loopback anyway.
    attach_read_only(&settings, "/etc/resolv.conf").ok();
    Ok(())
}

/// Keeps the command from the person's other terminals. Its own keeps a name, for `ttyname`.
fn own_terminals() -> io::Result<()> {
    let own = (0..3)
        .filter_map(|stream| fs::read_link(procfs::path_to(&stream)).ok())
        .find(|file| file.starts_with("/dev/pts"));
    own.map(|terminal| mount::mount_bind(terminal, "/dev/console"));
    match mount::mount("devpts", "/dev/pts", "devpts", MountFlags::NOSUID, c"newinstance,ptmxmode=666") {
        Err(rustix::io::Errno::NOENT) => Ok(()),
        mounted => step("mount /dev/pts", mounted),
    }?;
    // In a container this is a mount of the outer instance's file.
    mount::mount_bind("/dev/pts/ptmx", "/dev/ptmx").ok();
    Ok(())
}
