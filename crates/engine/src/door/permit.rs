//! The rows and one command's leave, as one answer for each thing that it tries.

use std::path::Path;

use sayso_core::policy::{Policy, SkillMark};
use sayso_core::{Decision, Effect, Judge, Judged, Op, Places, Ruling, path, wildcard};
use sayso_ledger::mask;

use super::Leave;
use crate::skills;

/// Every program needs these to start, whatever a PBP policy lists.
pub const SYSTEM: [&str; 7] =
    ["/proc", "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo", "/etc/hosts"];
/// Under the home folder: settings of the tools that a runner starts in its turn.
const SETTINGS: [&str; 17] = [
    ".gitconfig",
    ".config/git",
    ".gitignore",
    ".gitignore_global",
    ".gitattributes",
    ".tool-versions",
    ".python-version",
    ".editorconfig",
    ".terminfo",
    ".inputrc",
    ".config/pip",
    ".pip",
    ".config/uv",
    ".config/go",
    ".config/mise",
    ".config/ruff",
    ".yarnrc",
];
/// Under the home folder: where toolchains keep the dependencies that they fetch.
const DOWNLOADS: [&str; 6] = [
    ".cargo/registry",
    ".cargo/git",
    "go/pkg",
    ".m2/repository",
    ".cache/pre-commit",
    ".local/share/pnpm/store",
];

pub struct Permit<'a> {
    pub policy: &'a Policy,
    pub leave: &'a Leave,
    pub own_reads: Vec<String>,
    pub own_writes: Vec<String>,
    branch: Option<String>,
    limits_content: bool,
}

/// Whether a variable, as `NAME=VALUE`, is kept from a command that Sayso starts. A row that names it opens it.
pub fn is_withheld(judged: &Judged<'_>, variable: &str) -> bool {
    !judged.is_allowed() || (!judged.ruling.is_written && mask(variable) != variable)
}

fn is_firm(ruling: &Ruling<'_>) -> bool {
    ruling.is_written || (ruling.guard && ruling.decision == Decision::Deny && ruling.skill.is_none())
}

impl<'a> Permit<'a> {
    pub fn new(policy: &'a Policy, leave: &'a Leave, branch: &dyn Fn() -> Option<String>) -> Self {
        let in_home = |name: &&str| path::join(&leave.places.home, name);
        // Cargo's database cannot be changed without a journal beside it, and Cargo does without.
        let caches = crate::own_files::CACHES
            .iter()
            .filter(|cache| !cache.contains(".global-cache"))
            .chain(&DOWNLOADS);
        let runtime = SYSTEM.iter().chain(&crate::own_files::RUNTIME).map(|file| (*file).to_owned());
        let has_installer = leave.has_act("package.install");
        Self {
            policy,
            leave,
            own_reads: runtime
                .chain(SETTINGS.iter().map(in_home))
                .chain(leave.own_reads.iter().cloned())
                .collect(),
            own_writes: caches
                .filter(|_| leave.runs_code || has_installer)
                .map(in_home)
                .chain(leave.own_writes.iter().cloned())
                .collect(),
            limits_content: policy.limits_content(),
            branch: policy.names_branches().then(branch).flatten(),
        }
    }

