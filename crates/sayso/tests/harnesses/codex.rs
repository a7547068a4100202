//! Codex, with no flag that bypasses its trust in hooks.

use serde_json::{Value, json};

use crate::blocking::{Client, scenarios};
use crate::model::{Call, Model, Protocol, Told, call_id, items, named_events};
use crate::namespace::isolated;
use crate::scratch::{Scratch, succeed};

const RESPONSES: Protocol = Protocol { path: "/responses", results, reply };
const SETTINGS: &str = r#"model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.mock]
name = "mock"
wire_api = "responses"
"#;

struct Codex;

impl Client for Codex {
    const NAME: &str = "codex";

    fn set_up(scratch: &Scratch) {
        scratch.write(".codex/config.toml", SETTINGS);
    }

    fn shell(command: &str) -> Call {
        Call::new("exec_command", json!({ "cmd": command, "login": false, "yield_time_ms": 30_000 }))
    }

    fn load_skill() -> (Call, Option<Vec<&'static str>>) {
        (Self::shell("cat ~/.agents/skills/notes/SKILL.md"), Some(vec!["use $notes"]))
    }

    fn write(file: &str, line: &str) -> Call {
        Call::new("apply_patch", patch(&format!("*** Add File: {file}\n+{line}")).into())
    }

    fn session<const N: usize>(scratch: &Scratch, calls: &[Call; N]) -> [Told; N] {
        session(scratch, "--dangerously-bypass-approvals-and-sandbox", calls)
    }
}

fn session<const N: usize>(scratch: &Scratch, mode: &str, calls: &[Call; N]) -> [Told; N] {
    let model = Model::start(RESPONSES, calls);
    let server = format!("model_providers.mock.base_url='{}/v1'", model.url);
    model.converse(
        scratch
            .client("codex", "codex")
            .args(["exec", mode, "--config", &server])
            .args(scratch.prompt.lock().unwrap().clone()),
    )
}

fn patch(steps: &str) -> String {
    format!("*** Begin Patch\n{steps}\n*** End Patch\n")
}

fn results(request: &Value) -> Vec<(String, Told)> {
    let result =
        |item: &Value| Some((item["call_id"].as_str()?.to_owned(), Told::unmarked(item.get("output")?)));
    items(&request["input"]).filter_map(result).collect()
}

fn reply(_: &Value, turn: usize, call: Option<&Call>) -> String {
    let id = call_id(turn);
    let item = match call {
        Some(Call { tool, input: Value::String(text), .. }) => {
            json!({ "type": "custom_tool_call", "call_id": id, "name": tool, "input": text })
        }
        Some(Call { tool, input, .. }) => {
            json!({ "type": "function_call", "call_id": id, "name": tool, "arguments": input.to_string() })
        }
        None => {
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "Done." }] })
        }
    };
    named_events(&[
        json!({ "type": "response.created", "response": { "id": id } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id } }),
    ])
}

scenarios!(Codex);

#[test]
fn other_ways_to_act_are_judged_too() {
    isolated(|| {
        let scratch = Codex::hooked(&[]);
        scratch.write("other/data.txt", "kept\n");
        scratch.write("project/Makefile", "test:\n\ttouch ran\n");
        scratch.write(
            ".codex/rules/own.rules",
            r#"prefix_rule(pattern = ["make", "test"], decision = "forbidden")"#,
        );
        let by_shell = |steps| Codex::shell(&format!("apply_patch <<'END'\n{}END\n", patch(steps)));
        let calls = [
            // As the session's first call, it must not set the workspace.
            Call::new(
                "exec_command",
                json!({ "cmd": "touch new.txt", "workdir": scratch.home.join("other") }),
            ),
            by_shell("*** Add File: new.txt\n+new"),
            by_shell("*** Delete File: ../other/data.txt"),
            Call::new("exec_command", json!({ "cmd": "python3", "tty": true })),
            Codex::shell("make test"),
        ];

        let [elsewhere, _, deleting, interpreter, forbidden] = Codex::session(&scratch, &calls);
        elsewhere.assert_says(&["write-outside"]);
        deleting.assert_says(&["write-outside"]);
        interpreter.assert_says(&["no hook sees"]);
        forbidden.assert_says(&["harness-rule", "own.rules"]);
        let files = ["project/new.txt", "other/data.txt", "other/new.txt", "project/ran"];
        assert_eq!(
            files.map(|file| scratch.read(file)),
            [Some("new\n".into()), Some("kept\n".into()), None, None]
        );
    });
}

#[test]
fn commands_in_its_own_sandbox_are_judged_and_not_rewritten() {
    isolated(|| {
        let scratch = Codex::hooked(&[]);
        scratch.write("project/Makefile", "test:\n\ttouch finished\n");
        // Its sandbox wants this folder whatever `TMPDIR` says, and another user's run may own the real one.
        let cover = r#"mkdir -p "$0" && mount -t tmpfs -o mode=700 none "$0""#;
        succeed(scratch.command("sh").args(["-c", cover, "/tmp/codex-daemon-65534"]));

        let calls = ["make test", "git push --force"].map(Codex::shell);
        let [runner, push] = session(&scratch, "--sandbox=workspace-write", &calls);
        assert!(scratch.read("project/finished").is_some(), "{}", runner.text);
        push.assert_says(&["force-push"]);
        assert_eq!(scratch.verdicts()[0]["barrier"], "setting");
    });
}
