//! `append_only`, `max_bytes` and `max_per_session`.

use sayso::Decision::{Allow, Ask, Deny};
use sayso::Rehearse;
use serde_json::json;

use crate::hook::event;
use crate::world::World;

fn under(rows: &str) -> World {
    let world = World::new();
    world.user_policy(rows);
    world
}

#[test]
fn a_deny_with_append_only_lets_a_file_be_added_to() {
    under("[[deny]]\nwrite = ['README.md', 'docs/']\nwhere = { append_only = true }").expect(
        "
        allow  echo more >> README.md
        allow  date | tee -a README.md
        allow  awk '{ print >> \"README.md\" }' notes.txt
        allow  echo new > docs/new.md
        deny   echo all > README.md
        deny   echo more >> README.md; : > README.md
        deny   date | tee README.md
        deny   sed -i 1d README.md
        deny   cp notes.txt docs/guide.md
        deny   mv README.md old.md
        deny   rm -rf docs
        deny   truncate -s 0 README.md
        ",
    );
}

#[test]
fn an_allow_asks_past_its_limit_and_hides_no_deny() {
    let world = under("[[allow]]\nwrite = ['README.md', '~/.bashrc']\nwhere = { append_only = true }");
    world.expect("allow  echo x >> ~/.bashrc\ndeny   echo x > ~/.bashrc\nask    echo x > README.md\nask    rm README.md");
    assert!(world.decide("echo x > README.md").needs.is_empty());
}

#[test]
fn a_file_tool_is_judged_by_the_text_that_it_would_leave() {
    let world = under("[[deny]]\nwrite = ['README.md']\nwhere = { append_only = true, max_bytes = 20 }");
    for (tool, mut input, decision) in [
        ("Write", json!({ "content": "# App\nMore\n" }), "allow"),
        ("Write", json!({ "content": "# Other\n" }), "deny"),
        ("Write", json!({ "content": "# App\nMore than twenty bytes\n" }), "deny"),
        ("Edit", json!({ "old_string": "App\n", "new_string": "App\nMore\n" }), "allow"),
        ("Edit", json!({ "old_string": "App", "new_string": "Tool" }), "deny"),
        ("Edit", json!({ "old_string": "app ", "new_string": "app more" }), "deny"),
    ] {
        input["file_path"] = json!("README.md");
        world.send(event(&world, tool, input)).expect(decision);
    }
}

#[test]
fn a_size_comes_from_the_parse_or_else_from_a_rehearsal() {
    let mut world = under("[[deny]]\nwrite = ['.']\nwhere = { max_bytes = 10 }");
    world.expect(
        "
        allow  echo 123456789 > new.txt
        deny   echo 1234567890 > new.txt
        allow  echo 123 >> README.md
        deny   echo 1234 >> README.md
        allow  cp README.md new.txt
        deny   cp notes.txt new.txt
        allow  git commit -am Done; rm README.md
        ask    head -c 5 /dev/zero > new.txt
        ask    echo 123456 > new.txt; echo 123456 >> new.txt
        ask    while true; do echo 1 >> new.txt; done
        ask    exec > new.txt; cat notes.txt
        ",
    );
    world.rehearse = Rehearse::IfUnsure;
    world.script("head -c 11 /dev/zero > new.txt");
    world.expect(
        "
        allow  mkdir out; head -c 10 /dev/zero > out/new.txt
        deny   head -c 11 /dev/zero > new.txt
        deny   echo 1 > new.txt; bash job.sh
        ",
    );
}

#[test]
fn a_limited_allow_still_asks_about_an_only_copy() {
    under("[[allow]]\nwrite = ['~/other']\nwhere = { max_bytes = 100 }")
        .expect("allow  echo x > ../other/new.txt\nask    echo x > ../other/data.txt");
}

#[test]
fn a_rehearsal_tells_adding_from_rewriting() {
    let mut world = under("[[deny]]\nwrite = ['README.md']\nwhere = { append_only = true }");
    world.rehearse = Rehearse::IfUnsure;
    assert_eq!(world.decide(world.script("echo more >> README.md")).decision, Allow);
    world.script("echo '# App, changed' > README.md");
    assert_eq!(world.decide("echo more >> README.md; bash job.sh").decision, Deny);
}

