//! All of the crate's tests, in one binary. No script is ever run.
#![cfg(test)]

mod awk;
mod braces;
mod forms;
mod limits;
mod oracles;
mod patch;
mod random;
mod sed;
mod trees;
mod walk;
