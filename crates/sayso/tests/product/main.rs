//! The product, tested through its program and its library. Commands in these tests are only decided, never run.

#![cfg(test)]

mod bad_input;
mod cases;
mod catalog;
mod contract;
mod hook;
mod ledger;
mod policy;
mod properties;
mod undo;
mod world;
