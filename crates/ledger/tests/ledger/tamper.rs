use std::fs;

use sayso_ledger::Problem::{self, *};
use sayso_ledger::Signer;

use crate::fixture::Fixture;

type Edit = fn(&mut Vec<String>);

#[test]
fn changed_lines_are_found_before_and_after_more_appends() {
    let cases: [(Edit, Problem); 15] = [
        (|lines| lines[0] = lines[0].replace("deny", "allow"), Edited { lines: 1 }),
        (|lines| lines[2] = lines[2].replace("deny", "ask"), Edited { lines: 1 }),
        (|lines| lines[4] = lines[4].replace("deny", "okay"), Edited { lines: 1 }),
        (|lines| lines[4] = lines[4].replace("deny", "allow"), Edited { lines: 1 }),
        (|lines| lines[1] = lines[1].replace(",", ", "), Edited { lines: 1 }),
        (|lines| lines.push("{}\n".into()), Edited { lines: 1 }),
        (|lines| lines[1..4].fill("\n".into()), Edited { lines: 3 }),
        (|lines| _ = lines.remove(0), Removed { first: 1, last: 1 }),
        (|lines| _ = lines.remove(2), Removed { first: 3, last: 3 }),
        (|lines| lines.truncate(4), Removed { first: 5, last: 5 }),
        (|lines| lines.truncate(2), Removed { first: 3, last: 5 }),
        (|lines| lines.clear(), Removed { first: 1, last: 5 }),
        (|lines| lines.swap(3, 4), Reordered { seq: 4, after: 5 }),
        (|lines| lines.rotate_right(1), Reordered { seq: 1, after: 5 }),
        (|lines| lines.push(lines[1].clone()), Reordered { seq: 2, after: 5 }),
    ];
    for (edit, problem) in cases {
        let fixture = Fixture::with_entries(5);
        fixture.edit_lines(edit);
        for seq in 6..=8 {
            assert_eq!(fixture.problems(), std::slice::from_ref(&problem));
            assert_eq!(fixture.append(), seq);
        }
    }
}

#[test]
fn a_fault_names_its_file_and_line() {
    let fixture = Fixture::with_entries(3);
    fixture.edit_lines(|lines| _ = lines.remove(1));
    let fault = fixture.ledger.verify().unwrap().faults.remove(0);
    assert_eq!(fault.to_string(), format!("{}:2: removed: entry 2 is missing", fixture.segment(1).display()));
    assert_eq!(serde_json::to_value(fault).unwrap()["problem"], "removed");
}

#[test]
fn a_change_to_any_byte_is_found() {
    let fixture = Fixture::with_entries(1);
    for file in [fixture.segment(1), fixture.head()] {
        let good = fs::read(&file).unwrap();
        for at in 0..good.len() {
            let mut bad = good.clone();
            bad[at] ^= 0x20;
            fs::write(&file, bad).unwrap();
            assert_ne!(fixture.problems(), [], "byte {at} of {file:?}");
        }
        fs::write(&file, good).unwrap();
    }
}

#[test]
fn cutting_a_finished_entry_short_does_not_pass_for_a_kill() {
    let fixture = Fixture::with_entries(3);
    fixture.edit_lines(|lines| lines[2].truncate(40));
    assert_eq!(fixture.problems(), [Removed { first: 3, last: 3 }]);
    fixture.append();
    assert_eq!(fixture.problems(), [Edited { lines: 1 }]);
}

#[test]
fn a_removed_segment_is_found() {
    for number in 1..=3 {
        let fixture = Fixture::rotating(3, 1);
        fs::remove_file(fixture.segment(number)).unwrap();
        for _ in 0..3 {
            assert_eq!(fixture.problems(), [Removed { first: number, last: number }]);
            fixture.append();
        }
    }
}

#[test]
fn a_lost_head_stays_on_record() {
    type Lose = fn(&Fixture);
    let cases: [(Lose, Problem); 4] = [
        (|f| fs::remove_file(f.head()).unwrap(), HeadRemoved),
        (|f| fs::write(f.head(), "").unwrap(), HeadRemoved),
        (|f| fs::copy(f.segment(1), f.head()).map(drop).unwrap(), HeadEdited),
        (
            |f| fs::write(f.head(), fs::read_to_string(f.head()).unwrap().replace(":3,", ":1,")).unwrap(),
            HeadEdited,
        ),
    ];
    for (lose, problem) in cases {
        let fixture = Fixture::with_entries(3);
        fixture.edit_lines(|lines| lines.truncate(1));
        lose(&fixture);
        assert_eq!(fixture.problems(), [problem]);
        assert_eq!([fixture.append(), fixture.append()], [2, 3]);
        assert_eq!(fixture.problems(), [HeadLost { after: 1 }]);
    }
}

#[test]
fn an_entry_from_another_history_is_found() {
    let fixture = Fixture::with_entries(1);
    let first = fs::read(fixture.segment(1)).unwrap();
    fs::remove_dir_all(fixture.file("")).unwrap();
    fixture.ledger.append(&fixture.signer, "other", &serde_json::Value::Null).unwrap();
    fs::write(fixture.segment(1), first).unwrap();
    assert_eq!(fixture.problems(), [Replaced { seq: 1 }]);
    fixture.append();
    assert_eq!(fixture.problems(), [Replaced { seq: 1 }]);
}

#[test]
fn a_removed_or_replaced_key_is_found() {
    let mut fixture = Fixture::with_entries(3);
    fs::remove_file(fixture.dir.path().join("signing-key.json")).unwrap();
    assert_eq!(fixture.problems(), [KeyRemoved]);
    fixture.signer = Signer::open(fixture.dir.path()).unwrap();
    fixture.append();
    assert_eq!(fixture.problems(), [Edited { lines: 3 }, HeadLost { after: 0 }]);
}
