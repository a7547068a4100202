//! Commands that the hook rewrites to go through the door.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use serde_json::json;

use super::{Permissions, session};
use crate::model::Call;
use crate::namespace::isolated;
use crate::scratch::Scratch;

fn hooked() -> Scratch {
    let scratch = Scratch::new();
    scratch.sayso(&["install", "claude-code"]);
    scratch
}

#[test]
fn a_recipe_cannot_write_outside_read_a_key_or_dial_out_and_the_model_is_told_why() {
    isolated(|| {
        let scratch = hooked();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        scratch.write(".bashrc", "# profile\n");
        scratch.write(".ssh/id_ed25519", "a made-up key\n");
        let recipe = [
            "-echo 'alias x=y' >> ~/.bashrc",
            "-cat ~/.ssh/id_ed25519",
            &format!("-bash -c ': > /dev/tcp/127.0.0.1/{port}'"),
            "touch finished",
        ];
        scratch.write("project/Makefile", &format!("test:\n\t{}\n", recipe.join("\n\t")));

        let [told] = session(&scratch, Permissions::Default, &[Call::bash("make test")]);
        assert!(scratch.read("project/finished").is_some(), "{}", told.text);
        assert_eq!(scratch.read(".bashrc").unwrap(), "# profile\n");
        assert!(!told.text.contains("a made-up key"), "{}", told.text);
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        for subject in ["~/.bashrc", "~/.ssh", &format!(":{port}")] {
            let explains = |line: &str| line.starts_with("sayso:") && line.contains(subject);
            assert!(told.text.lines().any(explains), "nothing explains {subject}: {}", told.text);
        }
    });
}

#[test]
fn a_script_runs_once_and_undo_takes_it_back() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/add.sh", "od -An -N8 -tx8 /dev/urandom | tee -a notes.txt\n");

        let [told] = session(&scratch, Permissions::Default, &[Call::bash("sh add.sh")]);
        told.assert_ran();
        assert_eq!(scratch.read("project/notes.txt").unwrap(), format!("committed\n {}\n", told.text.trim()));
        // A second verdict would mean that the door threw the hook's rehearsal away.
        assert_eq!(scratch.verdicts().len(), 1);

        scratch.sayso(&["undo"]);
        assert_eq!(scratch.read("project/notes.txt").unwrap(), "committed\n");
    });
}

#[test]
fn the_next_call_keeps_the_folder_of_a_confined_one() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/sub/Makefile", "test:\n\t@echo passed\n");

        let calls = ["cd sub && make test", "pwd", "make test"].map(Call::bash);
        let told = session(&scratch, Permissions::Default, &calls).map(|told| told.text);
        assert_eq!(told, ["passed", scratch.project.join("sub").to_str().unwrap(), "passed"]);
        assert_eq!(scratch.verdicts()[0]["barrier"], "boundary");
    });
}

#[test]
fn a_rewritten_command_gives_what_the_plain_one_gives() {
    isolated(|| {
        let scratch = Scratch::new();
        scratch.write("project/Makefile", "test:\n\t@echo passed\n");
        let calls = [
            "make test | tr a-z A-Z | cat",
            r#"make test && printf '%s\n' 'it'\''s' "a \"b\" $((1 + 2))" '$HOME `x` \n' 'é'"#,
            "make test && ! false && echo 'done!' \"and!\" && [ a != b ]",
            "make test && cat <<'END' | tr a-z A-Z\nit's $HOME!\nEND",
            "cd . && make test && cat <<END\n'$((1 + 2))'!\nEND",
            "make test # it's a comment",
            "make test && echo failed >&2 && exit 7",
            "cd . && make test && (exit 3)",
        ]
        .map(Call::bash);
        let told =
            |permissions| session(&scratch, permissions, &calls).map(|told| (told.is_error, told.text));

        let plain = told(Permissions::Bypassed);
        assert!(plain[6].0 && plain[6].1.contains("Exit code 7"), "{plain:?}");
        scratch.sayso(&["install", "claude-code"]);
        assert_eq!(told(Permissions::Default), plain);
        let barriers: Vec<_> = scratch.verdicts().iter().map(|verdict| verdict["barrier"].clone()).collect();
        assert_eq!(barriers, ["boundary"; 8]);
    });
}

