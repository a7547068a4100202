//! What the service does between requests. Each chore has a thread, so that a slow one holds up nothing else.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::Result;
use sayso_core::text::printable;
use sayso_ledger::{Ledger, mask};
use sayso_store::{LOCAL, NewEntry};

use crate::service::Service;

const PAUSE: Duration = Duration::from_millis(500);
const TIDIED_EVERY: Duration = Duration::from_secs(60);

/// Runs `step` again at once while it says that there is more to do. A failure is told once, until it changes.
pub fn start(
    service: &Arc<Service>,
    name: &'static str,
    mut step: impl FnMut(&Service) -> Result<bool> + Send + 'static,
) -> io::Result<()> {
    let (service, mut told) = (Arc::clone(service), String::new());
    let work = move || loop {
        match step(&service) {
            Ok(true) => continue,
            Ok(false) => {}
            Err(error) => {
                service.metrics.failure(name);
                let cause = printable(&mask(&format!("{error:#}")), 1000);
                if told != cause {
                    eprintln!("sayso: {name}: {cause}");
                    told = cause;
                }
            }
        }
        thread::sleep(PAUSE);
    };
    thread::Builder::new().name(name.to_owned()).spawn(work).map(drop)
}

pub fn tidy() -> impl FnMut(&Service) -> Result<bool> {
    let mut last = Instant::now();
    move |service| {
        if last.elapsed() > TIDIED_EVERY {
            last = Instant::now();
            service.guard.forget_the_idle();
            service.records.pool.writer()?.forget_old_questions()?;
        }
        Ok(false)
    }
}

/// Copies this machine's own ledger, so that the page shows it beside the rest.
pub fn copy_ledger(state: PathBuf) -> impl FnMut(&Service) -> Result<bool> {
    const MARK: &str = "local-ledger";
    move |Service { records, .. }| {
        let mark = records
            .pool
            .read(|database| database.setting(MARK))?
            .and_then(|mark| serde_json::from_str(&mark).ok())
            .unwrap_or_default();
        let (lines, mark) = Ledger::new(&state).lines_after(&mark)?;
        if lines.is_empty() {
            return Ok(false);
        }
        let (key, mark) = (records.signer.public_key(), serde_json::to_string(&mark)?);
        let copies =
            lines.iter().map(|line| NewEntry::copied(line, &key, LOCAL)).collect::<Result<Vec<_>, _>>()?;
        let database = records.pool.writer()?;
        database.transaction(|| {
            database.append(&records.signer, &copies).and_then(|()| database.set(MARK, &mark))
        })?;
        Ok(true)
    }
}
