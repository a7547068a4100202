//! An agent may rewrite a file whose uncommitted edits are all its own.
//!
//! A harness's editing tools say exactly what a file will hold. If such steps lead from the last commit to the file as it
//! is now, nobody else's work is in it.

use sayso_core::machine::Files;
use sayso_core::{Effect, Op, Request, hash};
use sayso_ledger::SessionEdit;

use crate::local::Local;
use crate::measure::text_after;

/// Git's answers come without their last line end.
fn name_of(text: &str) -> String {
    hash::of_bytes(text.trim_end().as_bytes())
}

/// What a call of an editing tool does to the files that it writes.
pub fn foreseen<'e>(
    request: &Request,
    effects: impl Iterator<Item = &'e Effect>,
    files: &dyn Files,
) -> Vec<SessionEdit> {
    let Some(input) = request.input.as_ref().filter(|_| sayso_core::command_of(request).is_none()) else {
        return Vec::new();
    };
    let edit = |effect: &Effect| {
        let before = files.text(&effect.target)?;
        let after = text_after(&request.tool, input, Some(&before))?;
        Some(SessionEdit { file: effect.target.clone(), before: name_of(&before), after: name_of(&after) })
    };
    effects.filter(|effect| effect.op == Op::Write).filter_map(edit).collect()
}

/// Whether the session's edits are all that `file` holds beyond the last commit.
pub fn are_all_in(file: &str, machine: &Local<'_>) -> bool {
    let edits = machine.edits_of(file);
    let texts = (!edits.is_empty()).then(|| machine.committed_text(file).zip(machine.text(file)));
    let Some((committed, text)) = texts.flatten() else { return false };
    let (committed, mut text) = (name_of(&committed), name_of(&text));
    for edit in edits.iter().rev() {
        if text != committed && edit.after == text {
            text.clone_from(&edit.before);
        }
    }
    text == committed
}
