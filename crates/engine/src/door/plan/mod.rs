//! Compiles the rows into path rules for the kernel.
//!
//! Every path that some pattern stands for is judged, and keeps a rule if its answer differs from its folder's. Any other
//! path has the answer of the nearest rule above it. A pattern for a path that does not exist, or that the survey did not
//! reach, has no rule: the watch holds those.

mod access;
mod paths;

use std::collections::HashMap;
use std::path::Path;

use sayso_core::policy::{Origin, split_port};
use sayso_core::{Decision, Effect, Op, Places, path};
use sayso_sandbox::{Access, Mount, PathRule, mounts_for};

use super::candidates::links_in;
use super::permit::Permit;
use super::{index, survey};

#[derive(Default)]
pub struct Plan {
    pub rules: Vec<PathRule>,
    /// The links on the way to what is open.
    pub links: Vec<String>,
    pub sockets: Vec<String>,
    pub ports: Vec<u16>,
    pub limits_programs: bool,
    /// The git folders that existed when the command started.
    pub repositories: Vec<String>,
    /// Secrets that git tracks. Under a cover they would look edited to it.
    pub tracked_secrets: Vec<String>,
    /// Paths in the workspace that must not come to exist.
    pub absent: Vec<String>,
    pub has_write_only: bool,
    /// What allow rows leave out of the places that they open.
    pub exceptions: Vec<(Op, String)>,
    positions: HashMap<String, usize>,
    mounts: Vec<Option<Mount>>,
}

impl Plan {
    pub fn new(permit: &Permit<'_>) -> Self {
        let runs_by_path = |(op, pattern): &(Op, String)| *op == Op::Run && pattern == "*";
        let pbp = permit
            .policy
            .own
            .iter()
            .chain(&permit.policy.ceilings)
            .filter(|sheet| sheet.origin == Origin::Pbp);
        let limits_programs = pbp
            .flat_map(|sheet| &sheet.rows)
            .any(|row| row.decision == Decision::Deny && row.patterns.iter().any(runs_by_path));
        let mut plan =
            Self { limits_programs, repositories: permit.leave.repositories.clone(), ..Self::default() };
        for row in permit.policy.rows().filter(|row| row.decision == Decision::Allow) {
            for op in
                [Op::Read, Op::Write].into_iter().filter(|op| row.patterns.iter().any(|(own, _)| own == op))
            {
                plan.exceptions.extend(row.except.iter().map(|except| (op, except.clone())));
            }
        }
        plan.open_sockets(permit);
        let candidates = plan.candidates(permit);
        let mut rules: Vec<PathRule> = Vec::new();
        let judged: Vec<PathRule> =
            candidates.values().map(|(file, spelled)| plan.judge(permit, file, spelled.as_deref())).collect();
        let open = candidates.values().zip(&judged).filter(|(_, rule)| rule.access > Access::Hidden);
        plan.links = open
            .filter_map(|((_, spelled), _)| spelled.as_deref())
            .flat_map(links_in)
            .map(str::to_owned)
            .collect();
        let hidden: Vec<&str> = judged
            .iter()
            .filter(|rule| rule.access == Access::Hidden && permit.places().in_workspace(&rule.path))
            .map(|rule| rule.path.as_str())
            .collect();
        plan.tracked_secrets = permit
            .places()
            .roots
            .iter()
            .flat_map(|root| index::tracked(root, &hidden))
            .map(str::to_owned)
            .collect();
        for mut rule in judged {
            let above = rules.iter().rev().find(|above| path::is_within(&rule.path, &above.path));
            let (inherited, runs) = above.map_or((Access::Hidden, false), |above| (above.access, above.runs));
            let is_changed = |changed: &String| path::is_within(&rule.path, changed);
            // A mount would keep the command from a change that its verdict allows.
            let is_watched = plan.tracked_secrets.contains(&rule.path)
                || (permit.leave.changed.iter().any(is_changed) && permit.allows(Op::Write, &rule.path));
            if is_watched && rule.access < inherited && permit.places().is_agents(&rule.path) {
                rule.access = inherited;
            }
            if (rule.access, rule.runs) != (inherited, runs) {
                let needs_pins = inherited == Access::Write
                    && rule.access < inherited
                    && !(rule.access == Access::Hidden && permit.places().in_workspace(&rule.path));
                let top = above.map(|above| above.path.clone()).filter(|_| needs_pins);
                rules.extend(top.iter().flat_map(|top| pins(&rule.path, top, runs)));
                rules.push(rule);
            }
        }
        rules.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
        rules.dedup_by(|a, b| a.path == b.path);
        plan.has_write_only =
            rules.iter().any(|rule| rule.access == Access::Write && plan.is_write_only(permit, &rule.path));
        plan.positions =
            rules.iter().enumerate().map(|(position, rule)| (rule.path.clone(), position)).collect();
        (plan.mounts, plan.rules) = (mounts_for(&rules), rules);
        plan
    }

