//! Reads a program for `awk`.
#![no_main]

libfuzzer_sys::fuzz_target!(|program: &str| {
    sayso_syntax::awk::read(program).ok();
});
