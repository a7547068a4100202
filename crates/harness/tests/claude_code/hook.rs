use std::path::Path;

use sayso_core::{Decision, Request, Verdict};
use sayso_harness::{Answer, CLAUDE_CODE, Call, Event, EventError, Payload};
use serde_json::{Value, json};

fn read_bytes(json: &[u8]) -> Result<Event, EventError> {
    let payload = Payload::parse(json)?;
    CLAUDE_CODE.guest(&payload).unwrap_or(CLAUDE_CODE).read(payload, Path::new("/nonexistent"))
}

/// Reads a Bash event with `changes` made to it. `null` removes a field.
fn read(changes: Value) -> Result<Event, EventError> {
    let mut event = json!({
        "session_id": "s1", "cwd": "/project/src", "permission_mode": "default", "effort": { "level": "medium" },
        "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "toolu_6",
        "tool_input": { "command": "ls", "description": "List files" },
    });
    let fields = event.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    read_bytes(event.to_string().as_bytes())
}

fn call(changes: Value) -> Call {
    let Event::Call(call) = read(changes).unwrap() else { panic!("not a call") };
    *call
}

/// Without what this process's variables add.
fn request(changes: Value) -> Request {
    let mut request = call(changes).request;
    (request.workspace, request.shell) = (Vec::new(), None);
    request
}

fn verdict(decision: Decision, row: &str, reason: &str) -> Verdict {
    let mut verdict = Verdict::default();
    verdict.row = row.into();
    verdict.hook.permission_decision = decision;
    verdict.hook.permission_decision_reason = reason.into();
    verdict
}

fn output(mode: &str, decision: Decision, row: &str, reason: &str) -> Option<Value> {
    let call = call(json!({ "permission_mode": mode }));
    CLAUDE_CODE.render(Answer::new(&call, &verdict(decision, row, reason), None))
}

#[test]
fn bash_and_monitor_are_commands() {
    for tool in ["Bash", "Monitor"] {
        let mut expected = Request::bash("ls", "/project/src");
        expected.tool = tool.into();
        expected.intent = Some("List files".into());
        expected.session = Some("s1".into());
        assert_eq!(request(json!({ "tool_name": tool })), expected);
    }
}

#[test]
fn other_tools_keep_their_input() {
    for (tool, input) in [
        ("Write", json!({ "file_path": "/project/b.txt", "content": "x\n" })),
        ("mcp__demo__ping", json!({ "command": "ls" })),
        ("Shell", json!({ "command": "ls" })),
        ("Monitor", json!({ "description": "Watch" })),
    ] {
        let request = request(json!({ "tool_name": tool, "tool_input": input }));
        assert_eq!(
            (&*request.tool, request.command, request.input.as_ref()),
            (tool, None, input.as_object())
        );
    }
}

#[test]
fn other_events_are_no_calls() {
    for (name, expected) in [
        ("PostToolUse", Event::Finished { call: "toolu_6".into(), has_run: true }),
        ("PostToolUseFailure", Event::Finished { call: "toolu_6".into(), has_run: true }),
        ("SessionEnd", Event::SessionEnded { session: "s1".into() }),
        ("PermissionRequest", Event::Other),
    ] {
        assert_eq!(read(json!({ "hook_event_name": name, "tool_input": null })).unwrap(), expected);
    }
}

#[test]
fn cursor_has_a_shell_and_cannot_ask() {
    for (cwd, folder, expected) in
        [("/a", "", "/a"), ("", "", "/root"), ("/a", "b", "/a/b"), ("/a", "/c", "/c")]
    {
        let request = request(json!({
            "cursor_version": "3.24", "hook_event_name": "preToolUse", "session_id": null, "conversation_id": "c1",
            "cwd": cwd, "workspace_roots": ["/root"],
            "tool_name": "Shell", "tool_input": { "command": "ls", "working_directory": folder },
        }));
        assert_eq!((&*request.tool, &*request.cwd, request.can_ask), ("Bash", expected, Some(false)));
        assert_eq!((request.command.as_deref(), request.session.as_deref()), (Some("ls"), Some("c1")));
    }
}

