//! An agent's side: claims, leases, submissions, files and repeated requests.

use std::thread;

use serde_json::json;

use super::{SIGN, WORK, ok, on_both, refusal, serving, states};
use crate::server::{Server, eventually, send, text};
use crate::world::World;

on_both!(
    of_fifty_racing_claims_one_wins,
    a_lease_is_renewed_and_runs_out,
    a_request_is_carried_out_once,
    every_issue_is_told_and_the_claim_stays,
    a_file_is_verified_and_fetched_by_its_link,
    lists_come_in_pages,
);

/// Another process on the same database.
fn beside(server: &Server, flags: &[&str], more: &[&str]) -> Server {
    let file = format!("sqlite:{}", server.world.state.join("store.sqlite").display());
    Server::start(World::new(), &[&["--database", flags.last().unwrap_or(&file.as_str())], more].concat())
}

fn of_fifty_racing_claims_one_wins(flags: &[&str]) {
    let server = serving(flags, &[WORK]);
    let other = beside(&server, flags, &[]);
    let (run, rival) = (server.new_run(), server.token("agent", "rival"));
    let replies = thread::scope(|scope| {
        let claim = |number: usize| {
            [&server, &other][number % 2].tool(
                [&server.agent, &rival][number / 25],
                "claim",
                json!({ "runId": run, "stepId": "work" }),
            )
        };
        Vec::from_iter((0..50).map(|number| scope.spawn(move || claim(number))))
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect::<Vec<_>>()
    });
    let lost = Vec::from_iter(replies.into_iter().filter(|reply| reply["ok"] == false).map(refusal));
    let count = |issue: &str| lost.iter().filter(|refusal| **refusal == format!("conflict; {issue}")).count();
    assert_eq!((lost.len(), count("claimed_by_you"), count("claimed_by_other")), (49, 24, 25));
}

fn a_lease_is_renewed_and_runs_out(flags: &[&str]) {
    let server = serving(flags, &[WORK, SIGN]);
    let run = server.new_run();
    let first = server.claim(&run, "work");
    assert!(!server.view(&run).to_string().contains(text(&first["token"])));
    let forged = json!({ "token": text(&first["token"]).replacen('.', ".1", 1) });
    assert_eq!(refusal(server.submit(&forged, json!({}))), "invalid");
    let stolen = json!({ "token": first["token"] });
    assert_eq!(refusal(server.tool(&server.token("agent", "rival"), "renew", stolen)), "forbidden");
    for (step, expected) in [("sign", "forbidden"), ("absent", "not_found")] {
        assert_eq!(
            refusal(server.tool(&server.agent, "claim", json!({ "runId": run, "stepId": step }))),
            expected
        );
    }

    let hasty = beside(&server, flags, &["--lease-seconds", "1"]);
    let second =
        ok(hasty.tool(&server.agent, "renew", json!({ "token": first["token"], "progress": "Half done." })));
    assert_eq!(refusal(server.submit(&first, json!({}))), "stale");
    let offered = eventually("the lease runs out", || {
        ok(server.tool(&server.agent, "get_work", json!({})))["items"].get(0).cloned()
    });
    assert_eq!(offered["handoff"], json!({ "progress": "Half done." }));
    assert_eq!(refusal(server.submit(&second, json!({}))), "stale");
    assert_eq!(states(&server.work(&run, "work")), "done waiting -");
    assert_eq!(
        refusal(server.tool(&server.agent, "claim", json!({ "runId": run, "stepId": "work" }))),
        "conflict; not_ready"
    );
}

fn a_request_is_carried_out_once(flags: &[&str]) {
    let server = serving(flags, &[WORK]);
    let claiming = json!({ "runId": server.new_run(), "stepId": "work", "requestId": "c" });
    let claim = ok(server.tool(&server.agent, "claim", claiming.clone()));
    assert_eq!(refusal(server.tool(&server.token("agent", "rival"), "claim", claiming.clone())), "conflict");
    assert!(
        refusal(server.submit(&claim, json!({ "summary": " ", "requestId": "s" })))
            .starts_with("not_accepted")
    );
    let done = server.submit(&claim, json!({ "requestId": "s" }));
    assert_eq!(done["data"]["run"]["state"], "ended");
    assert_eq!(server.submit(&claim, json!({ "requestId": "s" })), done);
    assert_eq!(ok(server.tool(&server.agent, "claim", claiming)), claim);
    assert_eq!(refusal(server.submit(&claim, json!({ "summary": "Other.", "requestId": "s" }))), "conflict");
    assert_eq!(refusal(server.submit(&claim, json!({}))), "conflict; run_ended");
    server.assert_chain_holds();
}

