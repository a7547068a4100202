//! Lines in the shapes that Claude Code 2.1 and Codex, from its first releases to 0.177, write.

use std::fs;
use std::io::{self, BufReader, Read};

use sayso_transcripts::{Call, MAX_LINE_BYTES, Seen, Transcript, files_in};
use serde_json::{Value, json};

fn claude(session: &str, id: &str, cwd: &str, tool: &str, input: Value) -> Value {
    json!({"type": "assistant", "uuid": id, "sessionId": session, "cwd": cwd, "timestamp": "2026-01-02T03:04:05.678Z",
        "message": {"content": [{"type": "text", "text": "Next."},
            {"type": "tool_use", "id": id, "name": tool, "input": input}]}})
}

fn ls(session: &str, id: &str) -> Value {
    claude(session, id, "/p", "Bash", json!({"command": "ls"}))
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-01-02T03:04:05.678Z", "type": kind, "payload": payload})
}

fn meta(id: &str) -> Value {
    codex("session_meta", json!({"id": id, "cwd": "/p"}))
}

fn function(name: &str, arguments: Value) -> Value {
    let call =
        json!({"type": "function_call", "call_id": "c1", "name": name, "arguments": arguments.to_string()});
    codex("response_item", call)
}

fn completed(item: Value) -> Value {
    codex("event_msg", json!({"type": "item_completed", "item": item}))
}

