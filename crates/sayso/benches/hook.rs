//! Times the whole hook process, from spawn to exit, beside a peer's. Run it with `scripts/bench hook`.
//!
//! Each gate gets the same events in a scratch home folder, in turns, so that load on the machine hits both alike.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sayso::Request;
use sayso_engine::{Engine, Folders};
use sayso_ledger::Ledger;

const WARM_UP_ROUNDS: usize = 5;
const ROUNDS: usize = 100;
const LEARNED_ROWS: usize = 1000;
const LEDGER_ENTRIES: usize = 1_000_000;

/// An agent's everyday commands. The last two make Sayso ask git.
const COMMANDS: [&str; 12] = [
    "git status --short",
    "ls -la src",
    "sed -n '1,120p' src/app.py",
    "grep -rn TODO src | head -20",
    "cargo test --workspace 2>&1 | tail -30",
    "git add -A && git commit -m 'Tidy up'",
    "cd src && python3 -m pytest -q",
    "find . -name '*.py' | xargs wc -l",
    "npm run build",
    "gh pr view 12 --json title",
    "git checkout -- src/app.py",
    "rm -rf build",
];

struct Gate {
    name: &'static str,
    program: PathBuf,
    arguments: &'static [&'static str],
    /// Where Sayso's state is.
    state: PathBuf,
    /// By command.
    times: Vec<Vec<Duration>>,
}

fn main() -> Result<()> {
    let peer = env::var_os("SAYSO_BENCH_PEER")
        .context("SAYSO_BENCH_PEER must name the longline program; run scripts/bench")?;
    let home = tempfile::tempdir()?;
    let project = project_in(home.path())?;
    let gate = |name, program: PathBuf, arguments| Gate {
        name,
        program,
        arguments,
        state: home.path().join(format!(".{name}")),
        times: vec![Vec::new(); COMMANDS.len()],
    };
    let mut gates = [
        gate("sayso", env!("CARGO_BIN_EXE_sayso").into(), &["hook", "claude-code"]),
        gate("seasoned", env!("CARGO_BIN_EXE_sayso").into(), &["hook", "claude-code"]),
        gate("longline", peer.into(), &["hook", "claude"]),
        gate("cat", "/bin/cat".into(), &[]),
    ];
    let [_, seasoned, ..] = &gates;
    season(&seasoned.state, home.path(), &project)?;
    for round in 0..WARM_UP_ROUNDS + ROUNDS {
        for (number, command) in COMMANDS.iter().enumerate() {
            for gate in &mut gates {
                let mut process = Command::new(&gate.program);
                let (time, _) = run(process.args(gate.arguments), &gate.state, &project, command)?;
                gate.times
                    .get_mut(number)
                    .into_iter()
                    .filter(|_| round >= WARM_UP_ROUNDS)
                    .for_each(|times| times.push(time));
            }
        }
    }
    println!("{:10} {:>9} {:>9} {:>9} {:>9}", "", "median ms", "p90 ms", "p99 ms", "peak MiB");
    for gate in &gates {
        let [median, p90, p99] = [50, 90, 99].map(|percent| percentile(gate.times.concat(), percent));
        println!("{:10} {median:9.2} {p90:9.2} {p99:9.2} {:9.1}", gate.name, peak_mib(gate, &project)?);
    }
    let [sayso, seasoned, peer, _] = &gates;
    for gate in [sayso, seasoned] {
        let ratio = percentile(peer.times.concat(), 50) / percentile(gate.times.concat(), 50);
        println!("{} is {ratio:.1} times as fast at the median", gate.name);
    }
    let [allow, floor] = beside_true(sayso, &project)?;
    println!("a plain allow takes {allow:.2} ms, and /bin/true {floor:.2}: {:.1} times", allow / floor);
    println!("\n{:>8} {:>8}", sayso.name, seasoned.name);
    for ((command, new), old) in COMMANDS.iter().zip(&sayso.times).zip(&seasoned.times) {
        println!("{:8.2} {:8.2}  {command}", percentile(new.clone(), 50), percentile(old.clone(), 50));
    }
    Ok(())
}

