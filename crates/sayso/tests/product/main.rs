//! The product, tested through its program and its library. Commands are only decided, or rehearsed on a scratch world.

#![cfg(test)]

mod bad_input;
mod cases;
mod catalog;
mod contract;
mod hook;
mod ledger;
mod policy;
mod properties;
#[cfg(target_os = "linux")]
mod rehearsal;
#[cfg(target_os = "linux")]
mod twin_judges_catalog;
mod undo;
mod world;
