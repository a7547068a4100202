//! A scratch project, and commands timed in turns in it.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const PROGRAM: &str =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint main(void) { puts(\"hello\"); }\n";
pub const WORK: [(&str, &str); 3] = [
    ("Python, no imports", "/usr/bin/python3 -c pass"),
    (
        "Python with imports",
        "/usr/bin/python3 -c 'import argparse, asyncio, json, logging, unittest, urllib.request'",
    ),
    ("C compile and link", "cc -O2 -o build/hello hello.c"),
];

pub fn fill(project: &Path, files: usize) -> Result<()> {
    for number in 0..files {
        let folder = project.join(format!("src/{}", number / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.txt")), "text\n")?;
    }
    fs::create_dir(project.join("build"))?;
    Ok(fs::write(project.join("hello.c"), PROGRAM)?)
}

/// Runs the commands in turns, so that load on the machine hits all alike. Milliseconds.
pub fn medians<const N: usize>(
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
            let output = process.output().with_context(|| format!("cannot run {program}"))?;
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
