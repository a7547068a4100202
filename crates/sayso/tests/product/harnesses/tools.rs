//! Each harness's tools meet the same rows.

use serde_json::{Value, json};

use super::{outcome, payload, send};
use crate::world::World;

#[track_caller]
fn expect(harness: &str, cases: &[(&str, &str, Value)]) {
    let world = World::new();
    world.user_policy("[[deny]]\ntool = ['mcp__demo__drop']\n[[allow]]\nconnect = ['docs.example']");
    for (expected, tool, input) in cases {
        let call = payload(&world, harness, tool, input.clone());
        assert_eq!(outcome(&world, harness, &call), *expected, "{tool} {input}");
    }
}

fn patch(steps: &str) -> String {
    format!("*** Begin Patch\n{steps}\n*** End Patch\n")
}

#[test]
fn codex() {
    let token = ["ghp", "_", "k3Vq9ZxT1mB7dL0sR5nW8yC2hJ6fP4aE9uGt"].concat();
    let patched = |expected, steps: &str| (expected, "apply_patch", json!({ "command": patch(steps) }));
    expect(
        "codex",
        &[
            patched("pass", "*** Add File: a b.txt\n+x\n*** Update File: src/wip.py\n@@\n-a\n+b"),
            patched("pass", "*** Update File: src/wip.py\n*** Move to: src/draft.py\n@@\n-a\n+b"),
            patched("pass", "*** Delete File: src/app.py"),
            patched("pass", "*** Add File: a.md\n+*** Delete File: notes.txt"),
            patched("pass", "*** Add File: ~/.codex/memories/a.md\n+x"),
            patched("ask", "*** Add File: notes.txt\n+x"),
            patched("ask", "*** Add File: a.txt\r\n+x\r\n  *** Delete File: notes.txt\r"),
            patched("ask", "*** Update File: README.md\n*** Move to: notes.txt\n@@\n-a\n+b"),
            patched("ask", "*** Update File: .env\n@@\n+A=1"),
            patched("ask", "*** Add File: .codex/hooks.json\n+{}"),
            patched("ask", &format!("*** Add File: a.py\n+KEY = '{token}'")),
            patched("deny", "*** Update File: README.md\n*** Move to: ../.profile\n@@\n-a\n+b"),
            patched("deny", "*** Add File: outside/a.txt\n+x"),
            patched("deny", "*** Add File:  /tmp/a.txt\n+x"),
            patched("deny", "nothing"),
            ("ask", "view_image", json!({ "path": "../other/data.txt" })),
            ("pass", "mcp__demo__ping", json!({})),
            ("deny", "mcp__demo__drop", json!({})),
        ],
    );
}

#[test]
fn gemini() {
    expect(
        "gemini",
        &[
            ("pass", "run_shell_command", json!({ "command": "rm app.py", "dir_path": "src" })),
            ("ask", "run_shell_command", json!({ "command": "rm wip.py", "dir_path": "src" })),
            ("pass", "read_file", json!({ "file_path": "README.md" })),
            ("ask", "read_file", json!({ "file_path": "@.env" })),
            ("ask", "read_file", json!({ "file_path": "%2Eenv" })),
            ("pass", "write_file", json!({ "file_path": "~/.gemini/tmp/app/s1/plans/a.md", "content": "x" })),
            ("deny", "write_file", json!({ "file_path": "~/.gemini/tmp/app/s2/plans/a.md", "content": "x" })),
            ("ask", "write_file", json!({ "file_path": "notes.txt", "content": "x" })),
            ("ask", "write_file", json!({ "file_path": ".gemini/policies/a.toml", "content": "x" })),
            ("pass", "replace", json!({ "file_path": "notes.txt", "old_string": "a", "new_string": "b" })),
            ("pass", "glob", json!({ "pattern": "**/*.py" })),
            ("ask", "list_directory", json!({ "dir_path": "../other" })),
            ("ask", "grep_search", json!({ "pattern": "KEY", "include_pattern": ".env" })),
            ("pass", "read_many_files", json!({ "include": ["src/**/*.py", "README.md"] })),
            ("ask", "read_many_files", json!({ "include": ["README.md", "**/.env"] })),
            ("pass", "web_fetch", json!({ "prompt": "summarise https://docs.example/a" })),
            ("ask", "web_fetch", json!({ "prompt": "compare https://docs.example/a and https://b.example" })),
            ("pass", "write_todos", json!({})),
        ],
    );
    let world = World::new();
    world.user_policy("[[deny]]\ntool = ['mcp__my_demo__drop']");
    let mut mcp = payload(&world, "gemini", "mcp_my_demo_drop", json!({}));
    mcp["mcp_context"] = json!({ "server_name": "my_demo", "tool_name": "drop" });
    assert_eq!(outcome(&world, "gemini", &mcp), "deny");
    let by_last_name = json!({ "file_path": "config", "old_string": "a", "new_string": "b" });
    let ran = send(&world, &["gemini"], &payload(&world, "gemini", "replace", by_last_name));
    assert!(ran.code == 2 && ran.stderr.contains("whole path"), "{}", ran.stderr);
}

