//! Runs a test where loopback is the only network and no process outlives it.

use std::process::{Command, Stdio};
use std::{env, thread};

const INSIDE: &str = "SAYSO_TEST_INSIDE_NAMESPACES";

const MEND: &str = "Run `scripts/test`, which installs `unshare` and `ip`. If the kernel refuses user namespaces, \
    run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` on Ubuntu or \
    `sudo sysctl user.max_user_namespaces=10000` elsewhere; start a container with `--privileged`.";

/// Starts the calling test again in new namespaces, and runs `test` there.
pub fn isolated(test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    // A trial first, so that a machine without namespaces is not mistaken for a failed test.
    let trial = unshare().arg("true").output().unwrap_or_else(|error| panic!("no unshare: {error}\n{MEND}"));
    assert!(trial.status.success(), "no namespaces: {}{MEND}", String::from_utf8_lossy(&trial.stderr));

    // The test runner names each thread after its test.
    let name = thread::current().name().unwrap().to_owned();
    let mut again = unshare();
    again.arg(env::current_exe().unwrap()).args(["--exact", &name, "--include-ignored"]).env(INSIDE, "1");
    // Removed out here, once no helper of a client can still write to it.
    let temporary = tempfile::tempdir().unwrap();
    let output = again.env("TMPDIR", temporary.path()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    // A name that matches no test exits with 0 too.
    assert!(output.status.success() && printed.contains(" 1 passed;"), "{printed}");
}

/// Runs the arguments that are added to it. The user namespace lets an ordinary user make the others.
fn unshare() -> Command {
    let mut command = Command::new("unshare");
    command.args(["--user", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]);
    command.args(["sh", "-c", r#"PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@""#, "sh"]);
    command.stdin(Stdio::null());
    command
}
