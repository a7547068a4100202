//! `sayso token`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use sayso_core::text::undisguised;
use sayso_engine::questions::person;
use sayso_store::{LOCAL, Role, Token};
use serde_json::json;

use super::DatabaseFlag;
use crate::cli::output::Output;

pub const MAX_NAME: usize = 64;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso token create --role agent ci")]
pub struct Arguments {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    database: DatabaseFlag,
}

#[derive(Subcommand)]
enum Verb {
    /// Print a new token, which is not shown again
    #[command(after_help = "Example:\n  sayso token create --role agent ci")]
    Create {
        /// An agent asks, a person also answers and reads, and an operator also changes the policy
        #[arg(long, value_parser = PossibleValuesParser::new(Role::ALL.map(Role::as_str)).try_map(|name| Role::named(&name).ok_or("no such role")))]
        role: Role,
        /// Who holds it, as the ledger will show
        name: String,
    },
    /// List the tokens, without their secrets
    #[command(after_help = "Example:\n  sayso token list --json")]
    List,
    /// End a token at once, on every replica
    #[command(after_help = "Example:\n  sayso token revoke ci")]
    Revoke {
        /// Its id, the token itself, or a name, for every token of that name
        which: String,
    },
}

pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.trim() == name && undisguised(name, MAX_NAME) == name
}

fn line(Token { id, name, role, created_at, revoked }: &Token) -> String {
    format!("{id}  {:8}  {created_at:.0}  {name}{}", role.as_str(), if *revoked { "  (revoked)" } else { "" })
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let records = arguments.database.open()?;
    let database = records.pool.writer()?;
    let note = |change| records.note(&database, "token", change, &person());
    match &arguments.verb {
        Verb::Create { role, name } => {
            ensure!(is_plain_name(name), "a token's name is 1 to {MAX_NAME} plain characters");
            ensure!(name != LOCAL, "the ledger keeps the name `{LOCAL}` for the service's own machine");
            let (token, secret) = database.transaction(|| {
                let made = database.create_token(name, *role)?;
                note(json!({ "created": made.0 })).map(|()| made)
            })?;
            output.print(
                &json!({ "token": secret, "id": token.id, "name": name, "role": role }),
                [secret.clone()],
            )?;
        }
        Verb::List => {
            let tokens = database.tokens()?;
            output.print(
                &tokens,
                tokens.iter().map(line).chain(tokens.is_empty().then(|| "There is no token yet.".to_owned())),
            )?;
        }
        Verb::Revoke { which } => {
            let revoked = database.transaction(|| {
                let revoked = database.revoke_tokens(which)?;
                ensure!(
                    !revoked.is_empty(),
                    "no token that still works has that name or id; `sayso token list` shows them"
                );
                Ok(note(json!({ "revoked": revoked })).map(|()| revoked)?)
            })?;
            output.print(&json!({ "revoked": revoked }), revoked.iter().map(line))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
