//! The undo class, from real repositories.

use sayso::Decision;

use crate::world::{World, finish};

#[test]
fn ignored_is_not_the_same_as_regenerable() {
    let world = World::new();
    for file in [
        "data.sqlite",
        "src/__pycache__/app.pyc",
        "dist/app.js",
        "src/dist/source.py",
        "docs/build/page.html",
    ] {
        world.write(file, "content");
    }
    world.expect(
        "
        ask    rm data.sqlite
        ask    rm .env
        allow  rm -rf node_modules build dist src/__pycache__ docs/build
        allow  rm build/out.o
        ask    rm -rf src/dist",
    );
    world.sh("git add -f build/out.o; git commit -qm Track; echo edited > build/out.o");
    world.expect("ask    rm -rf build");
}

#[test]
fn an_ignored_file_is_not_made_again_just_because_its_folder_is_called_out() {
    let world = World::new();
    world.write("out/data.sqlite", "the only copy");
    world.expect("ask    rm out/data.sqlite");
    for rule in ["out/", "out/*"] {
        world.write(".git/info/exclude", rule);
        world.expect("allow  rm out/data.sqlite\nallow  rm -r out");
    }
}

#[test]
fn staged_and_hidden_edits_count() {
    let world = World::new();
    world
        .sh("git add src/wip.py; git update-index --assume-unchanged src/util.py; echo edited > src/util.py");
    world.expect(
        "
        allow  git checkout -- src/wip.py
        ask    git checkout HEAD -- src/wip.py
        ask    git reset --hard
        ask    rm src/util.py
        ask    git checkout src/util.py",
    );
}

#[test]
fn stashes_and_unpushed_commits_count() {
    let world = World::new();
    world.expect("allow  git stash clear");
    world.sh("git stash -q; git branch merged; git checkout -qb topic; echo more >> README.md; git commit -qam More");
    world.expect(
        "
        allow  git reset --hard
        ask    git stash drop
        ask    git stash pop && git checkout .
        ask    git reset --hard HEAD~1
        allow  git reset --soft HEAD~1
        ask    git branch -D topic
        ask    git checkout -B topic main
        allow  git branch -D merged",
    );
    world.sh("git branch twin");
    world.expect("allow  git branch -D twin\nask    git branch -D topic twin");
    world.sh("git update-ref refs/remotes/origin/topic topic");
    world.expect("allow  git reset --hard HEAD~1\nallow  git branch -D topic twin");
}

#[test]
fn another_revision_can_overwrite_an_untracked_file() {
    let world = World::new();
    world.sh("git stash -q; git checkout -qb topic; git add notes.txt; git commit -qm Notes; git checkout -q main; echo new > notes.txt");
    world.expect("ask    git checkout topic -- notes.txt\nask    git reset --hard topic\nallow  git checkout topic -- docs");
}

#[test]
fn worktrees_share_the_workspace_and_have_their_own_edits() {
    let world = World::new();
    world.sh("git worktree add -q ../linked; echo edited > ../linked/README.md");
    world.expect(
        "
        allow  touch ../linked/new.txt
        allow  rm ../linked/src/wip.py
        ask    rm ../linked/README.md
        ask    git -C ../linked checkout .
        ask    git worktree remove --force ../linked",
    );
    assert_eq!(world.sayso(&["decide", "--cwd", "../linked", "touch ../project/x"]).code, 0);
}

#[test]
fn submodules_and_nested_clones_are_asked_for_themselves() {
    let world = World::new();
    world.sh("git -c protocol.file.allow=always submodule add -q \"$PWD\" sub; git commit -qm Sub; git clone -q . clone");
    world.expect("allow  rm sub/src/wip.py\nallow  rm -rf sub\nallow  rm -rf clone");
    world.sh("echo edited > sub/README.md; git -C clone commit -q --allow-empty -m Unpushed");
    world.expect("ask    rm -rf sub\nask    git -C sub checkout .\nask    rm -rf clone");
}

#[test]
fn with_no_repository_only_what_can_be_made_again_may_go() {
    let world = World::new();
    world.sh("rm -rf .git");
    world.expect("ask    rm README.md\nallow  rm -rf build\nallow  touch new.txt\ndeny   touch ../new.txt");
}

