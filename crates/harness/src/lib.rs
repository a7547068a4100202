//! One module per agent harness.

pub mod claude_code;
