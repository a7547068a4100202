//! A project whose `main` is the base, and whose branch `change` is under review.

use serde_json::{Value, json};

use crate::world::{Ran, World, finish};

pub const RANGE: [&str; 2] = ["--range", "main..change"];
const EVIDENCE: [[&str; 2]; 4] =
    [["--ci", "passed"], ["--review", "approved"], ["--coverage-delta", "0"], ["--rollback", "git revert"]];
pub const SMALL: [(&str, &str); 1] = [("src/app.py", "import sys\n")];
/// It is escalated, as a protected path.
pub const WORKFLOW: [(&str, &str); 1] = [(".github/workflows/ci.yml", "on: push\n")];

/// Made up, and in two parts so that no scanner takes this file for a leak.
pub fn token() -> String {
    format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4")
}

/// A record that meets every condition, but for `fields`.
pub fn record(fields: Value) -> Value {
    let mut record = json!({
        "id": "C-1", "environment": "staging", "stated_intent": "Shorten the timeout", "reversible": true,
        "rollback_ref": "git revert", "consumers": 0, "ci_status": "passed", "coverage_delta": 0.0, "records_affected": 0,
        "review_state": "approved", "dependency_major_bump": false, "paths": ["src/app.py"], "lines_changed": 2,
    });
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

pub fn condition<'a>(ruling: &'a Value, code: &str) -> &'a Value {
    ruling["conditions"].as_array().unwrap().iter().find(|condition| condition["code"] == code).unwrap()
}

/// With the evidence that `flags` do not give, and without a flag whose value is empty.
fn with_evidence<'a>(verb: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    let usual = EVIDENCE.into_iter().filter(|[name, _]| !flags.contains(name)).flatten();
    let is_left_out = |position: usize| flags[position..].iter().take(2).any(|word| word.is_empty());
    let own = (0..flags.len()).filter(|position| !is_left_out(*position)).map(|position| flags[position]);
    let range = RANGE.into_iter().filter(|_| !flags.contains(&RANGE[0]));
    ["gate", verb].into_iter().chain(range).chain(usual).chain(own).collect()
}

impl Ran {
    #[track_caller]
    pub fn says(&self, code: i32, words: &str) {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.code == code && printed.contains(words),
            "exit {}, not {code} with {words:?}:\n{printed}",
            self.code
        );
    }
}

impl World {
    /// With nothing uncommitted.
    pub fn clean() -> Self {
        let world = Self::new();
        world.sh("git checkout -q .; git clean -qfdx");
        world
    }

    pub fn land(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(name, text)| self.write(name, text));
        self.sh("git add -Af; git commit -qm 'Change some files'");
    }

    pub fn land_gate(&self, table: &str) {
        self.land(&[(".sayso/policy.toml", &format!("version = 1\n[gate]\n{table}\n"))]);
    }

    pub fn propose(&self, files: &[(&str, &str)]) {
        self.sh("git branch -f change main");
        self.push_more(files);
    }

    pub fn propose_by(&self, script: &str) {
        self.sh(&format!(
            "git checkout -qB change main\n{script}\ngit add -Af; git commit -qm Change --allow-empty; git checkout -q main"
        ));
    }

    pub fn push_more(&self, files: &[(&str, &str)]) {
        self.sh("git checkout -q change");
        self.land(files);
        self.sh("git checkout -q main");
    }

    pub fn commit_of(&self, name: &str) -> String {
        self.sh(&format!("git rev-parse {name}")).trim().to_owned()
    }

    pub fn gate(&self, verb: &str, flags: &[&str]) -> Ran {
        self.sayso(&with_evidence(verb, flags))
    }

    pub fn checked(&self, flags: &[&str]) -> Value {
        self.gate("check", &[flags, &["--json"]].concat()).json()
    }

    /// Gives the ruling.
    #[track_caller]
    pub fn finds(&self, flags: &[&str], reasons: &[&str]) -> Value {
        let ruling = self.checked(flags);
        assert_eq!(ruling["reasons"], json!(reasons), "{flags:?}: {ruling}");
        ruling
    }

    pub fn check_text(&self, text: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
        finish(self.program(&["gate", "check", "-"]).args(flags), text.as_ref())
    }

    pub fn check_record(&self, fields: Value) -> Value {
        self.check_text(record(fields).to_string(), &["--json"]).json()
    }

    pub fn approve(&self, flags: &[&str]) -> Ran {
        self.at_terminal(&with_evidence("approve", flags), "")
    }

    /// Proposes a change that needs a person, and gives its question's id.
    pub fn escalate(&self) -> String {
        self.propose(&WORKFLOW);
        self.finds(&[], &["PROTECTED_PATH"])["question"].as_str().unwrap().to_owned()
    }
}
