use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use sayso_ledger::{Ledger, Signer};
use serde_json::json;

use crate::fixture::Fixture;

#[test]
fn a_line_torn_at_any_byte_is_no_fault() {
    let fixture = Fixture::with_entries(1);
    let (head, before) = (fs::read(fixture.head()).unwrap(), fs::read(fixture.segment(1)).unwrap().len());
    fixture.append();
    let after = fs::read(fixture.segment(1)).unwrap();
    for length in before..=after.len() {
        fs::write(fixture.head(), &head).unwrap();
        fs::write(fixture.segment(1), &after[..length]).unwrap();
        // An entry that lacks only its newline is complete.
        let complete = if length >= after.len() - 1 { 2 } else { 1 };
        fixture.assert_intact(complete);
        assert_eq!(fixture.append(), complete + 1);
        fixture.assert_intact(complete + 1);
    }
    assert!(fs::read(fixture.file("torn.txt")).unwrap().starts_with(b"{\n{\"\n"));
}

#[test]
fn a_kill_before_the_first_head_is_no_fault() {
    let fixture = Fixture::with_entries(0);
    fs::create_dir(fixture.file("")).unwrap();
    fs::write(fixture.head(), "").unwrap();
    fixture.assert_intact(0);
    fixture.append();
    fixture.assert_intact(1);
}

#[test]
fn a_torn_line_is_set_aside_before_rotating() {
    let fixture = Fixture::rotating(1, 1);
    fixture.edit_lines(|lines| lines.push("x".repeat(10_000)));
    fixture.assert_intact(1);
    fixture.append();
    fixture.assert_intact(2);
}

#[test]
fn processes_append_at_once() {
    let fixture = Fixture::with_entries(0);
    let writers: Vec<Child> = (0..8).map(|_| spawn_writer(&fixture, 20)).collect();
    for writer in writers {
        assert!(writer.wait_with_output().unwrap().status.success());
    }
    fixture.assert_intact(160);
}

#[test]
fn a_killed_writer_loses_no_entry_that_it_finished() {
    let fixture = Fixture::with_entries(0);
    for round in 0..25 {
        let mut writer = spawn_writer(&fixture, 5000);
        let output = BufReader::new(writer.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut finished = output.filter_map(|line| line.split_once("appended ")?.1.parse::<u64>().ok());
        let seen = finished.nth(round % 3).unwrap();
        writer.kill().unwrap();
        writer.wait().unwrap();
        let last = finished.last().unwrap_or(seen);
        let verification = fixture.ledger.verify().unwrap();
        assert_eq!(verification.faults, []);
        assert!(verification.entries >= last);
    }
    fixture.assert_intact(fixture.append());
}

fn spawn_writer(fixture: &Fixture, entries: u32) -> Child {
    Command::new(env::current_exe().unwrap())
        .args(["kill::writer", "--exact", "--ignored", "--nocapture"])
        .env("LEDGER_TEST_STATE", fixture.dir.path())
        .env("LEDGER_TEST_ENTRIES", entries.to_string())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
#[ignore = "the child process of the tests above"]
fn writer() {
    let (Ok(state), Ok(entries)) = (env::var("LEDGER_TEST_STATE"), env::var("LEDGER_TEST_ENTRIES")) else {
        return;
    };
    let signer = Signer::open(Path::new(&state)).unwrap();
    let ledger = Ledger::new(Path::new(&state)).with_segment_bytes(20_000);
    for _ in 0..entries.parse().unwrap() {
        println!("appended {}", ledger.append(&signer, "verdict", &json!("x".repeat(6000))).unwrap());
    }
}
