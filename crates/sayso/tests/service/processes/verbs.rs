//! The examples through the official SDK's client, and runs from the command line.

use std::io::{BufRead, BufReader};

use serde_json::json;

use super::{SIGN, serving};
use crate::advisor::{advised_by, completion};
use crate::listener::Listener;
use crate::mcp::with_sdk;
use crate::server::{Server, text};
use crate::world::World;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/processes");

#[test]
fn the_examples_run_to_their_ends() {
    let model = Listener::start(|_, _| completion(r#"{"answer": 1, "confidence": 1}"#));
    let server = Server::start(advised_by(&model), &[]);
    for (process, route, outcome) in [
        ("refund-routing", 0, "declined"),
        ("refund-routing", 1, "rejected"),
        ("refund-routing", 3, "refunded"),
        ("supplier-choice", 0, "ordered"),
    ] {
        assert_eq!(
            server.verb(&["process", "publish", &format!("{EXAMPLES}/{process}"), "--role", "*=people"])["version"],
            1
        );
        let plan = json!({
            "url": format!("{}/mcp/process", server.url), "agent": server.agent, "person": server.person, "name": "reviewer",
            "process": process, "route": route, "rejects": true,
        });
        let ran = with_sdk(&server.world, include_str!("driver.js"), plan);
        assert_eq!(ran.json()["run"]["outcome"], outcome);
    }
}

#[test]
fn a_faulty_or_unbound_process_is_not_published() {
    let world = World::new();
    world.write("bad/PROCESS.md", "---\nname: other\ndescription: x\nsteps: []\n---\n");
    let ran = world.sayso(&["process", "check", "bad"]);
    assert_eq!(
        (ran.code, ran.stdout.lines().map(|line| &line[..17]).collect::<Vec<_>>()),
        (1, vec!["bad/PROCESS.md:2:", "bad/PROCESS.md:4:"])
    );
    assert_eq!(
        [world.sayso(&["process", "import", "bad"]).code, world.sayso(&["process", "check", "absent"]).code],
        [1, 2]
    );

    let example = format!("{EXAMPLES}/refund-routing");
    assert_eq!(world.sayso(&["process", "import", &example, "--role", "finance-lead=finance"]).code, 0);
    for (arguments, cause) in [
        (["publish", "refund-routing"], "`support-lead` is not bound"),
        (["start", "refund-routing"], "is published"),
    ] {
        let ran = world.sayso(&[&["process"], &arguments[..]].concat());
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn a_run_is_started_followed_and_decided_at_a_terminal() {
    let server = serving(
        &[],
        &[
            "{id: work, task: Count., person: boss, output: {n: number, code: string}, evidence: [file]}",
            SIGN,
        ],
    );
    let world = &server.world;
    let mut following = world
        .program(&[
            "process",
            "start",
            "sample",
            "--input",
            "who=007",
            "--input",
            "any={\"n\": 1.10}",
            "--follow",
        ])
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(following.stdout.take().unwrap()).lines().map_while(Result::ok);
    let mut next_id = || {
        lines
            .find_map(|line| Some(line.split_once("sayso process decide ")?.1.split(' ').next()?.to_owned()))
            .unwrap()
    };
    let id = next_id();
    let listed = world.sayso(&["questions"]).stdout;
    assert!(
        ["who: 007", "any.n: 1.10", "n: number", &id].iter().all(|part| listed.contains(part)),
        "{listed}"
    );

    let deciding =
        ["process", "decide", &id, "completed", "--set", "n=2", "--set", "code=3", "--file", "README.md"];
    assert!(world.sayso(&deciding).stderr.contains("needs a terminal"));
    assert!(world.at_terminal(&["answer", &id, "once"], "").stdout.contains("output.n: missing"));
    assert_eq!([0, 1].map(|_| world.at_terminal(&deciding, "").code), [0, 1]);
    world.answer(&next_id(), "once");
    assert_eq!(
        (lines.last().unwrap().as_str(), following.wait().unwrap().code()),
        ("The run is ended: done", Some(0))
    );
    let run = server.verb(&["process", "runs"])[0]["id"].clone();
    let file = server.view(&run)["data"]["steps"]["work"]["evidence"][0]["ref"].take();
    server.verb(&["process", "file", text(&file), "saved"]);
    world.sh("cmp saved README.md");
    assert_eq!(
        server.verb(&["process", "show", text(&run)])["data"]["steps"]["work"]["output"],
        json!({ "n": 2, "code": "3" })
    );
}
