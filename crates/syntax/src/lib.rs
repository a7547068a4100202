//! Strict readers for bash, sed, awk and patches. They do no I/O, and refuse what they are unsure of.

mod access;
pub mod apply_patch;
pub mod ast;
pub mod awk;
mod braces;
mod error;
mod parser;
pub mod patch;
mod scanner;
pub mod sed;

pub use access::Access;
pub use braces::{expand_braces, has_braces};
pub use error::{SyntaxError, TooManyWords, Unclear};
pub use parser::{MAX_BYTES, MAX_DEPTH, parse};
