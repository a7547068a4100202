//! Times `sayso replay` on a transcript in which no two commands are alike. Run it with `scripts/bench replay`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

const CALLS: usize = 100_000;
const CASES: &str = include_str!("../tests/product/cases/everyday.txt");
const PROJECT: &str = "mkdir src; touch src/app.py src/util.py src/wip.py README.md; git init -q; git add -A; \
    git -c user.name=Bench -c user.email=bench@example.invalid commit -qm Start; echo draft > src/wip.py";

fn main() -> Result<()> {
    let home = tempfile::tempdir()?;
    let (project, transcript) = (home.path().join("project"), home.path().join("transcript.jsonl"));
    fs::create_dir(&project)?;
    let made =
        Command::new("sh").args(["-ec", PROJECT]).env("HOME", home.path()).current_dir(&project).status()?;
    ensure!(made.success(), "cannot make the project");

    let cases = CASES
        .lines()
        .filter(|line| line.starts_with(char::is_alphabetic))
        .filter_map(|line| line.split_once(' '));
    let mut file = BufWriter::new(File::create(&transcript)?);
    for (number, (_, command)) in cases.cycle().take(CALLS).enumerate() {
        let (id, command) = (format!("toolu_{number}"), format!("echo {number}; {}", command.trim()));
        let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": "output ".repeat(150) });
        for (role, content) in [("assistant", call), ("user", result)] {
            let message = json!({ "role": role, "content": [content] });
            writeln!(
                file,
                "{}",
                json!({ "type": role, "sessionId": "bench", "cwd": project, "message": message })
            )?;
        }
    }
    file.flush()?;

    let mut replay = Command::new(env!("CARGO_BIN_EXE_sayso"));
    replay
        .args(["replay", "--json"])
        .arg(&transcript)
        .env_clear()
        .env("HOME", home.path())
        .env("PATH", "/usr/bin:/bin");
    let start = Instant::now();
    let report: Value = serde_json::from_slice(&replay.output()?.stdout)?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(report.get("total").is_some_and(|total| total == CALLS), "not every call was judged: {report}");
    println!("{CALLS} commands in {seconds:.1} s: {:.0} a second", CALLS as f64 / seconds);
    Ok(())
}
