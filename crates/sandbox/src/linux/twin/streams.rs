//! The twin's streams. They can imitate Sayso's own, so that what it printed can stand for a real run's.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::os::fd::OwnedFd;

use rustix::fs::{self, MemfdFlags};
use rustix::pipe;

use super::input::{Decoy, Input};
use super::terminal;
use crate::Output;

const MAX_OUTPUT: usize = 16 << 20;
const MAX_SHELL_STATE: u64 = 4 << 20;

pub struct Streams {
    sources: [Option<File>; 2],
    decoy: Option<Decoy>,
    shell_state: File,
    output: Output,
}

impl Streams {
    /// Also gives the twin's ends: the standard three, then `SHELL_STATE`.
    pub fn new(like_own: bool, has_decoy: bool) -> io::Result<(Self, [OwnedFd; 4])> {
        let Input { stream, decoy } = match (like_own, has_decoy) {
            (true, _) => Input::like_own()?,
            (false, true) => Input::decoy()?,
            (false, false) => Input::none()?,
        };
        let (first, inner_first) = channel(like_own && io::stdout().is_terminal())?;
        // One channel keeps the exact order.
        let (second, inner_second) = if !like_own || crate::has_one_output() {
            (None, inner_first.try_clone()?)
        } else {
            channel(io::stderr().is_terminal()).map(|(outer, inner)| (Some(outer), inner))?
        };
        let shell_state = fs::memfd_create("shell-state", MemfdFlags::CLOEXEC)?;
        let inner = [stream, inner_first, inner_second, shell_state.try_clone()?];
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
        self.decoy.as_ref().is_some_and(Decoy::was_read)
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
    let (outer, inner) =
        if is_terminal { terminal::open()? } else { pipe::pipe_with(pipe::PipeFlags::CLOEXEC)? };
    rustix::io::ioctl_fionbio(&outer, true)?;
    Ok((outer.into(), inner))
}
