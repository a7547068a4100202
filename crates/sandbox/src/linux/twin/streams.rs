//! The twin's input and output. They can imitate Sayso's own, so that what it printed can stand for a real run's.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{self, FileType, MemfdFlags};
use rustix::pipe::{self, SpliceFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, OptionalActions, OutputModes};

use crate::Output;

const MAX_OUTPUT: usize = 16 << 20;
const MAX_SHELL_STATE: u64 = 4 << 20;
/// What a pipe takes without waiting.
const MAX_INPUT: usize = 1 << 16;

pub struct Streams {
    sources: [Option<File>; 2],
    /// An input that holds empty lines in place of the real one's, and what keeps it open.
    decoy: Option<(OwnedFd, Option<OwnedFd>)>,
    shell_state: File,
    output: Output,
}

impl Streams {
    /// Also gives the twin's ends: the standard three, then `SHELL_STATE`.
    pub fn new(like_own: bool, has_decoy: bool) -> io::Result<(Self, [OwnedFd; 4])> {
        let (input, decoy) = match (like_own, has_decoy) {
            (true, _) => input_like_own()?,
            (false, true) => decoy_input()?,
            (false, false) => (File::open("/dev/null")?.into(), None),
        };
        let (first, inner_first) = channel(like_own && io::stdout().is_terminal())?;

        // One channel keeps the exact order.
        let (second, inner_second) = if !like_own || crate::has_one_output() {
            (None, inner_first.try_clone()?)
        } else {
            channel(io::stderr().is_terminal()).map(|(outer, inner)| (Some(outer), inner))?
        };
        let shell_state = fs::memfd_create("shell-state", MemfdFlags::CLOEXEC)?;
        let inner = [input, inner_first, inner_second, shell_state.try_clone()?];
        Ok((
            Self {
                sources: [Some(first), second],
                decoy,
                shell_state: shell_state.into(),
                output: Output::default(),
            },
            inner,
        ))
    }

    pub fn sources(&self) -> [Option<&File>; 2] {
        self.sources.each_ref().map(Option::as_ref)
    }

    /// Takes what has been printed, and says whether there was any.
    pub fn collect(&mut self) -> bool {
        let (mut buffer, mut has_read, output) = ([0; 1 << 16], false, &mut self.output);
        for (source, number) in self.sources.iter_mut().zip([1, 2]) {
            match source.as_mut().map(|source| source.read(&mut buffer)) {
                Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
                Some(Ok(count @ 1..)) => {
                    let kept = count.min(MAX_OUTPUT - output.bytes.len());
                    output.bytes.extend(buffer.iter().take(kept));
                    match output.stretches.last_mut() {
                        Some((last, length)) if *last == number || kept == 0 => *length += kept,
                        _ => output.stretches.push((number, kept)),
                    }
                    (output.is_cut, has_read) = (output.is_cut || kept < count, true);
                }
                _ => *source = None,
            }
        }
        has_read
    }

    /// Whether the command read input that only the real run could have.
    pub fn lacked_input(&self) -> bool {
        self.decoy.as_ref().is_some_and(|(input, _)| rustix::io::ioctl_fionread(input).unwrap_or(0) != 2)
    }

    pub fn finish(mut self) -> Output {
        while self.collect() {}
        self.shell_state
            .rewind()
            .and_then(|()| self.shell_state.take(MAX_SHELL_STATE).read_to_end(&mut self.output.shell_state))
            .ok();
        self.output
    }
}

/// Sayso's end, which never waits, and the twin's.
fn channel(is_terminal: bool) -> io::Result<(File, OwnedFd)> {
    let (outer, inner) = if is_terminal { terminal()? } else { pipe::pipe_with(pipe::PipeFlags::CLOEXEC)? };
    rustix::io::ioctl_fionbio(&outer, true)?;
    Ok((outer.into(), inner))
}

/// A terminal of the real one's size that passes bytes unchanged.
fn terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let outer = pty::openpt(flags)?;
    pty::unlockpt(&outer)?;
    let inner = pty::ioctl_tiocgptpeer(&outer, flags)?;
    let mut modes = termios::tcgetattr(&inner)?;
    modes.output_modes -= OutputModes::OPOST;
    modes.local_modes -= LocalModes::ECHO;
    termios::tcsetattr(&inner, OptionalActions::Now, &modes)?;
    termios::tcgetwinsize(io::stdout()).and_then(|size| termios::tcsetwinsize(&inner, size)).ok();
    Ok((outer, inner))
}

type Input = (OwnedFd, Option<(OwnedFd, Option<OwnedFd>)>);

/// The real input where all of it is at hand, without consuming it, and otherwise a decoy.
fn input_like_own() -> io::Result<Input> {
    let own = io::stdin();
    if own.is_terminal() {
        let (outer, inner) = terminal()?;
        // Two empty lines, then the end of input for each of several readers.
        rustix::io::write(&outer, b"\n\n\x04\x04\x04\x04")?;
        // The terminal takes its input in the background.
        poll(&mut [PollFd::new(&inner, PollFlags::IN)], Some(&Timespec { tv_sec: 1, tv_nsec: 0 }))?;
        return Ok((inner.try_clone()?, Some((inner, Some(outer)))));
    }
    if crate::has_no_input() {
        return Ok((File::open("/dev/null")?.into(), None));
    }
    let (reader, mut writer) = io::pipe()?;
    let mut ready = [PollFd::new(&own, PollFlags::IN)];
    poll(&mut ready, Some(&Timespec::default()))?;
    let has_ended = ready.iter().all(|source| source.revents().contains(PollFlags::HUP));
    let (found, waiting) =
        (fs::fstat(&own)?, rustix::io::ioctl_fionread(&own).map_or(usize::MAX, |count| count as usize));
    match FileType::from_raw_mode(found.st_mode) {
        FileType::Fifo
            if has_ended
                && waiting <= MAX_INPUT
                && (waiting == 0 || pipe::tee(&own, &writer, waiting, SpliceFlags::NONBLOCK)? == waiting) =>
        {
            return Ok((reader.into(), None));
        }
        FileType::RegularFile if waiting <= MAX_INPUT && found.st_size > 0 => {
            let mut bytes = vec![0; waiting];
            rustix::io::pread(&own, &mut bytes, fs::tell(&own)?)?;
            return writer.write_all(&bytes).map(|()| (reader.into(), None));
        }
        _ => {}
    }
    decoy_input()
}

fn decoy_input() -> io::Result<Input> {
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(b"\n\n")?;
    Ok((reader.try_clone()?.into(), Some((reader.into(), None))))
}
