//! Times confinement beside bubblewrap. Run it with `scripts/bench door`.
//!
//! Confinement is the whole `sayso run` process less the same with the command listed as `unconfined`, so that both
//! decide, sign and record. Bubblewrap is its whole process less the bare shell.

mod timing;

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use self::timing::{WORK, fill, medians};

const ROUNDS: usize = 200;
const WORK_ROUNDS: usize = 30;

fn main() -> Result<()> {
    // A home folder seldom lies in the temporary folder, where it would need covers.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let home = folder.path();
    let (plain, listed) = (home.join("plain.toml"), home.join("listed.toml"));
    fs::write(&plain, "version = 1\n")?;
    fs::write(&listed, "version = 1\nunconfined = [\"*\"]\n")?;
    let (plain, listed) = plain.to_str().zip(listed.to_str()).context("the temporary folder is not UTF-8")?;
    let run = |policy, command| vec![env!("CARGO_BIN_EXE_sayso"), "run", "--policy", policy, "--", command];
    for files in [100, 50_000] {
        let project = home.join(format!("project{files}"));
        fill(&project, files)?;
        fs::write(project.join(".env"), "KEY=made-up\n")?;
        fs::write(project.join("Makefile"), "test:\n\t@:\n")?;
        let is_made = Command::new("sh")
            .args(["-c", "git init -q && git add src"])
            .env("HOME", home)
            .current_dir(&project)
            .status()?
            .success();
        ensure!(is_made, "git failed");
        let top = project.to_str().context("the temporary folder is not UTF-8")?;
        for command in ["true", "make test"] {
            let bare = vec!["bash", "-c", command];
            let flags = [
                "bwrap",
                "--unshare-all",
                "--ro-bind",
                "/",
                "/",
                "--dev",
                "/dev",
                "--proc",
                "/proc",
                "--bind",
                top,
                top,
            ];
            let wrapped = [flags.as_slice(), &bare].concat();
            let [bare, wrapped, unconfined, confined] =
                medians(home, &project, ROUNDS, [bare, wrapped, run(listed, command), run(plain, command)])?;
            println!(
                "{command:9} {files:6} files: confinement adds {:.1} ms, bubblewrap {:.1} ms; with deciding, sayso run adds {:.1} ms",
                confined - unconfined,
                wrapped - bare,
                confined - bare
            );
        }
    }
    let project = home.join("project100");
    for (name, command) in WORK {
        fs::write(project.join("Makefile"), format!("test:\n\t@{command}\n"))?;
        let [unconfined, confined] =
            medians(home, &project, WORK_ROUNDS, [run(listed, "make test"), run(plain, "make test")])?;
        println!(
            "{name:20} unconfined {unconfined:5.1} ms, confined {confined:5.1} ms: {:.2} times",
            confined / unconfined
        );
    }
    Ok(())
}
