//! Compiles the rows into path rules for the kernel.
//!
//! Every path that some pattern stands for is judged, and keeps a rule if its answer differs from its folder's. Any other
//! path has the answer of the nearest rule above it. A pattern for a path that does not exist, or that the survey did not
//! reach, has no rule: the watch holds those.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use sayso_core::policy::{Origin, split_port};
use sayso_core::{Decision, Effect, Op, Places, path};
use sayso_sandbox::{Access, Mount, PathRule, mounts_for};

use super::candidates::{Candidates, links_in};
use super::permit::{Permit, SYSTEM, Stop};
use super::survey::{self, Listings, Names};
use super::{index, repositories};
use crate::own_files;

/// Each costs a mount. Past this many, the watch holds the rest.
const MAX_FOUND_BY_NAME: usize = 200;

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

    fn candidates(&mut self, permit: &Permit<'_>) -> Candidates {
        let (places, leave, mut names, mut spelled) =
            (permit.places(), permit.leave, Names::default(), Vec::new());
        let mut listings = Listings::default();
        // No program needs the harness's folders unless the command names them, and each would cost a mount.
        for row in permit
            .policy
            .rows_with_learned()
            .filter(|row| !row.id.starts_with("harness") || row.decision != Decision::Allow)
        {
            let patterns = row.patterns.iter().filter(|(op, pattern)| {
                matches!(op, Op::Read | Op::Write) || (*op == Op::Run && pattern.starts_with('/'))
            });
            let has_paths = patterns.clone().next().is_some();
            for (op, pattern) in patterns
                .map(|(op, pattern)| (*op, pattern))
                .chain(row.except.iter().filter(|_| has_paths).map(|pattern| (Op::Read, pattern)))
            {
                let is_barred = op == Op::Write && row.decision != Decision::Allow;
                if survey::is_by_name(pattern) {
                    names.add(pattern);
                    let in_roots =
                        pattern.strip_prefix("**/").filter(|_| is_barred).map(|rest| rest.replace('*', ""));
                    self.absent.extend(
                        in_roots
                            .iter()
                            .flat_map(|rest| places.roots.iter().map(|root| path::join(root, rest))),
                    );
                } else {
                    let paths = listings.expand(pattern, places);
                    self.absent
                        .extend(paths.iter().filter(|file| is_barred && places.in_workspace(file)).cloned());
                    spelled.extend(paths);
                }
            }
        }
        let home = Some(places.home.as_str()).filter(|home| permit.allows(Op::Read, home));
        let (repositories, found): (Vec<_>, Vec<_>) = names
            .survey(places.roots.iter().map(String::as_str).chain(home))
            .found
            .into_iter()
            .partition(|file| path::name(file) == ".git");
        self.repositories.extend(repositories.into_iter().take(MAX_FOUND_BY_NAME));
        spelled.extend(found.into_iter().take(MAX_FOUND_BY_NAME));
        spelled.extend(
            self.repositories.iter().flat_map(|git| {
                [vec![git.clone()], repositories::trusted_files(git, leave.sets_git)].concat()
            }),
        );
        spelled
            .extend(leave.grants.iter().filter(|grant| grant.op.is_path()).map(|grant| grant.target.clone()));
        spelled
            .extend(leave.changed.iter().filter_map(|file| self.room_for(permit, file)).map(str::to_owned));
        let own =
            permit.own_reads.iter().chain(&permit.own_writes).chain(&leave.credentials).chain(&self.sockets);
        spelled.extend(own.filter(|file| file.starts_with('/')).cloned());
        spelled.sort();
        spelled.dedup();
        let mut candidates = Candidates::default();
        spelled.iter().for_each(|file| candidates.add(file));
        self.absent.retain(|file| fs::symlink_metadata(file).is_err());
        candidates
    }

    /// Making or replacing a file takes the right to its folder. Where the parse saw every part, the folder is opened for that.
    fn room_for<'f>(&self, permit: &Permit<'_>, file: &'f str) -> Option<&'f str> {
        let is_outside =
            !permit.leave.runs_code && !permit.places().is_agents(file) && !path::is_within(file, "/dev");
        path::ancestors(file).skip(1).find(|folder| is_outside && fs::symlink_metadata(folder).is_ok())
    }

    fn judge(&self, permit: &Permit<'_>, file: &str, spelled: Option<&str>) -> PathRule {
        let stop = |op: Op| {
            let stop =
                permit.stop(Effect { other_path: spelled.map(str::to_owned), ..Effect::new(op, file) })?;
            Some(stop).filter(|stop| {
                stop.is_guard
                    || stop.is_firm
                    || !spelled.is_some_and(|spelled| is_moved_own(permit, op, spelled, file))
            })
        };
        let is_room = permit.leave.changed.iter().any(|changed| self.room_for(permit, changed) == Some(file));
        let is_installed = |stop: &Stop| stop.is_by_name() && own_files::is_dependency(file, permit.places());
        let access = match stop(Op::Read) {
            _ if is_room => Access::Write,
            Some(_) if self.sockets.iter().any(|socket| socket == file) => Access::Read,
            // What this user cannot read anyway needs no cover.
            Some(stop) if stop.is_by_name() && is_unreadable(file) => Access::Read,
            Some(stop) if !is_installed(&stop) && !self.is_write_only(permit, file) => Access::Hidden,
            _ if stop(Op::Write).is_some_and(|stop| !self.is_gits_to_change(permit, file, &stop)) => {
                Access::Read
            }
            _ => Access::Write,
        };
        let name = path::name(file).to_owned();
        let is_loader = SYSTEM.iter().any(|system| system.contains("lib") && *system == file);
        let runs = self.limits_programs
            && (is_loader
                || permit
                    .stop(Effect { other_path: Some(file.to_owned()), ..Effect::new(Op::Run, name) })
                    .is_none());
        PathRule { path: file.to_owned(), access, runs, is_pinned: false }
    }

    /// A place that a row opens for writing alone. The kernel lets it be read, since a program reads back what it wrote.
    pub fn is_write_only(&self, permit: &Permit<'_>, file: &str) -> bool {
        permit.stop(Effect::new(Op::Read, file)).is_some_and(|stop| !stop.is_guard && !stop.is_firm)
            && permit.allows(Op::Write, file)
    }

    /// Whether a stopped change is git's ordinary work in its own folder.
    pub fn is_gits_to_change(&self, permit: &Permit<'_>, file: &str, stop: &Stop) -> bool {
        let Some((git, inside)) =
            self.repositories.iter().find_map(|git| Some((git, path::relative(file, git)?)))
        else {
            return false;
        };
        let is_lifted = stop.is_by_name() || (!stop.is_firm && permit.leave.repositories.contains(git));
        let is_ordinary = match inside {
            "" => permit.leave.sets_git || fs::symlink_metadata(file).is_ok_and(|found| found.is_dir()),
            _ => !repositories::is_trusted(inside, permit.leave.sets_git),
        };
        is_lifted && is_ordinary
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

/// A toolchain, its settings and its cache are its own wherever the person's link puts them. No command can have made
/// a link in these folders.
fn is_moved_own(permit: &Permit<'_>, op: Op, spelled: &str, file: &str) -> bool {
    let places = permit.places();
    let is_persons = |link: &str| match path::parent(link).map(|folder| path::relative(folder, &places.home))
    {
        Some(Some(folder)) => matches!(folder, "" | ".cache" | ".config" | ".local" | ".local/share"),
        _ => !places.is_agents(link) && !permit.allows(Op::Write, path::parent(link).unwrap_or("/")),
    };
    let is_wide = places.roots.iter().chain([&places.home]).any(|wide| path::is_within(wide, file));
    let is_built_in =
        permit.judge(Effect::new(op, spelled), |judged| !judged.is_allowed() || !judged.ruling.is_written);
    !is_wide && is_built_in && permit.allows(op, spelled) && links_in(spelled).all(is_persons)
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

fn is_unreadable(file: &str) -> bool {
    let is_strangers = |found: fs::Metadata| {
        fs::metadata("/proc/self").is_ok_and(|own| own.uid() != 0 && own.uid() != found.uid())
    };
    fs::metadata(file).is_ok_and(is_strangers) && fs::File::open(file).is_err()
}