#[test]
fn the_home_folder_is_never_the_workspace() {
    let world = World::new();
    world.sh("git init -q ..");
    let home = world.home.to_str().unwrap();
    assert_eq!(world.sayso(&["decide", "--cwd", home, "touch x"]).code, 1);
    assert_eq!(world.sayso(&["decide", "--cwd", "../other", "touch x"]).code, 0);
    assert_eq!(world.sayso(&["decide", "--cwd", "../other", "touch ../x"]).code, 1);
    assert_eq!(world.sayso(&["workspace", "add", home]).code, 2);
}

#[test]
fn a_session_owns_what_it_created_and_no_more() {
    let world = World::new();
    let run = |command: &str| {
        assert_eq!(world.decide_in("mine", command).decision, Decision::Allow, "{command}");
        world.sh(command);
    };
    let decision = |session, command| world.decide_in(session, command).decision;
    run("mkdir scratch && echo x > scratch/a.py && echo x > repro.py");
    run("sed -i s/x/y/ repro.py");
    assert_eq!(decision("mine", "echo z > repro.py; rm -r repro.py scratch"), Decision::Allow);
    assert_eq!(decision("another", "rm repro.py"), Decision::Ask);
    assert_eq!(decision("mine", "touch later.txt; curl api.example"), Decision::Ask);
    world.write("later.txt", "the person's");
    assert_eq!(decision("mine", "rm later.txt"), Decision::Ask);
    run("mv notes.txt scratch/");
    assert_eq!(decision("mine", "rm -r scratch"), Decision::Ask);
    run("mv scratch/notes.txt build/");
    assert_eq!(decision("mine", "rm -rf build"), Decision::Ask);
    run("mv build/notes.txt repro.py");
    assert_eq!(decision("mine", "rm repro.py"), Decision::Ask);
}

#[test]
fn a_temporary_file_from_before_the_session_is_not_its_own() {
    let world = World::new();
    world.write("../../earlier.txt", "someone's work");
    assert_eq!(world.decide_in("mine", "rm ../../earlier.txt").decision, Decision::Ask);
}

#[test]
fn deciding_runs_nothing_that_the_repository_chose_and_changes_no_file() {
    let world = World::new();
    world.write("bin/git", "#!/bin/sh\ntouch \"$HOME/ran\"\n");
    world.write(".gitattributes", "* filter=x\n");
    // A new time with the same size makes git compare content.
    world.sh("chmod +x bin/git; for key in core.fsmonitor filter.x.clean filter.x.process; do git config $key \"$PWD/bin/git\"; done");
    world.sh("git config filter.x.required true; touch -d 2001-01-01 README.md");
    let index = || std::fs::read(world.project.join(".git/index")).unwrap();
    let before = index();
    let path = format!("{}/bin:{}", world.project.display(), std::env::var("PATH").unwrap());
    for (command, code) in [("rm README.md", 0), ("/usr/bin/git checkout README.md", 0), ("rm -r src", 3)] {
        assert_eq!(
            finish(world.program(&["decide", command]).env("PATH", &path), b"").code,
            code,
            "{command}"
        );
    }
    assert!(!world.home.join("ran").exists() && index() == before);
}

#[test]
fn without_git_a_possible_loss_asks() {
    let world = World::new();
    let decide = |command| finish(world.program(&["decide", command]).env("PATH", "/absent"), b"");
    assert_eq!(decide("ls").code, 0);
    for command in ["rm README.md", "git checkout ."] {
        let ran = decide(command);
        assert!(ran.code == 3 && ran.stdout.contains("git is not installed"), "{}", ran.stdout);
    }
}

#[test]
fn an_old_log_in_the_temporary_folder_is_no_only_copy() {
    let (world, temporary) = (World::new(), tempfile::tempdir_in("/tmp").unwrap());
    let folder = temporary.path().display();
    world.sh(&format!("cd {folder}; mkdir out; echo old | tee server.log notes.txt out/data"));
    for (file, decision) in [("server.log", "allow"), ("notes.txt", "ask"), ("out/data", "ask")] {
        assert_eq!(
            world.decide(&format!("echo new > {folder}/{file}")).decision.as_str(),
            decision,
            "{file}"
        );
    }
    assert_eq!(world.decide(&format!("rm {folder}/server.log")).decision.as_str(), "ask");
}
