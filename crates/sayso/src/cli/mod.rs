//! The verbs and their flags.

mod catalog;
mod decide;
mod decision;
mod doctor;
mod gate;
mod harness;
mod history;
mod learned;
mod mcp;
mod output;
mod policy;
mod process;
mod project;
mod questions;
mod reference;
mod rehearse;
mod run;
mod service;
mod skill;
mod terminal;
mod undo;

use std::env;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use sayso_engine::{Engine, Folders};

use self::harness::{hook, install};
use self::history::{log, replay, stats};
use self::output::Output;
use self::service::{member, organisation, serve, token};

/// A deny, or a check that found a fault.
const FAULT: u8 = 1;
const ERROR: u8 = 2;
const ASK: u8 = 3;

/// Decides what a coding agent may do, from what the action would really do.
#[derive(Parser)]
#[command(name = "sayso", version, after_help = "Example:\n  sayso decide -- 'git reset --hard'")]
struct Arguments {
    #[command(subcommand)]
    verb: Verb,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Verb {
    /// Decide a command: exit 0 allow, 1 deny, 3 ask, 2 error
    Decide(decide::Arguments),
    /// Run a command in a twin of the workspace, and show what it tried
    Rehearse(rehearse::Arguments),
    /// Decide a command and run it under the same rows: exit as it does, 126 if it is not run, 125 on an error
    Run(run::Arguments),
    /// Take back an applied change, or bring back what a command removed: exit 1 if that is refused
    Undo(undo::Arguments),
    /// List the open questions
    #[command(after_help = "Example:\n  sayso questions --json")]
    Questions,
    /// Answer a question, or each open one in turn: exit 1 if the answer is not taken
    Answer(questions::answer::Arguments),
    /// Have the configured model put a question into plainer words
    Advise(questions::advise::Arguments),
    /// Offer `decide`, `run` and `record_decision` as MCP tools, on standard input and output
    Mcp(mcp::Arguments),
    /// Answer one hook event from a harness
    Hook(hook::Arguments),
    /// Add Sayso's hook to a harness's settings
    #[command(after_help = "Examples:\n  sayso install\n  sayso install codex --watch")]
    Install(install::Arguments),
    /// Take Sayso's hook out of a harness's settings
    #[command(after_help = "Example:\n  sayso uninstall claude-code")]
    Uninstall(install::Target),
    /// Write, check and show policies
    #[command(subcommand, after_help = "Example:\n  sayso policy init && sayso policy check")]
    Policy(policy::Verb),
    /// Let the project's policy widen what is allowed, until it changes
    Trust(project::TrustArguments),
    /// Show or change the folders that agents may work in
    #[command(after_help = "Example:\n  sayso workspace add ../shared-library")]
    Workspace {
        #[command(subcommand)]
        verb: Option<project::WorkspaceVerb>,
    },
    /// Inspect, accept and list skills
    #[command(subcommand, after_help = "Example:\n  sayso skill inspect ~/.claude/skills/pdf-tools")]
    Skill(skill::Verb),
    /// Check, approve and apply proposed code changes
    #[command(subcommand, after_help = "Example:\n  sayso gate check --range main..HEAD")]
    Gate(Box<gate::Verb>),
    /// Record an agent's decisions in git, and list them
    #[command(subcommand, after_help = "Example:\n  sayso decision list")]
    Decision(Box<decision::Verb>),
    /// Check, publish and run processes with people in them
    Process(Box<process::Arguments>),
    /// Read or verify the ledger
    Log(log::Arguments),
    /// Judge past calls again, from the ledger or from transcripts, and run nothing
    Replay(replay::Arguments),
    /// Count the ledger's verdicts, and the questions that remain by cause
    #[command(after_help = "Example:\n  sayso stats --since 7d")]
    Stats(history::Scope),
    /// Run the service: decisions over HTTP, and the page where a person answers
    Serve(serve::Arguments),
    /// Create, list and revoke the service's tokens
    Token(token::Arguments),
    /// Publish the service's policy, and promote rows into shared profiles
    Org(organisation::Arguments),
    /// Decide here under a service's policy, and send it the ledger and the questions
    Join(member::JoinArguments),
    /// Exchange with the joined service now, instead of in the background
    Sync(member::SyncArguments),
    /// Leave the joined service
    #[command(after_help = "Example:\n  sayso leave")]
    Leave,
    /// Show and check what Sayso knows about programs
    #[command(subcommand, after_help = "Example:\n  sayso catalog show sort")]
    Catalog(catalog::Verb),
    /// Print the JSON Schema of a policy, a request or a verdict
    #[command(after_help = "Example:\n  sayso schema policy")]
    Schema { format: reference::Format },
    /// Print a shell's completions
    #[command(
        after_help = "Example:\n  sayso completions bash > ~/.local/share/bash-completion/completions/sayso"
    )]
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    #[command(after_help = "Example:\n  sayso man ~/.local/share/man/man1")]
    Man { folder: std::path::PathBuf },
    /// Check the installation: exit 1 if something needs mending
    #[command(after_help = "Example:\n  sayso doctor --json")]
    Doctor,
}

