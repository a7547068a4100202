//! Answers, failures, rewrites and watching.

use serde_json::{Value, json};

use super::{HARNESSES, objection, outcome, send, shell};
use crate::world::{World, finish};

/// The event that follows `call`, as if it had run.
fn finished(harness: &str, mut call: Value) -> Value {
    match harness {
        "gemini" => call["hook_event_name"] = json!("AfterTool"),
        "opencode" => call["event"] = json!("tool.execute.after"),
        "copilot" => call["toolResult"] = json!({ "resultType": "success" }),
        _ => call["hook_event_name"] = json!("PostToolUse"),
    }
    call
}

fn question(reason: &str) -> &str {
    reason.split("`sayso answer ").nth(1).unwrap().split('`').next().unwrap()
}

#[test]
fn an_ask_blocks_until_a_person_answers_and_no_later_event_stands_for_that() {
    for harness in HARNESSES {
        let world = World::new();
        assert_eq!(outcome(&world, harness, &shell(&world, harness, "ls")), "pass");
        assert_eq!(outcome(&world, harness, &shell(&world, harness, "git push --force")), "deny");
        let call = shell(&world, harness, "rm notes.txt");
        let reason = objection(&world, harness, &call).unwrap();
        let ran = send(&world, &[harness], &finished(harness, call.clone()));
        assert_eq!((ran.code, ran.stdout.as_str()), (0, ""), "{harness}: {}", ran.stderr);
        assert_eq!(objection(&world, harness, &call).unwrap(), reason);

        world.answer(question(&reason), "once");
        assert_eq!([(); 2].map(|()| outcome(&world, harness, &call)), ["pass", "ask"], "{harness}");
    }
}

