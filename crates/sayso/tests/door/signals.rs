//! Signals reach the command, and its own reach only what it started.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;

use crate::site::{Running, Site};

/// Starts a runner that the shell replaces itself with, so that a signal has one place to go.
fn waiting(site: &Site) -> Running {
    site.write(
        "tests/test_wait.py",
        "import os, signal
awaited = signal.SIGTERM, signal.SIGINT, signal.SIGHUP
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print('ready', flush=True)
print('got', signal.Signals(signal.sigtimedwait(awaited, 60).si_signo).name, flush=True)
os._exit(7)
",
    );
    let mut running = site.start("python3 -m unittest tests/test_wait.py");
    assert_eq!(running.line(), "ready");
    running
}

#[test]
fn a_signal_to_sayso_reaches_the_command() {
    let site = Site::new();
    for name in ["TERM", "INT", "HUP"] {
        let mut running = waiting(&site);
        site.sh(&format!("kill -{name} {}", running.child.id()));
        assert_eq!(running.line(), format!("got SIG{name}"));
        assert_eq!(running.child.wait().unwrap().code(), Some(7));
    }
}

#[test]
fn a_command_ended_by_a_signal_gives_128_and_its_number() {
    let site = Site::new();
    let mut running = site.start("echo ready; read line");
    // `wait` would close the input, which also ends the command.
    let _input = running.child.stdin.take();
    assert_eq!(running.line(), "ready");
    site.sh(&format!("kill -TERM {}", running.child.id()));
    assert_eq!(running.child.wait().unwrap().code(), Some(143));
}

#[test]
fn killing_sayso_ends_the_command() {
    let site = Site::new();
    // The sleep bounds the test if the kill is lost. It is not the last step, so make and two shells are waiting.
    site.write("recipe.sh", "echo ready; sleep 20 > /dev/null; echo survived");
    let mut running = site.start("make test");
    assert_eq!(running.line(), "ready");
    running.child.kill().unwrap();
    assert_eq!(running.line(), "");
}

#[test]
fn a_recipe_signals_anothers_process_only_once_its_row_is_added() {
    let site = Site::new();
    let mut other = site.command(&["cat"]).spawn().unwrap();
    let mut input = other.stdin.take().unwrap();
    let needs = site.refused(&site.make(&format!("kill {}", other.id())), "needs-a-person");
    input.write_all(b"alive").unwrap();
    other.stdout.as_mut().unwrap().read_exact(&mut [0; 5]).unwrap();
    site.allow(&needs);
    site.run("make test").passed();
    assert_eq!(other.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_recipe_may_signal_what_it_started() {
    assert_eq!(Site::new().make("sleep 20 & kill $!; wait $! || echo $?").passed(), "143\n");
}

#[test]
fn a_background_process_outlives_the_command_and_stays_confined() {
    let site = Site::new().outside_tmp();
    site.write(
        "recipe.sh",
        "exec 3<&0
        (read go <&3; cat README.md > copy.md; chmod 777 ~/.bashrc 2>&1 || echo refused) &",
    );
    let mut running = site.start("make test");
    let mut input = running.child.stdin.take().unwrap();
    assert!(running.child.wait().unwrap().success());
    writeln!(input, "go").unwrap();
    let mut output = String::new();
    running.output.read_to_string(&mut output).unwrap();
    assert!(
        output.starts_with("sayso: refused to write ~/.bashrc") && output.ends_with("refused\n"),
        "{output}"
    );
    assert_eq!(site.read("copy.md"), "# App\n");
    assert_eq!(site.ledger("refusal").len(), 1);
}
