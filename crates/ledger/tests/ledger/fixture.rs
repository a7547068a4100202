use std::fs;
use std::path::PathBuf;

use sayso_ledger::{Ledger, Problem, Signer};
use serde_json::json;
use tempfile::TempDir;

pub struct Fixture {
    pub dir: TempDir,
    pub signer: Signer,
    pub ledger: Ledger,
}

impl Fixture {
    pub fn with_entries(count: u64) -> Self {
        Self::rotating(count, u64::MAX)
    }

    pub fn rotating(count: u64, segment_bytes: u64) -> Self {
        let dir = TempDir::new().unwrap();
        let signer = Signer::open(dir.path()).unwrap();
        let ledger = Ledger::new(dir.path()).with_segment_bytes(segment_bytes);
        let fixture = Self { dir, signer, ledger };
        for seq in 1..=count {
            assert_eq!(fixture.append(), seq);
        }
        fixture
    }

    pub fn append(&self) -> u64 {
        self.ledger.append(&self.signer, "verdict", &json!({ "decision": "deny", "note": "é" })).unwrap()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.path().join("ledger").join(name)
    }

    pub fn head(&self) -> PathBuf {
        self.file("head.json")
    }

    pub fn segment(&self, number: u64) -> PathBuf {
        self.file(&format!("{number:08}.jsonl"))
    }

    pub fn edit_lines(&self, edit: impl FnOnce(&mut Vec<String>)) {
        let text = fs::read_to_string(self.segment(1)).unwrap();
        let mut lines = text.split_inclusive('\n').map(str::to_owned).collect();
        edit(&mut lines);
        fs::write(self.segment(1), lines.concat()).unwrap();
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.ledger.verify().unwrap().faults.into_iter().map(|fault| fault.problem).collect()
    }

    #[track_caller]
    pub fn assert_intact(&self, entries: u64) {
        let verification = self.ledger.verify().unwrap();
        assert_eq!((verification.faults, verification.entries), (vec![], entries));
        let numbers: Vec<u64> = self.ledger.entries().unwrap().map(|entry| entry.unwrap().seq).collect();
        assert_eq!(numbers, Vec::from_iter(1..=entries));
    }
}