fn every_issue_is_told_and_the_claim_stays(flags: &[&str]) {
    let step = "{id: work, agent: x, output: {a: string, b: boolean}, evidence: [file, link], next: [{to: more, when: 1 > 2}, end]}";
    let server = serving(flags, &[step, "{id: more, agent: x}"]);
    let run = server.new_run();
    let claim = server.claim(&run, "work");
    assert_eq!(claim["step"]["next"], json!([{ "to": "more", "when": "1 > 2" }, { "to": "end" }]));
    assert_eq!(
        refusal(server.submit(&claim, json!({ "extra": 1, "next": null }))),
        "invalid; extra: unknown; next: expected text of 1 to 400 characters"
    );
    let bad = json!({ "output": { "b": 1, "c": 1 }, "evidence": [{ "kind": "file", "ref": "f_0" }], "summary": "" });
    assert_eq!(
        refusal(server.submit(&claim, bad)),
        "not_accepted; output.a: missing; output.b: expected boolean; output.c: not declared; evidence: link required; \
         evidence f_0: not found; next: required, one of more, end; reason: required; summary: missing"
    );
    let file = ok(server.tool(
        &server.agent,
        "upload",
        json!({ "fileName": "a", "contentType": "text/plain", "contentBase64": "YQ==" }),
    ));
    let evidence = json!([{ "kind": "file", "ref": file["id"] }, { "kind": "link", "ref": "DOC-1" }]);
    let good = |a: &str| json!({ "output": { "a": a, "b": true }, "evidence": evidence, "next": "more", "reason": "It fits." });
    assert!(refusal(server.submit(&claim, good(&"a".repeat(256 << 10)))).contains("would be over"));
    assert_eq!(server.view(&run)["data"]["steps"], json!({}));
    let view = ok(server.submit(&claim, good("\0")));
    assert_eq!(
        (states(&view).as_str(), &server.view(&run)["data"]["steps"]["work"]["output"]["a"]),
        ("done ready -", &json!("\0"))
    );
    assert!(
        refusal(server.submit(&server.claim(&run, "more"), json!({ "next": "end" })))
            .contains("next: not allowed")
    );
}

fn a_file_is_verified_and_fetched_by_its_link(flags: &[&str]) {
    let server = serving(flags, &[WORK, SIGN]);
    let upload = |content: &str| {
        server.tool(
            &server.agent,
            "upload",
            json!({ "fileName": "a\r\nb.html", "contentType": "text/html", "contentBase64": content }),
        )
    };
    assert!(refusal(upload("not base64!")).contains("expected base64"));
    assert!(refusal(upload(&"AAAA".repeat((10 << 20) / 3 + 1))).contains("must have 1 to 10485760"));
    let [file, other] = ["aGk=", "aG8="].map(|content| ok(upload(content)));
    let tampering = "UPDATE files SET base64 = 'aGE=' WHERE base64 = 'aG8='";
    match flags {
        [_, url] => crate::postgres::sql(url, tampering),
        _ => rusqlite::Connection::open(server.world.state.join("store.sqlite"))
            .unwrap()
            .execute_batch(tampering)
            .unwrap(),
    }
    let claim = server.claim(&server.new_run(), "work");
    let submit = |file: &serde_json::Value| {
        server.submit(&claim, json!({ "evidence": [{ "kind": "file", "ref": file["id"] }] }))
    };
    assert!(refusal(submit(&other)).contains("changed since"));
    let stored = &ok(submit(&file))["data"]["steps"]["work"]["evidence"][0];
    assert_eq!(format!("sha256:{}", text(&stored["sha256"])), sayso_core::hash::of_bytes(b"hi"));
    assert_eq!(send("GET", text(&stored["url"]), &[], "").unwrap().text, "hi");
    send("GET", &text(&stored["url"]).replace(text(&file["id"]), text(&other["id"])), &[], "")
        .unwrap()
        .fails(404, "the link is wrong");
}

fn lists_come_in_pages(flags: &[&str]) {
    let server = serving(flags, &[WORK]);
    let mut runs =
        Vec::from_iter((0..5).map(|number| server.start_with(json!({ "any": { "n": number % 2, "m": 1 } }))));
    let all = |tool: &str, id: &str, filter| {
        let (mut found, mut cursor) = (Vec::new(), json!(null));
        loop {
            let page = ok(server.tool(
                &server.agent,
                tool,
                super::joined(json!({ "limit": 2, "cursor": cursor }), json!(&filter)),
            ));
            found.extend(page["items"].as_array().unwrap().iter().map(|item| item[id].clone()));
            cursor = page["nextCursor"].clone();
            if cursor.is_null() {
                break found;
            }
        }
    };
    assert_eq!(all("get_work", "runId", json!({})), runs);
    server.work(&runs[1], "work");
    assert_eq!(all("list_runs", "id", json!({ "state": "ended", "process": "sample" })), [runs[1].clone()]);
    runs.reverse();
    assert_eq!(
        all("list_runs", "id", json!({ "inputs": { "any": { "m": 1.0, "n": 0 } } })),
        [0, 2, 4].map(|at| runs[at].clone())
    );
    assert_eq!(refusal(server.tool(&server.agent, "get_work", json!({ "cursor": "x" }))), "invalid");
}

#[test]
fn a_number_keeps_its_digits_and_a_repeated_key_is_refused() {
    let server = serving(&[], &[WORK]);
    let start = |any: &str| {
        server
            .over_mcp(
                &server.agent,
                "start_run",
                &format!(r#"{{"process": "sample", "requestId": "a", "inputs": {{"any": {any}}}}}"#),
            )
            .unwrap()
    };
    assert!(start(r#"{"a": 1, "a": 2}"#).contains("the key `a` is repeated"));
    let reply = start(r#"{"n": [123456789012345678901234567890, 0.10000000000000000000010]}"#);
    assert_eq!(
        reply.matches("[123456789012345678901234567890,0.10000000000000000000010]").count(),
        2,
        "{reply}"
    );
}
