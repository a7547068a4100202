//! Parses a command and follows it to its effects, in an imaginary workspace.
#![no_main]

use sayso_core::policy::Lists;

libfuzzer_sys::fuzz_target!(|command: &str| {
    sayso_shell::examples::effects_of(command, &Lists::default(), &|_| None);
});
