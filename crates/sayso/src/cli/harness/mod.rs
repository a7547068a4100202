//! The verbs that put Sayso in front of a harness.

mod call;
pub mod health;
pub mod hook;
pub mod install;
mod rewrite;
mod skills;

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_harness::Harness;

type Named = &'static dyn Harness;

fn harness_names() -> impl TypedValueParser<Value = Named> {
    PossibleValuesParser::new(sayso_harness::ALL.map(Harness::name))
        .try_map(|name| sayso_harness::named(&name).ok_or("no such harness"))
}

/// Answers a plain hook call. It comes before every tool call, and building the flag parser would be a tenth of its time.
pub fn plain_hook_call() -> Option<Result<ExitCode>> {
    let [verb, name] = <[_; 2]>::try_from(Vec::from_iter(env::args_os().skip(1))).ok()?;
    let harness = sayso_harness::named(name.to_str().filter(|_| verb == "hook")?)?;
    Some(hook::run(&hook::Arguments::plain(harness)))
}

/// Whether this process is a hook that only watches, and so must not block even when it fails.
pub fn is_watching() -> bool {
    env::args_os().nth(1).is_some_and(|verb| verb == "hook") && env::args_os().any(|word| word == "--watch")
}
