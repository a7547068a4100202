//! Rows that answers add, for a project or for an agent session.

use sayso::Decision::{Allow, Ask};
use serde_json::json;

use crate::questions::FETCH;
use crate::world::World;

fn decide_from(world: &World, folder: &str, command: &str) -> sayso::Decision {
    let mut request = world.request(command);
    request.cwd = world.home.join(folder).to_str().unwrap().to_owned();
    world.engine().decide(&request).unwrap().decision
}

fn add(world: &World, rows: &[&str]) {
    world.at_terminal(&[&["policy", "learned", "add"], rows].concat(), "").exits(0);
}

#[test]
fn a_row_covers_variations_in_its_project_alone() {
    let world = World::new();
    world.sh("git worktree add -q ../tree; git init -q ../second");
    world.answer(&world.decide_in("one", FETCH).id, "add_row");
    world.expect("allow  curl -s https://api.example/b | jq .\nask    curl https://other.example/a");
    assert_eq!(world.decide(FETCH).facts.effects.iter().filter(|fact| fact.row == "learned").count(), 1);
    assert_eq!((decide_from(&world, "tree", FETCH), decide_from(&world, "second", FETCH)), (Allow, Ask));
}

#[test]
fn adding_what_a_question_needs_allows_its_command() {
    for command in [
        "cat .env",
        "cat ~/.ssh/id_ed25519",
        "cat ../other/data.txt",
        "rm -rf src",
        "git push",
        "npm install left-pad",
        "echo $GITHUB_TOKEN",
        "echo x > .envrc",
        "bash job.sh",
    ] {
        let world = World::new();
        world.script("true");
        world.answer(&world.decide(command).id, "add-row");
        assert_eq!(world.decide_in("later", command).decision, Allow, "{command}");
    }
}

#[test]
fn a_learned_row_lifts_no_deny_no_written_ask_and_no_guard_that_it_does_not_name() {
    let world = World::new();
    add(&world, &["allow connect *", "allow read ~", "allow write ~", "allow act *", "allow env *"]);
    world.user_policy("[[ask]]\nconnect = ['written.example']");
    world.project_policy("[[ask]]\nconnect = ['ceiling.example']");
    world.expect(
        "allow  curl https://api.example; cat ../other/data.txt\nask    curl https://written.example\n\
         ask    curl https://ceiling.example\nask    cat .env\nask    cat ~/.ssh/id_ed25519\nask    echo $GITHUB_TOKEN\n\
         ask    echo x > .envrc\ndeny   echo x >> ~/.bashrc\ndeny   git push --force\ndeny   sayso trust",
    );
}

#[test]
fn session_rows_hold_in_that_session_alone() {
    let world = World::new();
    world.answer(&world.decide_in("one", FETCH).id, "session");
    assert_eq!(world.decide_in("one", "curl https://api.example/b").decision, Allow);
    assert_eq!((world.decide_in("two", FETCH).decision, world.decide(FETCH).decision), (Ask, Ask));
    assert_eq!(world.sayso(&["policy", "learned", "--json"]).json(), json!([]));
}

