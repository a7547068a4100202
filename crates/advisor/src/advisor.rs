//! A configured model, and the two things that can be asked of it.

use std::path::Path;

use sayso_core::text::printable;
use sayso_core::{Request, Verdict};
use sayso_ledger::mask;

use crate::config::Config;
use crate::error::AdvisorError;
use crate::note::Note;
use crate::transport::{self, Reply};
use crate::{prompt, protocol};

/// Room for a note, and for a short thought before it.
const NOTE_TOKENS: u32 = 400;

/// The model that `advisor.toml` names. Its calls block, for `timeout_seconds` at most.
pub struct Advisor {
    config: Config,
    agent: ureq::Agent,
}

impl Advisor {
    /// Reads `advisor.toml` in `config_folder`, and the key from the environment. No file means no advisor.
    pub fn configured(config_folder: &Path) -> Result<Option<Self>, AdvisorError> {
        Ok(Config::read(config_folder)?.map(|config| Self {
            agent: sayso_outbound::agent(&config.endpoint, None, config.timeout),
            config,
        }))
    }

    /// Whether there is a file for [`Self::configured`] to read.
    pub fn is_switched_on(config_folder: &Path) -> bool {
        config_folder.join(crate::config::FILE).exists()
    }

    /// The model's name, as configured.
    pub fn model(&self) -> &str {
        &self.config.model
    }

    /// One call, with no tools. `text` is masked here and `instructions` are sent as they are.
    ///
    /// The reply is never empty, may have been cut at `max_tokens`, and is not yet safe to show.
    pub fn complete(&self, instructions: &str, text: &str, max_tokens: u32) -> Result<String, AdvisorError> {
        let text = self.without_key(&mask(text));
        let body = self.config.protocol.body(self.model(), instructions, &text, max_tokens);
        let reply = transport::post(&self.agent, &self.config, &body.to_string())?;
        if !(200..300).contains(&reply.status) {
            return Err(self.failure(&reply));
        }
        Ok(self.without_key(&self.config.protocol.text(&reply.body)?))
    }

    /// Asks for plainer words on a finished verdict, and whether its facts contradict the agent's intent.
    pub fn advise(&self, request: &Request, verdict: &Verdict) -> Result<Note, AdvisorError> {
        self.note(
            prompt::INSTRUCTIONS,
            &prompt::facts(request, verdict),
            prompt::intent_of(request).is_some(),
        )
    }

    /// `instructions` must ask for a JSON object with `plain` and `contradicts`.
    pub fn note(&self, instructions: &str, facts: &str, has_intent: bool) -> Result<Note, AdvisorError> {
        Note::read(self.model(), &self.complete(instructions, facts, NOTE_TOKENS)?, has_intent)
    }

    fn failure(&self, reply: &Reply) -> AdvisorError {
        let detail = match (reply.status, protocol::complaint(&reply.body)) {
            (300..400, _) => "redirects are not followed; write the final address as `url`".to_owned(),
            // Servers quote a part of the key that they refuse.
            (401 | 403, _) => "it wants another key; check `key_env` in advisor.toml".to_owned(),
            (_, Some(words)) => printable(&mask(&self.without_key(&words)), 300),
            (400..429, None) => "check `kind`, `url` and `model` in advisor.toml".to_owned(),
            (_, None) => "try again later".to_owned(),
        };
        AdvisorError::Status { status: reply.status, detail }
    }

    fn without_key(&self, text: &str) -> String {
        self.config.key.as_ref().map_or_else(|| text.to_owned(), |key| key.hide_in(text))
    }
}

/// Leaves out the agent, whose proxy may hold a password.
impl std::fmt::Debug for Advisor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Advisor").field(&self.config).finish()
    }
}
