//! The only way from a confined command to a host.
//!
//! Sockets block: the caller accepts connections and gives each a thread. Nothing is resolved or
//! dialled before the [`Rules`] allow it, and TLS is never opened.

mod address;
mod body;
mod dial;
mod head;
mod hello;
mod no_proxy;
mod plain;
mod proxy;
mod relay;
mod reply;
mod request;
mod rules;
mod target;
mod tests;
mod tunnel;
mod upstream;

pub use proxy::Proxy;
pub use relay::relay;
pub use rules::{Reach, Refusal, Rules};