    pub fn places(&self) -> &'a Places {
        &self.leave.places
    }

    /// The rows' answer. A row for runners only opens nothing to a command that has other readers too.
    pub fn judge<T>(&self, effect: Effect, look: impl Fn(&Judged<'_>) -> T) -> T {
        let judge = Judge { policy: self.policy, places: self.places(), branch: &|| self.branch.clone() };
        // The kernel sees that a file is opened, not what is put in it.
        let appends = self.limits_content
            && effect.op == Op::Write
            && (self.leave.extended.contains(&effect.target) || !Path::new(&effect.target).is_file());
        let judged = judge.judge(Effect {
            by_runner: self.leave.runs_project,
            in_passing: true,
            appends,
            bytes: Some(0),
            ..effect
        });
        if self.leave.runs_project && self.leave.has_other_readers && judged.is_allowed() {
            return look(&judge.judge(Effect { by_runner: false, ..judged.effect }));
        }
        look(&judged)
    }

    /// The strictest ruling against an effect that the leave does not lift.
    pub fn stop(&self, effect: Effect) -> Option<Stop> {
        self.judge(effect, |judged| {
            let mut stops = judged.stops().filter(|ruling| !self.lifts(&judged.effect, ruling));
            let ruling = stops.next()?;
            let judge = Judge { policy: self.policy, places: self.places(), branch: &|| self.branch.clone() };
            let pattern = sayso_core::needs::pattern(&judged.effect, ruling, &judge);
            let by_skill = [ruling].into_iter().chain(stops.clone()).find(|ruling| ruling.skill.is_some());
            Some(Stop {
                skill: by_skill
                    .and_then(|by_skill| {
                        Some((by_skill.skill?.clone(), skills::row_for(&judged.effect, by_skill, &judge)))
                    })
                    .map(Box::new),
                row: ruling.row.to_owned(),
                is_guard: ruling.guard,
                is_firm: [ruling].into_iter().chain(stops.clone()).any(is_firm),
                is_only_guards: ruling.guard && stops.all(|ruling| ruling.guard),
                needs: pattern.map(|pattern| format!("allow {} {pattern}", ruling.op.as_str())),
            })
        })
    }

    pub fn allows(&self, op: Op, target: &str) -> bool {
        self.stop(Effect::new(op, target)).is_none()
    }

    fn lifts(&self, effect: &Effect, ruling: &Ruling<'_>) -> bool {
        let holds = |folder: &String| path::is_within(&effect.target, folder);
        let is_granted =
            self.leave.grants.iter().filter(|grant| grant.rows.iter().any(|row| row == ruling.row)).any(
                |grant| match (grant.op, effect.op) {
                    (Op::Read, Op::Read) | (Op::Write | Op::Delete, Op::Write | Op::Delete) => {
                        holds(&grant.target)
                    }
                    (granted, wanted) => granted == wanted && grant.target == effect.target,
                },
            );

        let is_own = match effect.op {
            Op::Read => {
                self.leave.credentials.iter().any(holds)
                    || (!ruling.guard && self.own_reads.iter().chain(&self.own_writes).any(holds))
            }
            Op::Write | Op::Delete => {
                !ruling.guard
                    && self.own_writes.iter().any(holds)
                    && !self.places().in_workspace(&effect.target)
            }
            Op::Env => self.signs_in_with(&effect.target),
            _ => false,
        };
        is_granted || (is_own && !is_firm(ruling))
    }

    pub fn signs_in_with(&self, variable: &str) -> bool {
        self.leave
            .credentials
            .iter()
            .filter_map(|credential| credential.strip_prefix('$'))
            .any(|pattern| wildcard::matches(pattern, variable))
    }

    pub fn withholds(&self, name: &str, value: &str) -> bool {
        let is_named = self.signs_in_with(name)
            || self.leave.grants.iter().any(|grant| grant.op == Op::Env && grant.target == name);
        match is_named {
            true => !self.allows(Op::Env, name),
            false => self
                .judge(Effect::new(Op::Env, name), |judged| is_withheld(judged, &format!("{name}={value}"))),
        }
    }

    /// The targets of one kind that a row or the leave spells out and that are allowed.
    pub fn named(&self, op: Op) -> impl Iterator<Item = &str> {
        let allows = self
            .policy
            .rows_with_learned()
            .filter(|row| row.decision == Decision::Allow)
            .flat_map(|row| &row.patterns);
        let granted = self.leave.grants.iter().map(|grant| (grant.op, grant.target.as_str()));
        allows
            .map(|(op, pattern)| (*op, pattern.as_str()))
            .chain(granted)
            .filter(move |(own, _)| *own == op)
            .map(|(_, target)| target)
    }
}

/// Why something is refused.
#[derive(Debug, Clone)]
pub struct Stop {
    pub row: String,
    pub is_guard: bool,
    /// A person wrote one of the rows, or it is Sayso's own guard, so no exception is made.
    pub is_firm: bool,
    /// The place is allowed, and only the name is not.
    pub is_only_guards: bool,
    /// The row that would allow it.
    pub needs: Option<String>,
    /// A skill whose rows stop it, and the row that would declare it.
    pub skill: Option<Box<(SkillMark, Option<String>)>>,
}

impl Stop {
    /// Whether only the profile's guard on a name stops it.
    pub fn is_by_name(&self) -> bool {
        self.is_only_guards && !self.is_firm
    }
}
