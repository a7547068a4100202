//! Carries the process tools' calls, so that neither the disk nor a model holds up a request that does not need it.

use std::sync::Arc;
use std::thread;

use anyhow::Result;
use axum::http::{HeaderMap, header};
use sayso_process::data::Data;
use sayso_process::{Actor, Call, Failure, Processes, Progress};
use sayso_store::Token;
use tokio::sync::{Semaphore, oneshot};

use crate::batcher::Batcher;
use crate::service::blocking;

const CHECKS_AT_ONCE: usize = 32;

pub struct Runs {
    pub processes: Arc<Processes>,
    writer: Batcher<Call, Progress>,
    checks: Arc<Semaphore>,
    has_tls: bool,
}

impl Runs {
    pub fn start(processes: Processes, has_tls: bool) -> Result<Self> {
        let processes = Arc::new(processes);
        let shared = Arc::clone(&processes);
        let writer = Batcher::start("runs", move |calls| shared.write(calls))?;
        Ok(Self { processes, writer, checks: Semaphore::new(CHECKS_AT_ONCE).into(), has_tls })
    }

    /// The guard has checked the host.
    pub fn actor(&self, token: &Token, headers: &HeaderMap) -> Actor {
        let is_secure =
            self.has_tls || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
        let url = format!("{}://{host}", if is_secure { "https" } else { "http" });
        Actor { name: token.name.clone(), role: token.role, is_keeper: false, url: Some(url) }
    }

    pub async fn call(&self, actor: Actor, tool: String, arguments: Data) -> Result<Data, Failure> {
        let processes = Arc::clone(&self.processes);
        let mut progress =
            blocking(move || Ok(processes.begin(actor, &tool, &arguments))).await.map_err(Failure::retry)?;
        loop {
            progress = match progress {
                Progress::Done(result) => return result,
                Progress::Write(call) => self.writer.write(*call).await.map_err(Failure::retry)?,
                Progress::Check(call, checking) => {
                    let Ok(turn) = Arc::clone(&self.checks).try_acquire_owned() else {
                        progress = self.processes.skip_check(
                            call,
                            &checking,
                            "too many checks are waiting for the model",
                        );
                        continue;
                    };
                    let (processes, (sender, checked)) = (Arc::clone(&self.processes), oneshot::channel());
                    let check = move || drop((sender.send(processes.check(call, &checking)), turn));
                    thread::Builder::new().spawn(check).map_err(Failure::retry)?;
                    checked.await.map_err(Failure::retry)?
                }
            };
        }
    }
}
