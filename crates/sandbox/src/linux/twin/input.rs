//! The twin's input: none, a copy of Sayso's own, or a decoy that shows whether the command wants any.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{self, FileType};
use rustix::pipe::{self, SpliceFlags};

use super::terminal;

/// What a pipe takes without waiting.
const MAX_INPUT: usize = 1 << 16;
const EMPTY_LINES: &[u8] = b"\n\n";
/// The end of a terminal's input, for each of several readers.
const ENDS: &[u8] = b"\x04\x04\x04\x04";

pub struct Input {
    /// The twin's end.
    pub stream: OwnedFd,
    pub decoy: Option<Decoy>,
}

/// An input that holds empty lines in place of the real one's.
pub struct Decoy {
    stream: OwnedFd,
    /// Keeps a terminal open.
    _outer: Option<OwnedFd>,
}

impl Decoy {
    pub fn was_read(&self) -> bool {
        rustix::io::ioctl_fionread(&self.stream) != Ok(EMPTY_LINES.len() as u64)
    }
}

impl Input {
    pub fn none() -> io::Result<Self> {
        Ok(Self { stream: File::open("/dev/null")?.into(), decoy: None })
    }

    pub fn decoy() -> io::Result<Self> {
        let (reader, mut writer) = io::pipe()?;
        writer.write_all(EMPTY_LINES)?;
        Self::decoy_of(reader.into(), None)
    }

    /// The real input where all of it is at hand, without consuming it, and otherwise a decoy.
    pub fn like_own() -> io::Result<Self> {
        if io::stdin().is_terminal() {
            let (outer, inner) = terminal::open()?;
            rustix::io::write(&outer, &[EMPTY_LINES, ENDS].concat())?;
            // The terminal takes its input in the background.
            poll(&mut [PollFd::new(&inner, PollFlags::IN)], Some(&Timespec { tv_sec: 1, tv_nsec: 0 }))?;
            return Self::decoy_of(inner, Some(outer));
        }
        if crate::has_no_input() {
            return Self::none();
        }
        copy_of_own()?.map_or_else(Self::decoy, |stream| Ok(Self { stream, decoy: None }))
    }

    fn decoy_of(stream: OwnedFd, outer: Option<OwnedFd>) -> io::Result<Self> {
        Ok(Self { stream: stream.try_clone()?, decoy: Some(Decoy { stream, _outer: outer }) })
    }
}

/// `None` if there is too much, or more may come.
fn copy_of_own() -> io::Result<Option<OwnedFd>> {
    let own = io::stdin();
    let (reader, mut writer) = io::pipe()?;
    let mut ready = [PollFd::new(&own, PollFlags::IN)];
    poll(&mut ready, Some(&Timespec::default()))?;
    let has_ended = ready.iter().all(|source| source.revents().contains(PollFlags::HUP));
    let found = fs::fstat(&own)?;
    let waiting = rustix::io::ioctl_fionread(&own).map_or(usize::MAX, |count| count as usize);
    let is_copied = match FileType::from_raw_mode(found.st_mode) {
        _ if waiting > MAX_INPUT => false,
        FileType::Fifo if has_ended => {
            waiting == 0 || pipe::tee(&own, &writer, waiting, SpliceFlags::NONBLOCK)? == waiting
        }
        FileType::RegularFile if found.st_size > 0 => {
            let mut bytes = vec![0; waiting];
            rustix::io::pread(&own, &mut bytes, fs::tell(&own)?)?;
            writer.write_all(&bytes)?;
            true
        }
        _ => false,
    };
    Ok(is_copied.then(|| reader.into()))
}
