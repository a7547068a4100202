//! Carrying out steps, such that a rollback can tell from the files how far it got.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;

use crate::content::{Copies, copy};
use crate::disk::remove_file;
use crate::error::{At, Result, UndoError};
use crate::folders::{self, OPEN};
use crate::node::{Node, Shape, set_mode};
use crate::sight::Sight;
use crate::site::Site;

/// Refuses unless every path is as it was when planned.
pub(crate) fn check(sites: &[Site<'_>]) -> Result<()> {
    let mut sight = Sight::default();
    let mut paths = Vec::new();
    for site in sites {
        if !sight.is_folder(site.shelf)? || !site.step.is_current(&mut sight, false)? {
            paths.push(site.path.to_owned());
        }
    }
    if paths.is_empty() { Ok(()) } else { Err(UndoError::Changed { paths }) }
}

/// Writes every draft before the first rename, so that a full disk is met with nothing yet changed.
pub(crate) fn run(sites: &[Site<'_>], contents: &Copies) -> Result<()> {
    folders::open(sites)?;
    for site in sites {
        write_draft(site, contents).at(site.path)?;
    }
    let mut sight = Sight::default();
    for site in sites.iter().rev().filter(|site| site.step.old().is_some() && !site.step.replaces()) {
        take_away(site, &mut sight)?;
    }
    let mut sight = Sight::default();
    sites.iter().filter(|site| site.step.after.is_some()).try_for_each(|site| put(site, &mut sight))
}

/// Takes the old files into the store.
pub(crate) fn save_old<'a>(sites: impl IntoIterator<Item = &'a Site<'a>>, copies: &Copies) -> Result<()> {
    let mut files = sites.into_iter().filter(|site| site.step.old().is_some_and(Node::is_file));
    files.try_for_each(|site| copies.adopt(site.path, &site.aside))
}

/// What remains to do after the commit. It can be repeated.
pub(crate) fn tidy(sites: &[Site<'_>]) -> Result<()> {
    folders::open(sites)?;
    sites.iter().filter(|site| site.step.sets_aside()).try_for_each(|site| remove_file(&site.aside))?;
    folders::close(sites, |step| &step.after)
}

fn write_draft(site: &Site<'_>, contents: &Copies) -> io::Result<()> {
    let Some(node) = site.step.made() else { return Ok(()) };
    match &node.shape {
        Shape::File { .. } => copy(&contents.of(site.path), &site.draft)?,
        Shape::Link(target) => symlink(target, &site.draft)?,
        Shape::Folder | Shape::Special => return Ok(()),
    }
    // The owner comes first, as changing it clears set-id bits.
    node.set_owner(&site.draft)?;
    if node.is_file() {
        set_mode(&site.draft, node.mode)?;
    }
    node.set_modified(&site.draft)
}

fn take_away(site: &Site<'_>, sight: &mut Sight) -> Result<()> {
    if !site.step.is_current(sight, true)? {
        return Err(UndoError::changed(site.path));
    }
    // Folders are emptied and not renamed, which overlay file systems refuse.
    let removed =
        if site.step.sets_aside() { fs::rename(site.path, &site.aside) } else { fs::remove_dir(site.path) };
    match removed {
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Err(UndoError::changed(site.path)),
        other => other.at(site.path),
    }
}

fn put(site: &Site<'_>, sight: &mut Sight) -> Result<()> {
    let Site { step, path, .. } = site;
    let is_ready = if step.stays || step.replaces() {
        step.is_current(sight, true)?
    } else {
        sight.can_reach(path)? && sight.metadata(path)?.is_none()
    };
    match &step.after {
        Some(after) if is_ready => write(site, after).at(path),
        _ => Err(UndoError::changed(path)),
    }
}

fn write(site: &Site<'_>, after: &Node) -> io::Result<()> {
    let Site { step, path, draft, aside, .. } = site;
    if step.sets_mode() {
        set_mode(path, if after.is_folder() { after.mode | OPEN } else { after.mode })?;
    }
    if step.sets_time() {
        after.set_modified(path)?;
    }
    if step.replaces() {
        // With a second name for the old file, the path is never empty. Not every file system has them.
        fs::hard_link(path, aside).or_else(|_| fs::rename(path, aside))?;
    }
    match step.made() {
        Some(folder) if folder.is_folder() => folders::create(path, folder),
        Some(_) => fs::rename(draft, path),
        None => Ok(()),
    }
}
