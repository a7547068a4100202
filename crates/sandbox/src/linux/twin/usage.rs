//! Measures the twin against its caps. A resource limit would fail one call in silence; a measurement is known to have been hit.

use std::os::fd::OwnedFd;

use super::start::Started;
use crate::Caps;
use crate::linux::procfs::{self, Status};

pub fn free_bytes(stage: &OwnedFd) -> u64 {
    rustix::fs::fstatvfs(stage)
        .map_or(0, |space| if space.f_ffree == 0 { 0 } else { space.f_bavail * space.f_frsize })
}

pub fn is_full(stage: &OwnedFd) -> bool {
    free_bytes(stage) == 0
}

/// The cap that the twin is past, if any.
pub fn exceeded(caps: Caps, started: &Started) -> Option<&'static str> {
    let (mut tasks, mut kibibytes) = (0, 0);
    let mount = procfs::path_to(&started.root) + "/proc";
    // The first process shares Sayso's memory.
    for process in procfs::processes(&mount).filter(|process| *process != 1) {
        let status = Status::of(&mount, process);
        let field = |name| status.number(name).unwrap_or(0);
        tasks += field("Threads");
        kibibytes += field("RssAnon") + field("RssShmem") + field("VmSwap");
    }
    let passed = [
        ("processes", tasks > caps.tasks),
        ("memory", kibibytes * 1024 > caps.memory_bytes),
        ("disk", is_full(&started.stage)),
    ];
    passed.into_iter().find(|(_, is_passed)| *is_passed).map(|(cap, _)| cap)
}
