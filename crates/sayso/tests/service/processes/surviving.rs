//! A service that is killed.

use std::sync::Mutex;
use std::thread;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{WORK, ok, on_both, serving, states};
use crate::server::eventually;

on_both!(no_acknowledged_step_is_lost, timers_events_and_claims_outlive_it);

fn no_acknowledged_step_is_lost(flags: &[&str]) {
    let (mut server, done) = (serving(flags, &[WORK]), Mutex::new(Vec::new()));
    let work = || {
        let run = ok(server.try_tool(
            &server.agent,
            "start_run",
            json!({ "process": "sample", "inputs": {} }),
        )?)["run"]["id"]
            .take();
        let claim = ok(server.try_tool(&server.agent, "claim", json!({ "runId": run, "stepId": "work" }))?);
        ok(server.try_tool(
            &server.agent,
            "submit",
            json!({ "token": claim["token"], "output": {}, "summary": "Done." }),
        )?);
        done.lock().unwrap().push(run);
        Ok::<_, ureq::Error>(())
    };
    thread::scope(|scope| {
        (0..8).for_each(|_| _ = scope.spawn(|| while work().is_ok() {}));
        eventually("steps are done", || (done.lock().unwrap().len() >= 40).then_some(()));
        server.world.sh(&format!("kill -KILL {}", server.process.id()));
    });
    server.kill();
    server.start_again();
    assert!(done.into_inner().unwrap().iter().all(|run| states(&server.view(run)) == "done done"));
    server.assert_chain_holds();
}

fn timers_events_and_claims_outlive_it(flags: &[&str]) {
    let mut server = serving(
        flags,
        &[
            "{id: fork, parallel: [work, later], next: event}",
            "{id: work, agent: x, next: join}",
            "{id: later, wait_until: inputs.at, next: join}",
            "{id: event, wait_for: paid}",
        ],
    );
    let run = server
        .start_with(json!({ "at": Timestamp::now().checked_add(SignedDuration::from_secs(2)).unwrap() }));
    let claim = server.claim(&run, "work");
    ok(server.tool(&server.agent, "send_event", json!({ "runId": run, "name": "paid" })));
    server.kill();
    server.start_again();
    // The ledger is read, since reading the run would itself move it on.
    eventually("the timer fires", || {
        server.ledger().iter().find(|entry| entry["entry"]["body"]["what"] == "wait_over").map(drop)
    });
    assert_eq!(ok(server.submit(&claim, json!({})))["run"]["outcome"], "done");
}
