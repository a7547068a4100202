//! Answering through the service.

use serde_json::json;

use crate::server::{CWD, Server, text};

const FETCH: &str = "curl https://pypi.example/simple";

#[test]
fn once_covers_one_retry() {
    let server = Server::new();
    let id = server.decide("rm -rf src")["id"].clone();
    assert_eq!((&server.decide("rm -rf src")["id"], server.open_questions().len()), (&id, 1));
    assert_eq!(server.answer(&id, "once").ok()["answer"]["by"], "reviewer");
    server.answer(&id, "refuse").fails(409, "answered");
    assert_eq!(server.decide("rm -rf docs")["decision"], "ask");
    assert_eq!([(); 2].map(|()| server.decide("rm -rf src")["decision"].clone()), ["allow", "ask"]);
}

#[test]
fn a_row_holds_for_its_agent_and_workspace_until_it_is_removed() {
    let server = Server::new();
    let id = server.decide(FETCH)["id"].clone();
    server.answer(&id, "add-row").ok();
    let decision = |token: &str, cwd| {
        let request =
            json!({ "command": "wget -O- https://pypi.example/other", "cwd": cwd, "session": "s2" });
        server.call(token, "POST", "/v1/decide", &request.to_string()).ok()["decision"].clone()
    };
    let other = server.token("agent", "other");
    assert_eq!(
        [decision(&server.agent, CWD), decision(&server.agent, "/srv/app"), decision(&other, CWD)],
        ["allow", "ask", "ask"]
    );
    server.call(&server.person, "DELETE", &format!("/v1/learned/{}", text(&id)), "").ok();
    assert_eq!(decision(&server.agent, CWD), "ask");
}

#[test]
fn a_refusal_reaches_the_agent_with_its_note() {
    let server = Server::new();
    let path = format!("/v1/questions/{}/answer", text(&server.decide(FETCH)["id"]));
    server
        .call(&server.person, "POST", &path, r#"{"answer":"once","facts_hash":"sha256:other"}"#)
        .fails(409, "stale");
    server.call(&server.person, "POST", &path, r#"{"answer":"yes"}"#).fails(400, "once, session");
    server.call(&server.person, "POST", &path, r#"{"answer":"refuse","note":"use the mirror"}"#).ok();
    let verdict = server.decide(FETCH);
    assert!(
        verdict["decision"] == "deny"
            && text(&verdict["hook"]["permissionDecisionReason"]).contains("use the mirror")
    );
}

#[test]
fn this_machines_own_questions_share_the_inbox() {
    let server = Server::new();
    let [fresh, stale] = ["rm notes.txt", "rm -r src"].map(|command| json!(server.world.decide(command).id));
    server.world.write("src/new.py", "another afternoon of work\n");
    server.answer(&stale, "once").fails(409, "stale");
    server.answer(&fresh, "once").ok();
    assert_eq!(server.world.decide("rm notes.txt").decision, sayso::Decision::Allow);

    server.world.answer(text(&server.decide(FETCH)["id"]), "session");
    assert_eq!(server.decide(FETCH)["decision"], "allow");
}

#[test]
fn a_hooks_question_closes_when_its_call_has_run() {
    let server = Server::new();
    let event = |name: &str| {
        let event = json!({ "hook_event_name": name, "tool_name": "Bash", "tool_input": { "command": FETCH }, "cwd": CWD, "session_id": "s1", "tool_use_id": "t1" });
        server.call(&server.agent, "POST", "/v1/decide", &event.to_string()).ok()["hookSpecificOutput"]["permissionDecision"].clone()
    };
    assert_eq!((event("PreToolUse"), server.open_questions().len()), (json!("ask"), 1));
    assert_eq!((event("PostToolUse"), server.open_questions().len()), (json!(null), 0));
    // An agent can send that event itself.
    assert_eq!(event("PreToolUse"), "ask");
}
