//! The product, tested through its program and its library. A command is run only if it keeps to its scratch world.

#![cfg(test)]

#[cfg(target_os = "linux")]
mod agent;
mod bad_input;
mod cases;
mod catalog;
mod contract;
mod decisions;
mod drafting;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod generated_bash;
mod harnesses;
mod help;
mod hook;
mod importing;
#[cfg(target_os = "linux")]
mod kept_copies;
#[cfg(target_os = "linux")]
mod kills;
#[cfg(target_os = "linux")]
mod learned;
mod ledger;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod own_edits;
#[cfg(target_os = "linux")]
mod packages;
mod policy;
mod properties;
#[cfg(target_os = "linux")]
mod questions;
#[cfg(target_os = "linux")]
mod rehearsal;
#[cfg(target_os = "linux")]
mod released;
#[cfg(target_os = "linux")]
mod replay;
#[cfg(target_os = "linux")]
mod rewrite;
#[cfg(target_os = "linux")]
mod run_confined;
#[cfg(target_os = "linux")]
mod run_once;
mod schemas;
#[cfg(target_os = "linux")]
mod shell_state;
#[cfg(target_os = "linux")]
mod skills;
#[cfg(target_os = "linux")]
mod take_back;
mod terminal;
#[cfg(target_os = "linux")]
mod tickets;
#[cfg(target_os = "linux")]
mod twin_judges_catalog;
mod undo;
mod world;
