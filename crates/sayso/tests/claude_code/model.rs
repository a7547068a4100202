//! A model server that makes a list of tool calls, one a turn, and keeps what it is told of each.

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{io, thread};

use serde_json::{Value, json};

use crate::http;

#[derive(Debug, Clone)]
pub struct Call {
    tool: &'static str,
    input: Value,
}

impl Call {
    pub fn bash(command: &str) -> Self {
        Self { tool: "Bash", input: json!({ "command": command }) }
    }

    pub fn background(command: &str) -> Self {
        Self { tool: "Bash", input: json!({ "command": command, "run_in_background": true }) }
    }

    pub fn write(file: &Path, content: &str) -> Self {
        Self { tool: "Write", input: json!({ "file_path": file, "content": content }) }
    }
}

/// A tool's result, as the model reads it.
#[derive(Debug, Clone)]
pub struct Told {
    pub is_error: bool,
    pub text: String,
}

impl Told {
    #[track_caller]
    pub fn assert_ran(&self) {
        assert!(!self.is_error, "the call should have run: {}", self.text);
    }

    #[track_caller]
    pub fn assert_stopped(&self, phrases: &[&str]) {
        assert!(self.is_error, "the call should have been stopped: {}", self.text);
        for phrase in phrases {
            assert!(self.text.contains(phrase), "the model should be told {phrase:?}: {}", self.text);
        }
    }
}

pub struct Model {
    pub url: String,
    calls: Vec<Call>,
    /// By the call's id.
    results: Mutex<HashMap<String, Told>>,
}

impl Model {
    /// Serves until the test's process ends.
    pub fn start(calls: &[Call]) -> Arc<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let model = Arc::new(Self { url, calls: calls.to_vec(), results: Mutex::default() });
        let served = Arc::clone(&model);
        thread::spawn(move || {
            // A thread each, since the client may open a connection and leave it idle.
            for stream in listener.incoming().flatten() {
                let model = Arc::clone(&served);
                thread::spawn(move || model.serve(&stream));
            }
        });
        model
    }

    /// The results so far, in the order of the calls.
    pub fn told(&self) -> Vec<Told> {
        let results = self.results.lock().unwrap();
        (0..self.calls.len()).map_while(|turn| results.get(&call_id(turn)).cloned()).collect()
    }

    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        let request = http::read(stream)?;
        if request.path != "/v1/messages" {
            return http::reply(stream, "404 Not Found", "text/plain", "");
        }
        let request: Value = serde_json::from_slice(&request.body)?;
        self.results.lock().unwrap().extend(tool_results(&request));
        let turn = self.told().len();
        // The client's side requests, such as for a title, offer no tools.
        let call = self.calls.get(turn).filter(|_| items(&request["tools"]).next().is_some());
        http::reply(stream, "200 OK", "text/event-stream", &events(&request["model"], turn, call))
    }
}

fn call_id(turn: usize) -> String {
    format!("toolu_{turn}")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn tool_results(request: &Value) -> impl Iterator<Item = (String, Told)> {
    items(&request["messages"]).flat_map(|message| items(&message["content"])).filter_map(|block| {
        let text = match &block["content"] {
            Value::String(text) => text.clone(),
            parts => items(parts).filter_map(|part| part["text"].as_str()).collect(),
        };
        Some((block["tool_use_id"].as_str()?.to_owned(), Told { is_error: block["is_error"] == true, text }))
    })
}

/// One streamed message: the call, or else a last word.
fn events(model: &Value, turn: usize, call: Option<&Call>) -> String {
    let (block, delta, stop_reason) = match call {
        Some(call) => (
            json!({ "type": "tool_use", "id": call_id(turn), "name": call.tool, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": call.input.to_string() }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": "Done." }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({
        "type": "message", "id": format!("msg_{turn}"), "role": "assistant", "model": model, "content": [],
        "usage": usage,
    });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    events.map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).concat()
}
