//! Claude Code's protocol and settings, in temporary folders only.
#![cfg(test)]

mod folders;
mod hook;
mod install;
mod rules;
