//! Streams and exit codes pass through, and Sayso's own failures have codes of their own.

use std::io::Write;
use std::{fs, thread};

use crate::site::{SAYSO, Site};

const MARK: &str = "touch ran";

#[test]
fn output_and_errors_stay_apart() {
    let ran = Site::new().run("echo out; echo err >&2");
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "out\n", "err\n"));
}

#[test]
fn binary_input_comes_out_whole() {
    let site = Site::new();
    site.write("recipe.sh", "cat");
    // More than a pipe holds.
    let bytes: Vec<u8> = (0..=255).cycle().take(1 << 20).collect();
    for command in ["cat", "make test"] {
        let mut child = site.command(&[SAYSO, "run", "--", command]).spawn().unwrap();
        let (mut input, bytes) = (child.stdin.take().unwrap(), &bytes);
        let output = thread::scope(|scope| {
            scope.spawn(move || input.write_all(bytes).unwrap());
            child.wait_with_output().unwrap()
        });
        assert!(output.status.success() && output.stdout == *bytes, "{command}");
    }
}

#[test]
fn output_arrives_while_the_command_runs() {
    let site = Site::new();
    site.write("recipe.sh", "echo ready; read word; echo got $word");
    let mut running = site.start("make test");
    assert_eq!(running.line(), "ready");
    writeln!(running.child.stdin.take().unwrap(), "this").unwrap();
    assert_eq!(running.line(), "got this");
}

#[test]
fn a_stream_may_be_a_file_that_the_rows_close() {
    let site = Site::new();
    site.write("recipe.sh", "echo one; echo two >> /dev/stdout");
    let log = fs::File::create(site.world.home.join("log")).unwrap();
    assert!(site.command(&[SAYSO, "run", "--", "make test"]).stdout(log).status().unwrap().success());
    assert_eq!(site.read("../log"), "one\ntwo\n");
}

#[test]
fn the_exit_code_is_the_commands() {
    let site = Site::new();
    for code in [0, 1, 7, 127, 255] {
        let ran = site.run(&format!("exit {code}"));
        assert_eq!((ran.code, ran.stderr.as_str()), (code, ""));
    }
}

#[test]
fn a_denied_or_unanswered_command_exits_with_126_and_no_part_of_it_runs() {
    let site = Site::new();
    for (command, row) in [("echo more >> ~/.bashrc", "write-outside"), ("cat .env", "secret")] {
        let ran = site.run(&format!("{MARK}; {command}"));
        assert_eq!((ran.code, ran.stdout.as_str(), ran.lines().len()), (126, "", 1), "{}", ran.shown());
        ran.says(row);
        assert!(!site.has("ran"));
    }
}

#[test]
fn only_the_expected_hash_runs() {
    let site = Site::new();
    let ran = site.sayso(&["run", "--expect-hash", &format!("sha256:{}", "0".repeat(64)), "--", MARK]);
    assert_eq!((ran.code, site.has("ran")), (125, false), "{}", ran.shown());
    let hash = site.sayso(&["policy", "hash"]).stdout;
    ran.says(&hash[..15]);
    site.sayso(&["run", "--expect-hash", hash.trim(), "--", MARK]).passed();
    assert!(site.has("ran"));
}

#[test]
fn a_broken_policy_exits_with_125() {
    let site = Site::new();
    site.policy("[[allow]]\nraed = ['.']");
    let ran = site.run(MARK);
    assert_eq!((ran.code, site.has("ran")), (125, false), "{}", ran.shown());
    assert!(ran.stderr.contains("policy.toml") && ran.stderr.contains("raed"), "{}", ran.stderr);
}

#[test]
fn bad_arguments_exit_with_125() {
    let site = Site::new();
    for arguments in [
        &["run", "--no-such-flag", "--", MARK][..],
        &["run"],
        &["run", "--", "touch", "ran"],
        &["run", "--policy", "absent.toml", "--", MARK],
        &["run", "--cwd", "absent", "--", MARK],
    ] {
        let ran = site.sayso(arguments);
        assert_eq!((ran.code, site.has("ran")), (125, false), "{arguments:?}: {}", ran.shown());
        assert!(ran.stdout.is_empty() && !ran.stderr.is_empty());
    }
}
