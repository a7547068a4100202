//! What every request shares.

use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result};
use sayso_core::Decision;
use sayso_engine::organisation::Published;
use sayso_engine::remote::Remote;
use sayso_engine::{EngineError, Folders};
use sayso_ledger::Signer;
use sayso_process::Processes;
use sayso_store::{Address, Database, NewEntry, Pool, Token};
use serde_json::Value;

use crate::batcher::Batcher;
use crate::guard::Guard;
use crate::metrics::Metrics;
use crate::problem::Problem;
use crate::runs::Runs;

/// The service's database and key, which an operator's verbs use too.
pub struct Records {
    pub pool: Arc<Pool>,
    pub signer: Arc<Signer>,
}

impl Records {
    /// The key lies beside a SQLite file, and in a PostgreSQL database, where every replica finds it.
    pub fn open(address: Address) -> Result<Self> {
        let pool = Pool::open(address).context("cannot open the database")?;
        let signer = match &pool.address {
            Address::Sqlite(file) => Signer::open(file.parent().unwrap_or(file))?,
            Address::Postgres(_) => pool.writer()?.shared_signer()?,
        };
        Ok(Self { pool: pool.into(), signer: signer.into() })
    }

    pub fn processes(&self) -> Result<Processes> {
        Ok(Processes::new(Arc::clone(&self.pool), Arc::clone(&self.signer))?)
    }

    fn append_all(&self, entries: &[NewEntry]) -> Result<(), Problem> {
        let database = self.pool.writer()?;
        Ok(database.transaction(|| database.append(&self.signer, entries))?)
    }

    /// Adds an entry to the ledger, inside a transaction on `database`.
    pub fn note(&self, database: &Database, kind: &str, body: Value, who: &str) -> Result<(), EngineError> {
        Ok(database.append(&self.signer, [&NewEntry::new(kind, body, who)?])?)
    }
}

pub struct Service {
    pub records: Arc<Records>,
    /// Present if the database is this machine's own, whose questions and ledger the page then shows too.
    pub local: Option<Folders>,
    appender: Batcher<NewEntry, Result<(), Problem>>,
    pub runs: Runs,
    pub guard: Guard,
    pub metrics: Metrics,
    in_force: RwLock<Arc<InForce>>,
}

/// A published policy, ready to decide by.
pub struct InForce {
    pub published: Published,
    pub signed: String,
    pub remote: Remote,
}

/// Whose request it is, and the policy at that moment.
#[derive(Clone)]
pub struct Caller {
    pub token: Token,
    pub in_force: Arc<InForce>,
}

impl InForce {
    fn load(records: &Records) -> Result<Arc<Self>, Problem> {
        let published = records.pool.read(|database| Ok(records.published(database)))??;
        Ok(Arc::new(Self {
            signed: published.signed(&records.signer)?,
            remote: Remote::new(&published)?,
            published,
        }))
    }
}

impl Service {
    pub fn new(records: Records, local: Option<Folders>, guard: Guard, runs: Runs) -> Result<Self> {
        let records = Arc::new(records);
        let (in_force, shared) = (InForce::load(&records)?.into(), Arc::clone(&records));
        let appender =
            Batcher::start("appender", move |entries| vec![shared.append_all(&entries); entries.len()])?;
        Ok(Self { records, local, appender, runs, guard, metrics: Metrics::new(), in_force })
    }

    /// Each request asks the database, so a revocation or a new policy holds on every replica at once.
    pub fn identify(&self, secret: &str) -> Result<Option<Caller>, Problem> {
        let (token, version) =
            self.records.pool.read(|database| Ok((database.token(secret)?, Records::version(database)?)))?;
        let Some(token) = token else { return Ok(None) };
        let mut in_force = Arc::clone(&self.in_force.read().unwrap_or_else(PoisonError::into_inner));
        if in_force.published.version != version {
            in_force = InForce::load(&self.records)?;
            *self.in_force.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&in_force);
        }
        Ok(Some(Caller { token, in_force }))
    }

    /// A verdict may be given once this has returned.
    pub async fn store_verdict(&self, decision: Decision, entry: NewEntry) -> Result<(), Problem> {
        self.appender.write(entry).await?.inspect(|()| self.metrics.verdict(decision))
    }
}

/// Runs `work` on a thread that may wait. A panic in it fails only this request.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Problem::internal("Sayso hit an internal error on this request"))?
}
