//! A running `sayso serve`, with a token of each role.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::http::Request;

use crate::world::World;

/// A folder on the agent's machine, and not on this one.
pub const CWD: &str = "/home/remote/project";

pub struct Server {
    pub world: Arc<World>,
    pub url: String,
    pub agent: String,
    pub person: String,
    pub operator: String,
    pub process: Child,
    flags: Vec<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn fails(self, status: u16, cause: &str) {
        assert!(
            self.status == status && self.text.contains(cause),
            "wanted {status} and {cause:?}: {self:?}"
        );
    }
}

/// Waits for work in the background. The limit only ends a hang.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(90), "it never happened that {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

pub fn send(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Result<Reply, ureq::Error> {
    let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent();
    let request =
        headers.iter().fold(Request::builder().method(method).uri(url), |request, (name, value)| {
            request.header(*name, *value)
        });
    let mut reply =
        if body.is_empty() { agent.run(request.body(())?) } else { agent.run(request.body(body)?) }?;
    Ok(Reply { status: reply.status().as_u16(), text: reply.body_mut().read_to_string()? })
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

fn spawn(world: &World, listen: &str, flags: &[String]) -> (Child, String) {
    let mut serve = world.program(&["serve", "--json", "--listen", listen]);
    let (mut process, mut line) =
        (serve.args(flags).stderr(std::process::Stdio::inherit()).spawn().unwrap(), String::new());
    BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (process, text(&serde_json::from_str::<Value>(&line).expect("the service starts")["url"]).to_owned())
}

impl Server {
    pub fn new() -> Self {
        Self::start(World::new(), &[])
    }

    pub fn start(world: World, flags: &[&str]) -> Self {
        let flags = Vec::from_iter(flags.iter().map(|flag| (*flag).to_owned()));
        let (process, url) = spawn(&world, "0", &flags);
        let [agent, person, operator] = Default::default();
        let mut server = Self { world: world.into(), url, agent, person, operator, process, flags };
        [server.agent, server.person, server.operator] =
            [("agent", "ci"), ("person", "reviewer"), ("operator", "admin")]
                .map(|(role, name)| server.token(role, name));
        server
    }

    /// Another process on the same database, which shares no files with this one.
    pub fn replica(&self) -> Self {
        let (world, flags) = (Arc::new(World::new()), self.flags.clone());
        let (process, url) = spawn(&world, "0", &flags);
        let [agent, person, operator] = [&self.agent, &self.person, &self.operator].map(String::clone);
        Self { world, url, agent, person, operator, process, flags }
    }

    pub fn kill(&mut self) {
        self.process.kill().ok();
        self.process.wait().unwrap();
    }

    pub fn start_again(&mut self) {
        self.process = spawn(&self.world, self.address(), &self.flags).0;
    }

    pub fn address(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    /// Runs an operator's verb on its database.
    pub fn verb(&self, arguments: &[&str]) -> Value {
        let database = self.flags.iter().skip_while(|flag| *flag != "--database").take(2).map(String::as_str);
        self.world.sayso(&Vec::from_iter(arguments.iter().copied().chain(database).chain(["--json"]))).json()
    }

    pub fn token(&self, role: &str, name: &str) -> String {
        text(&self.verb(&["token", "create", "--role", role, name])["token"]).to_owned()
    }

    pub fn try_call(&self, token: &str, method: &str, path: &str, body: &str) -> Result<Reply, ureq::Error> {
        send(method, &format!("{}{path}", self.url), &[("authorization", &format!("Bearer {token}"))], body)
    }

    pub fn call(&self, token: &str, method: &str, path: &str, body: &str) -> Reply {
        self.try_call(token, method, path, body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call(&self.operator, "GET", path, "").ok()
    }

    #[track_caller]
    pub fn judge(&self, request: &Value) -> Value {
        self.call(&self.agent, "POST", "/v1/decide", &request.to_string()).ok()
    }

    #[track_caller]
    pub fn decide(&self, command: &str) -> Value {
        self.judge(&json!({ "v": 1, "command": command, "cwd": CWD, "session": "s1" }))
    }

    pub fn answer(&self, id: &Value, answer: &str) -> Reply {
        let said = json!({ "answer": answer }).to_string();
        self.call(&self.person, "POST", &format!("/v1/questions/{}/answer", text(id)), &said)
    }

    pub fn publish(&self, rows: &str) -> Reply {
        self.call(&self.operator, "PUT", "/v1/policy", &format!("version = 1\n{rows}"))
    }

    pub fn open_questions(&self) -> Vec<Value> {
        serde_json::from_value(self.get("/v1/questions")).unwrap()
    }

    /// All of it, oldest first.
    pub fn ledger(&self) -> Vec<Value> {
        let (mut entries, mut from) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("/v1/ledger?limit=500{from}"));
            entries.extend(page["entries"].as_array().unwrap().iter().cloned());
            let Some(before) = page["before"].as_u64() else { break entries.into_iter().rev().collect() };
            from = format!("&before={before}");
        }
    }

    #[track_caller]
    pub fn assert_chain_holds(&self) {
        assert_eq!(self.get("/v1/ledger/verify")["faults"], json!([]));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}
