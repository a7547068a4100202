//! The thresholds in force: the defaults, then the own layer's tables, and then each ceiling's, which only tightens.

use sayso_core::hash;
use sayso_core::policy::Policy;
use sayso_core::policy::gate::{Condition, Freeze, Table};

const DENIED_LICENCES: [&str; 5] = ["AGPL-*", "GPL-*", "SSPL-*", "BUSL-*", "CC-BY-NC-*"];

pub struct Settings {
    /// Of every layer of the policy.
    pub hash: String,
    pub off: Vec<Condition>,
    pub environments: Vec<String>,
    pub max_consumers: u64,
    pub max_records: u64,
    pub max_lines: u64,
    pub min_coverage_delta: f64,
    pub denied_licences: Vec<String>,
    pub protected: Vec<String>,
    pub personal_columns: Vec<String>,
    pub not_secret: Vec<String>,
    pub freezes: Vec<Freeze>,
    pub seal_hours: u16,
    pub target: Option<String>,
    pub command: Option<String>,
    pub credentials: Vec<String>,
}

impl Settings {
    pub fn of(policy: &Policy) -> Self {
        let hashes = Vec::from_iter(
            [&policy.hash]
                .into_iter()
                .chain(policy.ceilings.iter().map(|sheet| &sheet.hash))
                .map(String::as_str),
        );
        let mut settings = Self {
            hash: if let [only] = hashes[..] {
                only.to_owned()
            } else {
                hash::of_bytes(hashes.join(" ").as_bytes())
            },
            off: Vec::new(),
            environments: ["local", "staging"].map(str::to_owned).into(),
            max_consumers: 1,
            max_records: 1000,
            max_lines: 400,
            min_coverage_delta: -0.1,
            denied_licences: DENIED_LICENCES.map(str::to_owned).into(),
            protected: Vec::new(),
            personal_columns: Vec::new(),
            not_secret: Vec::new(),
            freezes: Vec::new(),
            seal_hours: 24,
            target: None,
            command: None,
            credentials: Vec::new(),
        };
        for table in policy.own.iter().filter_map(|sheet| sheet.gate.as_deref()) {
            settings.take(table.clone());
        }
        for table in policy.ceilings.iter().filter_map(|sheet| sheet.gate.as_deref()) {
            settings.tighten(table.clone());
        }
        settings
    }

    fn take(&mut self, table: Table) {
        fn set<T>(setting: &mut T, given: Option<T>) {
            if let Some(given) = given {
                *setting = given;
            }
        }
        self.add_stops(&table);
        set(&mut self.off, table.off);
        set(&mut self.environments, table.environments);
        set(&mut self.max_consumers, table.max_consumers);
        set(&mut self.max_records, table.max_records);
        set(&mut self.max_lines, table.max_lines);
        set(&mut self.min_coverage_delta, table.min_coverage_delta);
        set(&mut self.denied_licences, table.denied_licences);
        set(&mut self.seal_hours, table.seal_hours);
        set(&mut self.target, table.target.map(Some));
        set(&mut self.command, table.command.map(Some));
        self.not_secret.extend(table.not_secret);
        self.credentials.extend(table.credentials);
    }

    fn tighten(&mut self, table: Table) {
        fn lower<T: Ord + Copy>(setting: &mut T, given: Option<T>) {
            *setting = given.map_or(*setting, |given| given.min(*setting));
        }
        self.add_stops(&table);
        self.off.retain(|condition| table.off.as_ref().is_none_or(|off| off.contains(condition)));
        let is_listed = |name: &String| {
            table
                .environments
                .as_ref()
                .is_none_or(|list| list.iter().any(|listed| listed.eq_ignore_ascii_case(name)))
        };
        self.environments.retain(is_listed);
        lower(&mut self.max_consumers, table.max_consumers);
        lower(&mut self.max_records, table.max_records);
        lower(&mut self.max_lines, table.max_lines);
        lower(&mut self.seal_hours, table.seal_hours);
        self.min_coverage_delta = self.min_coverage_delta.max(table.min_coverage_delta.unwrap_or(f64::MIN));
        self.denied_licences.extend(table.denied_licences.into_iter().flatten());
    }

    fn add_stops(&mut self, table: &Table) {
        self.protected.extend_from_slice(&table.protected);
        self.personal_columns.extend_from_slice(&table.personal_columns);
        self.freezes.extend_from_slice(&table.freeze);
    }
}