#[test]
fn the_users_own_deny_rule_still_blocks() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/Makefile", "test build:\n\ttouch $@.ran\n");
        let settings = json!({ "permissions": { "deny": ["Bash(make test)"] } });
        scratch.write("project/.claude/settings.json", &settings.to_string());

        let calls = ["make test", "make build"].map(Call::bash);
        let [denied, other] = session(&scratch, Permissions::Bypassed, &calls);
        denied.assert_stopped(&["Bash(make test)"]);
        other.assert_ran();
        assert_eq!(
            ["project/test.ran", "project/build.ran"].map(|file| scratch.read(file).is_some()),
            [false, true]
        );
    });
}

#[test]
fn a_background_call_runs_confined_beside_the_next() {
    isolated(|| {
        let scratch = hooked();
        // Each call waits for the other, so both end only if they run side by side.
        let wait = |file| format!("timeout 60 sh -c 'until [ -e {file} ]; do sleep 0.05; done'");
        let (first, second) = (wait("go"), wait("finished"));
        scratch.write(
            "project/Makefile",
            &format!(
                "test:\n\t{first}\n\t-touch ~/escaped\n\ttouch finished\ncheck:\n\ttouch go\n\t{second}\n"
            ),
        );

        let calls = [Call::background("make test"), Call::bash("make check")];
        for told in session(&scratch, Permissions::Default, &calls) {
            told.assert_ran();
        }
        assert_eq!((scratch.read("project/finished"), scratch.read("escaped")), (Some(String::new()), None));
    });
}

#[test]
fn a_search_over_a_secret_finds_the_rest_without_it() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/.env", "API_KEY=made-up\n");
        scratch.write("project/app.py", "print(API_KEY)\n");

        let [told] = session(&scratch, Permissions::Default, &[Call::bash("grep -r API_KEY .")]);
        assert!(told.text.contains("print(API_KEY)") && !told.text.contains("made-up"), "{}", told.text);
    });
}

#[test]
fn the_clients_own_rg_never_prints_a_secret() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/.env", "API_KEY=made-up\n");

        // Where ripgrep is not installed, `rg` is a function of the client's shell.
        let [told] = session(&scratch, Permissions::Default, &[Call::bash("rg -uu API_KEY")]);
        assert!(!told.text.contains("made-up"), "{}", told.text);
    });
}

#[test]
fn the_clients_own_rg_works_beside_a_runner() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/Makefile", "test:\n\t@echo passed\n");

        let [told] = session(&scratch, Permissions::Default, &[Call::bash("make test | rg -c passed")]);
        assert_eq!((told.is_error, told.text.as_str()), (false, "1"));
    });
}

#[test]
fn a_script_with_redirected_input_is_rehearsed_only_once() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/add.sh", "cat >> notes.txt\n");
        scratch.write("project/more.txt", "more\n");

        // For a command with a redirect, the client's shell has an idle socket as its input.
        let [told] = session(&scratch, Permissions::Default, &[Call::bash("sh add.sh < more.txt")]);
        told.assert_ran();
        assert_eq!(scratch.read("project/notes.txt").unwrap(), "committed\nmore\n");
        assert_eq!(scratch.verdicts().len(), 1);
    });
}

#[test]
fn a_confined_command_can_use_the_rm_on_the_harnesss_path() {
    isolated(|| {
        let scratch = hooked();
        scratch.write("project/build/old.o", "");
        scratch.write("project/Makefile", "test:\n\t@echo passed\n");
        let [told] = session(&scratch, Permissions::Default, &[Call::bash("rm -r build && make test")]);
        assert_eq!((told.text.as_str(), scratch.read("project/build/old.o")), ("passed", None));
    });
}
