//! The ledger as it stood at one moment, read without holding up those who append.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Split, Take};
use std::path::Path;
use std::sync::Arc;
use std::vec;

use crate::error::{InFile, LedgerError};
use crate::folder::{Folder, unfinished_line};
use crate::head::HeadFile;

pub(crate) struct Snapshot {
    /// The head's record: empty if there is none.
    pub head: Vec<u8>,
    pub has_segments: bool,
    pub lines: Lines,
}

#[derive(Clone)]
pub(crate) struct Place {
    pub file: Arc<Path>,
    pub line: u64,
}

pub(crate) struct Line {
    pub place: Place,
    pub text: Vec<u8>,
    /// The ledger's very last line, when it has no newline.
    pub unfinished: bool,
}

impl Snapshot {
    pub fn take(folder: &Folder) -> Result<Self, LedgerError> {
        // Listed before looking for the head, or a first append in between would seem to have lost it.
        let mut segments = folder.segments()?;
        let lock = HeadFile::lock_to_read(folder)?;
        let mut head = Vec::new();
        if let Some(lock) = &lock {
            head = lock.read()?;
            segments = folder.segments()?;
        }
        // Whole lines never change, but the next append may replace an unfinished one: copy it under the lock.
        let (last_length, unfinished) = match segments.last().map(|&last| folder.segment(last)) {
            Some(path) => File::open(&path).and_then(|file| unfinished_line(&file)).in_file(&path)?,
            None => (0, Vec::new()),
        };
        let has_segments = !segments.is_empty();
        let lines = Lines {
            place: Place { file: folder.head().into(), line: 0 },
            folder: folder.clone(),
            segments: segments.into_iter(),
            reader: None,
            last_length,
            unfinished: Some(unfinished).filter(|text| !text.is_empty()),
        };
        Ok(Self { head, has_segments, lines })
    }
}

/// Every line of every segment. A segment that cannot be read is one `Err`.
pub(crate) struct Lines {
    folder: Folder,
    segments: vec::IntoIter<u64>,
    reader: Option<Split<BufReader<Take<File>>>>,
    place: Place,
    last_length: u64,
    unfinished: Option<Vec<u8>>,
}

impl Lines {
    fn open(&mut self, segment: u64) -> Result<(), LedgerError> {
        self.place = Place { file: self.folder.segment(segment).into(), line: 0 };
        let length = if self.segments.len() == 0 { self.last_length } else { u64::MAX };
        let file = File::open(&self.place.file).in_file(&self.place.file)?;
        self.reader = Some(BufReader::with_capacity(1 << 16, file.take(length)).split(b'\n'));
        Ok(())
    }

    fn line(&mut self, text: Vec<u8>, unfinished: bool) -> Line {
        self.place.line += 1;
        Line { place: self.place.clone(), text, unfinished }
    }
}

impl Iterator for Lines {
    type Item = Result<Line, LedgerError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.reader.as_mut().and_then(Iterator::next) {
                Some(Ok(text)) => return Some(Ok(self.line(text, false))),
                Some(Err(cause)) => {
                    self.reader = None;
                    return Some(Err(cause).in_file(&self.place.file));
                }
                None => self.reader = None,
            }
            let Some(segment) = self.segments.next() else {
                return self.unfinished.take().map(|text| Ok(self.line(text, true)));
            };
            if let Err(error) = self.open(segment) {
                return Some(Err(error));
            }
        }
    }
}
