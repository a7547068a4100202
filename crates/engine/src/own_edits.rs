//! An agent may rewrite a file whose uncommitted edits are all its own.
//!
//! A harness's editing tools say exactly what a file will hold. If such steps lead from the last commit to the file as it
//! is now, nobody else's work is in it.

use sayso_core::machine::Files;
use sayso_core::{Effect, Op, Request, Undo, hash};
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

/// Takes the loss off each rewrite of the session's own edits. Git's discards keep theirs, since they leave nothing in its place.
pub fn spare(effects: &mut [Effect], machine: &Local<'_>) {
    if effects.iter().any(|effect| effect.op == Op::Act && effect.target == "git.local") {
        return;
    }
    let is_rewrite = |effect: &&mut Effect| {
        effect.op == Op::Write && effect.loss.as_ref().is_some_and(|loss| loss.subject == effect.target)
    };
    for effect in effects.iter_mut().filter(is_rewrite) {
        if holds_only_own_edits(&effect.target, machine) == Some(true) {
            (effect.loss, effect.undo) = (None, Undo::WithEffort);
        }
    }
}

fn holds_only_own_edits(file: &str, machine: &Local<'_>) -> Option<bool> {
    let edits = Some(machine.edits_of(file)).filter(|edits| !edits.is_empty())?;
    let (committed, mut text) = (name_of(&machine.committed_text(file)?), name_of(&machine.text(file)?));
    for edit in edits.iter().rev() {
        if text != committed && edit.after == text {
            text.clone_from(&edit.before);
        }
    }
    Some(text == committed)
}
