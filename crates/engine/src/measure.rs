//! What a write would leave in its file, for rows with `append_only` or `max_bytes`.

use std::path::Path;

use sayso_core::machine::{Files, Node};
use sayso_core::{Op, Places, Request};
use sayso_shell::Reading;
use sayso_syntax::apply_patch::{self, Step};
use serde_json::{Map, Value};

use crate::record::command_of;

pub fn measure(request: &Request, machine: &dyn Files, places: &Places, reading: &mut Reading) {
    let mut effects = std::mem::take(&mut reading.effects);
    let input = request.input.as_ref().filter(|_| command_of(request).is_none());
    for effect in effects.iter_mut().filter(|effect| effect.op == Op::Write && effect.doubt.is_none()) {
        let file = effect.target.as_str();
        effect.bytes = match input {
            // This is how a deed is placed, and a device keeps nothing.
            _ if places.roots.iter().any(|root| root == file)
                || machine.node(file) == Some(Node::Special) =>
            {
                Some(0)
            }
            None => reading.size_of(file),
            Some(input) => {
                let old = if machine.node(file).is_none() { Some(String::new()) } else { machine.text(file) };
                let new = text_after(&request.tool, input, old.as_deref());
                effect.appends |= old.as_deref().is_some_and(|old| is_patched_at_end(request, file, old));
                effect.appends |= old.zip(new.as_ref()).is_some_and(|(old, new)| new.starts_with(&old));
                new.map(|new| new.len() as u64).or_else(|| at_most(input, machine.node(file)))
            }
        };
    }
    reading.effects = effects;
}

fn is_patched_at_end(request: &Request, file: &str, old: &str) -> bool {
    let input = request.input.as_ref().filter(|_| request.tool == "apply_patch");
    let Some(patch) =
        input.and_then(|input| ["text", "command"].iter().find_map(|field| input.get(*field)?.as_str()))
    else {
        return false;
    };
    let is_file = |name: &str| crate::resolved(&Path::new(&request.cwd).join(name)) == file;
    let mut steps = apply_patch::read(patch).unwrap_or_default();
    steps.retain(|step| match *step {
        Step::Add(name) | Step::Delete(name) | Step::Update(name) => is_file(name),
        Step::Move { from, to } => is_file(from) || is_file(to),
    });
    matches!(steps.as_slice(), [Step::Update(name)] if apply_patch::only_appends(patch, name, old))
}

/// What an editing tool leaves in a file that held `old`.
pub fn text_after(tool: &str, input: &Map<String, Value>, old: Option<&str>) -> Option<String> {
    match tool {
        "Write" => Some(input.get("content")?.as_str()?.to_owned()),
        "Edit" => edited(old?.to_owned(), input),
        "MultiEdit" => input
            .get("edits")?
            .as_array()?
            .iter()
            .try_fold(old?.to_owned(), |text, edit| edited(text, edit.as_object()?)),
        _ => None,
    }
}

/// `None` where the old text is not there exactly, since a harness may then match it loosely.
fn edited(text: String, edit: &Map<String, Value>) -> Option<String> {
    const MAX_BYTES: usize = 64 << 20;
    let (old, new) = (edit.get("old_string")?.as_str()?, edit.get("new_string")?.as_str()?);
    let times = text.matches(old).count();
    (times > 0 && times.saturating_mul(new.len()) < MAX_BYTES).then(|| text.replace(old, new))
}

/// A patch or a notebook's cell adds no more than its own text.
fn at_most(input: &Map<String, Value>, old: Option<Node>) -> Option<u64> {
    let kept = if let Some(Node::File { size, .. }) = old { size } else { 0 };
    let added = input.values().filter_map(Value::as_str).map(|text| text.len() as u64).sum::<u64>();
    (!["edits", "old_string"].iter().any(|field| input.contains_key(*field))).then_some(kept + added)
}
