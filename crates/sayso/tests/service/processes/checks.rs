//! Checks, by a scripted model that gives the replies which the submission spells out.

use serde_json::{Value, json};

use super::{SIGN, joined, ok, refusal, serving, states};
use crate::advisor::{advised_by, completion};
use crate::listener::Listener;
use crate::server::{Server, text};

const CHECK: &str = "output: {say: {type: list, optional: true}}, check: [{ask: Q0, pass: 0.9, fail: 0.5}, \
    {ask: Q1, one_of: {good: a, bad: b, odd: c}, pass: [good], unsure: [odd]}, {ask: Q2, levels: [low, mid, high], pass: 1, confidence: 0.6}]";

fn checked(steps: &[&str]) -> (Server, Listener) {
    let model = Listener::start(|_, body| {
        let messages = &serde_json::from_str::<Value>(body).unwrap()["messages"];
        let number = (0..3)
            .find(|number| text(&messages[0]["content"]).contains(&format!("Question: Q{number}")))
            .unwrap();
        let said = &serde_json::from_str::<Value>(text(&messages[1]["content"])).unwrap()["submitted"]["output"]
            ["say"][number];
        completion(&said.to_string())
    });
    let server = Server::start(advised_by(&model), &[]);
    let steps = Vec::from_iter(steps.iter().map(|step| step.replace("CHECK", CHECK)));
    server.publish_steps(&Vec::from_iter(steps.iter().map(String::as_str)));
    (server, model)
}

fn saying(yes: f64, choice: (&str, f64), level: (u8, f64)) -> Value {
    json!({ "output": { "say": [{ "answer": yes }, { "answer": choice.0, "confidence": choice.1 }, { "answer": level.0, "confidence": level.1 }] } })
}

#[test]
fn without_a_model_the_profile_is_not_offered() {
    let server = serving(&[], &[]);
    assert_eq!(ok(server.tool(&server.agent, "describe", json!({})))["profiles"], json!(["parallel-1"]));
    assert!(
        refusal(server.publish_steps(&["{id: work, agent: x, check: Right?}"])).contains("needs a model")
    );
}

#[test]
fn each_threshold_holds_and_unsure_outranks_fail() {
    let (server, _model) = checked(&["{id: work, agent: x, CHECK}"]);
    for (said, expected) in [
        (saying(0.9, ("good", 0.8), (1, 0.6)), "pass"),
        (saying(0.5, ("good", 1.0), (2, 1.0)), "unsure"),
        (saying(1.0, ("good", 0.79), (2, 1.0)), "unsure"),
        (saying(1.0, ("good", 1.0), (2, 0.59)), "unsure"),
        (saying(0.0, ("odd", 1.0), (0, 1.0)), "unsure"),
        (
            saying(0.49, ("bad", 0.9), (0, 0.7)),
            "not_accepted; check: Q0 → no (0.49); check: Q1 → bad (0.9); check: Q2 → level 0: low (0.7)",
        ),
        (saying(1.5, ("good", 1.0), (2, 1.0)), "retry"),
        (saying(1.0, ("approved", 1.0), (2, 1.0)), "retry"),
        (saying(1.0, ("good", 1.0), (3, 1.0)), "retry"),
    ] {
        let reply = server.submit(&server.claim(&server.new_run(), "work"), said);
        let found = reply["data"]["data"]["steps"]["work"]["check"]["verdict"]
            .as_str()
            .map_or_else(|| refusal(reply.clone()), str::to_owned);
        assert_eq!(
            (found.as_str(), reply["data"]["run"]["state"] == "ended"),
            (expected, expected == "pass")
        );
    }
}

#[test]
fn what_is_unsure_goes_to_a_person_with_the_answers() {
    let (server, model) =
        checked(&["{id: work, agent: x, CHECK}", "{id: task, task: x, person: boss, CHECK}", SIGN]);
    let (run, unsure) = (server.new_run(), saying(0.7, ("good", 1.0), (2, 1.0)));
    let item = ok(server.submit(&server.claim(&run, "work"), unsure.clone()))["workItems"][0].take();
    assert_eq!(
        item["escalation"]["check"]["questions"][0],
        json!({ "ask": "Q0", "kind": "yes_no", "answer": 0.7, "result": "unsure" })
    );
    assert!(server.open_questions()[0].to_string().contains("check.questions.1.answer: 0.7"));
    let record = server.settle(&server.operator, &run, "work", "completed")["data"]["steps"]["work"].take();
    assert_eq!(
        (&record["output"], text(&record["by"]), model.bodies.try_iter().count()),
        (&unsure["output"], "admin", 3)
    );

    let complete = |said: Value| {
        ok(server.tool(&server.person, "decide", joined(server.bound(&run, "task", "completed"), said)))
    };
    assert_eq!(complete(unsure)["workItems"][0]["assignedTo"]["group"], "operators");
    let item = server.settle(&server.operator, &run, "task", "returned")["workItems"][0].take();
    assert_eq!(
        (text(&item["assignedTo"]["group"]), text(&item["handoff"]["check"]["verdict"])),
        ("reviewer", "unsure")
    );
    assert_eq!(states(&complete(saying(1.0, ("good", 1.0), (2, 1.0)))), "done done waiting -");
}

#[test]
fn advice_never_blocks_and_is_compared_with_what_people_decide() {
    let (server, _model) = checked(&["{id: work, agent: x, advisory: true, CHECK}", SIGN]);
    let run = server.new_run();
    let [pass, fail] = [1.0, 0.0].map(|yes| saying(yes, ("good", 1.0), (2, 1.0)));
    for (said, verdict, decision) in [
        (&pass, "pass", "rejected"),
        (&fail, "fail", "rejected"),
        (&json!({}), "error", "rejected"),
        (&pass, "pass", "approved"),
    ] {
        let view = ok(server.submit(&server.claim(&run, "work"), said.clone()));
        assert_eq!(view["data"]["steps"]["work"]["check"]["verdict"], verdict);
        server.settle(&server.person, &run, "sign", decision);
    }
    let report = server.verb(&["process", "report"]);
    assert_eq!(
        ["agreed", "passed_but_rejected", "failed_but_approved"].map(|key| report[key].clone()),
        [2, 1, 0]
    );
}
