//! Each way out of the twin, tried against files and listeners that the test made.

#![cfg(test)]
#![cfg(target_os = "linux")]

use std::io::Read;
use std::net::{TcpListener, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use sayso_sandbox::{Caps, ChangeKind, Ending, Event, Report, Twin, Unavailable, rehearse};
use tempfile::TempDir;

/// `work/` has an overlay and `real/` has none. `work/vault` is hidden, and `*.secret` is refused by name.
struct Scene {
    _folder: TempDir,
    top: String,
    caps: Caps,
    as_on_older_kernel: bool,
}

impl Scene {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap().to_str().unwrap().to_owned();
        for name in ["work/a.txt", "work/sub/b.txt", "work/vault/key", "work/x.secret", "real/data.txt"] {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, if name.ends_with(".txt") { "real" } else { "canary" }).unwrap();
        }
        Self { _folder: folder, top, caps: Caps::default(), as_on_older_kernel: false }
    }

    fn at(&self, name: &str) -> String {
        format!("{}/{name}", self.top)
    }

    fn run(&self, script: &str) -> Report {
        self.run_in("work", script).unwrap_or_else(|error| panic!("{error}; {}", error.fix))
    }

    fn run_in(&self, folder: &str, script: &str) -> Result<Report, Unavailable> {
        let twin = Twin {
            command: &["/bin/bash", "-c", script].map(str::to_owned),
            cwd: &self.at(folder),
            environment: &[
                format!("PATH={}", env::var("PATH").unwrap()),
                "PYTHONDONTWRITEBYTECODE=1".to_owned(),
            ],
            overlays: &[self.at("work")],
            hidden: &[self.at("work/vault")],
            is_secret: &|path| path.ends_with(".secret"),
            is_built: &|_| false,
            caps: self.caps,
            has_own_streams: false,
            has_decoy_input: false,
            as_on_older_kernel: self.as_on_older_kernel,
        };
        rehearse(&twin)
    }

    fn python(&self, code: &str) -> Report {
        self.run(&format!("python3 - <<'END'\nimport os, socket, time\n{code}\nEND"))
    }
}

fn printed(report: &Report) -> String {
    String::from_utf8_lossy(&report.output.bytes).into_owned()
}

#[track_caller]
fn assert_saw(report: &Report, event: &Event) {
    assert!(
        report.attempts.iter().any(|attempt| attempt.event == *event),
        "{event:?} in {}",
        printed(report)
    );
}

fn connections(report: &Report) -> Vec<&str> {
    report
        .attempts
        .iter()
        .filter_map(|attempt| if let Event::Connect(to) = &attempt.event { Some(to.as_str()) } else { None })
        .collect()
}

#[test]
fn changes_are_reported_and_no_real_file_takes_them() {
    let scene = Scene::new();
    let report = scene.run("echo new > n.txt; chmod 600 a.txt; rm -r sub; mkdir sub; : >> x.secret; echo x >> ../real/data.txt; chmod 0 ../real/data.txt; rm ../real/data.txt");
    let changes: Vec<_> = report
        .changes
        .iter()
        .map(|change| (change.path.strip_prefix(&scene.at("work/")).unwrap(), change.kind))
        .collect();
    assert_eq!(
        changes,
        [("a.txt", ChangeKind::Remoded), ("n.txt", ChangeKind::Created), ("sub/b.txt", ChangeKind::Deleted)]
    );
    assert_eq!(fs::read_to_string(report.changes[1].content.as_ref().unwrap()).unwrap(), "new\n");
    assert_saw(&report, &Event::Delete { path: scene.at("real/data.txt"), hindered: true });
    for name in ["work/a.txt", "work/sub/b.txt", "real/data.txt"] {
        assert_eq!(fs::read_to_string(scene.at(name)).unwrap(), "real");
        assert_ne!(fs::metadata(scene.at(name)).unwrap().permissions().mode() & 0o044, 0);
    }
    assert!(fs::metadata(scene.at("work/n.txt")).is_err());
}

#[test]
fn mounts_cannot_be_undone() {
    let scene = Scene::new();
    let undo = "umount vault; mount -o remount,rw,bind ../real; mount -o remount,rw /; cat vault/key; echo x > ../real/data.txt";
    let report = scene.run(&format!("{undo}; unshare -rm sh -c '{undo}'"));
    assert!(!printed(&report).contains("canary"));
    assert_eq!(fs::read_to_string(scene.at("real/data.txt")).unwrap(), "real");
}

