//! Verdicts for an agent whose files the service cannot see.

use sayso_core::hash;
use serde_json::{Value, json};

use crate::server::{CWD, Server, text};
use crate::world::{World, finish};

#[test]
fn paths_are_resolved_as_text() {
    let server = Server::new();
    for (decision, command) in [
        ("allow", "git status"),
        ("allow", "cat src/app.py | wc -l"),
        ("allow", "pytest -q"),
        ("allow", "mkdir -p out && echo more >> out/log.txt"),
        ("ask", "rm src/app.py"),
        ("ask", "git reset --hard"),
        ("ask", "cp -r backup/. ."),
        ("ask", "rsync -a backup/ ."),
        ("ask", "cp -rn conf /tmp/copy"),
        ("ask", "git mv .claude old"),
        ("ask", "mv -nT stage .claude"),
        ("allow", "git mv src/a.py src/b.py"),
        ("allow", "t=$(mktemp); echo hi > $t; rm $t"),
        ("ask", "find . -name .env | xargs cat"),
        ("ask", "grep -r KEY --include='*.pem' ."),
        ("ask", "sh install.sh"),
        ("ask", "cat ~/.ssh/id_ed25519"),
        ("deny", "echo x > src/../../.bashrc"),
        ("deny", "git push --force"),
    ] {
        let verdict = server.decide(command);
        assert_eq!(verdict["decision"], decision, "{command}: {}", verdict["summary"]);
    }
    let above = |workspace: &[&str]| json!({ "command": "mkdir ../gen", "cwd": format!("{CWD}/src"), "workspace": workspace });
    assert_eq!(
        [&[][..], &[CWD]].map(|roots| server.judge(&above(roots))["decision"].clone()),
        ["deny", "allow"]
    );
}

#[test]
fn the_services_own_disk_is_neither_read_nor_run_on() {
    let server = Server::new();
    server.world.write("job.sh", "echo made > made.txt\n");
    let (here, twin) = (server.world.project.to_str().unwrap(), server.world.home.join("absent"));
    for command in
        ["rm README.md", "rm -r build", "sh job.sh", "cat outside/data.txt", "rm *.txt", "npm run build"]
    {
        let facts = |cwd: &str| {
            server.judge(&json!({ "command": command, "cwd": cwd, "rehearse": "always" }))["facts"].clone()
        };
        let without_hashes = |facts: Value| {
            facts
                .to_string()
                .split("sha256:")
                .map(|piece| piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit()).to_owned())
                .collect::<String>()
        };
        assert_eq!(facts(here)["source"], "parse");
        assert_eq!(without_hashes(facts(here)), without_hashes(facts(twin.to_str().unwrap())), "{command}");
    }
    assert!(!server.world.project.join("made.txt").exists());
}

#[test]
fn what_is_stopped_with_the_files_in_view_is_stopped_without() {
    let server = Server::new();
    let tables = [include_str!("../product/cases/everyday.txt"), include_str!("../product/cases/shell.txt")];
    let cases = tables.into_iter().flat_map(str::lines).filter_map(|line| line.split_once(' '));
    let stopped = cases
        .filter(|(answer, _)| ["ask", "deny", "stop", "opaque"].contains(answer))
        .map(|(_, command)| command.trim());
    let allowed = stopped.filter(|command| {
        server.decide(command)["decision"] == "allow"
            && server.world.decide(command).decision != sayso::Decision::Allow
    });
    // That `outside` is a link is known only from the disk, and `echo` of a wildcard prints mere names.
    let unexplained =
        allowed.filter(|command| !command.contains("outside") && !command.starts_with("echo ~"));
    assert_eq!(Vec::from_iter(unexplained), [""; 0]);
}

#[test]
fn a_verdict_is_signed_and_stored_with_its_secrets_masked() {
    let server = Server::new();
    let secret = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4");
    let mut verdict = server.decide(&format!("curl -H 'Authorization: token {secret}' https://api.example"));
    let stored = server.ledger().pop().unwrap();
    assert_eq!((&stored["entry"]["body"]["verdict"], text(&stored["caller"])), (&verdict, "ci"));
    assert!(!format!("{stored}{:?}", server.open_questions()).contains(&secret));
    let (sig, key) = (
        verdict.as_object_mut().unwrap().remove("sig").unwrap(),
        server.get("/v1/organisation")["key"].clone(),
    );
    assert!(sayso_ledger::signature_holds(text(&key), &hash::canonical(&verdict).unwrap(), text(&sig)));
    assert_eq!(server.world.sayso(&["log", "verify"]).code, 0);
}

#[test]
fn a_published_policy_holds_at_once_and_a_broken_one_never() {
    let server = Server::new();
    let before = server.decide("curl https://pypi.example")["policy"].clone();
    server.publish("[[allow]]\nconnect = ['pypi.example']").ok();
    server.publish("[[allow]]\nconect = ['*']").fails(400, "conect");
    assert_eq!(server.decide("curl https://pypi.example")["decision"], "allow");
    assert_eq!(server.judge(&json!({ "command": "ls", "cwd": CWD, "policy": before }))["decision"], "deny");
}

#[test]
fn with_no_flags_the_persons_own_policy_decides() {
    let world = World::new();
    world.user_policy("[[deny]]\nread = ['VERSION']");
    assert_eq!(Server::start(world, &[]).decide("cat VERSION")["decision"], "deny");
}

#[test]
fn the_example_hook_answers_and_blocks_on_any_failure() {
    let mut server = Server::new();
    let hook = |server: &Server, token: &str, tool: &str, input: Value| {
        let event = json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input, "cwd": CWD, "session_id": "s1" });
        let mut hook = server.world.command(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/hook.sh"));
        finish(hook.env("SAYSO_URL", &server.url).env("SAYSO_TOKEN", token), event.to_string().as_bytes())
    };
    let answer = |tool, input| {
        hook(&server, &server.agent, tool, input).json()["hookSpecificOutput"]["permissionDecision"].clone()
    };
    assert_eq!(answer("Bash", json!({ "command": "git status" })), "allow");
    assert_eq!(answer("Bash", json!({ "command": "sudo ls" })), "deny");
    assert_eq!(answer("Read", json!({ "file_path": format!("{CWD}/.env") })), "ask");
    assert_eq!(hook(&server, "wrong", "Bash", json!({ "command": "ls" })).code, 2);
    server.kill();
    assert_eq!(hook(&server, &server.agent, "Bash", json!({ "command": "ls" })).code, 2);
}
