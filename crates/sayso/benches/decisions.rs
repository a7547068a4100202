//! Times `sayso decision list` beside `git log` on a long history. Run it with `scripts/bench decisions`.

#[expect(dead_code, reason = "other benchmarks use the rest")]
mod timing;

use std::fs;

use anyhow::Result;

use crate::timing::medians;

const COMMITS: usize = 100_000;
const IMPORT: &str = "git init -qb main; git fast-import --quiet < ../history";

fn commit(number: usize, is_decision: bool) -> String {
    let message = match is_decision {
        false => format!("Correct the retry delay\n\nIt was {number} ms.\n"),
        true => format!(
            "decision: D-{number} Use a queue\n\n---ci---\nphase: 2\ndecisions:\n  - id: D-{number}\n    decision: \"Use a queue\"\n    \
             rationale: \"Requests come in bursts of {number}\"\n    confidence: 0.9\n    category: architecture\n    \
             alternatives: [\"Polling\", \"A larger pool\"]\n    status: decided\n---/ci---\n"
        ),
    };
    let who = format!("Bench <bench@example.invalid> {} +0000", 1_700_000_000 + number);
    format!("commit refs/heads/main\ncommitter {who}\ndata {}\n{message}\n", message.len())
}

fn main() -> Result<()> {
    for one_in in [100, 10, 1] {
        let home = tempfile::tempdir()?;
        let project = home.path().join("project");
        fs::create_dir(&project)?;
        fs::write(
            home.path().join("history"),
            String::from_iter((0..COMMITS).map(|number| commit(number, number % one_in == 0))),
        )?;
        medians(home.path(), &project, 1, [vec!["sh", "-ec", IMPORT]])?;
        // To a pipe, git would write once for each commit, and be slower.
        let commands = [
            vec![env!("CARGO_BIN_EXE_sayso"), "decision", "list", "--json"],
            vec!["sh", "-c", "exec git log > ../log"],
        ];
        let [list, log] = medians(home.path(), &project, 5, commands)?;
        println!(
            "{COMMITS} commits, {} decisions: {list:.0} ms, and git log {log:.0} ms; {:.2} times",
            COMMITS / one_in,
            list / log
        );
    }
    Ok(())
}
