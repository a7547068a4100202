//! The ledger, its key and masking, through the public API.
#![cfg(test)]

mod chain;
mod fixture;
mod key;
mod kill;
mod masking;
mod tamper;
