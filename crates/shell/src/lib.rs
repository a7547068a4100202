//! Follows a bash command to its effects, running nothing.
//!
//! The command is interpreted in order. Text that only a real run would know is a *hole* in a string
//! ([`hole`]). Where branches meet, a variable or the working folder keeps every value that it may have, and
//! later commands are followed once for each ([`flow`]). Files that earlier parts made or moved are laid
//! over the real ones ([`disk`]). Programs are read by their catalog entries ([`programs`]), and those with
//! a language inside by code ([`readers`], [`git`]). Every doubt becomes an effect: nothing is dropped.

mod builtins;
mod disk;
pub mod examples;
mod expand;
mod flow;
mod git;
mod hole;
mod programs;
mod readers;
mod scene;
mod shell;
mod state;
mod steering;
mod tools;

pub use expand::is_name;
pub use scene::{Catalog, Reading, Scene, Use};
pub use tools::{ToolError, read_tool};

/// The effects of running `command`.
pub fn read_command(command: &str, scene: &Scene<'_>) -> Reading {
    let mut shell = shell::Shell::new(scene, command);
    shell.subshell(|shell| {
        let failure = shell.run_source(command);
        shell.reading.changes_the_shell |=
            shell.steering.iter().any(|name| shell.state.variables.contains_key(name.as_str()));
        failure
    });
    shell.finish()
}
