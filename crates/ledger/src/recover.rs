//! What an append does when the files are not as the last one left them.
//!
//! It mends what a kill explains. It leaves all else for `verify` to find, and still records the new entry.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};

use crate::entry::{HEAD_LOST, Link, START};
use crate::error::{InFile, LedgerError};
use crate::folder::{Folder, private_file, unfinished_line};
use crate::head::Head;
use crate::{Signer, VERSION};

/// The head of a new ledger, or one that numbers on from the last entry and says that the old head was lost.
pub(crate) fn new_head(folder: &Folder, signer: &Signer, was_empty: bool) -> Result<Head, LedgerError> {
    let segments = folder.segments()?;
    let hash = if was_empty && segments.is_empty() { START } else { HEAD_LOST };
    let segment = segments.last().copied().unwrap_or(1);
    let mut seq = 0;
    for &number in segments.iter().rev() {
        let path = folder.segment(number);
        seq = File::open(&path).and_then(|file| last_seq(file, signer)).in_file(&path)?;
        if seq > 0 {
            break;
        }
    }
    Ok(Head { v: VERSION, seq, hash: hash.to_owned(), segment, end: 0 })
}

fn last_seq(segment: File, signer: &Signer) -> io::Result<u64> {
    let lines = BufReader::new(segment).split(b'\n').collect::<io::Result<Vec<_>>>()?;
    Ok(lines.iter().rev().find_map(|line| Link::of(line, signer)).map_or(0, |link| link.seq))
}

/// Takes in entries whose writer died before moving the head, and leaves `segment` ending in a whole line.
pub(crate) fn catch_up(
    folder: &Folder,
    mut segment: &File,
    head: &mut Head,
    signer: &Signer,
) -> Result<(), LedgerError> {
    let path = folder.segment(head.segment);
    let (whole, unfinished) = unfinished_line(segment).in_file(&path)?;
    if !unfinished.is_empty() {
        // A kill cannot tear what the head already covers, so such a stump stays as evidence.
        if whole < head.end || Link::of(&unfinished, signer).is_some() {
            segment.write_all(b"\n").in_file(&path)?;
        } else {
            set_aside(folder, unfinished)?;
            segment.set_len(whole).in_file(&path)?;
        }
    }
    follow_chain(segment, head, signer).in_file(&path)
}

fn set_aside(folder: &Folder, mut torn: Vec<u8>) -> Result<(), LedgerError> {
    let path = folder.torn();
    torn.push(b'\n');
    private_file().append(true).open(&path).and_then(|mut file| file.write_all(&torn)).in_file(&path)
}

fn follow_chain(mut segment: &File, head: &mut Head, signer: &Signer) -> io::Result<()> {
    segment.seek(SeekFrom::Start(head.end))?;
    for line in BufReader::new(segment).split(b'\n') {
        let line = line?;
        // Comparing first spares a signature for each line of a segment that is read from its start.
        let follows = serde_json::from_slice(&line)
            .is_ok_and(|next: Link| next.seq == head.seq + 1 && next.prev == head.hash);
        if follows && let Some(link) = Link::of(&line, signer) {
            (head.seq, head.hash) = (link.seq, link.hash);
        }
    }
    head.end = segment.metadata()?.len();
    Ok(())
}