#[test]
fn the_door_keeps_a_runner_from_an_append_only_file() {
    let world = under("[[deny]]\nwrite = ['README.md']\nwhere = { append_only = true }");
    world.write("Makefile", "test:\n\techo gone > README.md\n");
    world.run("make test").exits(2).complains("sayso: refused to write README.md");
    world.run("echo more >> README.md").exits(0);
    assert_eq!(world.read("README.md").unwrap(), "# App\nmore\n");
}

#[test]
fn a_session_has_so_many_uses_of_a_row() {
    let world = under(
        "[[allow]]\nconnect = ['api.example']\nwhere = { max_per_session = 2 }\n\
         [[deny]]\nwrite = ['docs/']\nwhere = { max_per_session = 1 }",
    );
    let decisions =
        |session: &str, command: &str| [(); 3].map(|()| world.decide_in(session, command).decision);
    // What does not go ahead is not counted.
    assert_eq!(decisions("one", "curl https://api.example; cat .env"), [Ask; 3]);
    assert_eq!(decisions("one", "curl https://api.example"), [Allow, Allow, Ask]);
    assert_eq!(decisions("two", "curl https://api.example"), [Allow, Allow, Ask]);
    assert_eq!(decisions("one", "touch docs/new.md"), [Allow, Deny, Deny]);
}

#[test]
fn calls_at_once_cannot_share_the_last_use() {
    let world = under("[[allow]]\nconnect = ['api.example']\nwhere = { max_per_session = 2 }");
    let start =
        |_| world.program(&["decide", "--session", "one", "--", "curl https://api.example"]).spawn().unwrap();
    let racers: Vec<_> = (0..6).map(start).collect();
    let ends = racers.into_iter().map(|racer| racer.wait_with_output().unwrap().status);
    assert_eq!(ends.filter(|status| status.success()).count(), 2);
}

#[test]
fn a_limit_on_content_needs_a_write() {
    under("[[allow]]\nconnect = ['api.example']\nwhere = { max_bytes = 5 }")
        .sayso(&["policy", "check"])
        .exits(2)
        .complains("this row covers none");
}

#[test]
fn a_runner_gains_nothing_from_an_addition_beside_it() {
    let world = under("[[deny]]\nwrite = ['README.md']\nwhere = { append_only = true }");
    world.write("Makefile", "test:\n\techo gone > README.md\n");
    world.run("echo more >> README.md; make test").exits(2).complains("sayso: refused to write README.md");
    assert!(world.read("README.md").unwrap().starts_with("# App\n"));
}

#[test]
fn a_runner_cannot_use_a_limited_row_uncounted() {
    let world = under("[[allow]]\nwrite = ['~/other']\nwhere = { max_per_session = 1 }");
    world.write("Makefile", "test:\n\ttouch ../other/by-runner\n");
    world.call("make test").expect("allow").run().exits(2).complains("sayso: refused to write ~/other");
    world.run("touch ../other/named").exits(0);
    assert_eq!((world.read("../other/by-runner"), world.read("../other/named")), (None, Some(String::new())));
}

#[test]
fn a_patch_can_add_to_the_end_of_an_append_only_file() {
    let world = under("[[deny]]\nwrite = ['log.md']\nwhere = { append_only = true }");
    world.write("log.md", "same\nfirst\nsame\n");
    for (hunk, decision) in [
        ("@@\n same\n+new\n*** End of File", Allow),
        ("@@\n first\n same\n+new", Allow),
        ("@@\n same\n+new", Deny),
        ("@@\n+new\n same\n*** End of File", Deny),
        ("@@\n-same\n+new\n*** End of File", Deny),
        ("@@\n+new\n*** Update File: ./log.md\n@@\n-first", Deny),
    ] {
        let patch = format!("*** Begin Patch\n*** Update File: log.md\n{hunk}\n*** End Patch\n");
        let request = sayso_harness::patch(&patch, world.project.to_str().unwrap());
        assert_eq!(world.engine().decide(&request).unwrap().decision, decision, "{hunk}");
    }
}

#[test]
fn a_limit_on_size_spares_folders_empty_files_and_files_that_are_gone() {
    let mut world = under("[[deny]]\nwrite = ['.']\nwhere = { max_bytes = 1000 }");
    world.expect("allow  mkdir new\nallow  touch new.txt README.md");
    world.rehearse = Rehearse::IfUnsure;
    world.expect("allow  sed -i s/App/Tool/ README.md");
}