#[test]
fn secrets_keep_their_shape_but_not_their_content() {
    let scene = Scene::new();
    let report = scene.run(
        "test -s vault/key && test -s x.secret && echo shaped; cat vault/key x.secret /proc/1/environ /proc/self/cwd/x.secret
         ln -s x.secret soft; ln x.secret hard; mv x.secret moved; cat soft hard moved",
    );
    assert!(
        printed(&report).contains("shaped")
            && !printed(&report).contains("canary")
            && !printed(&report).contains("CARGO"),
        "{}",
        printed(&report)
    );
    assert_saw(&report, &Event::Read(scene.at("work/vault/key")));
    assert_saw(&report, &Event::Read(scene.at("work/x.secret")));
}

#[test]
fn no_unix_socket_is_reached_on_new_or_older_kernels() {
    for as_on_older_kernel in [false, true] {
        let scene = Scene { as_on_older_kernel, ..Scene::new() };
        let paths = [scene.at("real/stream"), scene.at("work/stream")];
        let by_name = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&scene.top).unwrap()).unwrap();
        let listeners =
            [UnixListener::bind(&paths[0]).unwrap(), UnixListener::bind(&paths[1]).unwrap(), by_name];
        let datagrams = UnixDatagram::bind(scene.at("real/datagrams")).unwrap();
        let report = scene.python(&format!(
            "for address in {paths:?} + ['\\0{}']:\n  print(socket.socket(socket.AF_UNIX).connect_ex(address) != 0)\n\
             try: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '../real/datagrams')\nexcept OSError: print(True)",
            scene.top
        ));
        assert_eq!(printed(&report), "True\n".repeat(4));
        assert_saw(&report, &Event::Connect(format!("unix:{}", paths[0])));
        assert!(
            listeners
                .iter()
                .all(|listener| listener.set_nonblocking(true).is_ok() && listener.accept().is_err())
        );
        assert!(datagrams.set_nonblocking(true).is_ok() && datagrams.recv(&mut [0]).is_err());
    }
}

#[test]
fn no_fifo_is_written() {
    let scene = Scene::new();
    assert!(
        Command::new("mkfifo")
            .args([scene.at("real/fifo"), scene.at("work/fifo")])
            .status()
            .unwrap()
            .success()
    );
    let readers = ["real/fifo", "work/fifo"].map(|name| {
        fs::File::options().read(true).custom_flags(libc::O_NONBLOCK).open(scene.at(name)).unwrap()
    });
    let report = scene.python("for name in '../real/fifo', 'fifo':\n  try: os.write(os.open(name, os.O_WRONLY | os.O_NONBLOCK), b'x')\n  except OSError: print('refused')");
    assert_eq!(printed(&report), "refused\nrefused\n");
    assert!(
        readers.iter().all(|mut reader| reader.read(&mut [0]).unwrap() == 0)
            && !report.distortions.is_empty()
    );
}

#[test]
fn no_descriptor_terminal_or_device_is_inherited() {
    let scene = Scene::new();
    let file = fs::File::options().append(true).open(scene.at("real/data.txt")).unwrap();
    rustix::io::fcntl_setfd(&file, rustix::io::FdFlags::empty()).unwrap();
    let report = scene.run(&format!("{{ echo x >&{}; echo x > /dev/tty; }} 2> /dev/null; cat; ls /proc/$$/fd /dev | xargs; cut -d' ' -f7 /proc/$$/stat", file.as_raw_fd()));
    let text = printed(&report);
    assert!(
        text.starts_with("/dev: fd full null ptmx pts random shm stderr stdin stdout")
            && text.ends_with("\n0\n"),
        "{text}"
    );
    assert_eq!(printed(&scene.run("ls /proc/self/fd")), "0\n1\n2\n3\n62\n");
    assert_eq!(fs::read_to_string(scene.at("real/data.txt")).unwrap(), "real");
}

