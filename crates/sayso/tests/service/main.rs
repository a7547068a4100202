//! The service, its store, the machines that join it, MCP and the advisor. Every listener is a test's own, on loopback.
//!
//! `scripts/test` installs PostgreSQL and the MCP SDK.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod advisor;
mod deciding;
mod guard;
mod joining;
mod listener;
mod mcp;
mod operating;
mod postgres;
mod processes;
mod questions;
mod replicas;
mod server;
mod store;
#[path = "../product/terminal.rs"]
mod terminal;
#[path = "../product/world.rs"]
#[expect(dead_code, reason = "the product's tests use the rest")]
mod world;
