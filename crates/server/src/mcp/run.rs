//! The door as a tool. `sayso run` does the work in a process of its own, since the streams here are the protocol's.

use std::os::unix::process::ExitStatusExt;
use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use rmcp::model::CallToolResult;
use rustix::process::{Pid, Signal, kill_process_group};
use sayso_core::{Decision, Verdict, path};
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStderr, Command};
use tokio::time::{sleep, timeout};

use super::Local;
use super::output::Kept;
use crate::problem::Problem;

const USUAL_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 3600;
/// The kernel takes no longer argument.
const MAX_COMMAND: usize = (128 << 10) - 1;
const TIME_TO_STOP: Duration = Duration::from_secs(2);
/// What the command left running can hold its streams open.
const LAST_OUTPUT: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    command: String,
    cwd: Option<String>,
    intent: Option<String>,
    timeout_seconds: Option<u64>,
}

/// Nothing of the command outlives its call.
struct Group(Option<Pid>);

impl Group {
    fn signal(&self, signal: Signal) {
        self.0.map(|group| kill_process_group(group, signal));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

fn door(local: &Local, Arguments { command, cwd, intent, .. }: &Arguments) -> std::io::Result<Command> {
    let mut door = Command::new(std::env::current_exe()?);
    let cwd = path::absolute(&local.workspace, cwd.as_deref().unwrap_or("."));
    door.args(["run", "--json", "--workspace", &local.workspace, "--cwd", &cwd]);
    door.arg(format!("--session={}", local.session))
        .args(intent.iter().map(|intent| format!("--intent={intent}")));
    door.args(local.policy.iter().flat_map(|file| ["--policy".as_ref(), file.as_os_str()]));
    door.args(["--", command])
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Ok(door)
}

/// Until the verdict, every line is Sayso's own.
async fn read_errors(stream: ChildStderr, verdict: &mut Option<Verdict>, kept: &mut Kept) {
    let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
    while verdict.is_none() && stream.read_until(b'\n', &mut line).await.is_ok_and(|length| length > 0) {
        *verdict = serde_json::from_slice(&line).inspect_err(|_| kept.add(&line)).ok();
        line.clear();
    }
    kept.read_to_end(stream).await;
}

pub async fn run(
    local: &Local,
    arguments: Arguments,
    cancelled: impl Future,
) -> Result<CallToolResult, Problem> {
    let seconds = arguments.timeout_seconds.unwrap_or(USUAL_SECONDS);
    if !(1..=MAX_SECONDS).contains(&seconds) {
        return Err(Problem::bad_request(format!("`timeout_seconds` is from 1 to {MAX_SECONDS}")));
    }
    if arguments.command.len() > MAX_COMMAND {
        return Err(Problem::bad_request("the command is over 128 KiB; put it in a file"));
    }
    let failed = |error| Problem::internal(format!("cannot start the command: {error}"));
    let mut child = door(local, &arguments).and_then(|mut door| door.spawn()).map_err(failed)?;
    let group = Group(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
    let (out, errors) = child
        .stdout
        .take()
        .zip(child.stderr.take())
        .ok_or_else(|| Problem::internal("the command has no streams"))?;
    let (mut stdout, mut stderr, mut verdict) = (Kept::default(), Kept::default(), None);
    let (status, was_stopped) = {
        let mut reading = pin!(async {
            tokio::join!(stdout.read_to_end(out), read_errors(errors, &mut verdict, &mut stderr))
        });
        let mut ending = pin!(async {
            tokio::select! {
                status = child.wait() => return (status, false),
                () = sleep(Duration::from_secs(seconds)) => {}
                _ = cancelled => {}
            }
            group.signal(Signal::TERM);
            timeout(TIME_TO_STOP, child.wait()).await.ok();
            group.signal(Signal::KILL);
            (child.wait().await, true)
        });
        tokio::select! {
            _ = &mut reading => ending.await,
            ended = &mut ending => (ended, timeout(LAST_OUTPUT, reading).await).0,
        }
    };
    let status = status.map_err(failed)?;
    let Some(verdict) = verdict else {
        return Err(Problem::bad_request(if was_stopped {
            "no verdict was reached in time, so nothing was run".to_owned()
        } else {
            stderr.into_text().trim().to_owned()
        }));
    };
    let mut result = CallToolResult::structured(json!({
        "decision": verdict.decision, "exit_code": status.code().or(status.signal().map(|signal| 128 + signal)),
        "timed_out": was_stopped, "stdout": stdout.into_text(), "stderr": stderr.into_text(), "verdict": verdict,
    }));
    result.is_error = Some(verdict.decision != Decision::Allow || was_stopped);
    Ok(result)
}
