//! The tools, called by the official SDK's client. Commands touch only the test's own files.

use std::path::Path;

use serde_json::{Value, json};

use crate::server::{CWD, Server, text};
use crate::world::{Ran, World, finish};

const SDK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/mcp-sdk");

pub fn with_sdk(world: &World, script: &str, mut plan: Value) -> Ran {
    assert!(Path::new(SDK).join("installed").exists(), "run `scripts/test`, which installs the MCP SDK");
    plan["sdk"] = json!(SDK);
    finish(world.command("node").args(["--input-type=module", "-e", script, &plan.to_string()]), b"")
}

fn client(world: &World, plan: Value) -> Ran {
    with_sdk(world, include_str!("mcp_client.js"), plan)
}

fn on_stdio(world: &World, calls: Value) -> Value {
    client(world, json!({ "program": env!("CARGO_BIN_EXE_sayso"), "calls": calls })).json()
}

fn run(world: &World, calls: &[Value]) -> Vec<Value> {
    let calls = Value::from_iter(calls.iter().map(|arguments| json!(["run", arguments])));
    serde_json::from_value(on_stdio(world, calls)["results"].take()).unwrap()
}

#[test]
fn decide_on_stdio_sees_the_files() {
    let world = World::new();
    let said = on_stdio(
        &world,
        json!([
            ["decide", { "command": "rm src/app.py" }],
            ["decide", { "command": "rm wip.py", "cwd": "src" }],
            ["decide", { "tool": "Write", "input": { "file_path": world.home.join(".bashrc"), "content": "" } }],
            ["decide", { "command": 7 }],
            ["answer", {}],
        ]),
    );
    assert_eq!(said["tools"], json!(["decide", "run", "record_decision"]));
    let results = &said["results"];
    assert_eq!(
        [0, 1, 2].map(|call| text(&results[call]["structuredContent"]["decision"])),
        ["allow", "ask", "deny"]
    );
    assert!(
        results[3]["isError"] == true
            && text(&results[3]["content"][0]["text"]).contains("expected a string")
    );
    assert!(text(&results[4]["refused"]).contains("no such tool"));
    assert!(world.project.join("src/app.py").exists());
}

#[test]
fn run_gives_the_output_of_what_is_allowed_and_runs_nothing_else() {
    let world = World::new();
    let results = run(
        &world,
        &[
            json!({ "command": "cat; echo made | tee made.txt; echo '{}' >&2; exit 7" }),
            json!({ "command": "rm notes.txt", "intent": "--tidy" }),
            json!({ "command": "touch planted", "cwd": world.home.join("other") }),
            json!({ "command": "rm made.txt" }),
            json!({ "command": "ls", "session": "another" }),
            json!({ "command": "ls", "cwd": "absent" }),
        ],
    );
    let [made, asked, outside, own] = [0, 1, 2, 3].map(|call| &results[call]["structuredContent"]);
    assert_eq!(
        json!([made["exit_code"], made["stdout"], made["stderr"], made["verdict"]["barrier"]]),
        json!([7, "made\n", "{}\n", "boundary"])
    );
    assert_eq!([asked, outside, own].map(|result| text(&result["decision"])), ["ask", "deny", "allow"]);
    assert_eq!(
        Vec::from_iter(results.iter().map(|result| result["isError"] == true)),
        [false, true, true, false, true, true]
    );
    assert!(text(&results[5]["content"][0]["text"]).contains("is not a folder"));
    assert_eq!(
        ["notes.txt", "../other/planted", "made.txt"].map(|file| world.project.join(file).exists()),
        [true, false, false]
    );
}

#[test]
fn run_is_confined_and_bounded() {
    let world = World::new();
    world.write("Makefile", "test:\n\techo planted > ../other/planted\n");
    let results = run(
        &world,
        &[
            json!({ "command": "make test" }),
            json!({ "command": "seq 200000" }),
            json!({ "command": "sleep 600", "timeout_seconds": 5 }),
        ],
    );
    let [confined, long, endless] = [0, 1, 2].map(|call| &results[call]["structuredContent"]);
    assert!(
        text(&confined["stderr"]).contains("sayso:") && !world.home.join("other/planted").exists(),
        "{confined}"
    );
    let kept = text(&long["stdout"]);
    assert!(
        kept.len() < 40_000
            && kept.starts_with("1\n")
            && kept.contains("bytes are left out")
            && kept.ends_with("\n200000\n")
    );
    assert_eq!(endless["timed_out"], true);
}

#[test]
fn the_service_offers_decide_and_not_run_and_only_to_a_token() {
    let server = Server::new();
    let calls = json!([["decide", { "command": "git status", "cwd": CWD }], ["run", { "command": "true" }], ["decide", { "command": "ls" }]]);
    let with = |token: &str| {
        client(&server.world, json!({ "url": format!("{}/mcp", server.url), "token": token, "calls": calls }))
    };
    let said = with(&server.agent).json();
    assert_eq!(said["tools"], json!(sayso_process::tools::TOOLS.each_ref().map(|tool| tool.name)));
    let verdict = &said["results"][0]["structuredContent"];
    assert_eq!(
        (text(&verdict["decision"]), verdict),
        ("allow", &server.ledger().pop().unwrap()["entry"]["body"]["verdict"])
    );
    assert!(text(&said["results"][1]["refused"]).contains("no such tool"));
    assert!(text(&said["results"][2]["content"][0]["text"]).contains("cwd"));
    assert_ne!(with("wrong").code, 0);
}

#[test]
fn a_decision_is_recorded_and_its_answer_at_the_service_is_committed() {
    let server = Server::new();
    let given = json!({ "decision": "Cache it", "rationale": "Slow", "confidence": 0.3, "category": "performance", "alternatives": ["Wait"] });
    let said = on_stdio(
        &server.world,
        json!([["record_decision", given], ["record_decision", { "decision": "x" }]]),
    );
    assert_eq!(said["results"][1]["isError"], true);
    server.answer(&said["results"][0]["structuredContent"]["question"], "once").ok();
    assert_eq!(server.verb(&["decision", "list"])[0]["answered_by"], "reviewer");
}
