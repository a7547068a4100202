//! What `/proc` says about a process.

use std::os::fd::AsRawFd;
use std::{fs, io};

/// A process's `status` file, which is empty once the process has gone.
pub struct Status(String);

impl Status {
    /// `mount` is where the `/proc` that numbers the process lies.
    pub fn of(mount: &str, process: u32) -> Self {
        // The kernel cuts a long name short, even in the middle of a character.
        let bytes = fs::read(format!("{mount}/{process}/status")).unwrap_or_default();
        Self(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn number(&self, field: &str) -> Option<u64> {
        let value = self.0.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
        value.split_whitespace().next()?.parse().ok()
    }
}

pub fn processes(mount: &str) -> impl Iterator<Item = u32> {
    fs::read_dir(mount)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn process_of(thread: u32) -> Option<u32> {
    Status::of("/proc", thread).number("Tgid")?.try_into().ok()
}

pub fn parent_of(process: u32) -> Option<u32> {
    Status::of("/proc", process).number("PPid")?.try_into().ok()
}

pub fn link_of(thread: u32, name: &str) -> io::Result<String> {
    Ok(fs::read_link(format!("/proc/{thread}/{name}"))?.to_string_lossy().into_owned())
}

/// A path that leads to what one of this process's descriptors holds.
pub fn path_to(descriptor: &impl AsRawFd) -> String {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd())
}

#[cfg(test)]
mod tests {
    use rustix::thread::{gettid, set_name};

    #[test]
    fn a_thread_whose_name_is_not_utf8_has_a_process() {
        let found = std::thread::spawn(|| {
            set_name(c"éééééééé").unwrap();
            super::process_of(gettid().as_raw_pid() as u32)
        });
        assert_eq!(found.join().unwrap(), Some(std::process::id()));
    }
}
