//! What Sayso keeps in SQL: one inbox of questions, whatever their subject, and the service's tokens, ledger, policy and runs.
//!
//! Every statement is written once, in the SQL that SQLite and PostgreSQL share.

mod database;
mod digest;
mod entries;
mod groups;
mod inbox;
mod learned;
mod pool;
#[cfg(feature = "postgres")]
mod postgres;
mod processes;
mod question;
mod reports;
mod runs;
mod schema;
mod settings;
mod sqlite;
mod tokens;
mod value;

pub use database::{Address, Database, StoreError};
pub use digest::{LOCAL, NewEntry};
pub use entries::{Checked, Search, StoredEntry};
pub use groups::{Assignee, OPERATORS, PEOPLE};
pub use inbox::Chore;
pub use learned::{Addition, Rule};
pub use pool::{Lease, Pool};
pub use processes::{StoredFile, StoredProcess};
pub use question::{Answer, Keys, Question, State};
pub use reports::{Count, SkillRecord};
pub use runs::{StoredRun, Work};
pub use tokens::{Role, Token};
