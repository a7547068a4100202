//! Ends this process when its time is up. A timer thread would cost a tenth of a hook's whole run.

use std::sync::OnceLock;

static LAST_WORDS: OnceLock<(String, i32)> = OnceLock::new();

/// Prints `message` on standard error and exits with `code`, unless the process has ended within `seconds`.
pub fn exit_after(seconds: u32, message: String, code: i32) {
    LAST_WORDS.get_or_init(|| (message, code));
    // SAFETY: the set is initialised before use, and the handler makes only calls that are safe in one.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGALRM);
        libc::signal(libc::SIGALRM, give_up as extern "C" fn(i32) as libc::sighandler_t);
        libc::sigprocmask(libc::SIG_UNBLOCK, &signals, std::ptr::null_mut());
        libc::alarm(seconds);
    }
}

extern "C" fn give_up(_: i32) {
    if let Some((message, code)) = LAST_WORDS.get() {
        // SAFETY: the message lives for ever, and neither call takes a lock.
        unsafe {
            libc::write(2, message.as_ptr().cast(), message.len());
            libc::_exit(*code)
        }
    }
}