#[test]
fn bad_input_names_its_cause() {
    for json in [&b""[..], b"{\"cwd\":", b"[]", b"{} {}", b"\xff", &[b'['; 10_000]] {
        assert!(read_bytes(json).unwrap_err().to_string().contains("not a JSON object"));
    }
    for (changes, cause) in [
        (json!({ "hook_event_name": null }), "no `hook_event_name`"),
        (json!({ "tool_name": null }), "no `tool_name`"),
        (json!({ "tool_input": null }), "no `tool_input`"),
        (json!({ "tool_input": "ls" }), "not an object"),
        (json!({ "tool_input": {} }), "no `command`"),
        (json!({ "tool_name": "Monitor", "tool_input": { "command": ["ls"] } }), "not a string"),
        (json!({ "cwd": null }), "no `cwd`"),
        (json!({ "cwd": "src" }), "not an absolute path"),
    ] {
        let message = read(changes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_answer_is_in_claude_codes_form() {
    for decision in [Decision::Allow, Decision::Ask, Decision::Deny] {
        let expected = json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "a\n\"b\"",
        }});
        assert_eq!(output("default", decision, "row", "a\n\"b\""), Some(expected));
        assert_eq!(output("default", decision, Verdict::NO_ROW, ""), None);
        assert_eq!(output("plan", decision, "row", "").is_none(), decision == Decision::Allow);
    }
}

#[test]
fn a_long_reason_is_cut_between_characters() {
    let output = output("default", Decision::Ask, "row", &"語".repeat(20_000)).unwrap();
    let reason = output["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    assert!(reason.len() < 9000 && reason.ends_with("語…"));
}

#[test]
fn only_claude_codes_commands_can_be_rewritten() {
    for (changes, can_rewrite) in [
        (json!({}), true),
        (json!({ "tool_name": "Monitor" }), true),
        (json!({ "tool_name": "Monitor", "tool_input": {} }), false),
        (json!({ "tool_name": "mcp__demo__ping" }), false),
        (json!({ "tool_name": "Shell", "cursor_version": "3.24" }), false),
    ] {
        let call = call(changes);
        assert_eq!(call.rewrite.is_some(), can_rewrite);
        let answer =
            CLAUDE_CODE.render(Answer::new(&call, &verdict(Decision::Allow, "row", ""), Some("new")));
        assert_eq!(answer.unwrap().to_string().contains("updatedInput"), can_rewrite);
    }
}

#[test]
fn only_true_asks_to_run_unconfined() {
    for (flag, expected) in [(json!(true), true), (json!(false), false), (json!(null), false)] {
        let input = json!({ "command": "ls", "dangerouslyDisableSandbox": flag });
        assert_eq!(call(json!({ "tool_input": input })).rewrite.unwrap().wants_unconfined, expected);
    }
}

#[test]
fn a_rewrite_keeps_every_other_field_and_the_decision() {
    let input =
        |command| json!({ "command": command, "timeout": 5, "run_in_background": true, "later": [1] });
    for (mode, decision, row, said, is_rewritten) in [
        ("default", Decision::Allow, "row", Some("allow"), true),
        ("default", Decision::Ask, "row", Some("ask"), true),
        ("default", Decision::Deny, "row", Some("deny"), false),
        ("default", Decision::Allow, Verdict::NO_ROW, None, true),
        ("plan", Decision::Allow, "row", None, true),
        ("plan", Decision::Ask, "row", Some("ask"), true),
    ] {
        let call = call(json!({ "permission_mode": mode, "tool_input": input("old") }));
        let mut expected = json!({
            "hookEventName": "PreToolUse", "permissionDecision": said,
            "permissionDecisionReason": said.and(Some("why")), "updatedInput": is_rewritten.then(|| input("new")),
        });
        expected.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let answer = CLAUDE_CODE.render(Answer::new(&call, &verdict(decision, row, "why"), Some("new")));
        assert_eq!(answer.unwrap(), json!({ "hookSpecificOutput": expected }));
    }
}

#[test]
fn a_finished_call_is_known_even_if_its_output_was_cut() {
    let json = br#"{"hook_event_name":"PostToolUse","tool_response":"cut \ud83d","tool_use_id":"t1"}"#;
    assert_eq!(read_bytes(json).unwrap(), Event::Finished { call: "t1".into(), has_run: true });
    assert_eq!(read(json!({ "hook_event_name": "PostToolUse", "tool_use_id": null })).unwrap(), Event::Other);
}
