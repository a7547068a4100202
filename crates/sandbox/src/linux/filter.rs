//! The seccomp programs that send the calls of interest to Sayso.

use std::os::fd::{FromRawFd, OwnedFd};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W,
    sock_filter,
};

use super::calls::{self, Call};
use super::system::{CONTROL, checked};

pub const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
/// Numbers from here up belong to the x32 interface.
const FOREIGN_NUMBERS: u32 = 0x4000_0000;

const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;
const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;

pub struct Filter(Vec<sock_filter>);

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn argument(position: u32) -> sock_filter {
    load(16 + 8 * position)
}

fn answer(action: u32) -> sock_filter {
    statement(BPF_RET | BPF_K, action)
}

/// Runs `then`, which must answer, if the loaded value passes the test.
fn when(test: u32, value: u32, then: Vec<sock_filter>) -> Vec<sock_filter> {
    [vec![sock_filter { jf: then.len() as u8, ..statement(BPF_JMP | test | BPF_K, value) }], then].concat()
}

fn choose(loaded: Vec<sock_filter>, values: &[i32], then: u32, otherwise: u32) -> Vec<sock_filter> {
    let tests = values.iter().flat_map(|value| when(BPF_JEQ, *value as u32, vec![answer(then)]));
    loaded.into_iter().chain(tests).chain([answer(otherwise)]).collect()
}

fn call(number: i64, then: Vec<sock_filter>) -> Vec<sock_filter> {
    when(BPF_JEQ, number as u32, then)
}

const fn fail(error: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | error as u32
}

/// Gives `foreign` for another architecture's calls, and leaves the call's number loaded.
fn opening(foreign: u32) -> Vec<sock_filter> {
    let same = sock_filter { jt: 1, ..statement(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE) };
    let mut program = vec![load(ARCH), same, answer(foreign), load(NUMBER)];
    program.extend(when(BPF_JGE, FOREIGN_NUMBERS, vec![answer(foreign)]));
    program
        .extend(calls::ABSENT.into_iter().flat_map(|number| call(number, vec![answer(fail(libc::ENOSYS))])));
    program
}

fn socket_kind() -> Vec<sock_filter> {
    vec![argument(1), statement(BPF_ALU | BPF_AND | BPF_K, 0xf)]
}

impl Filter {
    /// Without a network of its own, a command gets no socket that Landlock cannot hold.
    pub fn for_door(is_watched: bool, has_own_network: bool, reports_looks: bool) -> Self {
        let refuse = if is_watched { NOTIFY } else { fail(libc::EPERM) };
        let mut program = opening(refuse);
        let internet = if has_own_network {
            vec![answer(ALLOW)]
        } else {
            let tcp = choose(vec![argument(2)], &[0, libc::IPPROTO_TCP], ALLOW, refuse);
            [socket_kind(), when(BPF_JEQ, libc::SOCK_STREAM as u32, tcp), vec![answer(refuse)]].concat()
        };
        let families = [
            vec![argument(0)],
            when(BPF_JEQ, libc::AF_INET as u32, internet.clone()),
            when(BPF_JEQ, libc::AF_INET6 as u32, internet),
        ];
        program.extend(call(
            libc::SYS_socket,
            choose(families.concat(), &[libc::AF_UNIX, libc::AF_NETLINK], ALLOW, refuse),
        ));
        // These would type into the shell that waits on the same terminal.
        program.extend(call(
            libc::SYS_ioctl,
            choose(vec![argument(1)], &[libc::TIOCSTI as i32, libc::TIOCLINUX as i32], refuse, ALLOW),
        ));
        // TCP Fast Open connects without the call that Landlock checks.
        let sends = [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)];
        for (number, flags) in sends.into_iter().filter(|_| !has_own_network) {
            let opens = when(BPF_JSET, libc::MSG_FASTOPEN as u32, vec![answer(fail(libc::EOPNOTSUPP))]);
            program.extend(call(number, [vec![argument(flags)], opens, vec![answer(ALLOW)]].concat()));
        }
        let watched = calls::all()
            .chain(calls::LOOKS.iter().filter(|_| reports_looks && has_own_network))
            .filter(|(number, kind)| {
                is_watched
                    && match kind {
                        Call::Socket | Call::SendMessage | Call::Fork | Call::AlterOpen => false,
                        _ => ![libc::SYS_sendto, libc::SYS_pidfd_open].contains(number),
                    }
            });
        program.extend(notify_on(watched.map(|(number, _)| *number).collect()));
        Self(program)
    }

    pub fn for_twin(fakes_sockets: bool) -> Self {
        let mut program = opening(NOTIFY);
        let confined = [
            libc::AF_INET,
            libc::AF_INET6,
            libc::AF_NETLINK,
            if fakes_sockets { libc::AF_INET } else { libc::AF_UNIX },
        ];
        program.extend(call(libc::SYS_socket, choose(vec![argument(0)], &confined, ALLOW, NOTIFY)));
        program.extend(call(libc::SYS_sendto, choose(vec![argument(5)], &[0], ALLOW, NOTIFY)));
        program.extend(call(libc::SYS_sendmsg, choose(vec![argument(0)], &[CONTROL], ALLOW, NOTIFY)));
        program
            .extend(call(libc::SYS_rt_sigaction, choose(vec![argument(0)], &[libc::SIGCHLD], NOTIFY, ALLOW)));
        if fakes_sockets {
            // Half of a datagram pair can still send to any path.
            program.extend(call(
                libc::SYS_socketpair,
                choose(socket_kind(), &[libc::SOCK_STREAM, libc::SOCK_SEQPACKET], ALLOW, NOTIFY),
            ));
        }
        program.extend(notify_on(calls::all().map(|(number, _)| *number).collect()));
        Self(program)
    }

    /// Installs a program that sends Sayso nothing.
    pub fn install_unwatched(&self) -> rustix::io::Result<()> {
        self.install_with(0).map(drop)
    }

    fn install_with(&self, flags: libc::c_ulong) -> rustix::io::Result<i64> {
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // SAFETY: the kernel only reads the program.
        checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })
    }

    /// Gives the listener.
    pub fn install(&self) -> rustix::io::Result<OwnedFd> {
        // A signal must not make a call start again once Sayso has acted on it.
        let fd = self.install_with(
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
        )?;
        // SAFETY: the result is a new descriptor.
        Ok(unsafe { OwnedFd::from_raw_fd(fd as i32) })
    }
}

/// Ends a program. Each test jumps to one shared answer, since the kernel's time to load it grows with its length.
fn notify_on(numbers: Vec<i64>) -> Vec<sock_filter> {
    let tests = numbers.iter().enumerate().map(|(position, number)| sock_filter {
        jt: (numbers.len() - position) as u8,
        ..statement(BPF_JMP | BPF_JEQ | BPF_K, *number as u32)
    });
    tests.chain([answer(ALLOW), answer(NOTIFY)]).collect()
}
