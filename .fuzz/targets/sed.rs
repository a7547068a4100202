//! Reads a program for `sed`.
#![no_main]

libfuzzer_sys::fuzz_target!(|program: &str| {
    sayso_syntax::sed::read(program).ok();
});