fn file(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn calls(records: &[Value]) -> Vec<Call> {
    Transcript::new(file(records).as_bytes()).map(Result::unwrap).collect()
}

/// Each call as `CWD TOOL COMMAND-OR-INPUT`, and each fault as it is shown.
fn outline(reader: impl Read) -> Vec<String> {
    let show = |Call { request, .. }| {
        let what = request.command.unwrap_or_else(|| json!(request.input).to_string());
        format!("{} {} {what}", request.cwd, request.tool)
    };
    Transcript::new(BufReader::new(reader))
        .map(|call| call.map_or_else(|fault| fault.to_string(), show))
        .collect()
}

#[test]
fn claude_codes_calls_keep_their_folder_session_intent_and_time() {
    let records = [
        json!({"type": "user", "cwd": "/p", "message": {"content": r#"say {"type":"tool_use"}"#}}),
        claude("s", "1", "/p", "Bash", json!({"command": "cd src", "description": "Go in"})),
        json!({"type": "progress", "data": {"message": ls("s", "9")}}),
        claude("s", "2", "/p/src", "Read", json!({"file_path": "/p/a"})),
        claude("s", "3", "/p/src", "mcp__db__query", json!({})),
    ];
    assert_eq!(
        outline(file(&records).as_bytes()),
        ["/p Bash cd src", r#"/p/src Read {"file_path":"/p/a"}"#, "/p/src mcp__db__query {}"]
    );
    let calls = calls(&records);
    assert_eq!(calls[0].request.intent.as_deref(), Some("Go in"));
    assert_eq!(calls[0].at.unwrap().to_string(), "2026-01-02T03:04:05.678Z");
    assert_eq!(calls[1].request.session.as_deref(), Some("s"));
    assert_eq!(calls[1].request.workspace, ["/p"]);
}

#[test]
fn each_of_codexs_forms_is_read() {
    let patch = r#"/p apply_patch {"headers":"","content":"","text":"P"}"#;
    let item = |item| codex("response_item", item);
    for (record, expected) in [
        (function("exec_command", json!({"cmd": "ls | wc", "workdir": "src"})), "/p/src Bash ls | wc"),
        (function("shell_command", json!({"command": "ls", "workdir": "/q"})), "/q Bash ls"),
        (function("shell", json!({"command": ["/bin/zsh", "-lc", "ls > a"]})), "/p Bash ls > a"),
        (function("container.exec", json!({"command": ["echo", "a > b"]})), "/p Bash echo 'a > b'"),
        (
            item(
                json!({"type": "local_shell_call", "action": {"command": ["ls"], "working_directory": "/q"}}),
            ),
            "/q Bash ls",
        ),
        (function("shell", json!({"command": ["apply_patch", "P"]})), patch),
        (function("apply_patch", json!({"input": "P"})), patch),
        (item(json!({"type": "custom_tool_call", "name": "apply_patch", "input": "P"})), patch),
        (function("view_image", json!({"path": "a.png"})), r#"/p Read {"file_path":"a.png"}"#),
        (function("db__query", json!({})), "/p mcp__db__query {}"),
        (
            item(json!({"type": "function_call", "namespace": "mcp__db", "name": "shell", "arguments": ""})),
            "/p mcp__db__shell {}",
        ),
        (function("shell", json!({"command": []})), "line 2: its call has no readable `command`"),
    ] {
        assert_eq!(outline(file(&[meta("s"), record]).as_bytes()), [expected]);
    }
}

#[test]
fn codexs_folder_follows_its_turns() {
    let ls = function("exec_command", json!({"cmd": "ls", "justification": "Look"}));
    let request = &calls(&[meta("s"), codex("turn_context", json!({"cwd": "/q"})), ls.clone()])[0].request;
    assert_eq!((request.cwd.as_str(), request.workspace[0].as_str()), ("/q", "/p"));
    assert_eq!((request.session.as_deref(), request.intent.as_deref()), (Some("s"), Some("Look")));

    let told = json!({"type": "message", "content": [{"text": "<environment_context>\n<cwd>/old</cwd>"}]});
    assert_eq!(outline(file(&[told, ls["payload"].clone()]).as_bytes()), ["/old Bash ls"]);
    assert_eq!(outline(file(&[ls]).as_bytes()), ["line 1: its call has no readable `cwd`"]);
}

#[test]
fn a_scripts_calls_are_read_from_their_completion_and_no_call_twice() {
    let command = |id, source| {
        completed(json!({"type": "CommandExecution", "id": id, "source": source,
            "command": ["/bin/bash", "-lc", "ls"], "cwd": "file:///p/a%20b"}))
    };
    let changes = json!({"/p/a": {"type": "add", "content": "x\n"}, "/p/b": {"type": "delete"},
        "/p/c": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x\n+y\n", "move_path": "/p/d"}});
    let calls = calls(&[
        meta("s"),
        function("exec_command", json!({"cmd": "pwd"})),
        command("c1", "unified_exec_startup"),
        command("typed", "user_shell"),
        codex("response_item", json!({"type": "custom_tool_call", "name": "exec", "input": "await f()"})),
        command("exec-1", "unified_exec_startup"),
        completed(json!({"type": "McpToolCall", "id": "exec-2", "server": "db", "tool": "query"})),
        completed(json!({"type": "FileChange", "id": "exec-3", "changes": changes})),
    ]);
    let found =
        Vec::from_iter(calls.iter().map(|call| format!("{} {}", call.request.cwd, call.request.tool)));
    assert_eq!(found, ["/p Bash", "/p/a b Bash", "/p mcp__db__query", "/p apply_patch"]);
    assert_eq!(
        calls[3].request.input.as_ref().unwrap()["text"],
        "*** Begin Patch\n*** Add File: /p/a\n+x\n*** Delete File: /p/b\n\
         *** Update File: /p/c\n*** Move to: /p/d\n@@\n-x\n+y\n*** End Patch\n"
    );
}

#[test]
fn a_forks_copies_are_not_new() {
    let mut seen = Seen::default();
    let mut new_in = |records: &[Value]| calls(records).iter().filter(|call| seen.is_new(call)).count();
    assert_eq!(new_in(&[ls("a", "1"), ls("a", "2")]), 2);
    assert_eq!(new_in(&[ls("fork", "1"), ls("fork", "2"), ls("fork", "3")]), 1);

    let call = function("exec_command", json!({"cmd": "ls"}));
    assert_eq!(new_in(&[meta("a"), call.clone()]), 1);
    assert_eq!(new_in(&[meta("fork"), meta("a"), call.clone()]), 0);
    assert_eq!(new_in(&[meta("unrelated"), call]), 1);
}

#[test]
fn reading_goes_on_after_damage() {
    let good = ls("s", "1").to_string();
    let no_command = claude("s", "2", "/p", "Bash", json!({"command": 7}));
    let text = format!("\u{feff}{good}\r\n\r\n{}\n{{oops}}\n{good}{good}\n{no_command}\n{good}", &good[..50]);
    let joined = format!("line 5: it is not valid JSON, from column {}", good.len() + 1);
    assert_eq!(
        outline(text.as_bytes()),
        [
            "/p Bash ls",
            "line 3: it is not a whole JSON object",
            "line 4: it is not a whole JSON object",
            &joined,
            "line 6: its call has no readable `command`",
            "/p Bash ls"
        ]
    );
}

#[test]
fn a_huge_line_is_passed_and_reported_if_it_may_hold_a_call() {
    let huge = |start: &'static str| start.as_bytes().chain(io::repeat(b'a').take(MAX_LINE_BYTES as u64));
    let last = format!("\"}}\n{}", ls("s", "1"));
    let reader =
        huge("{\"image\":\"").chain(huge("\"}\n{\"type\":\"tool_use\",\"a\":\"")).chain(last.as_bytes());
    assert_eq!(outline(reader), ["line 2: it is over 16 MiB", "/p Bash ls"]);
}

#[test]
fn a_file_of_another_kind_is_reported_once() {
    assert_eq!(outline(&b"\xff\xfe{\0\n\0{\0\n\0"[..]), ["line 1: the file is UTF-16; save it as UTF-8"]);
    assert_eq!(
        outline(&b"\x28\xb5\x2f\xfd\n1\n2"[..]),
        ["line 1: the file is compressed; unpack it with `zstd -d`"]
    );
}

#[test]
fn a_folders_transcripts_are_found_at_any_depth() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("s/subagents")).unwrap();
    for name in ["s.jsonl", "s.jsonl.zst", "s/subagents/a.jsonl", "s/notes.md", "t.jsonl.zst"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let expected = ["s/subagents/a.jsonl", "s.jsonl", "t.jsonl.zst"].map(|name| folder.path().join(name));
    assert_eq!(files_in(folder.path()).unwrap(), expected);
    assert!(files_in(&folder.path().join("gone")).unwrap_err().to_string().contains("gone"));
}
