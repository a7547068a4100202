//! `sayso advise`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use sayso_advisor::Advisor;
use sayso_engine::questions::card::Card;
use sayso_server::{BACKGROUND, advice};

use crate::cli::output::Output;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso advise k7m2q9")]
pub struct Arguments {
    /// The question [default: every open one that has no note]
    id: Option<String>,
    #[arg(long = BACKGROUND, hide = true)]
    background: bool,
}

pub fn run(Arguments { id, background }: &Arguments, output: Output) -> Result<ExitCode> {
    let engine = crate::cli::engine()?;
    let config = &engine.folders.config;
    let advisor = Advisor::configured(config)?.with_context(|| {
        format!("the advisor is off; {} switches it on", config.join("advisor.toml").display())
    })?;
    if *background {
        return advice::catch_up(&engine, &advisor).map(|()| ExitCode::SUCCESS);
    }
    let mut asked = match id {
        Some(id) => vec![engine.question(id)?.with_context(|| format!("there is no question `{id}`"))?],
        None => {
            engine.open_questions()?.into_iter().filter(|(question, _)| question.advice.is_none()).collect()
        }
    };
    for one in &mut asked {
        one.0.advice = Some(serde_json::to_string(&advice::advise(&engine, &advisor, one)?)?);
    }
    let cards: Vec<Card<'_>> = asked.iter().map(Card::new).collect();
    let lines = cards.iter().flat_map(|card| card.lines().into_iter().chain([String::new()]));
    output
        .print(&cards, lines.chain(cards.is_empty().then(|| "No open question lacks a note.".to_owned())))?;
    Ok(ExitCode::SUCCESS)
}
