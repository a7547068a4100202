//! A machine that has joined a service. It decides by itself, and exchanges the rest in the background.

mod background;
mod exchange;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sayso_engine::organisation::Published;
use sayso_ledger::Membership;
use sayso_store::{Database, Question, State};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use url::Url;

pub use self::background::{keep_exchanging, nudge};
pub use self::exchange::{Exchanged, exchange};

use crate::protocol::Organisation;

const PATIENCE: Duration = Duration::from_secs(30);

/// What a person gives `sayso join`.
pub struct Invitation {
    pub url: Url,
    pub token: String,
    /// The public key that the service must have.
    pub key: Option<String>,
    pub authority: Option<String>,
    pub learns: Vec<String>,
}

/// The way to one service.
struct Line<'a> {
    agent: Agent,
    url: &'a str,
    token: &'a str,
}

impl<'a> Line<'a> {
    fn new(url: &'a str, token: &'a str, authority: Option<&str>) -> Result<Self> {
        let authority = authority.map(|pem| {
            sayso_outbound::authority(pem).context("the authority's file holds no PEM certificate")
        });
        Ok(Self { agent: sayso_outbound::agent(&url.parse()?, authority.transpose()?, PATIENCE), url, token })
    }

    fn call<T: DeserializeOwned>(&self, path: &str, body: Option<&impl Serialize>) -> Result<T> {
        let (url, bearer) = (format!("{}{path}", self.url), format!("Bearer {}", self.token));
        let reply = match body {
            Some(body) => self
                .agent
                .post(&url)
                .header("authorization", bearer)
                .content_type("application/json")
                .send(serde_json::to_vec(body)?),
            None => self.agent.get(&url).header("authorization", bearer).call(),
        };
        let mut reply = reply.with_context(|| format!("cannot reach {}", self.url))?;
        let bytes = reply
            .body_mut()
            .read_to_vec()
            .with_context(|| format!("cannot read the reply of {}", self.url))?;
        if !reply.status().is_success() {
            let problem: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            bail!(
                "{} answered {}: {}",
                self.url,
                reply.status(),
                problem.get("message").and_then(Value::as_str).unwrap_or("is it a Sayso service?")
            );
        }
        serde_json::from_slice(&bytes)
            .with_context(|| format!("{} does not answer as a Sayso service does", self.url))
    }
}

/// A policy is taken only if the service signed it, this Sayso can read it, and it is not older than the one in force.
fn checked(signed: &str, key: &str, in_force: Option<&Published>) -> Result<Published> {
    let offered = Published::read(signed, key)
        .context("the service's policy is refused: it is not signed with the service's key")?;
    if let Some(in_force) =
        in_force.filter(|in_force| offered.version <= in_force.version && offered != **in_force)
    {
        bail!(
            "the service's policy is refused: its version {} is no newer than {}, which is in force",
            offered.version,
            in_force.version
        );
    }
    offered.sheet().context("the service's policy is refused")?;
    Ok(offered)
}

pub fn join(
    state: &Path,
    Invitation { url, token, key, authority, learns }: Invitation,
) -> Result<(Membership, Published)> {
    ensure!(
        url.scheme() == "https" || (url.scheme() == "http" && sayso_outbound::is_loopback(&url)),
        "the token and the ledger would travel in the clear; use an https URL"
    );
    ensure!(
        url.password().is_none() && url.query().is_none() && url.fragment().is_none(),
        "the URL holds more than the service's address"
    );
    ensure!(
        !token.is_empty() && token.chars().all(|char| char.is_ascii_graphic()),
        "that is not a token; `sayso token create` on the service prints one"
    );
    let url = url.as_str().trim_end_matches('/').to_owned();
    let offered: Organisation =
        Line::new(&url, &token, authority.as_deref())?.call("/v1/organisation", None::<&()>)?;
    ensure!(
        key.as_ref().is_none_or(|key| *key == offered.key),
        "the service's key is {}, and not the one that was given",
        offered.key
    );
    let _turn = exchange::take_turn(state)?;
    // Joining again mends a damaged record, but is no way round the checks.
    let before = Membership::load(state).ok().flatten();
    if let Some(before) = &before {
        ensure!(
            before.key == offered.key,
            "this machine has joined {} under another key; run `sayso leave` first",
            before.url
        );
    }
    let in_force = before.as_ref().and_then(|before| Published::read(&before.policy, &before.key));
    let published = checked(&offered.policy, &offered.key, in_force.as_ref())?;
    if before.is_some_and(|before| before.token != token) {
        // The service would not take them under another token's name. A retry asks anew.
        lapse_open_questions(state)?;
    }
    let membership = Membership { url, token, key: offered.key, authority, learns, policy: offered.policy };
    membership.save(state)?;
    Ok((membership, published))
}

fn lapse_open_questions(state: &Path) -> Result<()> {
    let Some(inbox) = Database::open_if_present(state)? else { return Ok(()) };
    for question in inbox.open_questions_from("")? {
        inbox.replace(&question, &Question { state: State::Stale, ..question.clone() })?;
    }
    Ok(())
}

pub fn leave(state: &Path) -> Result<()> {
    let _turn = exchange::take_turn(state)?;
    Ok(Membership::remove(state)?)
}
