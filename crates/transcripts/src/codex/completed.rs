//! Codex's records of completed calls.

use sayso_core::Request;
use sayso_harness::patch;
use serde_json::{Map, Value};
use url::Url;

use super::request::shell;
use crate::call::text;
use crate::transcript::Cause;

/// `None` for an item that is no call of the agent's.
pub fn request(item: &Value, cwd: &str) -> Result<Option<Request>, Cause> {
    let field = |field| text(item, field).ok_or(Cause::Lacks(field));
    Ok(Some(match text(item, "type").unwrap_or_default() {
        "CommandExecution" => {
            if matches!(text(item, "source"), Some("user_shell" | "unified_exec_interaction")) {
                return Ok(None);
            }
            let folder = text(item, "cwd").unwrap_or(cwd);
            let from_url = Url::parse(folder).ok().and_then(|url| url.to_file_path().ok());
            shell(item, from_url.as_ref().and_then(|folder| folder.to_str()).unwrap_or(folder))?
        }
        "FileChange" => {
            let changes = item.get("changes").and_then(Value::as_object).ok_or(Cause::Lacks("changes"))?;
            patch(&as_patch(changes), cwd)
        }
        "McpToolCall" => {
            let input = item.get("arguments").and_then(Value::as_object).cloned().unwrap_or_default();
            Request::tool(format!("mcp__{}__{}", field("server")?, field("tool")?), input, cwd)
        }
        _ => return Ok(None),
    }))
}

/// A patch that makes the same changes.
fn as_patch(changes: &Map<String, Value>) -> String {
    let mut lines = vec!["*** Begin Patch".to_owned()];
    for (file, change) in changes {
        let lines_of = |field| text(change, field).unwrap_or_default().lines();
        match text(change, "type") {
            Some("add") => {
                lines.push(format!("*** Add File: {file}"));
                lines.extend(lines_of("content").map(|line| format!("+{line}")));
            }
            Some("delete") => lines.push(format!("*** Delete File: {file}")),
            _ => {
                lines.push(format!("*** Update File: {file}"));
                lines.extend(text(change, "move_path").map(|to| format!("*** Move to: {to}")));
                let hunks = lines_of("unified_diff").filter(|line| line.starts_with([' ', '+', '-', '@']));
                lines.extend(hunks.map(|line| if line.starts_with('@') { "@@" } else { line }.to_owned()));
            }
        }
    }
    lines.join("\n") + "\n*** End Patch\n"
}
