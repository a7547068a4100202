//! How the twin's files ended up, as effects with their undo classes.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use sayso_core::machine::{Copies, Files, Kind, Node};
use sayso_core::{Decision, DoubtKind, Effect, Loss, Op, Undo, path, wildcard};
use sayso_ledger::find_credential;
use sayso_sandbox::{Change, ChangeKind, Event, Report};
use sayso_shell::Reading;

use super::housekeeping::Housekeeping;
use super::{Rehearsal, Seen, edits};
use crate::own_files;

/// The twin's new and changed files, in which content may live on.
struct Survivors<'r> {
    by_size: HashMap<u64, Vec<&'r Change>>,
    by_path: HashMap<&'r str, &'r Change>,
    renames: HashMap<&'r str, &'r str>,
    /// The paths that turned out to hold an only copy.
    found: Vec<&'r str>,
    /// The git folder that gained a stash.
    stashed_in: Option<&'r str>,
}

impl<'r> Survivors<'r> {
    fn of(report: &'r Report) -> Self {
        let mut survivors = Self {
            by_size: HashMap::new(),
            by_path: HashMap::new(),
            renames: HashMap::new(),
            found: Vec::new(),
            stashed_in: report.changes.iter().filter(|change| change.content.is_some()).find_map(|change| {
                change.path.strip_suffix("/refs/stash").filter(|git| git.ends_with("/.git"))
            }),
        };
        for (change, size) in report
            .changes
            .iter()
            .filter_map(|change| Some((change, fs::metadata(change.content.as_ref()?).ok()?.len())))
        {
            survivors.by_size.entry(size).or_default().push(change);
            survivors.by_path.insert(&change.path, change);
        }
        for attempt in &report.attempts {
            if let Event::Rename { from, to } = &attempt.event {
                survivors.renames.entry(from).or_insert(to);
            }
        }
        survivors
    }

    /// Where the content of the real `file` went: whole, or renamed and then edited.
    fn find(&self, file: &str, old: &[u8]) -> Option<&'r Change> {
        let content =
            |change: &Change| change.content.as_deref().and_then(edits::content).unwrap_or_default();
        let rename = |file: &String| {
            path::ancestors(file)
                .find_map(|from| Some(path::join(self.renames.get(from)?, path::relative(file, from)?)))
        };
        let renamed = std::iter::successors(rename(&file.to_owned()), rename).take(self.renames.len()).last();
        let renamed = renamed
            .and_then(|to| self.by_path.get(to.as_str()).copied())
            .filter(|change| edits::is_edit(old, &content(change), None));
        renamed.or_else(|| {
            self.by_size.get(&(old.len() as u64))?.iter().copied().find(|change| content(change) == old)
        })
    }
}

impl Rehearsal<'_, '_> {
    pub(super) fn add_changes(
        &self,
        report: &Report,
        work: &Housekeeping<'_>,
        seen: &mut Seen,
        reading: &mut Reading,
    ) {
        let (places, mut survivors) = (self.judge.places, Survivors::of(report));
        let (mut created, is_limited) = (Vec::new(), self.judge.policy.limits_content());
        for Change { path: file, kind, content, .. } in &report.changes {
            if content.as_deref().is_some_and(|content| self.gains_credential(file, content)) {
                seen.effects.push(Effect::new(Op::Act, "secret.write"));
            }
            let (appends, bytes) =
                if is_limited { measured(file, *kind, content.as_deref()) } else { (false, None) };
            let written = |undo| Effect {
                appends,
                bytes,
                undo,
                folder: *kind == ChangeKind::CreatedFolder,
                ..Effect::new(Op::Write, file)
            };
            match kind {
                _ if work.is_own(file) || own_files::is_cache(file, places) => {}
                // Even `git status` refreshes the index.
                _ if work.is_gits(file) && path::name(file) == "index" => {}
                _ if work.is_gits(file) && path::name(file) != ".git" => {
                    let top = file.split("/.git").next().unwrap_or(file);
                    seen.effects.extend([
                        Effect::new(Op::Act, "git.local"),
                        Effect {
                            folder: true,
                            undo: Undo::WithEffort,
                            bytes: Some(0),
                            ..Effect::new(Op::Write, top)
                        },
                    ]);
                }
                ChangeKind::CreatedFolder if work.is_gits(file) => {}
                ChangeKind::Created | ChangeKind::CreatedFolder => {
                    created.push(file.as_str());
                    seen.effects.push(written(Undo::Yes));
                }
                ChangeKind::Remoded | ChangeKind::Touched => seen.effects.push(written(Undo::WithEffort)),
                ChangeKind::Changed => {
                    let loss = self.loss(file, file).filter(|_| {
                        !self.is_edit(file, content.as_deref())
                            && !self.is_rewrite(file, content.as_deref())
                            && !survives(file, &mut survivors)
                            && !self.is_stashed(file, &survivors)
                    });
                    seen.effects.push(written(Undo::WithEffort).losing(loss));
                }
                ChangeKind::Deleted => self.add_deletion(file, &mut survivors, seen),
            }
        }
        reading.created.extend(created.into_iter().map(wildcard::escape));
        reading.sheltered.extend(survivors.found.into_iter().map(str::to_owned));
    }