#[test]
fn a_finished_call_whose_output_was_cut_is_not_decided_again() {
    let world = World::new();
    let event = finished("copilot", shell(&world, "copilot", "rm notes.txt"));
    let cut = event.to_string().replace("\"success\"", r#""cut \ud83d""#);
    assert_eq!(finish(&mut world.program(&["hook", "copilot"]), cut.as_bytes()).exits(0).stdout, "");
}

#[test]
fn the_end_of_a_session_ends_its_answers() {
    for (harness, end) in [
        ("cursor", json!({ "hook_event_name": "sessionEnd", "conversation_id": "s1" })),
        ("copilot", json!({ "sessionId": "s1", "reason": "user_exit" })),
    ] {
        let world = World::new();
        let call = shell(&world, harness, "curl https://api.example/a");
        world.answer(question(&objection(&world, harness, &call).unwrap()), "session");
        assert_eq!(outcome(&world, harness, &call), "pass");
        assert_eq!(send(&world, &[harness], &end).code, 0);
        assert_eq!(outcome(&world, harness, &call), "ask");
    }
}

#[test]
fn bad_input_and_a_broken_policy_block() {
    let world = World::new();
    let foreign = json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash" }).to_string();
    for harness in HARNESSES {
        let no_command = shell(&world, harness, "ls")
            .to_string()
            .replace("command\\\"", "cmd\\\"")
            .replace("\"command\"", "\"cmd\"");
        for input in ["", "{", "[]", "{}", &foreign, &no_command] {
            let ran = finish(&mut world.program(&["hook", harness]), input.as_bytes());
            assert!(
                ran.code == 2 && ran.stdout.is_empty() && ran.stderr.starts_with("sayso: "),
                "{harness} {input}"
            );
        }
    }
    world.user_policy("[[alow]]");
    for harness in HARNESSES {
        assert!(objection(&world, harness, &shell(&world, harness, "ls")).unwrap().contains("policy.toml:2"));
    }
}

#[test]
fn watching_records_the_verdict_and_never_stops_or_grants() {
    let world = World::new();
    let all = HARNESSES.into_iter().chain(["claude-code"]);
    for harness in all.clone() {
        let call = |command| {
            shell(&world, if harness == "claude-code" { "codex" } else { harness }, command).to_string()
        };
        let silence = match harness {
            "cursor" => "{\"permission\":\"allow\"}\n",
            "opencode" => "{\"decision\":\"allow\"}\n",
            _ => "",
        };
        for input in [call("make test"), call("rm notes.txt"), call("git push --force"), "{".to_owned()] {
            let ran = finish(&mut world.program(&["hook", harness, "--watch"]), input.as_bytes());
            assert_eq!((ran.code, ran.stdout.as_str()), (0, silence), "{harness} {input}");
        }
    }
    let entries = world.sayso(&["log", "--all", "--json"]).json();
    let decisions =
        Vec::from_iter(entries.as_array().unwrap().iter().map(|entry| &entry["body"]["verdict"]["decision"]));
    assert_eq!(decisions, ["allow", "ask", "deny"].repeat(all.count()));
    assert!(!world.state.join("tickets").exists());
    assert!(!world.sayso(&["questions"]).stdout.contains("notes.txt"));

    let mut late = world.program(&["hook", "codex", "--watch", "--timeout", "1"]).spawn().unwrap();
    let _never_finished = late.stdin.take();
    assert_eq!(late.wait().unwrap().code(), Some(0));
}

#[test]
fn claude_codes_hook_answers_for_a_harness_that_loads_it_unless_that_has_its_own() {
    let world = World::new();
    let copilot = json!({
        "hook_event_name": "PreToolUse", "session_id": "s1", "timestamp": "2026-12-25T08:50:23Z", "cwd": world.project,
        "tool_name": "Write", "tool_input": { "path": "notes.txt", "file_text": "x" },
    });
    for (harness, call, key) in [
        ("cursor", shell(&world, "cursor", "rm notes.txt"), "permission"),
        ("copilot", copilot, "permissionDecision"),
    ] {
        let blocks = || {
            let printed = send(&world, &["claude-code"], &call).stdout;
            let answer: Value = serde_json::from_str(&printed).unwrap_or_default();
            [&answer[key], &answer["hookSpecificOutput"]["permissionDecision"]].map(|said| said == "deny")
        };
        assert_eq!(blocks(), [true; 2], "{harness}");
        world.sayso(&["install", harness, "--watch"]);
        assert_eq!(blocks(), [true; 2], "{harness}");
        world.sayso(&["install", harness]);
        assert_eq!(blocks(), [false; 2], "{harness}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_is_rewritten_only_where_that_is_safe() {
    let world = World::new();
    let is_rewritten =
        |harness: &str, call: &Value| send(&world, &[harness], call).stdout.contains(" run --ticket ");
    let rewritten = || HARNESSES.map(|harness| is_rewritten(harness, &shell(&world, harness, "make test")));
    let turn =
        |sandbox| json!({ "type": "turn_context", "payload": { "sandbox_policy": { "type": sandbox } } });
    let (open, closed) = (turn("danger-full-access"), turn("workspace-write"));
    assert_eq!(rewritten(), [false, true, true, false, false]);

    world.write(
        "../rollout.jsonl",
        format!("{open}\n{closed}\n{}\n", json!({ "type": "result", "of": open })),
    );
    assert!(!rewritten()[0]);
    world.write("../rollout.jsonl", format!("{closed}\n{open}\n{}", "{}\n".repeat(100_000)));
    assert!(rewritten()[0]);
    world.write(".codex/rules/a.rules", "prefix_rule(pattern = ['make'], decision = 'prompt')");
    assert_eq!(outcome(&world, "codex", &shell(&world, "codex", "/usr/bin/make test")), "ask");

    world.write(".codex/rules/a.rules", "[prefix_rule([name], 'forbidden') for name in ['make']]");
    world.write(".gemini/settings.json", r#"{ "tools": { "exclude": ["run_shell_command(make)"] } }"#);
    assert_eq!(rewritten()[..2], [false, false]);
    let mut ruled = shell(&world, "opencode", "make test");
    ruled["permissions"] = json!([{ "bash": { "*": "deny", "make *": "allow" } }]);
    assert!(!is_rewritten("opencode", &ruled));
}

#[cfg(target_os = "linux")]
#[test]
fn a_script_that_codex_could_type_into_asks() {
    let world = World::new();
    world.write("obey.sh", "while read -r line; do eval \"$line\"; done\n");
    world.write("plain.sh", "echo done\n");
    let outcomes = |harness| {
        ["sh obey.sh", "sh obey.sh < /dev/null", "sh plain.sh"]
            .map(|command| outcome(&world, harness, &shell(&world, harness, command)))
    };
    assert_eq!(outcomes("codex"), ["ask", "pass", "pass"]);
    assert_eq!(outcomes("cursor"), ["pass"; 3]);
}
