//! Does the writes of many requests in one transaction, since the wait for the disk is the same for one or for all.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};

use tokio::sync::{mpsc, oneshot};

use crate::listen::STACK;
use crate::problem::Problem;

const MAX_BATCH: usize = 256;

pub struct Batcher<In, Out>(mpsc::Sender<(In, oneshot::Sender<Out>)>);

impl<In: Send + 'static, Out: Send + 'static> Batcher<In, Out> {
    /// `write` gives a result for each, in order.
    pub fn start(name: &str, write: impl Fn(Vec<In>) -> Vec<Out> + Send + 'static) -> io::Result<Self> {
        let (sender, mut receiver) = mpsc::channel::<(In, oneshot::Sender<Out>)>(MAX_BATCH);
        thread::Builder::new().name(name.to_owned()).stack_size(STACK).spawn(move || {
            let mut batch = Vec::new();
            while receiver.blocking_recv_many(&mut batch, MAX_BATCH) > 0 {
                let (given, waiting): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
                let results = catch_unwind(AssertUnwindSafe(|| write(given))).unwrap_or_default();
                waiting.into_iter().zip(results).for_each(|(waiting, result)| _ = waiting.send(result));
            }
        })?;
        Ok(Self(sender))
    }

    /// Returns once its batch is on disk.
    pub async fn write(&self, given: In) -> Result<Out, Problem> {
        let (sender, written) = oneshot::channel();
        let failed = || Problem::unavailable("the database's writer failed, so nothing is acknowledged");
        self.0.send((given, sender)).await.map_err(|_| failed())?;
        written.await.map_err(|_| failed())
    }
}
