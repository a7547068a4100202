//! One POST, bounded in time and size.

use std::io::Read;

use sayso_core::text::printable;
use ureq::Agent;

use crate::config::Config;
use crate::error::AdvisorError;

const MAX_REPLY: u64 = 1 << 20;

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

pub fn post(agent: &Agent, config: &Config, body: &str) -> Result<Reply, AdvisorError> {
    let reply = exchange(agent, config, body).map_err(|error| match error {
        ureq::Error::Timeout(_) => AdvisorError::TimedOut { seconds: config.timeout.as_secs() },
        error => AdvisorError::Connection {
            server: config.endpoint.origin().ascii_serialization(),
            cause: printable(&sayso_ledger::mask(&error.to_string()), 300),
        },
    })?;
    if reply.body.len() as u64 > MAX_REPLY { Err(AdvisorError::Reply("is over 1 MiB")) } else { Ok(reply) }
}

fn exchange(agent: &Agent, config: &Config, body: &str) -> Result<Reply, ureq::Error> {
    let mut request = agent.post(config.endpoint.as_str());
    for (name, value) in config.protocol.headers(config.key.as_ref()) {
        request = request.header(name, value);
    }
    let response = request.send(body)?;
    let mut reply = Reply { status: response.status().as_u16(), body: Vec::new() };
    // ureq's own limit counts bytes before they are unpacked, should another crate switch gzip on.
    response.into_body().into_reader().take(MAX_REPLY + 1).read_to_end(&mut reply.body)?;
    Ok(reply)
}
