//! The seccomp program that sends the calls of interest to Sayso.

use std::os::fd::{FromRawFd, OwnedFd};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter,
};

use super::calls;
use super::inside::{CONTROL, checked};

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

impl Filter {
    pub fn new(fakes_sockets: bool) -> Self {
        let call = |number: i64, then| when(BPF_JEQ, number as u32, then);
        let mut program = [
            vec![
                load(ARCH),
                sock_filter { jt: 1, ..statement(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE) },
                answer(NOTIFY),
                load(NUMBER),
            ],
            when(BPF_JGE, FOREIGN_NUMBERS, vec![answer(NOTIFY)]),
        ]
        .concat();
        let confined = [
            libc::AF_INET,
            libc::AF_INET6,
            libc::AF_NETLINK,
            if fakes_sockets { libc::AF_INET } else { libc::AF_UNIX },
        ];
        program.extend(call(libc::SYS_socket, choose(vec![argument(0)], &confined, ALLOW, NOTIFY)));
        program.extend(call(libc::SYS_sendto, choose(vec![argument(5)], &[0], ALLOW, NOTIFY)));
        program.extend(call(libc::SYS_sendmsg, choose(vec![argument(0)], &[CONTROL], ALLOW, NOTIFY)));
        if fakes_sockets {
            // Half of a datagram pair can still send to any path.
            let kind = vec![argument(1), statement(BPF_ALU | BPF_AND | BPF_K, 0xf)];
            program.extend(call(
                libc::SYS_socketpair,
                choose(kind, &[libc::SOCK_STREAM, libc::SOCK_SEQPACKET], ALLOW, NOTIFY),
            ));
        }
        program.extend(calls::all().flat_map(|(number, _)| call(*number, vec![answer(NOTIFY)])));
        program.extend(
            calls::ABSENT
                .into_iter()
                .flat_map(|number| call(number, vec![answer(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32)])),
        );
        program.push(answer(ALLOW));
        Self(program)
    }

    /// Gives the listener.
    pub fn install(&self) -> rustix::io::Result<OwnedFd> {
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // A signal must not make a call start again once Sayso has acted on it.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the kernel only reads the program, and the result is a new descriptor.
        unsafe {
            checked(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program))
                .map(|fd| OwnedFd::from_raw_fd(fd as i32))
        }
    }
}
