//! People's decisions.

use serde_json::{Value, json};

use super::{SIGN, WORK, joined, ok, on_both, refusal, serving, states};
use crate::server::text;

on_both!(
    refusals_come_in_the_protocols_order,
    an_item_is_in_its_assignees_inbox,
    an_escalation_goes_to_the_operators
);

const FORK: [&str; 3] = [
    "{id: fork, parallel: [work, sign], next: last}",
    "{id: work, agent: x, next: join}",
    "{id: sign, approve: Sign it., person: boss, next: join}",
];

fn refusals_come_in_the_protocols_order(flags: &[&str]) {
    let server = serving(flags, &[FORK[0], FORK[1], FORK[2], "{id: last, agent: x}"]);
    let run = server.new_run();
    let decide =
        |token: &str, given: &Value, more: Value| server.tool(token, "decide", joined(given.clone(), more));
    let early = server.bound(&run, "sign", "approved");
    server.work(&run, "work");
    let fresh = server.bound(&run, "sign", "approved");
    for (token, given, more, expected) in [
        (&server.agent, &early, json!({ "workItemId": "w_0" }), "not_found"),
        (&server.agent, &early, json!({}), "stale"),
        (&server.person, &early, json!({}), "stale"),
        (&server.agent, &fresh, json!({}), "forbidden"),
        (&server.token("agent", "reviewer"), &fresh, json!({}), "forbidden"),
        (&server.operator, &fresh, json!({}), "forbidden"),
        (&server.person, &fresh, json!({ "decision": "returned" }), "invalid"),
        (&server.person, &fresh, json!({ "decision": "rejected", "note": " " }), "invalid; note: required"),
        (&server.person, &fresh, json!({ "output": {} }), "invalid; output, evidence"),
    ] {
        let found = refusal(decide(token, given, more));
        assert!(found.starts_with(expected), "{found}, not {expected}");
    }
    let record = ok(decide(&server.person, &fresh, json!({})))["data"]["steps"]["sign"].take();
    assert_eq!(
        record,
        json!({ "decision": "approved", "note": "Because.", "by": "reviewer", "at": record["at"], "history": [] })
    );
    assert_eq!(refusal(decide(&server.agent, &early, json!({}))), "conflict; already_decided");

    let cancel = |token| server.tool(token, "cancel", json!({ "runId": run, "reason": "Not needed." }));
    assert_eq!([&server.agent, &server.person].map(|token| refusal(cancel(token))), ["forbidden"; 2]);
    let view = ok(cancel(&server.operator));
    assert_eq!(
        (states(&view).as_str(), text(&view["run"]["state"])),
        ("done done done cancelled -", "cancelled")
    );
    assert_eq!(refusal(decide(&server.agent, &early, json!({}))), "conflict; run_ended");
}

fn an_item_is_in_its_assignees_inbox(flags: &[&str]) {
    let server = serving(
        flags,
        &FORK
            .map(|step| if step == FORK[0] { "{id: fork, parallel: [work, sign], next: end}" } else { step }),
    );
    server.verb(&["process", "publish", "sample", "--role", "*=board"]);
    let run = server.new_run();
    let inbox = || server.call(&server.person, "GET", "/v1/questions", "").ok();
    let work = || ok(server.tool(&server.person, "get_work", json!({})))["items"].take();
    assert_eq!((inbox(), work()), (json!([]), json!([])));
    server.verb(&["process", "group", "board", "--add", "reviewer"]);
    assert_eq!(work()[0]["workItem"]["assignedTo"], json!({ "group": "board" }));

    let first = inbox()[0]["id"].clone();
    server.work(&run, "work");
    server.answer(&first, "once").fails(409, "stale");
    let questions = inbox();
    assert!(
        questions.as_array().unwrap().len() == 1 && questions.to_string().contains("summary: Done."),
        "{questions}"
    );
    server
        .call(
            &server.agent,
            "POST",
            &format!("/v1/questions/{}/answer", text(&questions[0]["id"])),
            r#"{"answer": "once"}"#,
        )
        .fails(403, "");
    assert_eq!(server.answer(&questions[0]["id"], "once").ok()["answer"]["by"], "reviewer");
    assert_eq!((inbox(), &server.view(&run)["run"]["outcome"]), (json!([]), &json!("done")));
}

fn an_escalation_goes_to_the_operators(flags: &[&str]) {
    let server = serving(flags, &[WORK, SIGN]);
    let run = server.new_run();
    let escalate = |claim: &Value| {
        ok(server.tool(&server.agent, "escalate", json!({ "token": claim["token"], "note": "No access." })))
    };
    let claim = server.claim(&run, "work");
    let item = escalate(&claim)["workItems"][0].take();
    assert_eq!(
        (&item["kind"], &item["assignedTo"], &item["escalation"]["note"]),
        (&json!("agent"), &json!({ "group": "operators" }), &json!("No access."))
    );
    assert_eq!(refusal(server.submit(&claim, json!({}))), "stale");
    let shown = server.world.sayso(&[&["process", "show", text(&run)], flags].concat()).stdout;
    assert!(shown.contains("note: No access.") && shown.contains("n: number, optional"), "{shown}");
    server.settle(&server.operator, &run, "work", "returned");
    let claim = server.claim(&run, "work");
    assert_eq!(claim["handoff"]["returned"]["by"], "admin");
    escalate(&claim);
    let completing = |output| {
        server.tool(
            &server.operator,
            "decide",
            joined(server.bound(&run, "work", "completed"), json!({ "output": output })),
        )
    };
    assert_eq!(refusal(completing(json!({ "n": "1" }))), "not_accepted; output.n: expected number");
    assert_eq!(states(&ok(completing(json!({ "n": 1 })))), "done waiting -");
    let view = server.settle(&server.person, &run, "sign", "failed");
    assert_eq!(
        (states(&view).as_str(), text(&view["run"]["outcome"]), text(&view["run"]["ended"]["note"])),
        ("done failed -", "failed", "Because.")
    );
}

#[test]
fn a_path_or_the_initiator_names_the_person() {
    let server = serving(&[], &["{id: task, task: x, person: inputs.who}"]);
    for nobody in [json!({}), json!({ "who": "ci" })] {
        let view = server.view(&server.start_with(nobody));
        assert!(
            view["run"]["outcome"] == "failed"
                && text(&view["run"]["ended"]["note"]).contains("names nobody")
        );
    }
    let older = server.start_with(json!({ "who": "admin" }));

    assert_eq!(server.publish_steps(&["{id: task, approve: x, person: initiator}"])["version"], 2);
    let start =
        |token| server.tool(token, "start_run", json!({ "process": "sample", "inputs": {}, "mode": "test" }));
    assert_eq!(refusal(start(&server.agent)), "invalid");
    let view = ok(start(&server.person));
    assert_eq!(
        (&view["workItems"][0]["assignedTo"], text(&view["workItems"][0]["mode"])),
        (&json!({ "person": "reviewer" }), "test")
    );
    assert_eq!(
        server.settle(&server.person, &view["run"]["id"], "task", "rejected")["run"]["outcome"],
        "rejected"
    );
    assert_eq!(server.settle(&server.operator, &older, "task", "completed")["run"]["version"], 1);
}