#[test]
fn opencode() {
    expect(
        "opencode",
        &[
            ("ask", "bash", json!({ "command": "rm wip.py", "workdir": "src" })),
            ("pass", "read", json!({ "filePath": "src" })),
            ("ask", "read", json!({ "filePath": ".env" })),
            ("pass", "write", json!({ "filePath": ".opencode/plans/a.md", "content": "x" })),
            ("ask", "write", json!({ "filePath": ".opencode/plugins/a.js", "content": "x" })),
            ("deny", "write", json!({ "filePath": "../.config/opencode/plugins/sayso.js", "content": "x" })),
            ("pass", "edit", json!({ "filePath": "notes.txt", "oldString": "a", "newString": "b" })),
            ("ask", "edit", json!({ "filePath": "notes.txt", "oldString": "", "newString": "b" })),
            ("ask", "apply_patch", json!({ "patchText": patch("*** Delete File: notes.txt") })),
            ("ask", "grep", json!({ "pattern": "KEY", "include": ".env" })),
            ("ask", "glob", json!({ "pattern": "*", "path": "../other" })),
            ("ask", "webfetch", json!({ "url": "https://b.example" })),
            ("pass", "demo_ping", json!({})),
            ("deny", "demo_drop", json!({})),
        ],
    );
}

#[test]
fn cursor() {
    expect(
        "cursor",
        &[
            ("ask", "Shell", json!({ "command": "rm wip.py", "working_directory": "src" })),
            ("ask", "Read", json!({ "file_path": ".env" })),
            ("pass", "Write", json!({ "file_path": "notes.txt", "content": "the only copy\nand more\n" })),
            ("ask", "Write", json!({ "file_path": "notes.txt", "content": "something else\n" })),
            ("pass", "Write", json!({ "path": "~/.cursor/plans/a.md", "contents": "x" })),
            ("ask", "Write", json!({ "path": ".cursor/hooks.json", "contents": "x" })),
            ("deny", "Write", json!({ "name": "a.txt" })),
            ("pass", "Delete", json!({ "file_path": "README.md" })),
            ("ask", "Delete", json!({ "file_path": "notes.txt" })),
            ("ask", "Grep", json!({ "pattern": "KEY", "file_path": ".env" })),
            ("pass", "Task", json!({})),
        ],
    );
    let world = World::new();
    world.user_policy("[[deny]]\ntool = ['mcp__demo__drop']");
    for (expected, name, mut event) in [
        ("pass", "beforeShellExecution", json!({ "command": "ls", "cwd": "" })),
        ("ask", "beforeShellExecution", json!({ "command": "rm notes.txt", "cwd": world.project })),
        ("ask", "beforeReadFile", json!({ "file_path": world.project.join(".env"), "content": "" })),
        (
            "deny",
            "beforeMCPExecution",
            json!({ "mcp_server_name": "demo", "tool_name": "drop", "tool_input": "{}" }),
        ),
    ] {
        (event["hook_event_name"], event["workspace_roots"]) = (json!(name), json!([world.project]));
        assert_eq!(outcome(&world, "cursor", &event), expected, "{event}");
    }
}

#[test]
fn copilot() {
    expect(
        "copilot",
        &[
            ("deny", "powershell", json!({ "command": "ls" })),
            ("pass", "write_bash", json!({ "input": "{down}y{enter}" })),
            ("ask", "write_bash", json!({ "input": "rm notes.txt{enter}" })),
            ("ask", "view", json!({ "path": ".env" })),
            ("pass", "create", json!({ "path": "~/.copilot/session-state/s1/plan.md", "file_text": "x" })),
            ("deny", "create", json!({ "path": "~/.copilot/hooks/sayso.json", "file_text": "x" })),
            ("pass", "edit", json!({ "path": "notes.txt", "old_str": "a", "new_str": "b" })),
            (
                "ask",
                "str_replace_editor",
                json!({ "command": "create", "path": "notes.txt", "file_text": "x" }),
            ),
            ("ask", "apply_patch", json!({ "input": patch("*** Delete File: notes.txt") })),
            ("ask", "grep", json!({ "pattern": "KEY", "paths": ["src", "../other"] })),
            ("ask", "web_fetch", json!({ "url": "https://b.example" })),
            ("pass", "task", json!({})),
        ],
    );
    let world = World::new();
    for (tool, arguments) in [
        ("apply_patch", json!(patch("*** Delete File: notes.txt"))),
        ("bash", json!({ "command": "rm notes.txt" })),
    ] {
        let mut call = payload(&world, "copilot", tool, Value::Null);
        call["toolArgs"] = arguments;
        assert_eq!(outcome(&world, "copilot", &call), "ask");
    }
}