pub fn run() -> Result<ExitCode> {
    let ended = run_verb();
    if env::args_os().nth(1).is_some_and(|verb| verb != "sync") {
        nudge();
    }
    ended
}

/// Has a joined service sent whatever was added to the ledger.
fn nudge() {
    Folders::from_environment().iter().for_each(|folders| sayso_server::member::nudge(&folders.state));
}

fn run_verb() -> Result<ExitCode> {
    if let Some(answered) = harness::plain_hook_call() {
        return answered;
    }
    let Arguments { verb, json } =
        match Arguments::try_parse_from(decision::with_flags_repeated(env::args_os())) {
            Ok(arguments) => arguments,
            Err(error) if error.use_stderr() => return Ok(error.print().map(|()| error_code())?),
            Err(help) => help.exit(),
        };
    let output = Output { json };
    match verb {
        Verb::Decide(arguments) => decide::run(arguments, output),
        Verb::Rehearse(arguments) => rehearse::run(arguments, output),
        Verb::Run(arguments) => run::run(arguments, output),
        Verb::Undo(arguments) => undo::run(&arguments, output),
        Verb::Questions => questions::list(output),
        Verb::Answer(arguments) => questions::answer::run(&arguments, output),
        Verb::Advise(arguments) => questions::advise::run(&arguments, output),
        Verb::Mcp(arguments) => mcp::run(arguments),
        Verb::Hook(arguments) => hook::run(&arguments),
        Verb::Install(arguments) => install::install(&arguments, output),
        Verb::Uninstall(arguments) => install::uninstall(&arguments, output),
        Verb::Policy(verb) => policy::run(verb, output),
        Verb::Trust(arguments) => project::trust(&arguments, output),
        Verb::Workspace { verb } => project::workspace(verb, output),
        Verb::Skill(verb) => skill::run(verb, output),
        Verb::Gate(verb) => gate::run(*verb, output),
        Verb::Decision(verb) => decision::run(*verb, output),
        Verb::Process(arguments) => process::run(*arguments, output),
        Verb::Log(arguments) => log::run(&arguments, output),
        Verb::Replay(arguments) => replay::run(&arguments, output),
        Verb::Stats(scope) => stats::run(&scope, output),
        Verb::Serve(arguments) => serve::run(arguments, output),
        Verb::Token(arguments) => token::run(&arguments, output),
        Verb::Org(arguments) => organisation::run(&arguments, output),
        Verb::Join(arguments) => member::join(arguments, output),
        Verb::Sync(arguments) => member::sync(&arguments, output),
        Verb::Leave => member::leave(output),
        Verb::Catalog(verb) => catalog::run(verb, output),
        Verb::Schema { format } => reference::schema(format),
        Verb::Completions { shell } => reference::completions(shell, output),
        Verb::Man { folder } => reference::man(&folder, output),
        Verb::Doctor => doctor::run(output),
    }
}

/// The exit code for a failure of Sayso's own. That of `run` must differ from its command's.
pub fn error_code() -> ExitCode {
    let is_run = env::args_os().skip(1).find(|word| word != "--json").is_some_and(|verb| verb == "run");
    ExitCode::from(match () {
        () if is_run => run::OWN_ERROR,
        () if harness::is_watching() => 0,
        () => ERROR,
    })
}

fn engine() -> Result<Engine> {
    Ok(Engine::new(Folders::from_environment()?))
}

fn working_folder() -> Result<String> {
    let folder = env::current_dir().context("cannot tell the working folder")?;
    folder.into_os_string().into_string().ok().context("the working folder's name is not UTF-8")
}

fn passed(held: bool) -> ExitCode {
    if held { ExitCode::SUCCESS } else { ExitCode::from(FAULT) }
}
