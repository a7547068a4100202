//! A connection to SQLite.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use crate::database::{Cause, Link};
use crate::schema;
use crate::value::{Row, Value};

pub(crate) const FILE: &str = "store.sqlite";
const LONGEST_LOG: u64 = 512 << 10;
const PATIENCE: Duration = Duration::from_secs(3);

pub(crate) struct Sqlite(Connection);

impl Sqlite {
    pub fn open(file: &Path, is_lasting: bool) -> Result<Self, Cause> {
        // SQLite does not wait its turn to change the journal's mode, so those who make the file take turns here.
        let folder = file.parent().unwrap_or(file);
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let turn = File::open(folder)?;
        turn.lock()?;
        if !file.exists() {
            File::options().write(true).create_new(true).mode(0o600).open(file)?;
        }
        let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.busy_timeout(PATIENCE)?;
        connection.set_prepared_statement_cache_capacity(96);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0")?;
        for (version, step) in
            schema::steps_after(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)?
        {
            connection.execute_batch(&format!(
                "PRAGMA journal_mode = WAL; BEGIN; {step} PRAGMA user_version = {version}; COMMIT"
            ))?;
        }
        if is_lasting {
            // Every request waits while the log is folded in, and a log that keeps its length is quicker to write to.
            connection
                .execute_batch("PRAGMA wal_autocheckpoint = 12000; PRAGMA journal_size_limit = 67108864")?;
        } else {
            // A hook lives for milliseconds: it neither waits for the disk nor leaves a long log for the next to read.
            connection.execute_batch("PRAGMA wal_autocheckpoint = 0")?;
            if Path::new(&format!("{}-wal", file.display()))
                .metadata()
                .is_ok_and(|log| log.len() > LONGEST_LOG)
            {
                connection.busy_timeout(Duration::ZERO)?;
                connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
                connection.busy_timeout(PATIENCE)?;
            }
        }
        Ok(Self(connection))
    }
}

fn bound(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

impl Link for Sqlite {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Cause> {
        // SQLite would number `$2` by its place in the text.
        let mut prepared = self.0.prepare_cached(&statement.replace('$', "?"))?;
        let columns = prepared.column_count();
        let rows = prepared.query_map(params_from_iter(values.iter().map(bound)), |row| {
            let value = |column| match row.get_ref(column)? {
                ValueRef::Null => Ok(Value::Null),
                ValueRef::Integer(number) => Ok(Value::Integer(number)),
                _ => row.get(column).map(Value::Text),
            };
            Ok(Row((0..columns).map(value).collect::<Result<Vec<_>, _>>()?.into_iter()))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn script(&self, statements: &str) -> Result<(), Cause> {
        Ok(self.0.execute_batch(statements)?)
    }

    fn begin(&self) -> Result<(), Cause> {
        self.script("PRAGMA synchronous = FULL; BEGIN IMMEDIATE")
    }

    fn end(&self, commits: bool) -> Result<(), Cause> {
        let committed = if commits { self.script("COMMIT") } else { Ok(()) };
        if !self.0.is_autocommit() {
            self.script("ROLLBACK")?;
        }
        committed.and(self.script("PRAGMA synchronous = NORMAL"))
    }

    fn is_broken(&self) -> bool {
        !self.0.is_autocommit()
    }
}
