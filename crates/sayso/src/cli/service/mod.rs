//! The verbs of the service, and of a machine that joins one.

pub mod member;
pub mod organisation;
pub mod serve;
pub mod token;

use anyhow::{Result, anyhow};
use clap::Args;
use sayso_engine::Folders;
use sayso_server::Records;
use sayso_store::Address;

#[derive(Args)]
pub struct DatabaseFlag {
    /// The service's database, as postgres://USER@HOST/NAME or sqlite:FILE [default: the one in Sayso's state]
    #[arg(long, value_name = "URL", env = "SAYSO_DATABASE_URL", hide_env_values = true, global = true)]
    database: Option<String>,
}

impl DatabaseFlag {
    pub fn is_given(&self) -> bool {
        self.database.is_some()
    }

    pub fn address(&self, folders: &Folders) -> Result<Address> {
        // The URL may hold a password, so it is not repeated.
        let parsed = |url: &str| {
            Address::parse(url).map_err(|mend| anyhow!("--database is not a database's URL: {mend}"))
        };
        self.database.as_deref().map_or_else(|| Ok(Address::local(&folders.state)), parsed)
    }

    pub fn open(&self) -> Result<Records> {
        Records::open(self.address(&Folders::from_environment()?)?)
    }
}
