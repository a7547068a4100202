//! OpenCode, through the plugin.

use serde_json::{Value, json};

use crate::blocking::{Client, scenarios};
use crate::model::{Call, Model, Protocol, Told, call_id, items};
use crate::namespace::isolated;
use crate::scratch::Scratch;

const CHAT: Protocol = Protocol { path: "/chat/completions", results, reply };
const SWITCHED_OFF: [&str; 4] = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];

struct OpenCode;

impl Client for OpenCode {
    const NAME: &str = "opencode";

    fn set_up(scratch: &Scratch) {
        scratch.write(".config/opencode/opencode.json", r#"{ "model": "mock/m", "snapshot": false }"#);
    }

    fn shell(command: &str) -> Call {
        Call::new("bash", json!({ "command": command }))
    }

    fn load_skill() -> (Call, Option<Vec<&'static str>>) {
        (Call::new("skill", json!({ "name": "notes" })), Some(vec!["--command", "notes", "go"]))
    }

    fn write(file: &str, line: &str) -> Call {
        Call::new("write", json!({ "filePath": file, "content": line }))
    }

    fn session<const N: usize>(scratch: &Scratch, calls: &[Call; N]) -> [Told; N] {
        let model = Model::start(CHAT, calls);
        let options = json!({ "baseURL": format!("{}/v1", model.url), "apiKey": "dummy" });
        let provider =
            json!({ "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "m": {} } });
        let mut command = scratch.client("opencode", "opencode");
        command
            .args(["run", "--auto"])
            .args(scratch.prompt.lock().unwrap().clone())
            .env("npm_config_offline", "true");
        command.env("OPENCODE_CONFIG_CONTENT", json!({ "provider": { "mock": provider } }).to_string());
        model.converse(command.envs(SWITCHED_OFF.map(|name| (format!("OPENCODE_DISABLE_{name}"), "1"))))
    }
}

fn results(request: &Value) -> Vec<(String, Told)> {
    let result = |message: &Value| {
        Some((message["tool_call_id"].as_str()?.to_owned(), Told::unmarked(&message["content"])))
    };
    items(&request["messages"]).filter_map(result).collect()
}

fn reply(_: &Value, turn: usize, call: Option<&Call>) -> String {
    let (delta, reason) = match call {
        Some(call) => {
            let function = json!({ "name": call.tool, "arguments": call.input.to_string() });
            let call = json!({ "index": 0, "id": call_id(turn), "type": "function", "function": function });
            (json!({ "tool_calls": [call] }), "tool_calls")
        }
        None => (json!({ "content": "Done." }), "stop"),
    };
    let chunk = json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] });
    format!("data: {chunk}\n\ndata: [DONE]\n\n")
}

scenarios!(OpenCode);

#[test]
fn its_own_rule_for_a_command_still_blocks() {
    isolated(|| {
        let scratch = OpenCode::hooked(&[]);
        scratch.write("project/Makefile", "test build:\n\ttouch $@.ran\n");
        let rules = json!({ "agent": { "build": { "permission": { "bash": { "make test*": "deny" } } } } });
        scratch.write("project/opencode.json", &rules.to_string());

        OpenCode::session(&scratch, &["make test", "make build"].map(OpenCode::shell));
        assert_eq!(
            ["project/test.ran", "project/build.ran"].map(|file| scratch.read(file).is_some()),
            [false, true]
        );
        assert_eq!(scratch.verdicts()[1]["barrier"], "setting");
    });
}