#[test]
fn rows_are_listed_with_who_and_when_and_removed() {
    let world = World::new();
    let id = world.decide(FETCH).id;
    world.answer(&id, "add-row");
    add(&world, &["allow", "connect", "b.example"]);
    add(&world, &["allow connect c.example", "allow connect b.example"]);
    let rows = world.sayso(&["policy", "learned", "--json"]).json();
    assert_eq!((&rows[0]["row"], &rows[0]["question"]), (&json!("allow connect api.example"), &json!(id)));
    assert_eq!(
        (rows.as_array().unwrap().len(), rows[0]["by"].as_str().unwrap()),
        (3, world.sh("id -un").trim())
    );
    assert!(rows[0]["at"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert!(world.sayso(&["policy", "show"]).stdout.contains("connect: api.example"));

    world.sayso(&["policy", "learned", "remove", "1", "9"]).exits(2).complains("no learned row `9`");
    world.sayso(&["policy", "learned", "remove", &id, "2"]).exits(0);
    world.expect(
        "ask    curl https://api.example\nask    curl https://c.example\nallow  curl https://b.example",
    );
    world.sayso(&["policy", "learned", "remove", "allow connect b.example"]).exits(0);
    world.expect("ask    curl https://b.example");
    world.sayso(&["log", "verify"]).exits(0);
}

#[test]
fn a_row_that_could_never_match_is_refused() {
    let world = World::new();
    for (row, phrase) in
        [("deny connect x.example", "is not a row"), ("allow connect https://x.example", "is not a host")]
    {
        assert!(world.at_terminal(&["policy", "learned", "add", row], "").exits(2).stdout.contains(phrase));
    }
}

#[test]
fn a_damaged_line_costs_only_its_own_row_and_is_kept() {
    let world = World::new();
    add(&world, &["allow connect api.example"]);
    world.sh("sed -i '1i {torn' $SAYSO_HOME/projects/*.rows.jsonl");
    add(&world, &["allow connect b.example"]);
    assert_eq!(world.decide(FETCH).decision, Allow);
    world.sayso(&["policy", "learned"]).exits(0).complains(".rows.jsonl:1: not a learned row");
}

#[test]
fn learned_rows_hold_at_the_door() {
    let world = World::new();
    world.write("Makefile", "test:\n\t@cat ../other/data.txt\n");
    world.run("make test").exits(2);
    world.at_terminal(&["run", "--", "cat ../other/more.txt"], "add-row\n").exits(0);
    assert_eq!(world.run("make test").exits(0).stdout, "another project's data\n");
    assert_eq!(world.call("make test").expect("allow").run().exits(0).stdout, "another project's data\n");
}

#[test]
fn a_yes_in_the_harness_is_recorded_and_repeated_ones_suggest_a_row() {
    let world = World::new();
    let suggested = || world.sayso(&["policy", "suggest", "--json"]).json()["suggestions"].take();
    world.call("curl https://declined.example").expect("ask");
    world.call("curl https://declined.example").expect("ask");
    world.call(FETCH).expect("ask").report_end();
    assert_eq!((world.questions().len(), suggested()), (1, json!([])));
    assert_eq!(world.logged("answer")[0]["at"], "harness");
    world.call("curl https://api.example/b").expect("ask").report_end();
    assert_eq!(
        suggested(),
        json!([{ "row": "allow connect api.example", "approvals": 2, "example": "curl https://api.example/b" }])
    );
    world.sayso(&["policy", "suggest"]).exits(0);
    world.at_terminal(&["policy", "suggest"], "\n").exits(0);
    assert_eq!(world.decide(FETCH).decision, Ask);
    world.at_terminal(&["policy", "suggest"], "y\n").exits(0);
    assert_eq!((world.decide(FETCH).decision, suggested()), (Allow, json!([])));
}

#[test]
fn the_line_in_the_prompt_still_works_after_a_yes() {
    let world = World::new();
    let call = world.call(FETCH).expect("ask");
    call.report_end();
    world.answer(call.reason().split("`sayso answer ").nth(1).unwrap().split(' ').next().unwrap(), "add-row");
    world.call(FETCH).expect("allow");
}

#[test]
fn a_file_made_after_a_yes_is_the_sessions_own() {
    let world = World::new();
    let call = world.call("cat .env > copy.txt").expect("ask");
    call.run().exits(0);
    call.report_end();
    world.call("rm copy.txt").expect("allow");
}

#[test]
fn no_row_on_offer_opens_more_than_its_question_showed() {
    let world = World::new();
    for command in ["ls ~/.aws", "ls -l ~/.aws/credentials", "rm -rf .git", "rm -rf .husky"] {
        world.write(".husky/pre-commit", "true\n");
        let verdict = world.decide(command);
        assert_eq!((verdict.decision, verdict.needs), (Ask, Vec::new()), "{command}");
    }
}

#[test]
fn a_delete_row_asks_again_when_no_copy_would_fit() {
    let world = World::new();
    world.user_policy("[limits]\nundo_mb = 1");
    world.write("data/small.bin", "small");
    world.write("data/large.bin", vec![7; 2 << 20]);
    add(&world, &["allow delete data/"]);
    world.call("rm data/small.bin").expect("allow");
    assert!(world.call("rm data/large.bin").expect("ask").reason().contains("no-copy"));
}

#[test]
fn adding_a_row_that_a_deny_outranks_says_so() {
    let world = World::new();
    let added = |row| world.at_terminal(&["policy", "learned", "add", row], "").exits(0).stdout;
    assert!(added("allow write ~/other/").contains("while the row `write-outside` holds"));
    assert!(!added("allow read ~/other/").contains("changes nothing"));
}

#[test]
fn the_row_that_a_refusal_offers_opens_a_secret_to_runners_alone() {
    let world = World::new();
    world.write("Makefile", "test:\n\t@cat .env\n");
    world.run("make test").exits(2).complains("`sayso policy learned add --runners-only 'allow read .env'`");
    let question = world.decide("cat .env").id;

    add(&world, &["--runners-only", "allow read .env"]);
    assert_eq!(world.run("make test").exits(0).stdout, "API_KEY=made-up\n");
    world.expect("ask    cat .env\nask    make test; cat .env\nask    source .env");
    assert!(world.sayso(&["questions"]).stdout.contains(&question));
    assert_eq!(world.sayso(&["policy", "learned", "--json"]).json()[0]["runners_only"], true);
    assert_eq!(world.logged("learned")[0]["added"], json!(null));

    world.sayso(&["policy", "learned", "remove", "1"]).exits(0);
    world.run("make test").exits(2);
}

#[test]
fn a_question_about_a_scripts_secret_offers_that_row_too() {
    let world = World::new();
    world.write("package.json", r#"{"scripts": {"test": "node --env-file=.env --test"}}"#);
    let reason = world.decide("npm test").hook.permission_decision_reason;
    assert!(reason.contains("--runners-only 'allow read .env'"), "{reason}");
    assert!(!world.decide("npm test; cat .env").hook.permission_decision_reason.contains("--runners-only"));
    add(&world, &["--runners-only", "allow read .env"]);
    world.expect("allow  npm test\nask    node --env-file=.env --test");
}

#[test]
fn posting_to_a_dev_server_opens_no_other_host_to_posts() {
    let world = World::new();
    add(&world, &["allow connect api.example"]);
    world.answer(&world.decide("curl -d a=1 localhost:3000").id, "add-row");
    world.expect("allow  curl -X PUT localhost:3000/b\nask    curl -d a=1 api.example");
}
