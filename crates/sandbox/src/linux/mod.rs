//! Starts the twin and watches it until nothing in it is left.

mod calls;
mod changes;
mod file_calls;
mod filter;
mod inside;
mod landlock;
mod layout;
mod listener;
mod network;
mod observer;
mod paths;
mod resolver;
mod start;
mod usage;

use std::io::Read;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use self::layout::Layout;
use self::observer::Observer;
use self::start::Started;
use crate::{Ending, Report, Twin, Unavailable};

/// How often memory, disk and processes are measured.
const TICK: Duration = Duration::from_millis(20);
const MAX_OUTPUT: usize = 1 << 20;

pub fn rehearse(twin: &Twin<'_>) -> Result<Report, Unavailable> {
    let layout = Layout::of(twin).map_err(|error| Unavailable {
        cause: format!("cannot lay out the twin: {error}"),
        fix: "check that /proc is mounted",
    })?;
    let started = start::start(twin, &layout)?;
    let mut observer = Observer::new(twin, &layout, &started);
    let mut output = Vec::new();
    let stopped = watch(twin, &started, &mut observer, &mut output);
    let (attempts, mut distortions) = observer.finish();
    let is_full = usage::is_full(&started.stage);
    let Started { init, stage, output: pipe, .. } = started;
    let code = init.end(stopped.is_some());
    pipe.take(MAX_OUTPUT as u64).read_to_end(&mut output).ok();
    output.truncate(MAX_OUTPUT);
    let changes = changes::of(&layout, &stage).unwrap_or_else(|error| {
        distortions.push(format!("its changes could not all be read ({error})"));
        Vec::new()
    });
    distortions.extend(
        code.is_none().then(|| "the twin was killed from outside".to_owned()).filter(|_| stopped.is_none()),
    );
    let ending =
        stopped.or(is_full.then_some(Ending::Capped("disk"))).unwrap_or(Ending::Exited(code.unwrap_or(-1)));
    Ok(Report { ending, attempts, changes, distortions, output, _files: stage })
}

/// Answers the twin's calls until it ends, or says why it must be stopped.
fn watch(
    twin: &Twin<'_>,
    started: &Started,
    observer: &mut Observer<'_>,
    output: &mut Vec<u8>,
) -> Option<Ending> {
    let (deadline, mut next_tick) = (Instant::now() + twin.caps.time, Instant::now() + TICK);
    let (mut is_listening, mut is_printing) = (true, true);
    loop {
        let now = Instant::now();
        if now >= deadline {
            return Some(Ending::OutOfTime);
        }
        if now >= next_tick || observer.has_forked_much() {
            next_tick = now + TICK;
            if let Some(cap) = usage::exceeded(twin.caps, started) {
                return Some(Ending::Capped(cap));
            }
        }
        if let Some(cap) = observer.cap_hit {
            return Some(Ending::Capped(cap));
        }
        // A closed descriptor is always ready, so the ending stands in for it.
        let ended = || PollFd::new(&started.init.pidfd, PollFlags::IN);
        let mut sources = [
            if is_listening { PollFd::new(&started.listener, PollFlags::IN) } else { ended() },
            PollFd::new(&started.resolver, PollFlags::IN),
            if is_printing { PollFd::new(&started.output, PollFlags::IN) } else { ended() },
            ended(),
        ];
        poll(&mut sources, Timespec::try_from(TICK).ok().as_ref()).ok();
        let [calls, queries, printed, ended] = sources.map(|source| source.revents());
        if !ended.is_empty() {
            return None;
        }
        if calls.contains(PollFlags::IN) {
            observer.answer_call(deadline);
        } else {
            is_listening &= calls.is_empty();
        }
        if !queries.is_empty() {
            observer.network.answer_query(&started.resolver);
        }
        if !printed.is_empty() {
            let mut buffer = [0; 1 << 16];
            let count = (&started.output).read(&mut buffer).unwrap_or(0);
            output.extend(buffer.iter().take(count.min(MAX_OUTPUT.saturating_sub(output.len()))));
            is_printing = count > 0;
        }
    }
}
