//! Has agents claim and submit steps over MCP while many runs are open. Run it with `scripts/bench processes`.

mod serving;

use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::serving::Home;

const RUNS: usize = 10_000;
const AGENTS: usize = 16;
/// The second step opens an approval, so every run stays open, and ends up in the inbox.
const PROCESS: &str = "---\nname: bench\ndescription: A benchmark.\ninputs: {order: number}\nsteps:
  - {id: first, agent: Look it up., output: {found: string}, due: 1d}
  - {id: second, agent: Check it., output: {found: string}}
  - {id: sign, approve: Sign it., person: boss}
  - {id: end, finish: done}\n---\nThe body.\n";

struct Client {
    agent: ureq::Agent,
    url: String,
    bearer: String,
}

impl Client {
    fn call(&self, tool: &str, arguments: Value, pointer: &str) -> Result<Value> {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        let request = self
            .agent
            .post(&self.url)
            .header("authorization", &self.bearer)
            .header("accept", "application/json, text/event-stream");
        let reply: Value = serde_json::from_slice(
            &request.content_type("application/json").send(message.to_string())?.body_mut().read_to_vec()?,
        )?;
        reply
            .pointer(&format!("/result/structuredContent/data{pointer}"))
            .cloned()
            .with_context(|| reply.to_string())
    }

    fn complete(&self, run: &Value, step: &str) -> Result<()> {
        let token = self.call(
            "claim",
            json!({ "runId": run, "stepId": step, "requestId": format!("claim {run} {step}") }),
            "/token",
        )?;
        let work = json!({ "token": token, "output": { "found": "yes" }, "summary": "Done.", "requestId": format!("submit {run} {step}") });
        ensure!(
            self.call("submit", work, &format!("/data/steps/{step}/summary"))? == "Done.",
            "the step is not recorded"
        );
        Ok(())
    }
}

/// Gives each client a share of the runs' numbers.
fn shared<T: Send>(clients: &[Client], work: impl Fn(&Client, usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let (work, share) = (&work, RUNS / AGENTS);
    thread::scope(|scope| {
        let start = |(number, client)| {
            scope.spawn(move || {
                (number * share..(number + 1) * share)
                    .map(|run| work(client, run))
                    .collect::<Result<Vec<_>>>()
            })
        };
        let running = Vec::from_iter(clients.iter().enumerate().map(start));
        let shares = running.into_iter().map(|agent| agent.join().map_err(|_| anyhow!("an agent failed"))?);
        Ok(shares.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    })
}

fn main() -> Result<()> {
    let home = Home::new()?;
    fs::write(home.0.path().join("PROCESS.md"), PROCESS)?;
    home.printed(&["process", "publish", "PROCESS.md", "--role", "boss=people"], "version")?;
    let (token, service) = (home.token()?, home.serve()?);
    let clients = [(); AGENTS].map(|()| Client {
        agent: ureq::Agent::config_builder().proxy(None).build().new_agent(),
        url: format!("{}/mcp", service.url),
        bearer: format!("Bearer {token}"),
    });
    let runs = shared(&clients, |client, number| {
        client.call("start_run", json!({ "process": "bench", "inputs": { "order": number }, "requestId": format!("start {number}") }), "/run/id")
    })?;
    for (step, finds_work) in [("first", false), ("second", true)] {
        let began = Instant::now();
        shared(&clients, |client, number| {
            finds_work.then(|| client.call("get_work", json!({}), "/items")).transpose()?;
            client.complete(runs.get(number).context("no such run")?, step)
        })?;
        let more = if finds_work { ", each after a get_work and opening an approval" } else { "" };
        println!("{RUNS} runs open: {:.0} steps a second{more}", RUNS as f64 / began.elapsed().as_secs_f64());
    }
    ensure!(home.printed(&["log", "verify"], "ok")? == true, "the ledger is not whole");
    Ok(())
}
