mod commands;
mod flags;
mod paths;
mod sources;

use std::fs;
use std::path::PathBuf;

use sayso_harness::claude_code::{RuleFlags, RuleSources};
use sayso_harness::{Deeds, OwnRule};
use serde_json::json;
use tempfile::TempDir;

const PROJECT_SETTINGS: &str = "repo/project/.claude/settings.json";
const USER_SETTINGS: &str = "home/.claude/settings.json";

/// A machine in a temporary folder, with no process above the hook but those in `flags`.
struct Machine {
    root: TempDir,
    flags: Vec<RuleFlags>,
}

impl Machine {
    fn new() -> Self {
        let machine = Self { root: TempDir::new().unwrap(), flags: Vec::new() };
        machine.write("repo/.git/HEAD", "");
        machine
    }

    fn with(file: &str, list: &str, rule: &str) -> Self {
        let machine = Self::new();
        machine.write(file, &listing(list, rule));
        machine
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(path)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn rule(&self, deeds: Deeds<'_>) -> Option<OwnRule> {
        let [home, config_dir, project, managed, cwd] =
            &["home", "home/.claude", "repo/project", "managed", "repo/project/sub"]
                .map(|path| self.path(path));
        let sources = RuleSources { home, config_dir, project, managed, flags: &self.flags };
        sources.own_rule(&Deeds { cwd: cwd.to_str().unwrap(), ..deeds }).unwrap()
    }

    fn running(&self, command: &str) -> Option<OwnRule> {
        self.rule(Deeds { command, ..Deeds::default() })
    }

    fn stops_reading(&self, path: &str) -> bool {
        self.rule(Deeds { reads: &[self.path(path).display().to_string()], ..Deeds::default() }).is_some()
    }

    fn stops_writing(&self, path: &str) -> bool {
        self.rule(Deeds { writes: &[self.path(path).display().to_string()], ..Deeds::default() }).is_some()
    }
}

fn listing(list: &str, rule: &str) -> String {
    json!({ "permissions": { list: [rule] } }).to_string()
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}
