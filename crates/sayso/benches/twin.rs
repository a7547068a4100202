//! Times a rehearsal beside a bare run, and beside copying the tree and tracing. Run it with `scripts/bench twin`.
//!
//! A rehearsal is the whole `sayso decide --rehearse always` process less the same with `never`.

mod timing;

use anyhow::Result;

use self::timing::{WORK, fill, medians};

const ROUNDS: usize = 40;
const COPY_ROUNDS: usize = 3;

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
