//! Starts the twin and watches it until nothing in it is left.

mod changes;
mod file_calls;
mod hard_links;
mod input;
mod inside;
mod layout;
mod network;
mod observer;
mod start;
mod streams;
mod terminal;
mod usage;

use std::time::{Duration, Instant, SystemTime};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use self::layout::Layout;
use self::observer::Observer;
use self::start::Started;
use self::streams::Streams;
use crate::{Ending, Report, Twin, Unavailable};

/// How often memory, disk and processes are measured.
const TICK: Duration = Duration::from_millis(20);

pub fn rehearse(twin: &Twin<'_>) -> Result<Report, Unavailable> {
    let layout = Layout::of(twin).map_err(|error| Unavailable {
        cause: format!("cannot lay out the twin: {error}"),
        fix: "check that /proc is mounted",
    })?;
    let began = SystemTime::now();
    let (mut streams, inner) =
        Streams::new(twin.has_own_streams, twin.has_decoy_input).map_err(|error| Unavailable {
            cause: format!("cannot make the twin's streams: {error}"),
            fix: "raise the limit on open files",
        })?;
    let started = start::start(twin, &layout, inner)?;
    let mut observer = Observer::new(twin, &layout, &started);
    let stopped = watch(twin, &started, &mut observer, &mut streams);
    let wants_terminal =
        observer.wants_terminal && twin.has_own_streams && std::fs::File::open("/dev/tty").is_ok();
    let (attempts, mut distortions) = observer.finish();
    let is_full = usage::is_full(&started.stage);
    let Started { init, stage, .. } = started;
    let code = init.end(stopped.is_some());
    let wants_person = wants_terminal || streams.lacked_input();
    let output = streams.finish();
    let (changes, touched) = changes::of(&layout, &stage).unwrap_or_else(|error| {
        distortions.push(format!("its changes could not all be read ({error})"));
        Default::default()
    });
    distortions.extend(
        code.is_none().then(|| "the twin was killed from outside".to_owned()).filter(|_| stopped.is_none()),
    );
    let ending =
        stopped.or(is_full.then_some(Ending::Capped("disk"))).unwrap_or(Ending::Exited(code.unwrap_or(-1)));
    Ok(Report { began, ending, attempts, changes, touched, distortions, wants_person, output, _files: stage })
}

/// Answers the twin's calls until it ends, or says why it must be stopped.
fn watch(
    twin: &Twin<'_>,
    started: &Started,
    observer: &mut Observer<'_>,
    streams: &mut Streams,
) -> Option<Ending> {
    let (deadline, mut next_tick) = (Instant::now() + twin.caps.time, Instant::now() + TICK);
    let mut is_listening = true;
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
        let [first, second] = streams
            .sources()
            .map(|source| source.map_or_else(ended, |source| PollFd::new(source, PollFlags::IN)));
        let mut sources = [
            if is_listening { PollFd::new(&started.listener, PollFlags::IN) } else { ended() },
            PollFd::new(&started.resolver, PollFlags::IN),
            first,
            second,
            ended(),
        ];
        poll(&mut sources, Timespec::try_from(TICK).ok().as_ref()).ok();
        let [calls, queries, first, second, ended] = sources.map(|source| source.revents());
        if !ended.is_empty() {
            return None;
        }
        if calls.contains(PollFlags::IN) {
            observer.answer_call(deadline);
        } else {
            is_listening &= calls.is_empty();
        }
        if !queries.is_empty() {
            observer.network.looked_up.answer_query(&started.resolver);
        }
        if !(first | second).is_empty() {
            streams.collect();
        }
    }
}
