//! Measures the twin against its caps. A resource limit would fail one call in silence; a measurement is known to have been hit.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};

use super::start::Started;
use crate::Caps;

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
    for process in fs::read_dir(format!("/proc/self/fd/{}/proc", started.root.as_raw_fd()))
        .into_iter()
        .flatten()
        .flatten()
    {
        // The first process shares Sayso's memory.
        if process
            .file_name()
            .to_str()
            .and_then(|name| name.parse::<u32>().ok())
            .is_none_or(|number| number == 1)
        {
            continue;
        }
        let status = fs::read(process.path().join("status")).unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        let field = |name: &str| {
            status
                .lines()
                .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<u64>().ok())
                .unwrap_or(0)
        };
        tasks += field("Threads:");
        kibibytes += field("RssAnon:") + field("RssShmem:") + field("VmSwap:");
    }
    let passed = [
        ("processes", tasks > caps.tasks),
        ("memory", kibibytes * 1024 > caps.memory_bytes),
        ("disk", is_full(&started.stage)),
    ];
    passed.into_iter().find(|(_, is_passed)| *is_passed).map(|(cap, _)| cap)
}
