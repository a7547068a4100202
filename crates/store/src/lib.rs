//! What Sayso keeps in SQL: one inbox of questions, whatever their subject, and the service's tokens, ledger and policy.
//!
//! Every statement is written once, in the SQL that SQLite and PostgreSQL share.

mod database;
mod digest;
mod entries;
mod inbox;
mod learned;
mod pool;
#[cfg(feature = "postgres")]
mod postgres;
mod question;
mod reports;
mod schema;
mod settings;
mod sqlite;
mod tokens;
mod value;

pub use database::{Address, Database, StoreError};
pub use digest::NewEntry;
pub use entries::{Checked, Search, StoredEntry};
pub use inbox::Chore;
pub use learned::{Addition, Rule};
pub use pool::{Lease, Pool};
pub use question::{Answer, Keys, Question, State};
pub use reports::{Count, SkillRecord};
pub use tokens::{Role, Token};
