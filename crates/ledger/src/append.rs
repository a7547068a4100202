//! Adding an entry: the line first, then the head.
//!
//! A kill can leave the head behind the segment but never ahead of it, so a head that is ahead means
//! removal. The new entry always chains to the head, which keeps any such gap in view.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use jiff::Timestamp;
use serde_json::Value;

use crate::entry::Draft;
use crate::error::{InFile, LedgerError};
use crate::folder::{Folder, private_file};
use crate::head::{Head, HeadFile};
use crate::seal::{Purpose, seal};
use crate::{Signer, VERSION, recover};

pub(crate) fn append(
    folder: &Folder,
    segment_bytes: u64,
    signer: &Signer,
    kind: &str,
    bodies: &[&Value],
) -> Result<u64, LedgerError> {
    let head_file = HeadFile::lock_to_write(folder)?;
    let record = head_file.read()?;
    let mut head = match Head::parse(&record, signer, folder)? {
        Some(head) => head,
        None => {
            // Written before any segment, so that a segment without a head is always a fault.
            let head = recover::new_head(folder, signer, record.is_empty())?;
            head_file.write(&head, signer)?;
            head
        }
    };

    let mut segment = open_segment(folder, &mut head, signer)?;
    while head.end >= segment_bytes {
        // The head moves first, so that it always names the only segment that can be torn.
        head = Head { segment: head.segment.saturating_add(1), end: 0, ..head };
        head_file.write(&head, signer)?;
        segment = open_segment(folder, &mut head, signer)?;
    }

    let path = folder.segment(head.segment);
    let mut lines = Vec::new();
    for body in bodies {
        let (seq, at, key_id) = (head.seq + 1, Timestamp::now(), signer.key_id());
        let draft = Draft { v: VERSION, seq, at, prev: &head.hash, kind, body, key_id };
        let (line, hash) = seal(&draft, Purpose::Entry, signer).in_file(&path)?;
        lines.extend(line.into_iter().chain([b'\n']));
        (head.seq, head.hash) = (seq, hash);
    }
    segment.write_all(&lines).in_file(&path)?;
    head.end += lines.len() as u64;
    head_file.write(&head, signer)?;
    Ok(head.seq)
}

/// Opens the head's segment and makes the two agree.
fn open_segment(folder: &Folder, head: &mut Head, signer: &Signer) -> Result<File, LedgerError> {
    let path = folder.segment(head.segment);
    let segment = private_file().append(true).open(&path).in_file(&path)?;
    if !ends_at(&segment, head.end).in_file(&path)? {
        recover::catch_up(folder, &segment, head, signer)?;
    }
    Ok(segment)
}

/// One read shows both that a line ends at `end` and that nothing follows it.
fn ends_at(segment: &File, end: u64) -> io::Result<bool> {
    let mut bytes = [0; 2];
    let length = segment.read_at(&mut bytes, end.saturating_sub(1))?;
    Ok(matches!((end, length, bytes), (0, 0, _) | (1.., 1, [b'\n', _])))
}
