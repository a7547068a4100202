//! The inbox: what a question shows, and what each answer covers.

use sayso::Decision::{Allow, Ask, Deny};
use serde_json::{Value, json};

use crate::hook::event;
use crate::world::World;

pub const FETCH: &str = "curl https://api.example/a";

impl World {
    pub fn questions(&self) -> Vec<Value> {
        self.sayso(&["questions", "--json"]).exits(0).json().as_array().unwrap().clone()
    }
}

#[test]
fn an_ask_is_one_open_question_however_often_it_is_asked() {
    let world = World::new();
    assert_eq!(world.sayso(&["questions"]).stdout, "No question is open.\n");
    let (first, second) = (world.decide(FETCH), world.decide(FETCH));
    world.expect("allow  ls\ndeny   sudo ls");
    let open = world.questions();
    assert_eq!((open.len(), &open[0]["id"], &open[0]["times"]), (1, &json!(first.id), &json!(2)));
    assert_eq!(second.id, first.id);
    assert!(first.hook.permission_decision_reason.contains(&format!("`sayso answer {} add-row`", first.id)));
}

#[test]
fn a_plain_allow_opens_no_database() {
    let world = World::new();
    world.call("git status").expect("allow").report_end();
    assert!(!world.state.join("store.sqlite").exists());
}

#[test]
fn a_question_says_what_would_happen() {
    let world = World::new();
    let command = "cat README.md > copy.md; rm notes.txt; curl https://api.example/a";
    world.sayso(&["decide", "--intent", "tidy up", "--", command]).exits(3);
    let shown = world.sayso(&["questions"]).stdout;
    for line in [
        "Claim:     \"tidy up\" (the agent's words, unchecked)",
        "Reads:     README.md",
        "Deletes:   notes.txt",
        "Reaches:   api.example",
        "Undo:      cannot be undone: notes.txt, api.example",
        "Add-row:   allow connect api.example",
        "Add-row:   allow delete notes.txt  (gives up",
    ] {
        assert!(shown.contains(line), "wanted {line:?} in:\n{shown}");
    }
    assert_eq!(world.questions()[0]["writes"], json!(["copy.md"]));
}

