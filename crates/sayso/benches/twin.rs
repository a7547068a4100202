//! Times a rehearsal beside a bare run, and beside copying the tree and tracing. Run it with `scripts/bench twin`.
//!
//! A rehearsal is the whole `sayso decide --rehearse always` process less the same with `never`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const ROUNDS: usize = 40;
const COPY_ROUNDS: usize = 3;
const PROGRAM: &str =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint main(void) { puts(\"hello\"); }\n";
const WORK: [(&str, &str); 3] = [
    ("Python, no imports", "/usr/bin/python3 -c pass"),
    (
        "Python with imports",
        "/usr/bin/python3 -c 'import argparse, asyncio, json, logging, unittest, urllib.request'",
    ),
    ("C compile and link", "cc -O2 -o build/hello hello.c"),
];

fn main() -> Result<()> {
    let home = tempfile::tempdir()?;
    let home = home.path();
    let decide = |when: &'static str, command: &'static str| {
        vec![env!("CARGO_BIN_EXE_sayso"), "decide", "--rehearse", when, "--", command]
    };
    for files in [100, 50_000] {
        let project = home.join(format!("project{files}"));
        fill(&project, files)?;
        let [never, always] =
            medians(home, &project, ROUNDS, [decide("never", "true"), decide("always", "true")])?;
        let [copied] = medians(
            home,
            &project,
            COPY_ROUNDS,
            [vec![
                "sh",
                "-c",
                "cp -a . ../copy && cd ../copy && strace -f -o /dev/null sh -c true; rm -rf ../copy",
            ]],
        )?;
        println!(
            "true, {files:6} files: a rehearsal adds {:.1} ms; cp -a with strace -f takes {copied:.0} ms",
            always - never
        );
    }
    let project = home.join("project100");
    for (name, command) in WORK {
        let runs = [
            vec!["bash", "-c", command],
            vec!["bash", "-c", "true"],
            decide("never", command),
            decide("always", command),
            decide("never", "true"),
            decide("always", "true"),
        ];
        let [bare, empty, never, always, empty_never, empty_always] = medians(home, &project, ROUNDS, runs)?;
        let (twin, set_up) = (always - never, empty_always - empty_never - empty);
        println!(
            "{name:20} bare {bare:5.1} ms, rehearsed {twin:5.1} ms: {:.2} times, or {:.2} without the set-up",
            twin / bare,
            (twin - set_up) / bare
        );
    }
    Ok(())
}

fn fill(project: &Path, files: usize) -> Result<()> {
    for number in 0..files {
        let folder = project.join(format!("src/{}", number / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.txt")), "text\n")?;
    }
    fs::create_dir(project.join("build"))?;
    Ok(fs::write(project.join("hello.c"), PROGRAM)?)
}

/// Runs the commands in turns, so that load on the machine hits all alike. Milliseconds.
fn medians<const N: usize>(
    home: &Path,
    project: &Path,
    rounds: usize,
    commands: [Vec<&str>; N],
) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (command, times) in commands.iter().zip(&mut times) {
            let (program, arguments) = command.split_first().context("an empty command")?;
            let mut process = Command::new(program);
            process
                .args(arguments)
                .current_dir(project)
                .env_clear()
                .env("HOME", home)
                .env("PATH", "/usr/bin:/bin")
                .stdin(Stdio::null());
            let start = Instant::now();
            let output = process.output()?;
            times.push(start.elapsed().as_secs_f64() * 1000.0);
            let printed = String::from_utf8_lossy(&output.stdout);
            ensure!(output.stderr.is_empty(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
            ensure!(
                !command.contains(&"always") || (output.status.success() && printed.contains("rehearsed")),
                "{command:?}: {printed}"
            );
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times.get(times.len() / 2).copied().unwrap_or(f64::NAN)
    }))
}
