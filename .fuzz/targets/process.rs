//! Reads a `PROCESS.md`, and draws it.
#![no_main]

use sayso_process::{Document, Map};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Document::read(bytes, None).map(|document| Map::of(&document).mermaid()).ok();
});
