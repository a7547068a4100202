//! Stores the entries of many requests in one transaction, since the wait for the disk is the same for one or for all.

use std::io;
use std::sync::Arc;
use std::thread;

use sayso_store::{NewEntry, StoreError};
use tokio::sync::{mpsc, oneshot};

use crate::problem::Problem;
use crate::service::Records;

const MAX_BATCH: usize = 256;

type Waiting = (NewEntry, oneshot::Sender<Result<(), Problem>>);

pub struct Appender(mpsc::Sender<Waiting>);

impl Appender {
    pub fn start(records: Arc<Records>) -> io::Result<Self> {
        let (sender, mut receiver) = mpsc::channel::<Waiting>(MAX_BATCH);
        thread::Builder::new().name("appender".to_owned()).spawn(move || {
            let mut batch = Vec::new();
            while receiver.blocking_recv_many(&mut batch, MAX_BATCH) > 0 {
                let stored = store(&records, &batch).map_err(Problem::from);
                batch.drain(..).for_each(|(_, waiting)| _ = waiting.send(stored.clone()));
            }
        })?;
        Ok(Self(sender))
    }

    /// Returns once the entry is on disk.
    pub async fn append(&self, entry: NewEntry) -> Result<(), Problem> {
        let (sender, stored) = oneshot::channel();
        let stopped = || Problem::unavailable("the ledger's writer has stopped");
        self.0.send((entry, sender)).await.map_err(|_| stopped())?;
        stored.await.map_err(|_| stopped())?
    }
}

fn store(records: &Records, batch: &[Waiting]) -> Result<(), StoreError> {
    let database = records.pool.writer()?;
    database.transaction(|| database.append(&records.signer, batch.iter().map(|(entry, _)| entry)))
}
