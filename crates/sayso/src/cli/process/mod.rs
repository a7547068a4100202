//! `sayso process`.

mod deciding;
mod documents;
mod fields;
mod groups;
mod runs;
mod showing;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use sayso_advisor::Advisor;
use sayso_engine::Folders;
use sayso_engine::questions::person;
use sayso_process::data::{Data, Object, data};
use sayso_process::{Actor, Failure, Processes, envelope, random_id};
use sayso_server::Records;
use sayso_store::Role;

pub use self::deciding::answer;
use super::output::Output;
use super::passed;
use super::service::DatabaseFlag;

#[derive(Args)]
#[command(
    after_help = "Example:\n  sayso process publish examples/processes/refund-routing --role '*=people'"
)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    database: DatabaseFlag,
}

#[derive(Subcommand)]
enum Verb {
    /// Report every fault of a PROCESS.md, with its line: exit 0 valid, 1 not
    Check(documents::Checking),
    /// Draw a process as Mermaid
    Map(documents::Mapping),
    /// Store a process as a draft, and bind its roles to groups
    Import(documents::Importing),
    /// Freeze a draft as the next version, which runs can then start from
    Publish(documents::Publishing),
    /// List the published processes
    #[command(after_help = "Example:\n  sayso process list --json")]
    List,
    /// Show or change who is in a group
    Group(groups::Grouping),
    /// Start a run
    Start(runs::Starting),
    /// List runs, newest first
    Runs(runs::Listing),
    /// Show a run's steps and record, or follow it to its end
    Show(showing::Showing),
    /// Complete, approve, reject, return or fail a work item: exit 1 if that is not taken
    Decide(deciding::Deciding),
    /// Save a file that is evidence in a run
    File(runs::Saving),
    /// Send a run an event
    Event(runs::Sending),
    /// Stop a run
    Cancel(runs::Cancelling),
    /// Compare advisory checks with what people then decided
    Report(runs::Reporting),
}

/// The service's database, opened by the account that this process runs under.
struct Desk {
    records: Records,
    processes: Processes,
    output: Output,
}

impl Desk {
    fn new(records: Records, output: Output) -> Result<Self> {
        Ok(Self { processes: records.processes()?, records, output })
    }

    fn with_model(mut self) -> Result<Self> {
        self.processes.advisor = Advisor::configured(&Folders::from_environment()?.config)?;
        Ok(self)
    }

    fn call(&self, tool: &str, arguments: &Object) -> Result<Data, Failure> {
        let actor = Actor { name: person(), role: Role::Operator, is_keeper: true, url: None };
        self.processes.call(&actor, tool, &data(arguments))
    }

    fn write(&self, tool: &str, arguments: Object) -> Result<Data, Failure> {
        self.call(tool, &arguments.and("requestId", Some(random_id("c")?)))
    }
}

/// One byte more than `most` at most, so that the caller can tell a file that is too large.
fn read_up_to(most: usize, file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let reading = File::open(file).and_then(|opened| opened.take(most as u64 + 1).read_to_end(&mut bytes));
    reading.map(|_| bytes).with_context(|| format!("cannot read {}", file.display()))
}

/// A refusal is an answer, and no error.
fn or_refused(done: Result<ExitCode>, output: Output) -> Result<ExitCode> {
    let refusal = done
        .as_ref()
        .err()
        .and_then(|error| error.downcast_ref::<Failure>())
        .filter(|failure| failure.code != "retry");
    match refusal {
        None => return done,
        Some(failure) if output.json => output.print(&envelope(&Err(failure.clone())), [])?,
        Some(failure) => crate::complain(&failure.to_string()),
    }
    Ok(passed(false))
}

pub fn run(Arguments { verb, database }: Arguments, output: Output) -> Result<ExitCode> {
    let desk = || Desk::new(database.open()?, output);
    let done = match verb {
        Verb::Check(arguments) => documents::check(&arguments, output),
        Verb::Map(arguments) => documents::map(&arguments, desk, output),
        Verb::Import(arguments) => documents::import(&arguments, &desk()?),
        Verb::Publish(arguments) => documents::publish(&arguments, &desk()?.with_model()?),
        Verb::List => documents::list(&desk()?),
        Verb::Group(arguments) => groups::run(&arguments, &desk()?),
        Verb::Start(arguments) => runs::start(&arguments, &desk()?),
        Verb::Runs(arguments) => runs::list(&arguments, &desk()?),
        Verb::Show(arguments) => showing::run(&arguments, &desk()?),
        Verb::Decide(arguments) => deciding::run(&arguments, &desk()?.with_model()?),
        Verb::File(arguments) => runs::save(&arguments, &desk()?),
        Verb::Event(arguments) => runs::send(&arguments, &desk()?),
        Verb::Cancel(arguments) => runs::cancel(&arguments, &desk()?),
        Verb::Report(arguments) => runs::report(&arguments, &desk()?),
    };
    or_refused(done, output)
}
