//! Reading on from where an earlier reader stopped, to copy the ledger elsewhere.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};

use sayso_core::hash;
use serde::{Deserialize, Serialize};

use crate::LedgerError;
use crate::error::{InFile, if_present};
use crate::folder::Folder;

const MAX_LINES: usize = 500;
const ENOUGH_BYTES: usize = 1 << 20;

/// The last line that was read. The default stands before the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    segment: u64,
    offset: u64,
    /// Of the line's text.
    pub hash: Option<String>,
}

/// The next whole lines, and the bookmark of the last. If the marked line is gone, they are the ledger's first.
pub(crate) fn lines_after(folder: &Folder, mark: &Bookmark) -> Result<(Vec<String>, Bookmark), LedgerError> {
    let (mut lines, mut bytes, mut last) = (Vec::new(), 0, mark.clone());
    let mut awaited = mark.hash.as_ref();
    for segment in folder.segments()?.into_iter().filter(|segment| *segment >= mark.segment) {
        let path = folder.segment(segment);
        let Some(file) = if_present(File::open(&path)).in_file(&path)? else { continue };
        let (mut reader, mut line) = (BufReader::new(file), Vec::new());
        let mut offset = reader
            .seek(SeekFrom::Start(if segment == mark.segment { mark.offset } else { 0 }))
            .in_file(&path)?;
        // A line with no end is still being written, or was torn.
        while reader.read_until(b'\n', &mut line).in_file(&path)? > 0
            && line.pop_if(|end| *end == b'\n').is_some()
        {
            let text = String::from_utf8_lossy(&line).into_owned();
            last = Bookmark { segment, offset, hash: Some(hash::of_bytes(text.as_bytes())) };
            (offset, bytes) = (offset + line.len() as u64 + 1, bytes + line.len());
            match awaited.take() {
                Some(hash) if last.hash.as_ref() != Some(hash) => {
                    return lines_after(folder, &Bookmark::default());
                }
                Some(_) => {}
                None => lines.push(text),
            }
            if lines.len() >= MAX_LINES || (bytes >= ENOUGH_BYTES && !lines.is_empty()) {
                return Ok((lines, last));
            }
            line.clear();
        }
    }
    if awaited.is_some() { lines_after(folder, &Bookmark::default()) } else { Ok((lines, last)) }
}
