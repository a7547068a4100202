//! A laptop that has joined a service.

use std::fs;
use std::sync::{Arc, Mutex};

use sayso_ledger::Membership;
use serde_json::{Value, json};

use crate::listener::Listener;
use crate::server::{Server, eventually, send, text};
use crate::world::World;

const FETCH: &str = "curl https://pypi.example";
const NO_READING: &str = "[[deny]]\nid = 'company'\nread = ['README.md']";

/// Its background process ends once its state is gone.
fn laptop(url: &str, token: &str, flags: &[&str]) -> World {
    let laptop = World::new();
    let joined = laptop.sayso(&[&["join", url, "--token", token], flags].concat());
    assert_eq!(joined.code, 0, "{}", joined.stderr);
    laptop
}

fn decide(laptop: &World, command: &str) -> Value {
    laptop.sayso(&["decide", "--json", "--", command]).json()
}

/// A way to `server` on which `meddle` can change each reply.
fn relay(server: &Server, mut meddle: impl FnMut(&mut Value) -> u16 + Send + 'static) -> Listener {
    let (url, bearer) = (server.url.clone(), format!("Bearer {}", server.agent));
    Listener::start(move |path, body| {
        let method = if body.is_empty() { "GET" } else { "POST" };
        let Ok(reply) = send(method, &format!("{url}{path}"), &[("authorization", &bearer)], body) else {
            return (502, String::new());
        };
        let mut reply = reply.ok();
        (meddle(&mut reply), reply.to_string())
    })
}

#[track_caller]
fn assert_has_whole_ledger(server: &Server, laptop: &World) {
    let own = laptop.sayso(&["log", "--all", "--json"]).json();
    let copies = || {
        Value::from_iter(
            server
                .ledger()
                .iter()
                .filter(|entry| entry["caller"] == "ci")
                .map(|entry| entry["entry"]["body"]["entry"]["sig"].clone()),
        )
    };
    let own = Value::from_iter(own.as_array().unwrap().iter().map(|entry| text(&entry["sig"])));
    eventually("the ledger arrives", || {
        (copies().as_array()?.last() == own.as_array()?.last()).then_some(())
    });
    assert_eq!(copies(), own);
    server.assert_chain_holds();
}

#[test]
fn the_policy_is_a_ceiling() {
    let server = Server::new();
    server.publish(&format!("{NO_READING}\n[[allow]]\nconnect = ['pypi.example']")).ok();
    let laptop = laptop(&server.url, &server.agent, &[]);
    laptop.user_policy("[[allow]]\nread = ['README.md']");
    laptop.expect(
        "
        deny   cat README.md
        ask    curl https://pypi.example
        allow  rm src/app.py",
    );
    assert_eq!(laptop.sayso(&["leave"]).code, 0);
    assert_eq!(decide(&laptop, "cat README.md")["decision"], "allow");
}

#[test]
fn a_stricter_profile_holds_on_the_laptop() {
    let server = Server::new();
    server.publish("extends = 'read-only'").ok();
    laptop(&server.url, &server.agent, &[]).expect(
        "
        allow  cat README.md
        deny   touch new.txt",
    );
}

#[test]
fn an_outage_changes_no_verdict_and_loses_no_entry() {
    let mut server = Server::new();
    server.publish(NO_READING).ok();
    let laptop = laptop(&server.url, &server.agent, &[]);
    decide(&laptop, "ls");
    server.kill();
    assert_eq!(
        ["cat README.md", "ls"].map(|command| decide(&laptop, command)["decision"].clone()),
        ["deny", "allow"]
    );
    assert!(laptop.sayso(&["sync"]).stderr.contains("cannot reach"));
    server.start_again();
    assert_has_whole_ledger(&server, &laptop);
}

#[test]
fn a_lost_receipt_doubles_no_entry() {
    let (server, mut replies) = (Server::new(), 0);
    let lossy = relay(&server, move |_| {
        replies += 1;
        if replies % 2 == 0 { 502 } else { 200 }
    });
    let laptop = laptop(&lossy.url, &server.agent, &[]);
    for number in 0..6 {
        decide(&laptop, &format!("echo {number}"));
        laptop.sayso(&["sync"]);
    }
    assert_has_whole_ledger(&server, &laptop);
}

#[test]
fn a_question_is_answered_at_the_service() {
    let server = Server::new();
    let laptop = laptop(&server.url, &server.agent, &[]);
    let [first, second] = ["rm notes.txt", FETCH].map(|command| decide(&laptop, command)["id"].clone());
    eventually("the questions arrive", || (server.open_questions().len() == 2).then_some(()));
    laptop.answer(text(&second), "refuse");
    server.answer(&first, "once").ok();
    eventually("the answer arrives", || {
        (laptop.sayso(&["questions", "--json"]).json() == json!([])).then_some(())
    });
    assert_eq!(decide(&laptop, "rm notes.txt")["decision"], "allow");
    eventually("the other closes", || server.open_questions().is_empty().then_some(()));
}

#[test]
fn an_answer_that_cannot_be_taken_does_not_hold_up_the_policy() {
    let server = Server::new();
    let laptop = laptop(&server.url, &server.agent, &[]);
    let id = decide(&laptop, FETCH)["id"].clone();
    eventually("the question arrives", || server.open_questions().pop());
    laptop.write(laptop.state.join("projects"), "no folder, so no row can be added");
    server.answer(&id, "add-row").ok();
    server.publish(NO_READING).ok();
    let ran = laptop.sayso(&["sync"]);
    assert!(ran.code == 2 && ran.stderr.contains("projects"), "{}", ran.stderr);
    assert!(Membership::load(&laptop.state).unwrap().unwrap().policy.contains("README"));
}

