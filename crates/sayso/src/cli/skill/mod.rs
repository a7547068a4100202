//! `sayso skill`.

mod accept;
mod draft;
mod inspect;
mod list;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use sayso_engine::skills::{Skill, Standing};
use sayso_engine::{Engine, resolved};
use sayso_skill::{Listing, MANIFEST};
use serde_json::json;

use super::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Show what a skill declares and what it would do: exit 1 if it attempts more
    Inspect(inspect::Arguments),
    /// Write the narrowest policy.toml that covers what a skill attempts
    Init(draft::Arguments),
    /// Accept a skill as it is now, and give it rows without editing it
    Accept(accept::Arguments),
    /// List every harness's skills, with their actions inside and outside their rows
    #[command(after_help = "Example:\n  sayso skill list --json")]
    List,
    /// Print the hash of a skill's folder
    #[command(after_help = "Example:\n  sayso skill hash ~/.claude/skills/pdf-tools")]
    Hash {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub fn run(verb: Verb, output: Output) -> Result<ExitCode> {
    let engine = super::engine()?;
    match verb {
        Verb::Inspect(arguments) => inspect::run(&engine, &arguments, output),
        Verb::Init(arguments) => draft::init(&engine, &arguments, output),
        Verb::Accept(arguments) => accept::run(&engine, &arguments, output),
        Verb::List => list::run(&engine, output),
        Verb::Hash { folder } => {
            let hash = Listing::of(resolved(folder_of(&folder)?.as_ref()).as_ref())?.hash()?;
            output.print(&json!({ "hash": hash }), [hash.clone()]).map(|()| ExitCode::SUCCESS)
        }
    }
}

/// The request's field for `--skill`.
pub fn in_force(given: &Path) -> Result<sayso_core::Skill> {
    let (mut skill, folder) = (sayso_core::Skill::default(), folder_of(given)?);
    (skill.name, skill.folder) = (sayso_core::path::name(&folder).to_owned(), Some(folder));
    Ok(skill)
}

/// A skill is named by its folder or by its `SKILL.md`.
fn folder_of(given: &Path) -> Result<String> {
    let whole = std::path::absolute(given)?;
    let folder = whole.parent().filter(|_| whole.ends_with(MANIFEST) && whole.is_file()).unwrap_or(&whole);
    ensure!(
        folder.is_dir(),
        "{} is not a skill's folder; `sayso skill list` shows where yours are",
        given.display()
    );
    Ok(folder.to_string_lossy().trim_end_matches('/').to_owned())
}

/// A skill whose folder could be hashed.
struct Hashed {
    skill: Skill,
    folder: String,
    hash: String,
}

impl Hashed {
    fn open(engine: &Engine, given: &Path) -> Result<Self> {
        let folder = resolved(folder_of(given)?.as_ref());
        let skill = engine.look_at_skill(folder.as_ref())?;
        let hash = skill.hash.clone().with_context(|| skill.fault.clone().unwrap_or_default())?;
        Ok(Self { skill, folder, hash })
    }
}

fn in_words(standing: Standing) -> &'static str {
    match standing {
        Standing::Declared => "its own rows hold",
        Standing::Accepted => "accepted",
        Standing::NoPolicy => "no policy, so it may only read",
        Standing::Changed => "changed, so it may only read until it is accepted",
        Standing::Faulty | Standing::Unknown => "faulty, so it may only read",
    }
}
