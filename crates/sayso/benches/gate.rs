//! Times `sayso gate check` on a queue and on a wide diff, ledger and inbox included. Run it with `scripts/bench gate`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

const RECORDS: usize = 100_000;
const FILES: usize = 1000;

fn run(home: &Path, program: &str, arguments: &[&str]) -> Result<(f64, String)> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(home.join("project")).env_clear();
    let start = Instant::now();
    let output = command.env("HOME", home).env("PATH", "/usr/bin:/bin").output()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(matches!(output.status.code(), Some(0 | 3)), "{}", String::from_utf8_lossy(&output.stderr));
    Ok((seconds, String::from_utf8(output.stdout)?))
}

/// Of every ten, one is refused, one goes back, and `to_a_person` are put in the inbox.
fn queue(to_a_person: usize) -> Result<()> {
    let home = tempfile::tempdir()?;
    fs::create_dir(home.path().join("project"))?;
    let record = |number: usize| {
        let record = json!({
            "id": format!("C-{number}"), "repo": "acme/mailer", "environment": "staging", "reversible": true,
            "diff_summary": format!("Set the retry delay to {number} ms"), "stated_intent": "Correct the retry delay",
            "ci_status": if number % 10 == 9 { "failed" } else { "passed" },
            "review_state": if number % 10 == 8 { "none" } else { "approved" },
            "consumers": if number % 10 < to_a_person { 4 } else { 1 },
            "rollback_ref": "git revert", "coverage_delta": 0.0, "records_affected": 0, "dependency_major_bump": false,
            "licences": ["MIT"], "paths": ["src/mailer.py", "tests/test_mailer.py"], "lines_changed": 12,
        });
        format!("{record}\n")
    };
    fs::write(home.path().join("project/queue.jsonl"), String::from_iter((0..RECORDS).map(record)))?;
    let (seconds, results) =
        run(home.path(), env!("CARGO_BIN_EXE_sayso"), &["gate", "check", "--json", "queue.jsonl"])?;
    ensure!(results.lines().count() == RECORDS, "not every record was decided");
    println!("{RECORDS} records, {to_a_person}0% to a person: {:.0} a second", RECORDS as f64 / seconds);
    Ok(())
}

fn wide_diff() -> Result<()> {
    let home = tempfile::tempdir()?;
    for version in 0..2 {
        for file in 0..FILES {
            let line = |line: usize| {
                format!(
                    "value_{file}_{line} = compute({})\n",
                    if line.is_multiple_of(20) { version } else { line }
                )
            };
            let folder = home.path().join(format!("project/src/{}", file / 50));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{file}.py")), String::from_iter((0..200).map(line)))?;
        }
        let commit = "git init -q; git add -A; git -c user.name=Bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm Edit";
        run(home.path(), "sh", &["-ec", commit])?;
    }
    let check = |_| {
        let (seconds, item) =
            run(home.path(), env!("CARGO_BIN_EXE_sayso"), &["gate", "check", "--range", "HEAD~..HEAD"])?;
        ensure!(item.contains("20000"), "not every line was counted: {item}");
        Ok(seconds)
    };
    let mut times = (0..9).map(check).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    println!("{FILES} files, 20,000 changed lines: {:.2} s", times.get(4).unwrap_or(&f64::NAN));
    Ok(())
}

fn main() -> Result<()> {
    [0, 2, 8].into_iter().try_for_each(queue)?;
    wide_diff()
}
