//! What the service does between requests. Each chore has a thread, so that a slow one holds up nothing else.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result, ensure};
use sayso_advisor::Advisor;
use sayso_core::hash;
use sayso_core::text::{printable, undisguised};
use sayso_engine::questions::{Origin, with_action};
use sayso_engine::{policy_bytes, read_policy};
use sayso_ledger::{Ledger, mask};
use sayso_store::{Chore, LOCAL, NewEntry};
use serde_json::json;
use url::Url;

use crate::advice;
use crate::publishing::Edit;
use crate::service::{Records, Service};

const PAUSE: Duration = Duration::from_millis(500);
const WEBHOOK_PATIENCE: Duration = Duration::from_secs(5);
const WEBHOOK_TRIES: u32 = 3;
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

/// Publishes a policy file whenever it has changed, and leaves alone what was published in another way since.
pub fn publish_file(records: &Records, file: &std::path::Path) -> Result<()> {
    const LAST: &str = "policy-file";
    let bytes = policy_bytes(file)?;
    let digest = hash::of_bytes(&bytes);
    if records.pool.read(|database| database.setting(LAST))?.as_ref() != Some(&digest) {
        // This names the file in an error.
        read_policy(file)?;
        records.publish(&Edit::Policy(&String::from_utf8(bytes)?), LOCAL)?;
        records.pool.writer()?.set(LAST, &digest)?;
    }
    Ok(())
}

pub fn announce(url: Url, page: String) -> impl FnMut(&Service) -> Result<bool> {
    let agent = sayso_outbound::agent(&url, None, WEBHOOK_PATIENCE);
    move |service: &Service| {
        let Some(question) = service.records.pool.writer()?.claim(Chore::Announce)? else { return Ok(false) };
        let Some((question, action)) = with_action(question)? else { return Ok(true) };
        let (caller, link) =
            (Origin::of(&question.origin).caller().unwrap_or(LOCAL), format!("{page}/#inbox"));
        let (title, summary) = (undisguised(&action.title(), 300), undisguised(&action.verdict.summary, 600));
        // Chat services read markup and mentions in `text`, so the agent's words stay out of it.
        let body = json!({
            "event": "question", "id": question.id, "text": format!("Sayso has a new question, {}: {link}", question.id),
            "url": link, "asked_by": caller, "title": title, "summary": summary,
        });
        let send = || {
            let reply = agent
                .post(url.as_str())
                .content_type("application/json")
                .send(body.to_string())
                .context("the webhook cannot be reached")?;
            ensure!(reply.status().is_success(), "the webhook answered {}", reply.status());
            Ok(true)
        };
        (1..WEBHOOK_TRIES).fold(send(), |sent, tried| {
            sent.or_else(|_| {
                thread::sleep(PAUSE * tried);
                send()
            })
        })
    }
}

pub fn advise(advisor: Advisor) -> impl FnMut(&Service) -> Result<bool> {
    move |Service { records, .. }| {
        let Some(question) = records.pool.writer()?.claim(Chore::Advise)? else { return Ok(false) };
        let Some((question, action)) = with_action(question)? else { return Ok(true) };
        // No connection is held while the model thinks.
        let note = advice::note_on(&advisor, &action)?;
        let database = records.pool.writer()?;
        database.transaction(|| {
            advice::keep(&database, &question.id, &note, |entry| {
                records.note(&database, advice::KIND, entry, LOCAL)
            })
        })?;
        Ok(true)
    }
}
