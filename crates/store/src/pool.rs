//! The connections of a process that serves many requests.

use std::time::Duration;

use r2d2::{ManageConnection, NopErrorHandler, PooledConnection};

use crate::database::Result;
use crate::{Address, Database, StoreError};

const READERS: u32 = 4;
const POSTGRES_WRITERS: u32 = 4;
const PATIENCE: Duration = Duration::from_secs(3);

pub type Lease = PooledConnection<Address>;

pub struct Pool {
    pub address: Address,
    readers: r2d2::Pool<Address>,
    /// SQLite has one, since waiting in line here is quicker than its own retries.
    writers: r2d2::Pool<Address>,
}

impl ManageConnection for Address {
    type Connection = Database;
    type Error = StoreError;

    fn connect(&self) -> Result<Database> {
        Database::connect(self, true)
    }

    fn is_valid(&self, _: &mut Database) -> Result<()> {
        Ok(())
    }

    fn has_broken(&self, database: &mut Database) -> bool {
        database.link.is_broken()
    }
}

impl Pool {
    pub fn open(address: Address) -> Result<Self> {
        // The pool would wait out its patience before it named a fault.
        Database::connect(&address, true)?;
        let pool = |size| {
            let builder = r2d2::Pool::builder().max_size(size).min_idle(Some(1)).connection_timeout(PATIENCE);
            builder
                .test_on_check_out(false)
                .error_handler(Box::new(NopErrorHandler))
                .build_unchecked(address.clone())
        };
        let writers = pool(if matches!(address, Address::Sqlite(_)) { 1 } else { POSTGRES_WRITERS });
        Ok(Self { readers: pool(READERS), writers, address })
    }

    /// `work` is tried again if its connection turns out to be from before a restart of the database.
    pub fn read<T>(&self, work: impl Fn(&Database) -> Result<T>) -> Result<T> {
        self.first_sound(&self.readers, work).map(|(done, _)| done)
    }

    pub fn writer(&self) -> Result<Lease> {
        let probe = |database: &Database| database.link.script("").map_err(|cause| database.error(cause));
        self.first_sound(&self.writers, probe).map(|((), database)| database)
    }

    fn first_sound<T>(
        &self,
        pool: &r2d2::Pool<Address>,
        work: impl Fn(&Database) -> Result<T>,
    ) -> Result<(T, Lease)> {
        let mut tries_left = pool.max_size();
        loop {
            let database = pool.get().map_err(|error| self.address.error(error))?;
            match work(&database) {
                // Some callers carry a failure inside an `Ok`.
                _ if tries_left > 0 && database.link.is_closed() => tries_left -= 1,
                done => return done.map(|done| (done, database)),
            }
        }
    }
}
