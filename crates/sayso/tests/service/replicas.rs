//! Two replicas on one PostgreSQL, and failures.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::{Value, json};

use crate::postgres::{Postgres, new_database};
use crate::server::{CWD, Server, eventually, text};
use crate::world::World;

#[derive(Default)]
struct Acknowledged {
    signatures: Mutex<Vec<String>>,
    answered: Mutex<Vec<String>>,
    is_over: AtomicBool,
}

impl Acknowledged {
    /// Every worker asks the same questions, and races to answer them.
    fn load(&self, server: &Server, choice: &str) {
        let acknowledged = |token: &str, path: &str, body: Value| {
            let reply = server.try_call(token, "POST", path, &body.to_string()).ok();
            reply.filter(|reply| reply.status == 200).map(|reply| reply.ok())
        };
        for round in (0..).take_while(|_| !self.is_over.load(Ordering::Relaxed)) {
            let command = if round % 2 == 0 {
                "git status".to_owned()
            } else {
                format!("rm file{}", self.count() / 20)
            };
            let Some(verdict) =
                acknowledged(&server.agent, "/v1/decide", json!({ "command": command, "cwd": CWD }))
            else {
                thread::sleep(std::time::Duration::from_millis(20));
                continue;
            };
            self.signatures.lock().unwrap().push(text(&verdict["sig"]).to_owned());
            let (id, said) = (text(&verdict["id"]), json!({ "answer": choice }));
            if verdict["decision"] == "ask"
                && acknowledged(&server.person, &format!("/v1/questions/{id}/answer"), said).is_some()
            {
                self.answered.lock().unwrap().push(id.to_owned());
            }
        }
    }

    fn count(&self) -> usize {
        self.signatures.lock().unwrap().len()
    }

    fn wait_for(&self, more: usize) {
        let goal = self.count() + more;
        eventually("verdicts are given", || (self.count() >= goal).then_some(()));
    }

    fn during(&self, servers: &[&Server], trouble: impl FnOnce()) {
        thread::scope(|scope| {
            for server in servers {
                for choice in ["once", "refuse", "session"] {
                    scope.spawn(move || self.load(server, choice));
                }
            }
            let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                self.wait_for(200);
                trouble();
                self.wait_for(200);
            }));
            self.is_over.store(true, Ordering::Relaxed);
            ended.unwrap();
        });
    }

    fn assert_all_are_in(self, server: &Server) {
        let (ledger, mut times) = (server.ledger(), HashMap::<_, usize>::new());
        for entry in &ledger {
            let key = if entry["kind"] == "answer" {
                &entry["id"]
            } else {
                &entry["entry"]["body"]["verdict"]["sig"]
            };
            key.as_str().into_iter().for_each(|key| *times.entry(key).or_default() += 1);
        }
        let (signatures, mut answered) =
            (self.signatures.into_inner().unwrap(), self.answered.into_inner().unwrap());
        assert!(
            signatures.iter().chain(&answered).all(|key| times.contains_key(key.as_str())),
            "an acknowledged entry is lost"
        );
        let answers = ledger.iter().filter(|entry| entry["kind"] == "answer");
        assert!(
            answers.map(|entry| times[text(&entry["id"])]).all(|times| times == 1),
            "a question has two answers"
        );
        answered.sort();
        assert!(answered.len() > 5 && answered.windows(2).all(|pair| pair[0] != pair[1]), "{answered:?}");
        server.assert_chain_holds();
    }
}

#[test]
fn a_killed_replica_loses_nothing_that_it_acknowledged() {
    let first = Server::start(World::new(), &["--database", &new_database()]);
    let (second, acknowledged) = (first.replica(), Acknowledged::default());
    acknowledged
        .during(&[&first, &second], || _ = first.world.sh(&format!("kill -KILL {}", second.process.id())));
    acknowledged.assert_all_are_in(&first);
}

#[test]
fn nothing_is_acknowledged_while_the_database_is_down() {
    let postgres = Postgres::new();
    let (server, acknowledged) =
        (Server::start(World::new(), &["--database", &postgres.url("postgres")]), Acknowledged::default());
    acknowledged.during(&[&server], || {
        postgres.stop();
        server
            .call(&server.agent, "POST", "/v1/decide", r#"{"command":"ls","cwd":"/app"}"#)
            .fails(503, "database");
        server.call("", "GET", "/healthz", "").fails(503, "database");
        postgres.start();
    });
    acknowledged.assert_all_are_in(&server);
}

#[test]
fn replicas_share_their_key_policy_tokens_and_answers() {
    let first = Server::start(World::new(), &["--database", &new_database()]);
    let second = first.replica();
    assert_eq!(first.decide("ls")["key_id"], second.decide("ls")["key_id"]);
    first.publish("[[deny]]\nread = ['VERSION']").ok();
    assert_eq!(second.decide("cat VERSION")["decision"], "deny");
    second.answer(&first.decide("rm a")["id"], "once").ok();
    assert_eq!([&first, &second].map(|server| server.decide("rm a")["decision"].clone()), ["allow", "ask"]);
    second.decide("echo '\0' > \"nul\0\"");
    first.verb(&["token", "revoke", "ci"]);
    second.call(&second.agent, "GET", "/v1/me", "").fails(401, "revoked");
    assert_eq!(second.verb(&["log", "verify"])["ok"], true);
}
