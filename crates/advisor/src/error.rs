//! Why there is no answer from a model.

use sayso_core::policy::PolicyError;

/// Every message is masked, on one line, and never holds the key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdvisorError {
    /// A fault in `advisor.toml`, with its line and mend.
    #[error(transparent)]
    Config(#[from] PolicyError),
    #[error(
        "the call to the model at {server} failed: {cause}; check that it runs, and `url` in advisor.toml"
    )]
    Connection { server: String, cause: String },
    #[error("the model did not answer within {seconds} s; raise `timeout_seconds` in advisor.toml")]
    TimedOut { seconds: u64 },
    #[error("the model's server answered {status}: {detail}")]
    Status { status: u16, detail: String },
    /// The text finishes a sentence about the reply.
    #[error("the model's reply {0}")]
    Reply(&'static str),
}
