//! Plays Claude Code's part: sends a call to the hook, and runs what comes back in a real bash.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::hook::event;
use crate::world::{Ran, World, finish};

/// Every path in the home folder but git's own, with its kind, mode, link and content.
const TREE: &str =
    "cd ~; find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort";

/// A tool call that the hook has answered.
pub struct Call<'w> {
    world: &'w World,
    event: Value,
    pub answer: Value,
}

impl Call<'_> {
    #[track_caller]
    pub fn expect(self, decision: &str) -> Self {
        assert_eq!(self.answer["permissionDecision"], decision, "{}\n{}", self.event, self.answer);
        self
    }

    pub fn reason(&self) -> &str {
        self.answer["permissionDecisionReason"].as_str().unwrap()
    }

    pub fn rewritten(&self) -> Option<&str> {
        self.answer["updatedInput"]["command"].as_str()
    }

    /// What the harness would run.
    pub fn text(&self) -> &str {
        self.rewritten().or(self.event["tool_input"]["command"].as_str()).unwrap()
    }

    pub fn run(&self) -> Ran {
        self.world.bash(self.text())
    }

    /// Tells the hook that the call has ended.
    pub fn report_end(&self) {
        let mut event = self.event.clone();
        event["hook_event_name"] = json!("PostToolUse");
        assert_eq!(self.world.send(event).answer, Value::Null);
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn complains(self, phrase: &str) -> Self {
        assert!(self.stderr.contains(phrase), "wanted {phrase:?} in: {}", self.stderr);
        self
    }
}

impl World {
    pub fn send(&self, mut event: Value) -> Call<'_> {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        if event["tool_use_id"].is_null() {
            event["tool_use_id"] = json!(format!("toolu_{}", CALLS.fetch_add(1, Ordering::Relaxed)));
        }
        let ran = finish(&mut self.program(&["hook", "claude-code"]), event.to_string().as_bytes()).exits(0);
        let answer =
            if ran.stdout.is_empty() { Value::Null } else { ran.json()["hookSpecificOutput"].take() };
        Call { world: self, event, answer }
    }

    pub fn call(&self, command: &str) -> Call<'_> {
        self.send(event(self, "Bash", json!({ "command": command })))
    }

    /// With no input, as in the harness's shell.
    pub fn bash(&self, text: &str) -> Ran {
        let output = self.command("bash").args(["-c", text]).stdin(Stdio::null()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Puts `script` where the parse cannot see into it, and gives the command that runs it.
    pub fn script(&self, script: &str) -> &'static str {
        self.write("job.sh", script);
        "bash job.sh"
    }

    /// `sayso run`, with an empty pipe as its input.
    pub fn run(&self, command: &str) -> Ran {
        self.sayso(&["run", "--", command])
    }

    /// Reads a file, named from the project.
    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.project.join(name)).ok()
    }

    pub fn tree(&self) -> String {
        self.sh(TREE)
    }

    /// The bodies of the ledger's entries of one kind, oldest first.
    pub fn logged(&self, kind: &str) -> Vec<Value> {
        let entries = self.sayso(&["log", "--all", "--json"]).json();
        let entries = entries.as_array().unwrap().iter();
        entries.filter(|entry| entry["kind"] == kind).map(|entry| entry["body"].clone()).collect()
    }

    pub fn last_verdict(&self) -> Value {
        self.logged("verdict").pop().unwrap()["verdict"].take()
    }
}
