//! Other harnesses' tools, as requests in the one vocabulary that the engine reads.

use std::path::Path;

use sayso_core::{Request, hash};
use serde_json::{Map, Value, json};

use crate::{EventError, Payload};

/// Each field of the engine's tool, and the names that a harness may give it.
pub(crate) type Renames<'a> = &'a [(&'a str, &'a [&'static str])];

/// A call of the engine's `tool`. Fields that are not renamed say nothing of what is touched.
pub(crate) fn renamed(
    tool: &str,
    input: &Payload,
    renames: Renames<'_>,
    cwd: &str,
) -> Result<Request, EventError> {
    let mut fields = Map::new();
    for (field, spellings) in renames {
        let given = spellings.iter().filter_map(|spelling| input.optional(spelling).transpose());
        let given = given.collect::<Result<Vec<_>, _>>()?;
        if given.iter().any(|text| Some(text) != given.first()) {
            return Err(EventError::Unclear("the tool's input says one thing twice, in ways that differ"));
        }
        fields.extend(given.first().map(|text| ((*field).to_owned(), (*text).into())));
    }
    Ok(Request::tool(tool, fields, cwd))
}

/// A call whose first target is in `field` and whose others are in `also`.
pub(crate) fn with_targets(mut request: Request, field: &str, targets: &[impl AsRef<str>]) -> Request {
    if let Some((input, (first, others))) = request.input.as_mut().zip(targets.split_first()) {
        input.insert(field.to_owned(), first.as_ref().into());
        if !others.is_empty() {
            input.insert("also".to_owned(), others.iter().map(AsRef::as_ref).collect());
        }
    }
    request
}

/// The `command` in `input`, run in `folder` if the call names one.
pub(crate) fn command(input: &Payload, cwd: &str, folder: Option<&str>) -> Result<Request, EventError> {
    let folder = folder.filter(|folder| !folder.is_empty()).map(|folder| Path::new(cwd).join(folder));
    let cwd = folder.map_or(cwd.to_owned(), |folder| folder.to_string_lossy().into_owned());
    let mut request = Request::bash(input.required("command")?, cwd);
    // Intent never changes a verdict, so a malformed one is dropped and not refused.
    request.intent = input.optional("description").ok().flatten().map(str::to_owned);
    Ok(request)
}

/// A listing of `folder`.
pub(crate) fn listing(folder: Option<&str>, cwd: &str) -> Request {
    built("Glob", json!({ "path": folder, "pattern": "*" }), cwd)
}

/// A patch in the `*** Begin Patch` format. Its `headers` are judged and recorded, its new lines are searched for
/// secrets, and an answer is bound to all of its `text`.
pub fn patch(text: &str, cwd: &str) -> Request {
    let headers = Vec::from_iter(
        text.lines().filter(|line| line.trim_start().starts_with("*** ") && line.contains(':')),
    );
    let added = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix('+')));
    built(
        "apply_patch",
        json!({ "headers": headers.join("\n"), "content": added.join("\n"), "text": text }),
        cwd,
    )
}

pub(crate) fn mcp(server: &str, tool: &str, input: Payload, cwd: &str) -> Request {
    Request::tool(format!("mcp__{server}__{tool}"), input.0, cwd)
}

fn built(tool: &str, input: Value, cwd: &str) -> Request {
    Request::tool(tool, if let Value::Object(fields) = input { fields } else { Map::new() }, cwd)
}

/// A name for a call that its harness gives no id.
pub(crate) fn made_up_id(session: Option<&str>, subject: &str) -> Option<String> {
    Some(hash::of_bytes(format!("{} {subject}", session.unwrap_or_default()).as_bytes()))
}
