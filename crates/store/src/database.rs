//! Opens the database, and makes it the first time.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

pub const FILE: &str = "store.sqlite";
const VERSION: u32 = 1;
const LONGEST_LOG: u64 = 512 << 10;
const PATIENCE: Duration = Duration::from_secs(3);

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE questions (
        id TEXT PRIMARY KEY, subject TEXT NOT NULL, project TEXT NOT NULL, session TEXT NOT NULL,
        action TEXT NOT NULL, exact TEXT NOT NULL, stops TEXT,
        asked_at INTEGER NOT NULL, times INTEGER NOT NULL, state TEXT NOT NULL, until INTEGER NOT NULL,
        choice TEXT, answer TEXT, body TEXT NOT NULL
    );
    CREATE INDEX questions_by_state ON questions (state, exact);
    CREATE INDEX questions_by_end ON questions (until);
    CREATE INDEX refusals ON questions (session) WHERE state = 'holding' AND choice = 'refuse';
    PRAGMA user_version = 1;
    COMMIT;
";

pub type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct StoreError {
    pub(crate) file: PathBuf,
    pub(crate) cause: Cause,
}

pub fn open(state: &Path) -> Result<Connection, Cause> {
    let file = state.join(FILE);
    // SQLite does not wait its turn to change the journal's mode, so those who make the file take turns here.
    DirBuilder::new().recursive(true).mode(0o700).create(state)?;
    let turn = File::open(state)?;
    turn.lock()?;
    if !file.exists() {
        File::options().write(true).create_new(true).mode(0o600).open(&file)?;
    }
    let connection = Connection::open_with_flags(&file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(PATIENCE)?;
    // A hook lives for milliseconds: it neither waits for the disk nor leaves a long log for the next to read.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => connection.execute_batch(SCHEMA)?,
        VERSION => {}
        found => {
            return Err(
                format!("format version {found} is unknown to this version of Sayso; upgrade it").into()
            );
        }
    }
    if state.join(format!("{FILE}-wal")).metadata().is_ok_and(|log| log.len() > LONGEST_LOG) {
        connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    }
    Ok(connection)
}
