//! Checking the whole ledger in one pass, with one fault for each thing done to it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::entry::{HEAD_LOST, Link, START};
use crate::folder::Folder;
use crate::head::Head;
use crate::signer::KEY_FILE;
use crate::snapshot::{Place, Snapshot};
use crate::{Fault, LedgerError, Problem, Signer};

/// The outcome of [`Ledger::verify`](crate::Ledger::verify). The ledger is intact when `faults` is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Verification {
    /// How many entries have a signature that holds.
    pub entries: u64,
    /// The key that they were checked with, if there is one yet.
    pub public_key: Option<String>,
    /// What is wrong, in the order of the files.
    pub faults: Vec<Fault>,
}

pub(crate) fn verify(state_dir: &Path, folder: &Folder) -> Result<Verification, LedgerError> {
    let snapshot = Snapshot::take(folder)?;
    let is_new = snapshot.head.is_empty() && !snapshot.has_segments;
    let Some(signer) = Signer::load(state_dir)? else {
        let fault = Fault { file: state_dir.join(KEY_FILE), line: 1, problem: Problem::KeyRemoved };
        return Ok(Verification {
            faults: Vec::from_iter((!is_new).then_some(fault)),
            ..Verification::default()
        });
    };
    let head = Head::parse(&snapshot.head, &signer, folder)?;
    let head_place = Place { file: folder.head().into(), line: 1 };

    let mut chain = Chain { hash: START.to_owned(), ..Chain::default() };
    let mut entries = 0;
    for line in snapshot.lines {
        let line = line?;
        match Link::of(&line.text, &signer) {
            Some(link) => {
                entries += 1;
                if head.as_ref().is_some_and(|head| disowns(head, &link)) {
                    chain.report(&line.place, Problem::Replaced { seq: link.seq });
                }
                chain.entry(link, &line.place);
            }
            // Torn by a kill. If the head covers it, it is reported below as removed.
            None if line.unfinished => {}
            None => chain.edited_line(&line.place),
        }
    }
    match &head {
        Some(head) => chain.end(head, &head_place),
        None if is_new => {}
        None if snapshot.head.is_empty() => chain.report(&head_place, Problem::HeadRemoved),
        None => chain.report(&head_place, Problem::HeadEdited),
    }
    Ok(Verification { entries, public_key: Some(signer.public_key()), faults: chain.into_faults() })
}

fn disowns(head: &Head, link: &Link) -> bool {
    head.seq == link.seq && head.hash != link.hash && head.hash != HEAD_LOST
}

#[derive(Default)]
struct Chain {
    /// The highest number so far.
    highest: u64,
    /// The number and hash of the last signed line.
    seq: u64,
    hash: String,
    /// How many edited lines have followed it. Each may have been an entry, which is then not also "removed".
    edited: u64,
    /// Numbers skipped so far, from first to last. They were removed unless they turn up later.
    gaps: BTreeMap<u64, (u64, Place)>,
    faults: Vec<Fault>,
}

impl Chain {
    fn report(&mut self, place: &Place, problem: Problem) {
        self.faults.push(Fault { file: place.file.to_path_buf(), line: place.line, problem });
    }

    fn edited_line(&mut self, place: &Place) {
        match self.faults.last_mut() {
            Some(Fault { problem: Problem::Edited { lines }, .. }) if self.edited > 0 => *lines += 1,
            _ => self.report(place, Problem::Edited { lines: 1 }),
        }
        self.edited += 1;
    }

    fn entry(&mut self, link: Link, place: &Place) {
        let before = link.seq.saturating_sub(1);
        if link.prev == HEAD_LOST {
            self.report(place, Problem::HeadLost { after: before });
        } else if before == self.seq && link.prev != self.hash {
            self.report(place, Problem::Replaced { seq: before });
        }
        if link.seq > self.highest {
            self.expect_up_to(before, place);
            self.highest = link.seq;
        } else {
            self.fill_gap(link.seq);
            // A block that moved together is one fault.
            if before != self.seq {
                self.report(place, Problem::Reordered { seq: link.seq, after: self.highest });
            }
        }
        (self.seq, self.hash, self.edited) = (link.seq, link.hash, 0);
    }

    fn end(&mut self, head: &Head, place: &Place) {
        self.expect_up_to(head.seq, place);
        if head.hash == HEAD_LOST && head.seq >= self.highest {
            self.report(place, Problem::HeadLost { after: head.seq });
        }
    }

    fn expect_up_to(&mut self, last: u64, place: &Place) {
        if last > self.highest + self.edited {
            self.gaps.insert(self.highest + 1, (last, place.clone()));
        }
    }

    fn fill_gap(&mut self, seq: u64) {
        let gap = self.gaps.range(..=seq).next_back().filter(|(_, (last, _))| seq <= *last);
        let Some((first, (last, place))) = gap.map(|(first, rest)| (*first, rest.clone())) else { return };
        self.gaps.remove(&first);
        if first < seq {
            self.gaps.insert(first, (seq - 1, place.clone()));
        }
        if seq < last {
            self.gaps.insert(seq + 1, (last, place));
        }
    }

    fn into_faults(mut self) -> Vec<Fault> {
        for (first, (last, place)) in std::mem::take(&mut self.gaps) {
            self.report(&place, Problem::Removed { first, last });
        }
        self.faults.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.faults
    }
}
