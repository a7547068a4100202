//! Readers of rules that were written for other tools. Nothing here does I/O.

pub mod codex;