    fn open_sockets(&mut self, permit: &Permit<'_>) {
        for target in permit.named(Op::Connect) {
            if let Some(pattern) = target.strip_prefix("unix:") {
                let allowed = survey::expand(pattern, permit.places()).into_iter().filter(|file| {
                    permit.allows(Op::Connect, target) && permit.allows(Op::Connect, &format!("unix:{file}"))
                        || !target.starts_with("unix:/") && permit.allows(Op::Connect, target)
                });
                self.sockets.extend(allowed.map(|file| crate::resolved(file.as_ref())));
            } else if let ("localhost", Some(port)) = split_port(target) {
                self.ports.extend(permit.stop(Effect::connect("localhost", port)).is_none().then_some(port));
            }
        }
        let agent = std::env::var("SSH_AUTH_SOCK").ok().filter(|_| permit.signs_in_with("SSH_AUTH_SOCK"));
        self.sockets.extend(
            agent
                .map(|file| crate::resolved(file.as_ref()))
                .filter(|file| !sayso_core::summary::is_docker(&format!("unix:{file}"))),
        );
    }

    fn position_over(&self, file: &str) -> Option<usize> {
        path::ancestors(file).find_map(|at| self.positions.get(at).copied())
    }

    /// What the rules let the command do with a file.
    pub fn access(&self, file: &str) -> Access {
        self.position_over(file)
            .and_then(|position| self.rules.get(position))
            .map_or(Access::Hidden, |rule| rule.access)
    }

    /// What Landlock would let it do with no mounts.
    pub fn access_by_landlock(&self, file: &str) -> Access {
        let rules = path::ancestors(file).filter_map(|at| self.rules.get(*self.positions.get(at)?));
        rules.map(|rule| rule.access).max().unwrap_or(Access::Hidden)
    }

    /// Whether a cover makes a folder of the person's look empty.
    pub fn covers_folders(&self, places: &Places) -> bool {
        let mut covered = self
            .rules
            .iter()
            .zip(&self.mounts)
            .filter(|(_, mount)| **mount == Some(Mount::Cover))
            .map(|(rule, _)| &rule.path);
        covered.any(|file| {
            (places.in_workspace(file) || path::is_within(file, &places.home)) && Path::new(file).is_dir()
        })
    }

    pub fn is_mount(&self, file: &str) -> bool {
        self.positions.get(file).and_then(|position| self.mounts.get(*position)).is_some_and(Option::is_some)
    }
}

/// The folders between a writable `top` and a protected `file`.
fn pins<'f>(file: &'f str, top: &'f str, runs: bool) -> impl Iterator<Item = PathRule> + 'f {
    let between = path::ancestors(file).skip(1).take_while(move |folder| *folder != top);
    between.map(move |folder| PathRule {
        path: folder.to_owned(),
        access: Access::Write,
        runs,
        is_pinned: true,
    })
}
