//! Tells a URL of each new question.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sayso_core::text::undisguised;
use sayso_engine::questions::{Origin, with_action};
use sayso_store::{Chore, LOCAL};
use serde_json::json;
use url::Url;

use crate::service::Service;

const PATIENCE: Duration = Duration::from_secs(5);
const TRIES: u32 = 3;
const PAUSE: Duration = Duration::from_millis(500);

/// `page` is the address that its links lead to.
pub fn announce(url: Url, page: String) -> impl FnMut(&Service) -> Result<bool> {
    let agent = sayso_outbound::agent(&url, None, PATIENCE);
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
        (1..TRIES).fold(send(), |sent, tried| {
            sent.or_else(|_| {
                thread::sleep(PAUSE * tried);
                send()
            })
        })
    }
}
