//! `sayso process group`.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use sayso_engine::questions::person;
use sayso_store::{OPERATORS, PEOPLE};
use serde_json::json;

use super::Desk;
use crate::cli::service::token::{MAX_NAME, is_plain_name};

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process group finance --add reviewer")]
pub struct Grouping {
    /// The group [default: show all]
    #[arg(value_parser = name)]
    group: Option<String>,
    /// Add people, by the names of their tokens
    #[arg(long, value_name = "PERSON", num_args = 1.., requires = "group", value_parser = name)]
    add: Vec<String>,
    /// Take people out
    #[arg(long, value_name = "PERSON", num_args = 1.., requires = "group")]
    remove: Vec<String>,
}

pub fn name(text: &str) -> Result<String> {
    ensure!(is_plain_name(text), "a name is 1 to {MAX_NAME} plain characters");
    Ok(text.to_owned())
}

pub fn run(Grouping { group, add, remove }: &Grouping, desk: &Desk) -> Result<ExitCode> {
    let database = desk.records.pool.writer()?;
    if let Some(group) = group.as_deref().filter(|_| add.len() + remove.len() > 0) {
        ensure!(
            ![PEOPLE, OPERATORS].contains(&group),
            "the group `{group}` follows from the tokens' roles, and cannot be changed"
        );
        database.transaction(|| {
            add.iter().try_for_each(|person| database.set_member(group, person, true).map(drop))?;
            for person in remove {
                ensure!(database.set_member(group, person, false)?, "`{person}` was not added to {group}");
            }
            Ok(desk.records.note(
                &database,
                "group",
                json!({ "group": group, "added": add, "removed": remove }),
                &person(),
            )?)
        })?;
    }
    let mut groups = BTreeMap::<_, Vec<_>>::from_iter(group.iter().map(|group| (group.clone(), Vec::new())));
    for (name, person) in
        database.members()?.into_iter().filter(|(name, _)| group.as_ref().is_none_or(|group| group == name))
    {
        groups.entry(name).or_default().push(person);
    }
    let lines = groups.iter().map(|(name, people)| {
        format!(
            "{name}: {}",
            if people.is_empty() { "nobody is added".to_owned() } else { people.join(", ") }
        )
    });
    desk.output
        .print(&groups, lines.chain(groups.is_empty().then(|| "Nobody is added to a group.".to_owned())))?;
    Ok(ExitCode::SUCCESS)
}
