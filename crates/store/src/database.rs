//! One connection, to either kind of database.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::sqlite::{self, Sqlite};
use crate::value::{Row, Value};

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;
pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct StoreError {
    pub(crate) place: String,
    pub(crate) cause: Cause,
}

#[derive(Clone, PartialEq)]
pub enum Address {
    Sqlite(PathBuf),
    /// It may hold a password.
    Postgres(String),
}

pub(crate) trait Link: Send {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Cause>;
    /// Statements with no values and no results.
    fn script(&self, statements: &str) -> Result<(), Cause>;
    /// Starts a transaction that every other one waits for, and whose commit reaches the disk.
    fn begin(&self) -> Result<(), Cause>;
    fn end(&self, commits: bool) -> Result<(), Cause>;
    /// It should not be used again.
    fn is_broken(&self) -> bool;
    /// The other end is gone.
    fn is_closed(&self) -> bool {
        false
    }
}

pub struct Database {
    pub(crate) link: Box<dyn Link>,
    place: String,
}

impl Address {
    /// The database in a state folder.
    pub fn local(state: &Path) -> Self {
        Self::Sqlite(state.join(sqlite::FILE))
    }

    pub fn parse(url: &str) -> Result<Self, &'static str> {
        match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(url.to_owned())),
            Some(("sqlite", file)) => std::path::absolute(file.trim_start_matches("//"))
                .map(Self::Sqlite)
                .map_err(|_| "it names no file"),
            _ => Err("write postgres://USER@HOST/NAME or sqlite:FILE"),
        }
    }

    pub(crate) fn error(&self, cause: impl Into<Cause>) -> StoreError {
        StoreError { place: self.to_string(), cause: cause.into() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(file) => file.display().fmt(formatter),
            Self::Postgres(_) => formatter.write_str("PostgreSQL"),
        }
    }
}

impl Database {
    /// The state folder's, for a process that lives for a moment.
    pub fn open(state: &Path) -> Result<Self> {
        Self::connect(&Address::local(state), false)
    }

    /// `None` if nothing was ever asked.
    pub fn open_if_present(state: &Path) -> Result<Option<Self>> {
        state.join(sqlite::FILE).exists().then(|| Self::open(state)).transpose()
    }

    /// Brings the tables up to date too.
    pub fn connect(address: &Address, is_lasting: bool) -> Result<Self> {
        let link: Result<Box<dyn Link>, Cause> = match address {
            Address::Sqlite(file) => Sqlite::open(file, is_lasting).map(|link| Box::new(link) as _),
            #[cfg(feature = "postgres")]
            Address::Postgres(url) => crate::postgres::Postgres::connect(url).map(|link| Box::new(link) as _),
            #[cfg(not(feature = "postgres"))]
            Address::Postgres(_) => Err("this build has no PostgreSQL".into()),
        };
        Ok(Self { link: link.map_err(|cause| address.error(cause))?, place: address.to_string() })
    }

    /// Does all of `work` or none, while no other transaction runs.
    pub fn transaction<T, E: From<StoreError>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let done = self.link.begin().map_err(|cause| self.error(cause).into()).and_then(|()| work());
        let ended = self.link.end(done.is_ok());
        done.and_then(|done| ended.map(|()| done).map_err(|cause| self.error(cause).into()))
    }

    pub(crate) fn query<T>(
        &self,
        statement: &str,
        values: &[Value],
        read: impl Fn(&mut Row) -> Result<T, Cause>,
    ) -> Result<Vec<T>> {
        let rows = self.link.query(statement, values);
        rows.and_then(|rows| rows.into_iter().map(|mut row| read(&mut row)).collect())
            .map_err(|cause| self.error(cause))
    }

    /// Gives how many rows the statement returned.
    pub(crate) fn run(&self, statement: &str, values: &[Value]) -> Result<usize> {
        self.query(statement, values, |_| Ok(())).map(|rows| rows.len())
    }

    pub(crate) fn error(&self, cause: impl Into<Cause>) -> StoreError {
        StoreError { place: self.place.clone(), cause: cause.into() }
    }
}
