//! The paths that could need a rule of their own.

use std::fs;

use sayso_core::{Decision, Op, path};

use super::Plan;
use crate::door::candidates::Candidates;
use crate::door::permit::Permit;
use crate::door::repositories;
use crate::door::survey::{self, Listings, Names};

/// Each costs a mount. Past this many, the watch holds the rest.
const MAX_FOUND_BY_NAME: usize = 200;

impl Plan {
    pub(super) fn candidates(&mut self, permit: &Permit<'_>) -> Candidates {
        let (places, leave, mut names, mut spelled) =
            (permit.places(), permit.leave, Names::default(), Vec::new());
        let mut listings = Listings::default();
        // No program needs the harness's folders unless the command names them, and each would cost a mount.
        for row in permit.policy.rows_with_learned().filter(|row| {
            !matches!(row.id.as_str(), "harness" | "harness-notes") || row.decision != Decision::Allow
        }) {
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
    pub(super) fn room_for<'f>(&self, permit: &Permit<'_>, file: &'f str) -> Option<&'f str> {
        // Under a skill, the workspace too may be closed around the file.
        let is_closed = !permit.places().is_agents(file) || permit.policy.has_skills();
        let is_outside = !permit.leave.runs_code && is_closed && !path::is_within(file, "/dev");
        path::ancestors(file).skip(1).find(|folder| is_outside && fs::symlink_metadata(folder).is_ok())
    }
}
