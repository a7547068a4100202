//! `sayso org`: an operator's verbs, on the service's database.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use sayso_core::text::{count, undisguised};
use sayso_engine::questions::person;
use sayso_engine::{policy_bytes, read_policy};
use sayso_server::{DEFAULT_PROFILE, Edit, Records};
use serde_json::json;

use super::DatabaseFlag;
use crate::cli::output::Output;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso org publish policy.toml")]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    database: DatabaseFlag,
}

#[derive(Subcommand)]
enum Verb {
    /// Show the key, the policy, the shared profiles, and the rows that people have added
    #[command(after_help = "Example:\n  sayso org show --json")]
    Show,
    /// Sign and publish a TOML or PBP policy
    #[command(after_help = "Example:\n  sayso org publish policy.toml")]
    Publish { file: PathBuf },
    /// Add a row to a shared profile
    #[command(after_help = "Example:\n  sayso org promote 'allow connect pypi.org' --profile python")]
    Promote(Shared),
    /// Take a row out of a shared profile
    #[command(after_help = "Example:\n  sayso org demote 'allow connect pypi.org' --profile python")]
    Demote(Shared),
}

#[derive(Args)]
struct Shared {
    /// As `allow OP TARGET`
    row: String,
    /// The profile
    #[arg(long, value_name = "NAME", default_value = DEFAULT_PROFILE)]
    profile: String,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let records = arguments.database.open()?;
    let text;
    let edit = match &arguments.verb {
        None | Some(Verb::Show) => return show(&records, output),
        Some(Verb::Publish { file }) => {
            read_policy(file)?;
            text = String::from_utf8(policy_bytes(file)?)?;
            Edit::Policy(&text)
        }
        Some(Verb::Promote(Shared { row, profile })) => Edit::Promote { profile, row },
        Some(Verb::Demote(Shared { row, profile })) => Edit::Demote { profile, row },
    };
    let version = records.publish(&edit, &person())?.version;
    output.print(&json!({ "version": version }), [format!("Version {version} is published.")])?;
    Ok(ExitCode::SUCCESS)
}

fn show(records: &Records, output: Output) -> Result<ExitCode> {
    let (database, key) = (records.pool.writer()?, records.signer.public_key());
    let (published, additions) = (records.published(&database)?, database.additions()?);
    let mut lines = vec![format!("key {key}"), format!("version {}", published.version), String::new()];
    lines.extend(published.policy.as_deref().unwrap_or("No policy is published.").lines().map(str::to_owned));
    for (name, rows) in &published.profiles {
        lines.extend(
            [String::new(), format!("Profile {name}")]
                .into_iter()
                .chain(rows.iter().map(|row| format!("  {}", undisguised(row, 1000)))),
        );
    }
    lines.extend(
        [String::new(), "Rows that people have added".to_owned()]
            .into_iter()
            .filter(|_| !additions.is_empty()),
    );
    lines.extend(additions.iter().map(|added| {
        format!(
            "  {}  (by {})",
            undisguised(&added.row, 1000),
            count(added.people as usize, "person").replace("persons", "people")
        )
    }));
    let report = json!({ "key": key, "version": published.version, "policy": published.policy, "profiles": published.profiles, "additions": additions });
    output.print(&report, lines).map(|()| ExitCode::SUCCESS)
}
