//! Takes the tools' calls. Many writes can share one transaction, and a model is asked outside any.

mod calling;
mod card;
mod checking;
mod files;
mod form;
mod inbox;
mod keeping;
mod publishing;
mod reading;
mod report;
mod signing;
mod writing;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use sayso_advisor::Advisor;
use sayso_ledger::Signer;
use sayso_store::{Pool, Role};

pub use self::calling::{Call, Progress};
pub use self::card::{ITEM_SECTIONS, flattened};
pub use self::checking::Checking;
pub use self::files::{Download, MAX_UPLOAD};
pub use self::form::Form;
pub use self::publishing::Published;
pub use self::report::Tally;
use self::signing::Key;
use crate::failure::Failure;

pub const DEFAULT_LEASE_SECONDS: u32 = 600;

pub struct Processes {
    pool: Arc<Pool>,
    signer: Arc<Signer>,
    key: Key,
    pub advisor: Option<Advisor>,
    pub lease_seconds: u32,
    /// By name and version. What is published never changes.
    published: Mutex<HashMap<(String, i64), Arc<Published>>>,
}

#[derive(Clone)]
pub struct Actor {
    pub name: String,
    pub role: Role,
    /// It has opened the database itself, so it could make anyone's token, and stands for every assignee.
    pub is_keeper: bool,
    /// Where it reaches the service, for links to files.
    pub url: Option<String>,
}

impl Processes {
    pub fn new(pool: Arc<Pool>, signer: Arc<Signer>) -> Result<Self, Failure> {
        let key = Key::from(&signer)?;
        Ok(Self {
            pool,
            signer,
            key,
            advisor: None,
            lease_seconds: DEFAULT_LEASE_SECONDS,
            published: Mutex::default(),
        })
    }
}

pub fn random_id(prefix: &str) -> Result<String, Failure> {
    let mut random = [0; 10];
    getrandom::fill(&mut random).map_err(Failure::retry)?;
    Ok(format!("{prefix}_{}", hex::encode(random)))
}
