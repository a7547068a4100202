//! The calls that Codex's model makes.

use sayso_core::{Request, path};
use sayso_harness::patch;
use serde_json::{Map, Value};

use crate::call::text;
use crate::transcript::Cause;

/// `None` for an item that is no call, or that no hook sees.
pub fn made(item: &Value, cwd: &str) -> Result<Option<Request>, Cause> {
    let name = text(item, "name").ok_or(Cause::Lacks("name"));
    match text(item, "type").unwrap_or_default() {
        "local_shell_call" => shell(item.get("action").ok_or(Cause::Lacks("action"))?, cwd).map(Some),
        "custom_tool_call" if text(item, "name") == Some("apply_patch") => {
            Ok(Some(patch(text(item, "input").ok_or(Cause::Lacks("input"))?, cwd)))
        }
        "function_call" => {
            let arguments = match item.get("arguments") {
                Some(Value::String(json)) if json.trim().is_empty() => Some(Map::new()),
                Some(Value::String(json)) => serde_json::from_str(json).ok(),
                other => other.and_then(Value::as_object).cloned(),
            };
            function(text(item, "namespace"), name?, arguments.ok_or(Cause::Lacks("arguments"))?, cwd)
        }
        _ => Ok(None),
    }
}

fn function(
    namespace: Option<&str>,
    name: &str,
    arguments: Map<String, Value>,
    cwd: &str,
) -> Result<Option<Request>, Cause> {
    if let Some(server) = namespace.filter(|namespace| namespace.starts_with("mcp__")) {
        let tool = format!("{}__{}", server.trim_end_matches('_'), name.trim_start_matches('_'));
        return Ok(Some(Request::tool(tool, arguments, cwd)));
    }
    let field = |field| arguments.get(field).and_then(Value::as_str).ok_or(Cause::Lacks(field));
    Ok(Some(match name {
        "exec_command" | "shell_command" | "shell" | "local_shell" | "container.exec" => {
            shell(&Value::Object(arguments), cwd)?
        }
        "apply_patch" => patch(field("input")?, cwd),
        "read_file" => read(field("file_path")?, cwd),
        "view_image" => read(field("path")?, cwd),
        "write_stdin" => return Ok(None),
        // MCP tools were once named without the prefix.
        _ if name.contains("__") && !name.starts_with("mcp__") => {
            Request::tool(format!("mcp__{name}"), arguments, cwd)
        }
        _ => Request::tool(name, arguments, cwd),
    }))
}

/// A command is text for a shell, or the words of a program.
pub fn shell(arguments: &Value, cwd: &str) -> Result<Request, Cause> {
    let cwd = match text(arguments, "workdir").or(text(arguments, "working_directory")) {
        Some(folder) if folder.starts_with('/') || cwd.starts_with('/') => path::absolute(cwd, folder),
        _ => cwd.to_owned(),
    };
    let mut request = match arguments.get("cmd").or(arguments.get("command")) {
        Some(Value::String(command)) => Some(Request::bash(command, cwd)),
        Some(Value::Array(words)) => words
            .iter()
            .map(Value::as_str)
            .collect::<Option<Vec<_>>>()
            .and_then(|words| program(&words, &cwd)),
        _ => None,
    }
    .ok_or(Cause::Lacks("command"))?;
    request.intent = text(arguments, "justification").map(str::to_owned);
    Ok(request)
}

fn program(words: &[&str], cwd: &str) -> Option<Request> {
    match words {
        [] => None,
        [shell, "-c" | "-lc", script] if matches!(path::name(shell), "bash" | "sh" | "zsh") => {
            Some(Request::bash(*script, cwd))
        }
        ["apply_patch" | "applypatch", body] => Some(patch(body, cwd)),
        _ => Some(Request::bash(shlex::try_join(words.iter().copied()).ok()?, cwd)),
    }
}

fn read(file: &str, cwd: &str) -> Request {
    Request::tool("Read", Map::from_iter([("file_path".to_owned(), file.into())]), cwd)
}