    /// What is installed, cached or temporary holds test keys, and is not the project's to leak.
    fn gains_credential(&self, file: &str, new: &Path) -> bool {
        let holds = |file: &Path| {
            edits::content(file)
                .is_some_and(|bytes| find_credential(&String::from_utf8_lossy(&bytes)).is_some())
        };
        self.judge.places.in_workspace(file)
            && !own_files::is_dependency(file, self.judge.places)
            && holds(new)
            && !holds(file.as_ref())
    }

    /// Git is not asked about a change that is denied anyway.
    fn loss(&self, file: &str, scope: &str) -> Option<Loss> {
        let is_denied = self.judge.judge(Effect::new(Op::Delete, file)).ruling.decision == Decision::Deny;
        if is_denied { None } else { self.machine.loss(file, scope) }
    }

    /// Whether the twin has a new stash, and a new git object with the real file's content.
    fn is_stashed(&self, file: &str, survivors: &Survivors<'_>) -> bool {
        let Some(git) = survivors.stashed_in else { return false };
        let object = self
            .machine
            .object_name(file)
            .and_then(|name| Some(format!("{git}/objects/{}/{}", name.get(..2)?, name.get(2..)?)));
        object.is_some_and(|object| survivors.by_path.contains_key(object.as_str()))
    }

    /// Going back to the last commit is a discard, whoever made the edits.
    fn is_rewrite(&self, file: &str, new: Option<&Path>) -> bool {
        let is_committed = |new: Vec<u8>| {
            self.machine
                .committed_text(file)
                .is_some_and(|text| text.trim_end().as_bytes() == new.trim_ascii_end())
        };
        self.machine.is_rewritable(file) && !new.and_then(edits::content).is_none_or(is_committed)
    }

    fn is_edit(&self, file: &str, new: Option<&Path>) -> bool {
        let (Some(old), Some(new)) = (edits::content(file.as_ref()), new.and_then(edits::content)) else {
            return false;
        };
        // In a secret or a database, the part that changed may be all that mattered.
        if self.is_secret(file) || old.contains(&0) {
            return new.starts_with(&old);
        }
        edits::is_edit(&old, &new, self.machine.committed_text(file).as_deref())
    }

    fn add_deletion(&self, top: &str, survivors: &mut Survivors<'_>, seen: &mut Seen) {
        let is_folder = self.machine.node(top) == Some(Node::Folder);
        let (moved, mut open) = (survivors.renames.contains_key(top), vec![(top.to_owned(), is_folder)]);
        while let Some((file, folder)) = open.pop() {
            let loss = self.loss(&file, top);
            let is_kept = loss.is_some() && (survives(&file, survivors) || self.is_stashed(&file, survivors));
            let scope = Some(top.to_owned()).filter(|_| file != top);
            seen.effects.push(
                Effect { folder, moved: moved || is_kept, scope, ..Effect::new(Op::Delete, &file) }
                    .losing(loss.filter(|_| !is_kept)),
            );
            if !folder || path::name(&file) == ".git" || self.machine.is_regenerable(&file) {
                continue;
            }
            match self.machine.list(&file) {
                Ok(children) if !self.machine.out_of_time() => open.extend(
                    children.into_iter().map(|(name, kind)| (path::join(&file, &name), kind == Kind::Folder)),
                ),
                _ => {
                    return seen.effects.push(
                        Effect::new(Op::Delete, top)
                            .doubted(DoubtKind::TooLarge, "deletes a folder that cannot be examined"),
                    );
                }
            }
        }
    }
}

/// Whether a change only added to its file, and the size that it left.
fn measured(file: &str, kind: ChangeKind, content: Option<&Path>) -> (bool, Option<u64>) {
    let is_extended = || {
        let (old, new) = (edits::content(file.as_ref()), content.and_then(edits::content));
        old.zip(new).is_some_and(|(old, new)| new.starts_with(&old))
    };
    let bytes = content.map_or(Some(0), |content| fs::metadata(content).ok().map(|found| found.len()));
    (kind != ChangeKind::Changed || is_extended(), bytes)
}

fn survives(file: &str, survivors: &mut Survivors<'_>) -> bool {
    let survivor = edits::content(file.as_ref()).and_then(|old| survivors.find(file, &old));
    survivors.found.extend(survivor.map(|change| change.path.as_str()));
    survivor.is_some()
}
