//! The folders that a change names stay writable while it runs, and get their modes last.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use crate::error::{At, Result};
use crate::node::{Node, set_mode};
use crate::sight::Sight;
use crate::site::Site;
use crate::step::Step;

pub(crate) const OPEN: u32 = 0o700;

pub(crate) fn create(path: &Path, folder: &Node) -> io::Result<()> {
    DirBuilder::new().mode(OPEN).create(path)?;
    furnish(path, folder)
}

/// Also completes a folder whose creation was interrupted.
pub(crate) fn furnish(path: &Path, folder: &Node) -> io::Result<()> {
    folder.set_owner(path)?;
    set_mode(path, folder.mode | OPEN)
}

pub(crate) fn open(sites: &[Site<'_>]) -> Result<()> {
    let mut sight = Sight::default();
    for Site { step, path, .. } in sites {
        if let Some(mode) = own_mode(step, &mut sight)?.filter(|mode| mode & OPEN != OPEN) {
            set_mode(path, mode | OPEN).at(path)?;
        }
    }
    Ok(())
}

/// Gives each folder the mode and time of one `side` of its step.
pub(crate) fn close(sites: &[Site<'_>], side: fn(&Step) -> &Option<Node>) -> Result<()> {
    let mut sight = Sight::default();
    for Site { step, path, .. } in sites.iter().rev() {
        let Some(folder) = side(step).as_ref().filter(|node| node.is_folder()) else { continue };
        let Some(mode) = own_mode(step, &mut sight)? else { continue };
        if !step.stays || step.sets_time() {
            // Someone else's folder that a rollback never reached has its time already.
            folder.set_modified(path).or_else(pass_if_denied).at(path)?;
        }
        if mode != folder.mode {
            set_mode(path, folder.mode).at(path)?;
        }
    }
    Ok(())
}

fn pass_if_denied(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::PermissionDenied { Ok(()) } else { Err(error) }
}

/// The mode of the folder at the step's path, unless a person has set another since.
fn own_mode(step: &Step, sight: &mut Sight) -> Result<Option<u32>> {
    let mut folders = step.before.iter().chain(&step.after).filter(|node| node.is_folder()).peekable();
    if folders.peek().is_none() {
        return Ok(None);
    }
    let mode = sight.node(&step.path)?.filter(Node::is_folder).map(|now| now.mode);
    Ok(mode.filter(|mode| folders.any(|folder| (folder.mode | OPEN) & 0o777 == (mode | OPEN) & 0o777)))
}
