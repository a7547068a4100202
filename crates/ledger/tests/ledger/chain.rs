use std::fs::{self, File};
use std::thread;

use sayso_ledger::{Ledger, LedgerError, Verification, signature_holds};
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::fixture::Fixture;

#[test]
fn an_absent_ledger_verifies_and_stays_absent() {
    let dir = TempDir::new().unwrap();
    let ledger = Ledger::new(&dir.path().join("state"));
    assert_eq!(ledger.verify().unwrap(), Verification::default());
    assert_eq!(ledger.entries().unwrap().count(), 0);
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[test]
fn any_body_reads_back_and_verifies() {
    let fixture = Fixture::with_entries(0);
    let body = json!({ "z": "a\nb\0😀", "sig": u64::MAX, "a": [0.1, null], "long": "x".repeat(100_000) });
    fixture.ledger.append(&fixture.signer, "answer", &body).unwrap();
    let entry = fixture.ledger.entries().unwrap().next().unwrap().unwrap();
    assert_eq!(
        (entry.v, &*entry.kind, &entry.body, &*entry.key_id),
        (1, "answer", &body, fixture.signer.key_id())
    );
    fixture.assert_intact(1);
}

#[test]
fn the_public_key_alone_checks_a_line_as_documented() {
    let fixture = Fixture::with_entries(2);
    let text = fs::read_to_string(fixture.segment(1)).unwrap();
    let (signed, _) = text.lines().next().unwrap().rsplit_once(r#","sig":"#).unwrap();
    let hash = format!("sha256:{}", hex::encode(Sha256::digest(signed)));
    let entries: Vec<_> = fixture.ledger.entries().unwrap().map(Result::unwrap).collect();
    let key = fixture.ledger.verify().unwrap().public_key.unwrap();
    assert!(signature_holds(&key, format!("sayso ledger entry {hash}").as_bytes(), &entries[0].sig));
    assert_eq!([&entries[0].prev, &entries[1].prev], ["start", &hash]);
}

#[test]
fn the_chain_continues_across_segments() {
    let fixture = Fixture::rotating(20, 1000);
    assert!(fixture.segment(5).exists());
    assert!(fs::metadata(fixture.segment(2)).unwrap().len() < 1500);
    fs::write(fixture.file("00000001.jsonl.bak"), "not a segment").unwrap();
    fixture.assert_intact(20);
}

#[test]
fn reading_goes_on_after_a_damaged_line() {
    let fixture = Fixture::with_entries(3);
    fixture.edit_lines(|lines| lines[1] = "oops\n".into());
    let read: Vec<_> = fixture.ledger.entries().unwrap().collect();
    assert!(matches!(read[..], [Ok(_), Err(_), Ok(_)]));
    assert!(read[1].as_ref().unwrap_err().to_string().contains("00000001.jsonl:2: not a ledger entry"));
}

#[test]
fn threads_append_while_another_verifies() {
    let fixture = Fixture::rotating(0, 4000);
    thread::scope(|scope| {
        let writers: Vec<_> =
            (0..8).map(|_| scope.spawn(|| (0..25).for_each(|_| _ = fixture.append()))).collect();
        while !writers.iter().all(|writer| writer.is_finished()) {
            assert_eq!(fixture.problems(), []);
        }
    });
    fixture.assert_intact(200);
}

#[test]
fn a_lock_that_is_never_freed_is_an_error() {
    let fixture = Fixture::with_entries(1);
    let holder = File::open(fixture.head()).unwrap();
    holder.lock().unwrap();
    let error = fixture.ledger.append(&fixture.signer, "verdict", &json!(null)).unwrap_err();
    assert!(matches!(error, LedgerError::Locked { .. }), "{error}");
}
