//! Agent Process at a running service.

mod checks;
mod claims;
mod flow;
mod people;
mod surviving;
mod verbs;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::server::{Server, send, text};
use crate::world::World;

const WORK: &str = "{id: work, agent: Do it., output: {n: {type: number, optional: true}}}";
const SIGN: &str = "{id: sign, approve: Sign it., person: boss, on_reject: work}";

/// Runs each test on SQLite and on PostgreSQL.
macro_rules! on_both {
    ($($case:ident),* $(,)?) => {
        mod sqlite { $(#[test] fn $case() { super::$case(&[]) })* }
        mod postgresql { $(#[test] fn $case() { super::$case(&["--database", &crate::postgres::new_database()]) })* }
    };
}
use on_both;

fn serving(flags: &[&str], steps: &[&str]) -> Server {
    let server = Server::start(World::new(), flags);
    server.publish_steps(steps);
    server
}

#[track_caller]
fn ok(mut envelope: Value) -> Value {
    assert_eq!(envelope["ok"], true, "{envelope}");
    envelope["data"].take()
}

/// The code, and then each issue.
#[track_caller]
fn refusal(envelope: Value) -> String {
    let issues = envelope["error"]["issues"].as_array().into_iter().flatten().map(text);
    Vec::from_iter(
        [envelope["error"]["code"].as_str().unwrap_or_else(|| panic!("{envelope}"))]
            .into_iter()
            .chain(issues),
    )
    .join("; ")
}

/// Each step's state, with `-` for none.
fn states(view: &Value) -> String {
    Vec::from_iter(view["steps"].as_array().unwrap().iter().map(|step| step["state"].as_str().unwrap_or("-")))
        .join(" ")
}

fn joined(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

impl Server {
    /// Publishes the process `sample`, with every role bound to the person `reviewer`, and a last step `end`.
    fn publish_steps(&self, steps: &[&str]) -> Value {
        let inputs = "{who: {type: person, optional: true}, at: {type: datetime, optional: true}, any: {type: object, optional: true}}";
        let steps = String::from_iter(steps.iter().map(|step| format!("  - {step}\n")));
        self.world.write("PROCESS.md", format!("---\nname: sample\ndescription: A sample.\ninputs: {inputs}\nsteps:\n{steps}  - {{id: end, finish: done}}\n---\nThe body.\n"));
        self.verb(&["process", "publish", "PROCESS.md", "--role", "*=reviewer"])
    }

    /// The whole reply's text.
    fn over_mcp(&self, token: &str, tool: &str, arguments: &str) -> Result<String, ureq::Error> {
        let headers = [
            ("authorization", &*format!("Bearer {token}")),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ];
        let body = format!(
            r#"{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {{"name": "{tool}", "arguments": {arguments}}}}}"#
        );
        Ok(send("POST", &format!("{}/mcp", self.url), &headers, &body)?.text)
    }

    /// Gives the envelope. A write gets a new `requestId` unless it has one.
    fn try_tool(&self, token: &str, tool: &str, mut arguments: Value) -> Result<Value, ureq::Error> {
        static REQUESTS: AtomicUsize = AtomicUsize::new(0);
        if sayso_process::tools::Tool::named(tool).unwrap().writes() && arguments["requestId"].is_null() {
            arguments["requestId"] = json!(REQUESTS.fetch_add(1, Ordering::Relaxed).to_string());
        }
        let mut reply: Value =
            serde_json::from_str(&self.over_mcp(token, tool, &arguments.to_string())?).unwrap();
        assert_eq!(
            reply["result"]["isError"],
            reply["result"]["structuredContent"]["ok"] == false,
            "{reply}"
        );
        Ok(reply["result"]["structuredContent"].take())
    }

    fn tool(&self, token: &str, tool: &str, arguments: Value) -> Value {
        self.try_tool(token, tool, arguments).unwrap()
    }

    fn start_with(&self, inputs: Value) -> Value {
        ok(self.tool(&self.agent, "start_run", json!({ "process": "sample", "inputs": inputs })))["run"]["id"]
            .take()
    }

    fn new_run(&self) -> Value {
        self.start_with(json!({}))
    }

    fn view(&self, run: &Value) -> Value {
        ok(self.tool(&self.agent, "get_run", json!({ "runId": run })))
    }

    fn claim(&self, run: &Value, step: &str) -> Value {
        ok(self.tool(&self.agent, "claim", json!({ "runId": run, "stepId": step })))
    }

    fn submit(&self, claim: &Value, more: Value) -> Value {
        self.tool(
            &self.agent,
            "submit",
            joined(json!({ "token": claim["token"], "output": {}, "summary": "Done." }), more),
        )
    }

    #[track_caller]
    fn work(&self, run: &Value, step: &str) -> Value {
        ok(self.submit(&self.claim(run, step), json!({})))
    }

    /// What `decide` takes for a step's work item, as the run stands now.
    fn bound(&self, run: &Value, step: &str, decision: &str) -> Value {
        let view = self.view(run);
        let item = view["workItems"]
            .as_array()
            .unwrap()
            .iter()
            .find(|item| item["stepId"] == step)
            .unwrap_or_else(|| panic!("{view}"));
        let note = if decision == "completed" { json!({}) } else { json!({ "note": "Because." }) };
        joined(
            joined(item["decide"]["arguments"].clone(), json!({ "decision": decision, "requestId": null })),
            note,
        )
    }

    #[track_caller]
    fn settle(&self, token: &str, run: &Value, step: &str, decision: &str) -> Value {
        ok(self.tool(token, "decide", self.bound(run, step, decision)))
    }
}
