//! Every harness but Claude Code, from the payloads that its client sends or its documents give.

mod calls;
mod install;
mod tools;

use serde_json::{Value, json};

use crate::world::{Ran, World, finish};

const HARNESSES: [&str; 5] = ["codex", "gemini", "opencode", "cursor", "copilot"];

fn payload(world: &World, harness: &str, tool: &str, input: Value) -> Value {
    let cwd = &world.project;
    match harness {
        "codex" => json!({
            "session_id": "s1", "turn_id": "t1", "transcript_path": world.home.join("rollout.jsonl"), "cwd": cwd,
            "hook_event_name": "PreToolUse", "permission_mode": "default", "tool_name": tool, "tool_input": input,
            "tool_use_id": "call_1",
        }),
        "gemini" => json!({
            "session_id": "s1", "cwd": cwd, "hook_event_name": "BeforeTool", "timestamp": "2026-12-25T08:50:23.233Z",
            "tool_name": tool, "tool_input": input,
        }),
        "opencode" => json!({
            "input": { "tool": tool, "sessionID": "s1", "callID": "call_1" }, "output": { "args": input },
            "servers": ["demo", "my.demo"], "permissions": [null, { "bash": "ask" }],
        }),
        "cursor" => json!({
            "conversation_id": "s1", "generation_id": "g1", "hook_event_name": "preToolUse", "cursor_version": "3.24",
            "workspace_roots": [cwd], "cwd": "", "tool_name": tool, "tool_input": input, "tool_use_id": "call_1",
        }),
        _ => {
            json!({ "sessionId": "s1", "timestamp": 1, "cwd": cwd, "toolName": tool, "toolArgs": input.to_string() })
        }
    }
}

fn shell(world: &World, harness: &str, command: &str) -> Value {
    let tool = match harness {
        "codex" => "Bash",
        "gemini" => "run_shell_command",
        "cursor" => "Shell",
        _ => "bash",
    };
    payload(world, harness, tool, json!({ "command": command }))
}

fn send(world: &World, arguments: &[&str], payload: &Value) -> Ran {
    finish(&mut world.program(&[&["hook"], arguments].concat()), payload.to_string().as_bytes())
}

/// The reason, if the hook stopped the call. It must do so in just the form that `harness` honours.
#[track_caller]
fn objection(world: &World, harness: &str, payload: &Value) -> Option<String> {
    let ran = send(world, &[harness], payload);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{payload}");
    let answer = if ran.stdout.is_empty() { Value::Null } else { ran.json() };
    let form = |reason: &Value| match harness {
        "codex" => json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason,
        }}),
        "cursor" => json!({ "permission": "deny", "user_message": reason, "agent_message": reason }),
        "copilot" => json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }),
        _ => json!({ "decision": "deny", "reason": reason }),
    };
    let places = [
        "/hookSpecificOutput/permissionDecisionReason",
        "/permissionDecisionReason",
        "/reason",
        "/agent_message",
    ];
    let reason =
        places.iter().find_map(|place| answer.pointer(place)).filter(|reason| form(reason) == answer);
    let passes = match harness {
        "opencode" => answer["decision"] == "allow",
        "cursor" => answer == json!({ "permission": "allow" }),
        "copilot" => answer.is_null() || answer["permissionDecision"] == "allow",
        _ => answer.is_null() || answer.to_string().contains(" run --ticket "),
    };
    assert_ne!(passes, reason.is_some(), "{harness} would misread {answer}");
    reason.map(|reason| reason.as_str().unwrap().to_owned())
}

/// `pass`, `ask` or `deny`.
#[track_caller]
fn outcome(world: &World, harness: &str, payload: &Value) -> &'static str {
    match objection(world, harness, payload) {
        None => "pass",
        Some(reason) if reason.contains("`sayso answer ") => "ask",
        Some(_) => "deny",
    }
}
