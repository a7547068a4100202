//! Changes to the organisation's policy and shared profiles. Each makes a new signed version.

use std::path::Path;

use sayso_core::policy::pattern_fault;
use sayso_core::{hash, needs};
use sayso_engine::organisation::Published;
use sayso_engine::{policy_bytes, read_policy};
use sayso_store::{Database, LOCAL, StoreError};
use serde_json::json;

use crate::problem::Problem;
use crate::service::Records;

pub const DEFAULT_PROFILE: &str = "team";
const SIGNED: &str = "policy";
const VERSION: &str = "policy-version";
/// The hash of the file that was published last.
const LAST_FILE: &str = "policy-file";
const MAX_ROWS: usize = 2000;

pub enum Edit<'a> {
    /// A TOML or PBP policy's text.
    Policy(&'a str),
    Promote {
        profile: &'a str,
        row: &'a str,
    },
    Demote {
        profile: &'a str,
        row: &'a str,
    },
}

impl Records {
    pub(crate) fn version(database: &Database) -> Result<u64, StoreError> {
        Ok(database.setting(VERSION)?.and_then(|version| version.parse().ok()).unwrap_or(0))
    }

    pub fn published(&self, database: &Database) -> Result<Published, Problem> {
        let Some(signed) = database.setting(SIGNED)? else { return Ok(Published::default()) };
        Published::read(&signed, &self.signer.public_key())
            .ok_or_else(|| Problem::internal("the stored policy is not as the service signed it"))
    }

    /// An edit that changes nothing makes no version.
    pub fn publish(&self, edit: &Edit<'_>, who: &str) -> Result<Published, Problem> {
        let database = self.pool.writer()?;
        database.transaction(|| {
            let before = self.published(&database)?;
            let mut after = edited(before.clone(), edit)?;
            if after != before {
                after.version += 1;
                database.set(SIGNED, &after.signed(&self.signer)?)?;
                database.set(VERSION, &after.version.to_string())?;
                let change = match edit {
                    Edit::Policy(text) => json!({ "policy": sayso_ledger::mask(text) }),
                    Edit::Promote { profile, row } => json!({ "profile": profile, "promoted": row }),
                    Edit::Demote { profile, row } => json!({ "profile": profile, "demoted": row }),
                };
                self.note(
                    &database,
                    "published",
                    json!({ "version": after.version, "change": change }),
                    who,
                )?;
            }
            Ok(after)
        })
    }

    /// Publishes a policy file if it has changed, and so leaves alone what was published in another way since.
    pub(crate) fn follow_file(&self, file: &Path) -> anyhow::Result<()> {
        let bytes = policy_bytes(file)?;
        let digest = hash::of_bytes(&bytes);
        if self.pool.read(|database| database.setting(LAST_FILE))?.as_ref() != Some(&digest) {
            // This names the file in an error.
            read_policy(file)?;
            self.publish(&Edit::Policy(&String::from_utf8(bytes)?), LOCAL)?;
            self.pool.writer()?.set(LAST_FILE, &digest)?;
        }
        Ok(())
    }
}

fn edited(mut published: Published, edit: &Edit<'_>) -> Result<Published, Problem> {
    match *edit {
        Edit::Policy(text) => {
            published.policy = Some(text.to_owned());
            published.sheet().map_err(Problem::bad_request)?;
        }
        Edit::Promote { profile, row } => {
            check(profile, row)?;
            if published.profiles.values().map(Vec::len).sum::<usize>() >= MAX_ROWS {
                return Err(Problem::bad_request(format!("the profiles hold {MAX_ROWS} rows already")));
            }
            let rows = published.profiles.entry(profile.to_owned()).or_default();
            rows.extend((!rows.iter().any(|known| known == row)).then(|| row.to_owned()));
        }
        Edit::Demote { profile, row } => {
            let rows =
                published.profiles.get_mut(profile).filter(|rows| rows.iter().any(|known| known == row));
            rows.ok_or_else(|| Problem::not_found(format!("the profile `{profile}` has no row `{row}`")))?
                .retain(|known| known != row);
            published.profiles.retain(|_, rows| !rows.is_empty());
        }
    }
    Ok(published)
}

fn check(profile: &str, row: &str) -> Result<(), Problem> {
    let is_name = (1..=64).contains(&profile.len())
        && profile.chars().all(|char| char.is_ascii_alphanumeric() || "-_".contains(char));
    let fault = match needs::split(row) {
        _ if !is_name => "a profile's name is up to 64 letters, digits, - and _".to_owned(),
        _ if row.len() > 1000 || row.contains(char::is_control) => {
            "a row is one line of at most 1,000 bytes".to_owned()
        }
        _ if needs::is_inline(row) => "inline code is learned for a session at most".to_owned(),
        None => format!("`{row}` is not a row; write `allow OP TARGET`, as in `allow connect pypi.org`"),
        Some((op, pattern)) => match pattern_fault(op, pattern) {
            Some((problem, mend)) => format!("`{pattern}` {problem}; {mend}"),
            None => return Ok(()),
        },
    };
    Err(Problem::bad_request(fault))
}
