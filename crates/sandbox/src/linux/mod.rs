//! The kernel's side of the twin and the door, and what the two share.

mod address;
mod calls;
pub mod door;
mod filter;
mod landlock;
pub mod lease;
mod listener;
mod paths;
mod procfs;
mod resolver;
mod system;
pub mod twin;
