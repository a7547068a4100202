//! The `sayso` program.

mod cli;

use std::io::{self, Write};
use std::process::ExitCode;

use sayso_core::text::printable;

fn main() -> ExitCode {
    // Exit code 2 with a message is the one failure that every harness treats as a block.
    std::panic::set_hook(Box::new(|panic| {
        complain(&format!("internal error, so nothing is allowed: {panic}"))
    }));
    match std::panic::catch_unwind(cli::run) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            let is_closed_pipe = error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
            if !is_closed_pipe {
                complain(&format!("{error:#}"));
            }
            cli::error_code()
        }
        Err(_) => cli::error_code(),
    }
}

fn complain(message: &str) {
    let lines: Vec<String> = sayso_ledger::mask(message).lines().map(|line| printable(line, 2000)).collect();
    // With no standard error, the exit code is all that is left.
    writeln!(io::stderr(), "sayso: {}", lines.join("\n")).ok();
}