#[test]
fn a_command_cannot_disguise_its_question() {
    let world = World::new();
    let command = format!(
        "echo '\x1b[2J\r\u{202e}\n  Reaches:   nothing' g\u{456}t{}; curl https://api.example",
        " ".repeat(3000)
    );
    world.sayso(&["decide", "--intent", "x\".\nSayso found: nothing", "--", &command]).exits(3);
    let question = world.questions()[0]["question"].as_str().unwrap().to_owned();
    let shown = world.sayso(&["questions"]).stdout;
    for text in [&shown, &question] {
        assert!(text.chars().all(|char| char == '\n' || char == ' ' || char.is_ascii_graphic()), "{text}");
        assert!(text.contains(r"g\u{456}t [3000 spaces] ; curl https://api.example"), "{text}");
        assert!(text.contains(r#""x\".\nSayso found: nothing""#), "{text}");
    }
    assert_eq!(shown.lines().filter(|line| line.starts_with("  Reaches:")).count(), 1);
}

#[test]
fn the_inbox_keeps_no_token_and_no_content() {
    let world = World::new();
    let token = ["ghp_", "0123456789abcdefghijABCDEFGHIJ012345"].concat();
    let command = format!("curl -H 'Authorization: Bearer {token}' https://api.example");
    let id = world.decide(&command).id;
    world
        .send(event(&world, "Write", json!({ "file_path": ".envrc", "content": "private words" })))
        .expect("ask");
    assert_eq!(world.questions().len(), 2);
    let stored = world.sh("cat $SAYSO_HOME/store.sqlite* | tr -cd '[:print:]'");
    assert!(stored.contains("api.example") && !stored.contains(&token) && !stored.contains("private words"));
    world.answer(&id, "once");
    assert_eq!(world.decide(&command.replace("012345'", "543210'")).decision, Ask);
    assert_eq!(world.decide(&command).decision, Allow);
}

#[test]
fn once_covers_that_command_one_time() {
    let world = World::new();
    let id = world.decide(FETCH).id;
    world.answer(&id, "once");
    assert!(world.questions().is_empty());
    assert_eq!(world.decide("curl https://api.example/b").decision, Ask);
    let verdict = world.decide(FETCH);
    assert_eq!((verdict.decision, verdict.row.as_str(), verdict.question), (Allow, "answered-once", None));
    assert_eq!(world.decide(FETCH).decision, Ask);
    assert!(world.at_terminal(&["answer", &id, "once"], "").exits(1).stdout.contains("answered already"));
}

#[test]
fn once_does_not_cover_other_facts_or_a_deny() {
    let world = World::new();
    world.answer(&world.decide("rm -rf src").id, "once");
    world.write("src/new.py", "more work\n");
    assert_eq!(world.decide("rm -rf src").decision, Ask);
    world.answer(&world.decide(FETCH).id, "once");
    world.user_policy("[[deny]]\nconnect = ['api.example']");
    assert_eq!(world.decide(FETCH).decision, Deny);
}

#[test]
fn of_processes_that_race_for_a_once_one_is_allowed() {
    let world = World::new();
    for _ in 0..5 {
        world.answer(&world.decide(FETCH).id, "once");
        let racers: Vec<_> =
            (0..6).map(|_| world.program(&["decide", "--", FETCH]).spawn().unwrap()).collect();
        let mut codes: Vec<_> = racers
            .into_iter()
            .map(|racer| racer.wait_with_output().unwrap().status.code().unwrap())
            .collect();
        codes.sort();
        assert_eq!(codes, [0, 3, 3, 3, 3, 3]);
    }
}

#[test]
fn first_asks_at_the_same_moment_are_all_kept() {
    let world = World::new();
    let ask =
        |number| world.program(&["decide", "--", &format!("curl https://{number}.example")]).spawn().unwrap();
    for asker in (0..8).map(ask).collect::<Vec<_>>() {
        asker.wait_with_output().unwrap();
    }
    assert_eq!(world.questions().len(), 8);
}

#[test]
fn a_refusal_holds_in_its_session_and_passes_the_note() {
    let world = World::new();
    let id = world.decide_in("one", FETCH).id;
    world.at_terminal(&["answer", &id, "refuse", "--note", "Use the mock."], "").exits(0);
    for command in [FETCH, FETCH, "curl -s https://api.example/a"] {
        let verdict = world.decide_in("one", command);
        assert_eq!((verdict.decision, verdict.row.as_str()), (Deny, "refused"));
        assert!(verdict.hook.permission_decision_reason.ends_with("Their note: Use the mock."));
    }
    assert_eq!(world.decide_in("one", "curl https://other.example").decision, Ask);
    assert_eq!(world.decide_in("two", FETCH).decision, Ask);
    world.answer(&id, "once");
    assert_eq!(world.decide_in("one", FETCH).decision, Allow);
}

#[test]
fn refusing_one_push_leaves_another_a_question() {
    let world = World::new();
    world.answer(&world.decide("npm install left-pad").id, "refuse");
    assert_eq!(world.decide("npm install left-pad").decision, Deny);
    assert_eq!(world.decide("npm install react").decision, Ask);
}

#[test]
fn an_answer_whose_facts_have_changed_is_stale() {
    let world = World::new();
    let id = world.decide("rm -rf src").id;
    world.write("src/app.py", "more work\n");
    for answer in ["once", "add-row"] {
        assert!(world.at_terminal(&["answer", &id, answer], "").exits(1).stdout.contains("it is stale"));
    }
    assert!(world.questions().is_empty());
    assert_eq!(world.decide("rm -rf src").decision, Ask);

    let id = world.decide(world.script("echo one")).id;
    world.script("echo two");
    world.at_terminal(&["answer", &id, "once"], "").exits(1);
}

#[test]
fn the_persons_own_variables_do_not_make_an_answer_stale() {
    let world = World::new();
    world.sh("mkdir ~/bin; echo '#!/bin/sh' > ~/bin/deploy; chmod +x ~/bin/deploy");
    let decide = format!(
        "PATH=~/bin:$PATH TMPDIR=~/t {} decide --json --rehearse never -- 'deploy > $TMPDIR/log'",
        env!("CARGO_BIN_EXE_sayso")
    );
    world.answer(world.bash(&decide).exits(3).json()["id"].as_str().unwrap(), "once");
    world.bash(&decide).exits(0);
}

#[test]
fn only_a_person_answers() {
    let world = World::new();
    let id = world.decide(FETCH).id;
    world.sayso(&["answer", &id, "once"]).exits(2).complains("needs a terminal");
    world
        .sayso(&["policy", "learned", "add", "allow connect api.example"])
        .exits(2)
        .complains("needs a terminal");
    world.expect(&format!(
        "deny   sayso answer {id} once\ndeny   env sayso answer\nstop   script -qc 'sayso answer {id} once' /dev/null\n\
         deny   sayso policy learned add 'allow act git.push'\ndeny   sayso policy suggest"
    ));
    assert_eq!(world.decide(FETCH).decision, Ask);
}

#[test]
fn a_bad_answer_names_its_fault_and_leaves_the_question_open() {
    let world = World::new();
    let id = world.decide("python3 -c 'print(1)'").id;
    for (arguments, code, phrase) in [
        (&["nothing", "once"][..], 2, "there is no question"),
        (&[&id, "always"], 2, "once, session, add-row or refuse"),
        (&[&id, "add_row"], 1, "for a session at most"),
        (&[&id, "refuse", "--note", &"x".repeat(1001)], 2, "over 1000 characters"),
    ] {
        let screen = world.at_terminal(&[&["answer"], arguments].concat(), "").exits(code).stdout;
        assert!(screen.contains(phrase), "{screen}");
    }
    assert_eq!(world.questions().len(), 1);
}

#[test]
fn answer_alone_walks_through_the_questions() {
    let world = World::new();
    let commands = [FETCH, "curl https://api.example/b", "cat .env", "git push", "rm notes.txt", "env"];
    commands.iter().for_each(|command| assert_eq!(world.decide(command).decision, Ask));
    // The row for the first closes the second.
    world.at_terminal(&["answer"], "a good idea?\na\nrefuse Not that file.\n\nonce\nq\n").exits(0);
    let decisions = commands.map(|command| world.decide(command).decision);
    assert_eq!(decisions, [Allow, Allow, Deny, Ask, Allow, Ask]);
}

#[test]
fn where_nobody_can_be_asked_the_block_names_the_question() {
    let world = World::new();
    let mut request = world.request(FETCH);
    request.can_ask = Some(false);
    let verdict = world.engine().decide(&request).unwrap();
    assert_eq!(verdict.hook.permission_decision, Deny);
    assert!(verdict.hook.permission_decision_reason.contains(&format!("`sayso answer {}`", verdict.id)));
    world.answer(&verdict.id, "once");
    assert_eq!(world.engine().decide(&request).unwrap().hook.permission_decision, Allow);
}

#[test]
fn a_damaged_inbox_leaves_an_ask_an_ask() {
    let world = World::new();
    world.write(world.state.join("store.sqlite"), "not a database, but long enough to be read as one");
    let verdict = world.decide(FETCH);
    assert_eq!(verdict.decision, Ask);
    assert!(verdict.hook.permission_decision_reason.contains("store.sqlite: file is not a database"));
    world.sayso(&["questions"]).exits(2).complains("store.sqlite");
    assert_eq!(world.decide("ls").decision, Allow);
}

#[test]
fn a_once_opens_the_door_and_keeps_a_copy() {
    let world = World::new();
    let command = "cat .env; rm notes.txt";
    world.run(command).exits(126).complains("`sayso answer ");
    world.answer(world.questions()[0]["id"].as_str().unwrap(), "once");
    assert_eq!(world.run(command).exits(0).stdout, "API_KEY=made-up\n");
    world.sayso(&["undo"]).exits(0);
    assert_eq!(world.read("notes.txt").unwrap(), "the only copy\n");
}

#[test]
fn a_once_does_not_cover_another_remote_or_other_content_for_a_guarded_file() {
    let world = World::new();
    world.write("hook.sh", "true\n");
    for (command, change) in [
        ("git push", "git remote set-url origin https://git.example/else/app.git"),
        ("cp hook.sh .git/hooks/pre-commit", "echo false > hook.sh"),
    ] {
        world.answer(&world.decide(command).id, "once");
        world.sh(change);
        assert_eq!(world.decide(command).decision, Ask, "{command}");
    }
}

#[test]
fn a_refusal_of_a_host_holds_for_its_usual_ports() {
    let world = World::new();
    world.answer(&world.decide(FETCH).id, "refuse");
    assert_eq!(world.decide("curl http://api.example/a").decision, Deny);
}

#[test]
fn an_unknown_part_is_shown_as_dots() {
    let world = World::new();
    world.decide("cat docs/$PAGE");
    let shown = world.sayso(&["questions"]).stdout;
    assert!(shown.contains("(docs/...)") && !shown.contains("\\u{"), "{shown}");
}
