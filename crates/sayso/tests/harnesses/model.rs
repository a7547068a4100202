//! A model server that makes a list of tool calls, one a turn, and keeps what it is told of each.

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{io, thread};

use serde_json::Value;

use crate::http;
use crate::scratch::succeed;

/// What a person does after reading the results so far.
type Interlude = Arc<dyn Fn(&[Told]) + Send + Sync>;

#[derive(Clone)]
pub struct Call {
    pub tool: &'static str,
    pub input: Value,
    interlude: Option<Interlude>,
}

impl Call {
    pub fn new(tool: &'static str, input: Value) -> Self {
        Self { tool, input, interlude: None }
    }

    /// The model holds this call back until `interlude` is over.
    pub fn after(self, interlude: impl Fn(&[Told]) + Send + Sync + 'static) -> Self {
        Self { interlude: Some(Arc::new(interlude)), ..self }
    }
}

/// One maker's API.
#[derive(Clone, Copy)]
pub struct Protocol {
    /// How the path of a request for the next turn ends.
    pub path: &'static str,
    /// The tools' results in a request, by the call's id.
    pub results: fn(&Value) -> Vec<(String, Told)>,
    /// The streamed answer to a request: the call of this turn, or else a last word.
    pub reply: fn(&Value, usize, Option<&Call>) -> String,
}

/// A tool's result, as the model reads it.
#[derive(Debug, Clone)]
pub struct Told {
    pub is_error: bool,
    pub text: String,
}

impl Told {
    /// A result in a protocol that does not mark errors.
    pub fn unmarked(content: &Value) -> Self {
        Self { is_error: false, text: content.as_str().map_or_else(|| content.to_string(), str::to_owned) }
    }

    /// The id of the question that stopped the call.
    #[track_caller]
    pub fn question(&self) -> &str {
        let (_, rest) =
            self.text.split_once("`sayso answer ").unwrap_or_else(|| panic!("no question: {}", self.text));
        rest.split(['`', ' ']).next().unwrap()
    }

    #[track_caller]
    pub fn assert_ran(&self) {
        assert!(!self.is_error, "the call should have run: {}", self.text);
    }

    #[track_caller]
    pub fn assert_stopped(&self, phrases: &[&str]) {
        assert!(self.is_error, "the call should have been stopped: {}", self.text);
        self.assert_says(phrases);
    }

    #[track_caller]
    pub fn assert_says(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.text.contains(phrase), "the model should be told {phrase:?}: {}", self.text);
        }
    }
}

pub struct Model {
    pub url: String,
    protocol: Protocol,
    calls: Vec<Call>,
    /// By the call's id.
    results: Mutex<HashMap<String, Told>>,
}

impl Model {
    /// Serves until the test's process ends.
    pub fn start(protocol: Protocol, calls: &[Call]) -> Arc<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let model = Arc::new(Self { url, protocol, calls: calls.to_vec(), results: Mutex::default() });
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

    /// Runs a client to its end, and gives what the model was told of each call.
    pub fn converse<const N: usize>(&self, client: &mut Command) -> [Told; N] {
        let printed = succeed(client);
        self.told().try_into().unwrap_or_else(|told| panic!("the session ended early: {told:#?}\n{printed}"))
    }

    /// The results so far, in the order of the calls.
    fn told(&self) -> Vec<Told> {
        let results = self.results.lock().unwrap();
        (0..self.calls.len()).map_while(|turn| results.get(&call_id(turn)).cloned()).collect()
    }

    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        let request = http::read(stream)?;
        if !request.path.ends_with(self.protocol.path) {
            return http::reply(stream, "404 Not Found", "text/plain", "");
        }
        let request: Value = serde_json::from_slice(&request.body)?;
        self.results.lock().unwrap().extend((self.protocol.results)(&request));
        let told = self.told();
        // The client's side requests, such as for a title, offer no tools.
        let call = self.calls.get(told.len()).filter(|_| items(&request["tools"]).next().is_some());
        // A failed interlude ends the session. A dropped connection would be retried for minutes.
        let goes_on = |interlude: &Interlude| catch_unwind(AssertUnwindSafe(|| interlude(&told))).is_ok();
        let call = call.filter(|call| call.interlude.as_ref().is_none_or(goes_on));
        http::reply(stream, "200 OK", "text/event-stream", &(self.protocol.reply)(&request, told.len(), call))
    }
}

pub fn call_id(turn: usize) -> String {
    format!("toolu_{turn}")
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A stream in which each event is named by its `type`.
pub fn named_events(events: &[Value]) -> String {
    let line = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    events.iter().map(line).collect()
}
