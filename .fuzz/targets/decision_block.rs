//! Reads a commit's message, and has the same text survive as a decision.
#![no_main]

use sayso_journal::{Decision, block};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let read =
        |message: &str| Vec::from_iter(block::blocks(message).iter().flat_map(|block| block::read(block)));
    read(text);
    let (id, status) = (Some("D-001".to_owned()), "decided".to_owned());
    let decision = Decision {
        id,
        status,
        decision: text.to_owned(),
        alternatives: vec![text.to_owned()],
        ..Decision::default()
    };
    assert_eq!(serde_json::json!(read(&block::write(&decision))), serde_json::json!([{ "Ok": decision }]));
});
