//! `sayso run`: what a confined command can and cannot do.
//!
//! `scripts/test` installs the tools. Every command touches only files and listeners that its test made, so a guard
//! that fails costs nothing. One also opens, and does not read, a system file that its account is refused.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod files;
mod held_rows;
mod hosts;
mod installs;
mod limits;
mod local_services;
mod mock;
mod real_work;
mod secrets;
mod signals;
mod site;
mod streams;
mod terminal;
mod unconfined;
mod weaker;
#[expect(dead_code, reason = "shared with the product tests, which use the rest")]
#[path = "../product/world.rs"]
mod world;
