//! `sayso hook claude-code`, `install` and `doctor`.

use serde_json::{Value, json};

use crate::world::{Ran, World, finish};

pub fn event(world: &World, tool: &str, input: Value) -> Value {
    json!({"session_id": "s1", "cwd": world.project, "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
}

fn send(world: &World, event: &Value) -> Ran {
    finish(&mut world.program(&["hook", "claude-code"]), event.to_string().as_bytes())
}

fn answer(world: &World, event: &Value) -> String {
    let ran = send(world, event);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    if ran.stdout.is_empty() {
        "silence".to_owned()
    } else {
        ran.json()["hookSpecificOutput"]["permissionDecision"].as_str().unwrap().to_owned()
    }
}

#[test]
fn every_tool_is_judged_by_the_same_rows() {
    let world = World::new();
    let at = |name: &str| world.project.join(name);
    let token = ["ghp", "_", "k3Vq9ZxT1mB7dL0sR5nW8yC2hJ6fP4aE9uGt"].concat();
    for (expected, tool, input) in [
        ("allow", "Bash", json!({"command": "ls"})),
        ("ask", "Bash", json!({"command": format!("echo {token} > a.txt")})),
        ("deny", "Monitor", json!({"command": "tail -f x > ~/y"})),
        ("allow", "Read", json!({"file_path": at("README.md")})),
        ("ask", "Read", json!({"file_path": at(".env")})),
        ("ask", "Read", json!({"file_path": at("outside/data.txt")})),
        ("allow", "Read", json!({"file_path": "~/.claude/projects/app/s1/tool-results/a.txt"})),
        ("ask", "Read", json!({"file_path": "~/.claude/projects/app/s2/tool-results/a.txt"})),
        ("allow", "Write", json!({"file_path": at("src/$(new) [x].py"), "content": "x"})),
        ("allow", "Write", json!({"file_path": "~/.claude/plans/a.md", "content": "x"})),
        ("ask", "Write", json!({"file_path": at("notes.txt"), "content": "x"})),
        ("ask", "Write", json!({"file_path": at("a.py"), "content": format!("KEY = '{token}'")})),
        ("ask", "Write", json!({"file_path": at(".claude/settings.local.json"), "content": "{}"})),
        ("deny", "Write", json!({"file_path": at("../.bashrc"), "content": "x"})),
        ("deny", "Write", json!({"content": "x"})),
        ("allow", "Edit", json!({"file_path": at("src/wip.py"), "old_string": "a", "new_string": "b"})),
        ("ask", "Edit", json!({"file_path": at("src/wip.py"), "old_string": "a", "new_string": token})),
        (
            "deny",
            "Edit",
            json!({"file_path": world.state.join("policy.toml"), "old_string": "a", "new_string": "b"}),
        ),
        ("deny", "NotebookEdit", json!({"notebook_path": at("outside/a.ipynb"), "new_source": "x"})),
        ("allow", "Glob", json!({"pattern": "**/*.py"})),
        ("ask", "Glob", json!({"pattern": "../.ssh/*"})),
        ("allow", "Grep", json!({"pattern": "KEY"})),
        ("ask", "Grep", json!({"pattern": "KEY", "glob": "*.{py,env}"})),
        ("ask", "Grep", json!({"pattern": "KEY", "path": world.home})),
        ("ask", "WebFetch", json!({"url": "https://docs.example/a"})),
        ("silence", "mcp__demo__ping", json!({})),
        ("silence", "TodoWrite", json!({})),
    ] {
        assert_eq!(answer(&world, &event(&world, tool, input.clone())), expected, "{tool} {input}");
    }
    world.user_policy("[[allow]]\ntool = ['mcp__demo__*']\nconnect = ['docs.example']\n[[deny]]\ntool = ['mcp__demo__drop']");
    for (expected, tool) in [("allow", "mcp__demo__ping"), ("deny", "mcp__demo__drop"), ("allow", "WebFetch")]
    {
        assert_eq!(
            answer(&world, &event(&world, tool, json!({"url": "https://docs.example/a"}))),
            expected,
            "{tool}"
        );
    }
}

#[test]
fn the_workspace_stays_where_the_session_began() {
    let world = World::new();
    let mut event = event(&world, "Bash", json!({"command": "touch new.txt"}));
    assert_eq!(answer(&world, &event), "allow");
    event["cwd"] = json!(world.home.join("other"));
    assert_eq!(answer(&world, &event), "deny");
    world.write(
        "../.claude/settings.json",
        json!({"permissions": {"additionalDirectories": ["~/other"]}}).to_string(),
    );
    let ran = finish(
        world.program(&["hook", "claude-code"]).env("CLAUDE_PROJECT_DIR", &world.project),
        event.to_string().as_bytes(),
    );
    assert_eq!(ran.json()["hookSpecificOutput"]["permissionDecision"], "allow");
}

#[test]
fn failures_block_and_name_the_cause() {
    let world = World::new();
    for input in ["", "{\"hook_event_name\": ", "[]"] {
        let ran = finish(&mut world.program(&["hook", "claude-code"]), input.as_bytes());
        assert!(
            ran.code == 2 && ran.stdout.is_empty() && ran.stderr.starts_with("sayso: "),
            "{input}: {}",
            ran.stderr
        );
    }
    world.user_policy("[[alow]]");
    let ran = send(&world, &event(&world, "Bash", json!({"command": "ls"})));
    assert!(ran.stdout.contains("\"deny\"") && ran.stdout.contains("policy.toml:2"), "{}", ran.stdout);
}

#[test]
fn a_missed_deadline_blocks() {
    let mut child =
        World::new().program(&["hook", "claude-code", "--timeout", "1"]).current_dir("/").spawn().unwrap();
    let _never_finished = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("deadline"));
}
