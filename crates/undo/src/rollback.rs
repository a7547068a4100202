//! Taking back steps that were never committed. Every part can be repeated after a kill.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::disk::remove_file;
use crate::error::{At, Result};
use crate::folders;
use crate::node::{Node, set_mode};
use crate::sight::Sight;
use crate::site::Site;

/// What a rollback could not take back, because someone has changed it since.
#[derive(Default)]
pub(crate) struct Left<'a> {
    pub paths: Vec<PathBuf>,
    /// The sites whose old file is still aside.
    pub stranded: Vec<&'a Site<'a>>,
}

pub(crate) fn run<'a>(sites: &'a [Site<'a>]) -> Result<Left<'a>> {
    let mut left = Left::default();
    folders::open(sites)?;
    let mut sight = Sight::default();
    for site in sites.iter().rev() {
        if !unmake(site, &mut sight)? {
            left.paths.push(site.path.to_owned());
        }
    }
    let mut sight = Sight::default();
    for site in sites {
        if let Some((before, after)) = site.step.adjusted() {
            readjust(site, before, after, &mut sight)?;
        } else if site.step.sets_aside() && !put_back(site, &mut sight)? {
            left.paths.push(site.path.to_owned());
            left.stranded.push(site);
        } else if let Some(folder) = site.step.old().filter(|old| old.is_folder()) {
            remake(site, folder, &mut sight)?;
        }
    }
    left.paths.sort();
    left.paths.dedup();
    Ok(left)
}

/// Removes the temporary files, once the stranded ones are safe.
pub(crate) fn tidy(sites: &[Site<'_>]) -> Result<()> {
    let mut sight = Sight::default();
    for name in sites.iter().flat_map(|site| [&site.draft, &site.aside]) {
        // A read-only file system refuses even to remove what is not there.
        if sight.metadata(name)?.is_some() {
            remove_file(name)?;
        }
    }
    folders::close(sites, |step| &step.before)
}

/// Removes what the step created. False if that has been edited or filled since.
fn unmake(site: &Site<'_>, sight: &mut Sight) -> Result<bool> {
    let Site { step, path, draft, .. } = site;
    let Some(made) = step.made().filter(|_| !step.replaces()) else { return Ok(true) };
    let Some(now) = sight.node(path)? else { return Ok(true) };
    if now.is_folder() != made.is_folder() || step.has_draft() && sight.metadata(draft)?.is_some() {
        return Ok(true);
    }
    if made.is_folder() {
        return match fs::remove_dir(path) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(false),
            other => other.map(|()| true).at(path),
        };
    }
    let is_ours = now.hashed(path).has_content_of(made);
    if is_ours {
        remove_file(path)?;
    }
    Ok(is_ours)
}

/// Returns the old file to its path. False if someone else's is there.
fn put_back(site: &Site<'_>, sight: &mut Sight) -> Result<bool> {
    let Site { step, path, aside, .. } = site;
    let Some((_, old)) = sight.stamped(aside)? else { return Ok(true) };
    let is_free = match sight.stamped(path)? {
        // Linked aside, but not yet replaced.
        Some((_, now)) if now.inode == old.inode => return Ok(true),
        Some((now, _)) => {
            step.replaces() && step.made().is_some_and(|made| now.hashed(path).has_content_of(made))
        }
        None => sight.can_reach(path)?,
    };
    if is_free {
        fs::rename(aside, path).at(path)?;
    }
    Ok(is_free)
}

fn remake(site: &Site<'_>, folder: &Node, sight: &mut Sight) -> Result<()> {
    let path = site.path;
    match sight.node(path)? {
        None if sight.can_reach(path)? => folders::create(path, folder).at(path),
        // The mode of a folder whose making was interrupted.
        Some(now) if now.is_folder() && now.mode & 0o777 == folders::OPEN && now.mode != folder.mode => {
            folders::furnish(path, folder).at(path)
        }
        _ => Ok(()),
    }
}

/// Folders get theirs when they are closed.
fn readjust(site: &Site<'_>, before: &Node, after: &Node, sight: &mut Sight) -> Result<()> {
    let Site { step, path, .. } = site;
    let Some((now, stamp)) = sight.stamped(path)? else { return Ok(()) };
    if now.is_folder() || step.stamp.is_none_or(|planned| planned.inode != stamp.inode) {
        return Ok(());
    }
    if step.sets_mode() && now.mode == after.mode && !now.is_link() {
        set_mode(path, before.mode).at(path)?;
    }
    if step.sets_time() && now.modified == after.modified {
        before.set_modified(path).at(path)?;
    }
    Ok(())
}
