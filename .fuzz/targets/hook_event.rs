//! Reads an event as each harness's.
#![no_main]

use sayso_harness::{ALL, Payload};

libfuzzer_sys::fuzz_target!(|event: &[u8]| {
    let Ok(payload) = Payload::parse(event) else { return };
    for harness in ALL {
        harness.guest(&payload).unwrap_or(harness).read(payload.clone(), "/nonexistent/home".as_ref()).ok();
    }
});
