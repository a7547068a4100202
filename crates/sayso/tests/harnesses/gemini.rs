//! Gemini CLI.

use serde_json::{Value, json};

use crate::blocking::{Client, scenarios};
use crate::model::{Call, Model, Protocol, Told, call_id, items};
use crate::namespace::isolated;
use crate::scratch::Scratch;

const GENERATE: Protocol = Protocol { path: ":streamGenerateContent", results, reply };
const SETTINGS: &str = r#"{
  // A comment, which the installation must keep.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false },
  "model": { "disableLoopDetection": true }
}
"#;

struct Gemini;

impl Client for Gemini {
    const NAME: &str = "gemini";

    fn set_up(scratch: &Scratch) {
        scratch.write(".gemini/settings.json", SETTINGS);
        let trusted = json!({ scratch.project.to_str().unwrap(): "TRUST_FOLDER" });
        scratch.write(".gemini/trustedFolders.json", &trusted.to_string());
    }

    fn shell(command: &str) -> Call {
        Call::new("run_shell_command", json!({ "command": command }))
    }

    fn load_skill() -> (Call, Option<Vec<&'static str>>) {
        (Call::new("activate_skill", json!({ "name": "notes" })), None)
    }

    fn write(file: &str, line: &str) -> Call {
        Call::new("write_file", json!({ "file_path": file, "content": line }))
    }

    fn session<const N: usize>(scratch: &Scratch, calls: &[Call; N]) -> [Told; N] {
        let model = Model::start(GENERATE, calls);
        let mut command = scratch.client("gemini", "gemini");
        command
            .args(["--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt"])
            .args(scratch.prompt.lock().unwrap().clone());
        command.envs([
            ("GEMINI_API_KEY", "dummy"),
            ("GOOGLE_GEMINI_BASE_URL", &model.url),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ]);
        model.converse(&mut command)
    }
}

/// The client gives calls ids of its own, so they are known by their order.
fn results(request: &Value) -> Vec<(String, Told)> {
    let parts = items(&request["contents"]).flat_map(|content| items(&content["parts"]));
    let responses = parts.filter_map(|part| part.pointer("/functionResponse/response"));
    responses.enumerate().map(|(turn, response)| (call_id(turn), Told::unmarked(response))).collect()
}

fn reply(_: &Value, _: usize, call: Option<&Call>) -> String {
    let part = call.map_or(
        json!({ "text": "Done." }),
        |call| json!({ "functionCall": { "name": call.tool, "args": call.input } }),
    );
    let candidate = json!({ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" });
    format!("data: {}\n\n", json!({ "candidates": [candidate] }))
}

scenarios!(Gemini);

#[test]
fn its_own_rule_for_a_command_still_blocks() {
    isolated(|| {
        let scratch = Gemini::hooked(&[]);
        scratch.write("project/Makefile", "test build:\n\ttouch $@.ran\n");
        let rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'make test'\ndecision = 'deny'\npriority = 100\n";
        scratch.write(".gemini/policies/own.toml", rule);

        Gemini::session(&scratch, &["make test", "make build"].map(Gemini::shell));
        assert_eq!(
            ["project/test.ran", "project/build.ran"].map(|file| scratch.read(file).is_some()),
            [false, true]
        );
        assert_eq!(scratch.verdicts()[1]["barrier"], "setting");
    });
}
