//! The advisor through its public API, against a scripted server on loopback.
#![cfg(test)]

mod client;
mod config;
mod fixture;
mod notes;
mod projection;