/// The medians of the first command and of `/bin/true`, in turns.
fn beside_true(gate: &Gate, project: &Path) -> Result<[f64; 2]> {
    let (mut allows, mut floors) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS * COMMANDS.len() {
        allows.push(
            run(Command::new(&gate.program).args(gate.arguments), &gate.state, project, COMMANDS[0])?.0,
        );
        let start = Instant::now();
        Command::new("/bin/true").env_clear().output()?;
        floors.push(start.elapsed());
    }
    Ok([allows, floors].map(|times| percentile(times, 50)))
}

/// Gives a state folder the learned rows and the ledger of long use.
fn season(state: &Path, home: &Path, project: &Path) -> Result<()> {
    let engine = Engine::new(Folders::in_one(home.to_owned(), state));
    let project = project.to_str().context("the project's path is not UTF-8")?;
    let row = |number: usize| match number % 4 {
        0 => format!("allow read ~/library-{number}/"),
        1 => format!("allow run tool-{number}"),
        _ => format!("allow connect host-{number}.example"),
    };
    engine.learn(
        &engine.workspace(project, &[])?.project.repository,
        &Vec::from_iter((0..LEARNED_ROWS).map(row)),
        false,
    )?;
    engine.decide(&Request::bash("git status", project))?;
    let ledger = Ledger::new(state);
    let entry = ledger.entries()?.last().context("the ledger is empty")??;
    eprintln!("Appending {LEDGER_ENTRIES} entries");
    (0..LEDGER_ENTRIES).try_for_each(|_| engine.note(&entry.kind, &entry.body).map(drop))?;
    // The disk would still be busy with them while the hooks are timed.
    Command::new("sync").status()?;
    Ok(())
}

fn project_in(home: &Path) -> Result<PathBuf> {
    let project = home.join("project");
    for (name, text) in [
        ("src/app.py", "print(1)\n"),
        ("package.json", r#"{"scripts": {"build": "tsc"}}"#),
        (".gitignore", "build/\n"),
        ("build/app.o", "x"),
    ] {
        let file = project.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&project))?;
        fs::write(file, text)?;
    }
    let script = "git init -q && git add -A && git -c user.name=Bench -c user.email=bench@example.invalid commit -qm Start";
    ensure!(
        Command::new("sh").args(["-c", script]).env("HOME", home).current_dir(&project).status()?.success(),
        "cannot make the project"
    );
    Ok(project)
}

/// Sends one event. Gives the time to the process's exit, and its standard error.
fn run(process: &mut Command, state: &Path, project: &Path, command: &str) -> Result<(Duration, String)> {
    let event = serde_json::json!({
        "session_id": "bench", "cwd": project, "hook_event_name": "PreToolUse", "permission_mode": "default",
        "tool_name": "Bash", "tool_input": { "command": command },
    })
    .to_string();
    process
        .env_clear()
        .env("HOME", project.parent().context("the project has no home folder")?)
        .env("SAYSO_HOME", state)
        .env("PATH", "/usr/local/bin:/usr/bin:/bin")
        .env("CLAUDE_PROJECT_DIR", project);
    process.current_dir(project).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = Instant::now();
    let mut child =
        process.spawn().with_context(|| format!("cannot run {}", process.get_program().display()))?;
    child.stdin.take().context("no input pipe")?.write_all(event.as_bytes())?;
    let output = child.wait_with_output()?;
    let (time, errors) = (start.elapsed(), String::from_utf8(output.stderr)?);
    ensure!(output.status.success() && !output.stdout.is_empty(), "no answer for `{command}`: {errors}");
    Ok((time, errors))
}

/// The largest resident size over all commands, children included, as GNU time reports it.
fn peak_mib(gate: &Gate, project: &Path) -> Result<f64> {
    let mut peak = 0.0_f64;
    for command in COMMANDS {
        let mut process = Command::new("/usr/bin/time");
        let (_, errors) = run(
            process.args(["-f", "%M"]).arg(&gate.program).args(gate.arguments),
            &gate.state,
            project,
            command,
        )?;
        peak = peak.max(errors.lines().last().context("GNU time printed nothing")?.parse()?);
    }
    Ok(peak / 1024.0)
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> f64 {
    times.sort();
    times.get(times.len() * percent / 100).map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
}
