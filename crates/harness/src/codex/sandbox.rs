//! Whether Codex starts commands in its own sandbox, where the door lacks the calls that it needs.
//! The hook's input does not say, but the transcript does at each turn.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use memchr::memmem;
use serde_json::Value;

const TURN: &str = r#""type":"turn_context""#;
/// How much of the transcript's end is searched, in turn.
const WINDOWS: [u64; 3] = [1 << 18, 1 << 22, 1 << 26];

/// `false` if that cannot be told.
pub(super) fn is_off(transcript: &Path) -> bool {
    let policy =
        latest_turn(transcript).and_then(|turn| turn.pointer("/payload/sandbox_policy/type").cloned());
    policy.is_some_and(|policy| policy == "danger-full-access")
}

fn latest_turn(transcript: &Path) -> Option<Value> {
    let file = transcript.is_file().then(|| File::open(transcript))?.ok()?;
    let length = file.metadata().ok()?.len();
    WINDOWS.into_iter().find_map(|window| {
        let mut tail = vec![0; usize::try_from(window.min(length)).ok()?];
        file.read_exact_at(&mut tail, length.saturating_sub(window)).ok()?;
        memmem::rfind_iter(&tail, TURN).find_map(|at| {
            let start = memchr::memrchr(b'\n', tail.get(..at)?).map_or(0, |end| end + 1);
            let line = tail.get(start..)?.split(|byte| *byte == b'\n').next()?;
            // A tool's result can hold the same words.
            serde_json::from_slice(line)
                .ok()
                .filter(|entry: &Value| entry.get("type").is_some_and(|kind| kind == "turn_context"))
        })
    })
}
