//! The change gate, on real git repositories in a scratch home. Every listener is a test's own, on loopback.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod advisor;
mod command;
mod conditions;
mod evidence;
mod history;
#[path = "../service/listener.rs"]
mod listener;
mod policy;
mod project;
mod queue;
mod reviewing;
mod sealing;
#[path = "../product/terminal.rs"]
mod terminal;
#[path = "../product/world.rs"]
#[expect(dead_code, reason = "the product's tests use the rest")]
mod world;