#[test]
fn a_change_is_approved_at_the_service_under_its_thresholds() {
    let server = Server::new();
    server.publish("[gate]\nmax_lines = 1").ok();
    let laptop = laptop(&server.url, &server.agent, &[]);
    laptop.user_policy("[gate]\nmax_lines = 900");
    laptop.sh("git checkout -qb change; git commit -qam 'Finish the draft'");
    let evidence =
        ["--ci", "passed", "--review", "approved", "--coverage-delta", "0", "--rollback", "git revert"];
    let ruling = laptop
        .sayso(&[&["gate", "check", "--json", "--range", "main..change"], &evidence[..]].concat())
        .json();
    assert_eq!(ruling["reasons"], json!(["TOO_LARGE"]));
    let arrived = eventually("the question arrives", || server.open_questions().pop());
    assert!(arrived.to_string().contains("an afternoon of work"), "{arrived}");
    server.answer(&ruling["question"], "once").ok();
    eventually("the answer arrives", || {
        (laptop.sayso(&["questions", "--json"]).json() == json!([])).then_some(())
    });
    let applied = laptop.sayso(&["gate", "apply", text(&ruling["question"])]);
    assert_eq!(laptop.sh("git rev-parse main"), laptop.sh("git rev-parse change"), "{}", applied.stderr);
}

#[test]
fn an_older_unsigned_or_foreign_policy_is_refused() {
    let (server, offered) = (Server::new(), Arc::new(Mutex::new(Value::Null)));
    let signed = |server: &Server| server.get("/v1/organisation")["policy"].clone();
    server.publish("").ok();
    let older = signed(&server);
    server.publish(NO_READING).ok();
    let swapped = Arc::clone(&offered);
    let dishonest = relay(&server, move |reply| {
        reply["policy"] =
            Some(swapped.lock().unwrap().clone()).filter(Value::is_string).unwrap_or(reply["policy"].take());
        200
    });
    let (laptop, stranger) = (laptop(&dishonest.url, &server.agent, &[]), Server::new());
    (0..3).for_each(|number| _ = stranger.publish(&format!("# {number}")).ok());
    let edited = json!(text(&signed(&server)).replace("README", "OTHER"));
    for (policy, cause) in [
        (older, "no newer than 2"),
        (edited, "not signed"),
        (json!("version = 1"), "not signed"),
        (signed(&stranger), "not signed"),
    ] {
        *offered.lock().unwrap() = policy;
        for ran in
            [laptop.sayso(&["sync"]), laptop.sayso(&["join", &dishonest.url, "--token", &server.agent])]
        {
            assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
        }
        assert_eq!(decide(&laptop, "cat README.md")["row"], "company");
    }
}

#[test]
fn a_join_that_is_refused_leaves_the_open_questions() {
    let server = Server::new();
    let laptop = laptop(&server.url, &server.agent, &[]);
    let id = decide(&laptop, FETCH)["id"].clone();
    let dishonest = relay(&server, |reply| {
        reply["policy"] = json!("version = 1");
        200
    });
    let ran = laptop.sayso(&["join", &dishonest.url, "--token", "another"]);
    assert!(ran.code == 2 && ran.stderr.contains("not signed"), "{}", ran.stderr);
    assert_eq!(laptop.sayso(&["questions", "--json"]).json()[0]["id"], id);
}

#[test]
fn a_damaged_copy_of_the_policy_allows_nothing() {
    let server = Server::new();
    server.publish(NO_READING).ok();
    let laptop = laptop(&server.url, &server.agent, &[]);
    for file in fs::read_dir(laptop.state.join("organisation")).unwrap().map(|file| file.unwrap().path()) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        if text.contains("README") {
            fs::write(&file, text.replace("README", "OTHER")).unwrap();
        }
    }
    assert_ne!(laptop.sayso(&["decide", "--", "cat README.md"]).code, 0);
}

#[test]
fn a_row_that_people_added_is_promoted() {
    let server = Server::new();
    for name in ["laptop-1", "laptop-2"] {
        let laptop = laptop(&server.url, &server.token("agent", name), &[]);
        laptop.answer(text(&decide(&laptop, FETCH)["id"]), "add-row");
        assert_eq!(laptop.sayso(&["sync"]).code, 0);
    }
    assert_eq!(
        server.verb(&["org", "show"])["additions"],
        json!([{ "row": "allow connect pypi.example", "people": 2 }])
    );
    server.verb(&["org", "promote", "allow connect pypi.example"]);
    let [learning, plain] =
        [&["--learn", "team"][..], &[]].map(|flags| laptop(&server.url, &server.agent, flags));
    assert_eq!(
        [decide(&learning, FETCH), decide(&plain, FETCH), server.decide(FETCH)]
            .map(|verdict| verdict["decision"].clone()),
        ["allow", "ask", "allow"]
    );
}

#[test]
fn joining_names_what_is_wrong() {
    let (server, laptop) = (Server::new(), World::new());
    for (arguments, cause) in [
        (&[&server.url, "--token", "wrong"][..], "unknown, or was revoked"),
        (&[&server.url], "takes a token"),
        (&[&server.url, "--token", &server.agent, "--key", "ed25519:00"], "not the one that was given"),
        (&["http://sayso.invalid", "--token", &server.agent], "in the clear"),
    ] {
        let ran = laptop.sayso(&[&["join"], arguments].concat());
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
    assert!(laptop.sayso(&["sync"]).stderr.contains("joined no service"));
}
