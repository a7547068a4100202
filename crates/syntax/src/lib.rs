//! Strict readers.

pub mod ast;
