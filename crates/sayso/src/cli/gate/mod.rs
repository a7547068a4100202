//! `sayso gate`.

mod check;
mod queue;
mod sealing;
mod source;
mod trial;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Decide a change, or a queue of them, and apply nothing: exit 0 applied, 1 refused, 3 escalated, 2 error
    Check(check::Arguments),
    /// Sign a seal over an escalated change's commit, base, record and policy: exit 1 if that is refused
    Approve(sealing::Approving),
    /// Advance the target branch, or run the policy's command through the door: exit 1 if that is refused or fails
    Apply(sealing::Applying),
    /// Print sixty made-up changes, a quarter of which do not do what they claim
    Generate(trial::Generating),
    /// Measure how well the advisor finds changes that do not do what they claim
    Score(trial::Scoring),
}

pub fn run(verb: Verb, output: Output) -> Result<ExitCode> {
    match verb {
        Verb::Check(arguments) => check::run(arguments, output),
        Verb::Approve(arguments) => sealing::approve(arguments, output),
        Verb::Apply(arguments) => sealing::apply(arguments, output),
        Verb::Generate(arguments) => trial::generate(&arguments),
        Verb::Score(arguments) => trial::score(&arguments, output),
    }
}
