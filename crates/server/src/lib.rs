//! The service: the same engine for an organisation, and the page where a person answers. `docs/service.md` is the manual.
//!
//! A request passes the `guard`, which checks its host, origin, token and rate. Its route's handler then runs on a thread
//! that may wait for the database. A verdict's entry goes to a `batcher`, and the reply waits until it is stored.

pub mod advice;
pub mod answering;
mod batcher;
mod chores;
mod detached;
mod guard;
mod listen;
pub mod mcp;
pub mod member;
mod metrics;
mod openapi;
mod page;
mod problem;
mod protocol;
mod publishing;
mod routes;
mod runs;
mod service;
mod webhook;

pub use detached::BACKGROUND;
pub use listen::{Options, serve};
pub use publishing::{DEFAULT_PROFILE, Edit};
pub use service::Records;
