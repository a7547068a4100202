//! Rework, branches, timers and events.

use serde_json::{Value, json};

use super::{SIGN, WORK, ok, refusal, serving, states};
use crate::server::eventually;

/// For each step with a record, `*` if it is current, and how many are in its history.
fn records(view: &Value) -> String {
    let told = |(id, record): (&String, &Value)| {
        format!(
            "{id}{}{}",
            if record["at"].is_null() { "" } else { "*" },
            record["history"].as_array().unwrap().len()
        )
    };
    Vec::from_iter(view["data"]["steps"].as_object().unwrap().iter().map(told)).join(" ")
}

#[test]
fn a_rejection_takes_back_what_followed_its_target() {
    let server = serving(&[], &["{id: first, agent: x}", WORK, "{id: more, agent: x}", SIGN]);
    let run = server.new_run();
    ["first", "work", "more"].iter().for_each(|step| _ = server.work(&run, step));
    let view = server.settle(&server.person, &run, "sign", "rejected");
    assert_eq!([states(&view), records(&view)], ["done ready - done -", "first*0 work*0 more1 sign*0"]);
    let claim = server.claim(&run, "work");
    assert_eq!(
        (&claim["handoff"], &claim["data"]["steps"]["sign"]["note"]),
        (&Value::Null, &json!("Because."))
    );
    ok(server.submit(&claim, json!({})));
    server.work(&run, "more");
    assert_eq!(
        records(&server.settle(&server.person, &run, "sign", "approved")),
        "first*0 work*1 more*1 sign*1"
    );
}

#[test]
fn a_rejection_can_go_to_a_step_that_was_passed_by() {
    let server =
        serving(&[], &["{id: first, agent: x, next: [work, more]}", WORK, "{id: more, agent: x}", SIGN]);
    let run = server.new_run();
    ok(server.submit(&server.claim(&run, "first"), json!({ "next": "more", "reason": "Quicker." })));
    server.work(&run, "more");
    let view = server.settle(&server.person, &run, "sign", "rejected");
    assert_eq!([states(&view), records(&view)], ["done ready - done -", "first*0 more1 sign*0"]);
}

#[test]
fn branches_join_and_are_reworked_alone_or_together() {
    let server = serving(
        &[],
        &[
            "{id: fork, parallel: [a, b], next: sign}",
            "{id: a, agent: x, next: a_ok}",
            "{id: a_ok, approve: x, person: boss, on_reject: a, next: join}",
            "{id: b, agent: x, next: join}",
            "{id: sign, approve: x, person: boss, on_reject: fork}",
        ],
    );
    let run = server.new_run();
    server.work(&run, "a");
    server.work(&run, "b");
    assert_eq!(
        states(&server.settle(&server.person, &run, "a_ok", "rejected")),
        "waiting ready done done - -"
    );
    server.work(&run, "a");
    assert_eq!(
        states(&server.settle(&server.person, &run, "a_ok", "approved")),
        "done done done done waiting -"
    );
    let view = server.settle(&server.person, &run, "sign", "rejected");
    assert_eq!([states(&view), records(&view)], ["waiting ready - ready done -", "a2 a_ok2 b1 sign*0"]);

    let claim = server.claim(&run, "b");
    server.work(&run, "a");
    assert_eq!(
        states(&server.settle(&server.person, &run, "a_ok", "failed")),
        "cancelled done failed cancelled done -"
    );
    assert_eq!(refusal(server.submit(&claim, json!({}))), "conflict; run_ended");
}

#[test]
fn an_event_ends_one_wait_and_an_early_one_is_kept() {
    let server = serving(
        &[],
        &[WORK, "{id: one, wait_for: paid}", "{id: two, wait_for: paid}", "{id: three, wait_for: paid}"],
    );
    let run = server.new_run();
    let send = |token: &str, number: u8| {
        server.tool(token, "send_event", json!({ "runId": run, "name": "paid", "data": { "n": number } }))
    };
    assert_eq!(refusal(send(&server.person, 0)), "forbidden");
    assert_eq!([1, 2].map(|number| ok(send(&server.agent, number))["consumedBy"].is_null()), [true; 2]);
    assert_eq!(states(&server.work(&run, "work")), "done done done waiting -");
    assert_eq!(ok(send(&server.operator, 3)), json!({ "consumedBy": "three" }));
    let steps = &server.view(&run)["data"]["steps"];
    assert_eq!(["one", "two", "three"].map(|id| steps[id]["output"]["n"].clone()), [1, 2, 3]);
    assert_eq!(refusal(send(&server.agent, 4)), "conflict; run_ended");
}

#[test]
fn waits_end_and_overdue_work_stays_open() {
    let server = serving(
        &[],
        &[
            "{id: past, wait_until: inputs.at}",
            "{id: none, wait: 0m}",
            "{id: event, wait_for: paid, timeout: 0m, on_timeout: chase, next: end}",
            "{id: chase, task: x, person: boss, due: 0m}",
            "{id: long, wait: 1d}",
        ],
    );
    assert_eq!(states(&server.view(&server.new_run())), "failed - - - - -");
    let run = server.start_with(json!({ "at": "2001-01-01T00:00:00+01:00" }));
    eventually("it is overdue", || {
        server.open_questions().pop().filter(|question| question["reasons"] == json!(["TASK", "OVERDUE"]))
    });
    let view = server.view(&run);
    assert_eq!(
        (&view["steps"][3]["overdue"], &view["data"]["steps"]["event"]["by"]),
        (&json!(true), &json!("server"))
    );
    assert_eq!(
        states(&server.settle(&server.person, &run, "chase", "completed")),
        "done done done done waiting -"
    );
}
