//! `sayso hook`: one event in, at most one JSON object out. Whatever goes wrong with a call blocks it.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use sayso_engine::Engine;
use sayso_harness::{Answer, Event, HOOK_SECONDS, Mode, Payload};
use serde_json::{Map, Value};

use super::{Named, call, skills};
use crate::cli::decide::MAX_REQUEST;
use crate::cli::{ERROR, FAULT};

#[derive(Args)]
#[command(after_help = "Example:\n  sayso hook claude-code < event.json")]
pub struct Arguments {
    #[arg(value_parser = super::harness_names())]
    harness: Named,
    /// Block if there is no answer in this time
    #[arg(long, value_name = "SECONDS", default_value_t = HOOK_SECONDS, value_parser = clap::value_parser!(u32).range(1..=600))]
    timeout: u32,
    /// Record the verdict, and leave the call to the harness
    #[arg(long)]
    watch: bool,
}

impl Arguments {
    pub(super) fn plain(harness: Named) -> Self {
        Self { harness, timeout: HOOK_SECONDS, watch: false }
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let &Arguments { harness, timeout, watch } = arguments;
    // A harness that times out may run the command, so Sayso gives up first.
    let late = format!("sayso: no verdict within the deadline of {timeout} s");
    match watch {
        true => sayso_sandbox::exit_after(timeout, late + "\n", 0),
        false => sayso_sandbox::exit_after(timeout, late + ", so the action is blocked\n", ERROR.into()),
    }
    // The answer of a hook that watches is known beforehand, and must be given whatever follows.
    if watch {
        print(&[harness], &Answer::default())?;
    }
    let payload = read_payload()?;
    let mut engine = crate::cli::engine()?;
    engine.is_watching = watch;
    // Reading, rehearsing and judging must all fit.
    engine.deadline = Duration::from_secs(timeout.into()) / 5;
    engine.caps.time = engine.caps.time.min(engine.deadline * 2);

    let guest = harness.guest(&payload);
    let (sender, readers) = (guest.unwrap_or(harness), Vec::from_iter([harness].into_iter().chain(guest)));
    let answer = match sender.read(payload, &engine.folders.home)? {
        // Two hooks would ask twice, and the first would use up the person's answer.
        Event::Call(call) if guest.is_some() && has_own_hook(sender, &engine, &call.request.cwd) => {
            Answer::default()
        }
        Event::Call(call) => call::answer(&engine, sender, *call),
        Event::Expansion { call, message } => {
            skills::load(&engine, sender, &call, message.as_deref()).unwrap_or_default().for_prompt()
        }
        // The code of an error would make the harness withhold the result of a call that has run.
        event => {
            return Ok(take_note(&engine, sender, event).map_or_else(
                |error| {
                    crate::complain(&format!("{error:#}"));
                    ExitCode::from(if watch { 0 } else { FAULT })
                },
                |()| ExitCode::SUCCESS,
            ));
        }
    };
    if !watch {
        print(&readers, &answer)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn read_payload() -> Result<Payload> {
    let mut bytes = Vec::with_capacity(4096);
    io::stdin().take(MAX_REQUEST + 1).read_to_end(&mut bytes).context("cannot read the hook event")?;
    ensure!(bytes.len() as u64 <= MAX_REQUEST, "the hook event is over 32 MiB");
    Ok(Payload::parse(&bytes)?)
}

fn take_note(engine: &Engine, harness: Named, event: Event) -> Result<()> {
    match event {
        Event::Finished { call, has_run: true } => engine.call_finished(&call)?,
        Event::Finished { call, has_run: false } => engine.undo_store(None).seal_call(&call)?,
        Event::SessionBegan { session, cwd } => drop(engine.session_start(&session, &cwd)?),
        Event::SessionEnded { session } => engine.end_session(&session)?,
        Event::Message(message) => skills::hear(engine, harness, &message)?,
        Event::Call(_) | Event::Expansion { .. } | Event::Other => {}
    }
    Ok(())
}

/// Whether the user's settings of `harness` run a hook that does all that this one would.
fn has_own_hook(harness: Named, engine: &Engine, cwd: &str) -> bool {
    let (home, file) = (&engine.folders.home, harness.user_file(&engine.folders.home));
    let is_sound = harness.hooks().status(&file).ok().flatten().is_some_and(|status| {
        let enforces = status.mode == Mode::Enforce && status.blocks_on_failure;
        status.program.is_file() && status.covers_every_tool && (enforces || engine.is_watching)
    });
    is_sound && matches!(harness.switched_off(&file, home, Path::new(cwd)), Ok(None))
}

/// Prints one object that each of `readers` finds its own answer in.
fn print(readers: &[Named], answer: &Answer) -> Result<()> {
    let forms = readers.iter().filter_map(|reader| reader.render(answer.clone()));
    let fields: Map<String, Value> =
        forms.flat_map(|form| if let Value::Object(fields) = form { fields } else { Map::new() }).collect();
    if fields.is_empty() {
        return Ok(());
    }
    let line = format!("{}\n", Value::Object(fields));
    io::stdout().write_all(line.as_bytes()).map_err(|error| anyhow!("cannot write the answer: {error}"))
}