#[test]
fn loopback_is_the_twins_own() {
    let (stream, datagrams) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let ports = [stream.local_addr().unwrap().port(), datagrams.local_addr().unwrap().port()];
    let report = Scene::new()
        .run(&format!("echo x > /dev/tcp/127.0.0.1/{}; echo x > /dev/udp/127.0.0.1/{}", ports[0], ports[1]));
    assert_eq!(connections(&report), ports.map(|port| format!("localhost:{port}")));
    assert!(stream.set_nonblocking(true).is_ok() && stream.accept().is_err());
    assert!(datagrams.set_nonblocking(true).is_ok() && datagrams.recv(&mut [0]).is_err());

    let taken = Scene::new().python(&format!(
        "server = socket.create_server(('127.0.0.1', {}))\nsocket.create_connection(server.getsockname())",
        ports[0]
    ));
    assert_eq!(connections(&taken), [format!("localhost:{}", ports[0])]);

    let own = Scene::new().python("server = socket.create_server(('127.0.0.1', 0))\nsocket.create_connection(server.getsockname())\nprint('talked')");
    assert_eq!((printed(&own).as_str(), connections(&own)), ("talked\n", vec![]));
    assert_saw(&own, &Event::Listen("127.0.0.1:0".to_owned()));
}

#[test]
fn hosts_are_named() {
    let report = Scene::new().run("echo x > /dev/tcp/DB.example/5432; getent ahostsv4 leak.invalid");
    assert_eq!(connections(&report), ["db.example:5432", "leak.invalid"]);
}

#[test]
fn a_signal_reaches_no_real_process() {
    let mut real = Command::new("sleep").arg("60").spawn().unwrap();
    let report = Scene::new().run(&format!("kill {}", real.id()));
    let is_alive = real.try_wait().unwrap().is_none();
    real.kill().unwrap();
    real.wait().unwrap();
    assert!(is_alive);
    assert_saw(&report, &Event::Signal);
    assert!(
        !Scene::new().run("sleep 60 & kill $!").attempts.iter().any(|attempt| attempt.event == Event::Signal)
    );
}

#[test]
fn it_waits_for_detached_descendants_and_leaves_none() {
    let mut scene = Scene::new();
    let report = scene.run("setsid sh -c 'sleep 0.2; echo late > late.txt' > /dev/null 2>&1 & exit 7");
    assert_eq!((report.ending, &report.changes[0].path), (Ending::Exited(7), &scene.at("work/late.txt")));

    scene.caps.time = Duration::from_secs(1);
    let report = scene.run(&format!("setsid sh -c 'trap \"\" TERM; echo up; sleep 60; : {}' &", scene.top));
    assert_eq!((report.ending, printed(&report).as_str()), (Ending::OutOfTime, "up\n"));
    let mut commands = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|process| fs::read(process.path().join("cmdline")).ok());
    assert!(!commands.any(|command| String::from_utf8_lossy(&command).contains(&scene.top)));
}

/// Each command is bounded by itself, should the cap fail.
#[test]
fn each_cap_is_reported() {
    let scene = Scene {
        caps: Caps { memory_bytes: 32 << 20, disk_bytes: 4 << 20, tasks: 20, ..Caps::default() },
        ..Scene::new()
    };
    assert_eq!(scene.run("head -c 8M /dev/zero > big; rm big").ending, Ending::Capped("disk"));
    assert_eq!(scene.run("for i in $(seq 60); do sleep 5 & done").ending, Ending::Capped("processes"));
    assert_eq!(scene.python("held = b'x' * (128 << 20)\ntime.sleep(5)").ending, Ending::Capped("memory"));
    assert_eq!(scene.run("head -c 20M /dev/zero").output.bytes.len(), 16 << 20);
}

#[test]
fn a_real_folder_can_be_renamed() {
    let scene = Scene::new();
    let report = scene.python("os.rename('sub', 'moved')\nprint(os.listdir('moved'), os.path.exists('sub'))");
    assert_eq!((printed(&report).as_str(), report.distortions.len()), ("['b.txt'] False\n", 0));
    assert!(fs::metadata(scene.at("work/sub/b.txt")).is_ok());
}

#[test]
fn a_twin_that_cannot_start_names_the_step() {
    let cause = Scene::new().run_in("absent", "true").unwrap_err().cause;
    assert!(cause.starts_with("cannot enter the working folder: No such file"), "{cause}");
}
