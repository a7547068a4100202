//! Works out which files a `find` expression picks. A test that cannot be judged may go either way.

use std::rc::Rc;

use sayso_core::machine::{Kind, Node};
use sayso_core::{path, wildcard};

use crate::hole::{self, Described, Listed};
use crate::shell::Shell;

/// How many files a look for secrets among read files goes through.
const NEAREST: usize = 5_000;

#[derive(Debug)]
pub enum Test {
    Name {
        pattern: String,
        any_case: bool,
    },
    Path {
        pattern: String,
        any_case: bool,
    },
    Type(String),
    Empty,
    /// Below the folder that the search starts in.
    Inner,
    /// A folder whose files no change could harm.
    Disposable,
    Prune,
    /// `-print`, `-delete` or `-exec`, by its number.
    Action(usize),
    True,
    Unknown,
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// The files that reach one action.
#[derive(Debug, Clone)]
pub struct Finder {
    pub expression: Rc<Test>,
    pub action: usize,
    pub depths: (usize, usize),
    pub prunes: bool,
}

struct File<'a> {
    spelled: &'a str,
    kind: Kind,
    is_empty: &'a dyn Fn() -> Option<bool>,
    is_inner: bool,
    is_disposable: &'a dyn Fn() -> bool,
    picked: bool,
    pruned: bool,
}

impl Finder {
    /// The files that a search could list: those with one of `names`, if any, outside the `skipped` folders.
    pub fn of_search(names: Vec<String>, skipped: Vec<String>) -> Self {
        let named = |patterns: Vec<String>| {
            Test::Any(patterns.into_iter().map(|pattern| Test::Name { pattern, any_case: false }).collect())
        };
        let is_wanted = if names.is_empty() { Test::True } else { named(names) };
        let skips =
            Test::All(vec![Test::Inner, Test::Any(vec![named(skipped), Test::Disposable]), Test::Prune]);
        let picks = Test::All(vec![
            Test::Any(vec![
                Test::Not(Box::new(Test::Inner)),
                Test::All(vec![Test::Type("f".to_owned()), is_wanted]),
            ]),
            Test::Action(0),
        ]);
        Self {
            expression: Rc::new(Test::Any(vec![skips, picks])),
            action: 0,
            depths: (0, usize::MAX),
            prunes: true,
        }
    }

    /// The patterns that the expression asks names to match.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let mut open = vec![&*self.expression];
        std::iter::from_fn(move || {
            loop {
                match open.pop()? {
                    Test::Name { pattern, .. } | Test::Path { pattern, .. } => {
                        return Some(path::name(pattern));
                    }
                    Test::All(tests) | Test::Any(tests) => open.extend(tests),
                    _ => {}
                }
            }
        })
    }

    /// `None` when the test may go either way. `is_sure` says that it is certainly reached.
    fn holds(&self, test: &Test, file: &mut File<'_>, is_sure: bool) -> Option<bool> {
        let matches = |pattern: &str, text: &str, any_case: bool| {
            let matcher = if any_case { wildcard::matches_any_case } else { wildcard::matches };
            (!hole::has_holes(pattern)).then(|| matcher(pattern, text))
        };
        match test {
            Test::Name { pattern, any_case } => matches(pattern, path::name(file.spelled), *any_case),
            Test::Path { pattern, any_case } => matches(pattern, file.spelled, *any_case),
            Test::Type(types) => match file.kind {
                _ if hole::has_holes(types) => None,
                Kind::Folder => Some(types.contains('d')),
                Kind::Link => Some(types.contains('l')),
                Kind::File => types
                    .contains('f')
                    .then_some(true)
                    .or(types.chars().all(|letter| "dl,".contains(letter)).then_some(false)),
            },
            Test::Empty => (file.is_empty)(),
            Test::Inner => Some(file.is_inner),
            Test::Disposable => Some((file.is_disposable)()),
            Test::Prune => {
                file.pruned |= is_sure && self.prunes;
                Some(true)
            }
            Test::Action(number) => {
                file.picked |= *number == self.action;
                None
            }
            Test::True => Some(true),
            Test::Unknown => None,
            Test::Not(test) => self.holds(test, file, is_sure).map(|held| !held),
            Test::All(tests) | Test::Any(tests) => {
                let (ends_at, mut is_known) = (matches!(test, Test::Any(_)), true);
                for test in tests {
                    match self.holds(test, file, is_sure && is_known) {
                        Some(held) if held == ends_at => return Some(held),
                        Some(_) => {}
                        None => is_known = false,
                    }
                }
                is_known.then_some(!ends_at)
            }
        }
    }
}

impl Shell<'_> {
    /// Every path that a hole may stand for, if that can be worked out.
    pub fn found_paths(&mut self, hole: char) -> Option<Vec<String>> {
        let described = self.holes.get(hole)?;
        let Described::Paths(set) = &*described else { return None };
        let is_anchored = set.cwd == self.cwd() || set.under.iter().all(|start| start.starts_with('/'));
        if self.is_blind()
            || !is_anchored
            || set.under.iter().chain([&set.cwd]).any(|start| hole::has_holes(start))
        {
            return None;
        }
        let (machine, folder) = (self.scene.machine, self.locate(&set.cwd, true).pop()?);
        let from_here = |files: Vec<String>| {
            files.iter().map(|file| path::relative(file, &folder).unwrap_or(file).to_owned()).collect()
        };
        let found: Vec<String> = match &set.listed {
            Listed::Found(finder) | Listed::Among(finder) => self.find_within(finder, &set.under, usize::MAX),
            Listed::Tracked(pathspecs) if !pathspecs.iter().any(|pathspec| hole::has_holes(pathspec)) => {
                {
                    // A link to a folder is listed, but has no content to change.
                    let mut files = machine.tracked(&folder, pathspecs).ok()?;
                    files.retain(|file| !self.is_surely_folder(file));
                    from_here(files)
                }
            }
            Listed::Changed => {
                from_here(machine.changes(&folder, &[]).ok()?.into_iter().map(|change| change.path).collect())
            }
            Listed::Tracked(_) | Listed::Unknown => return None,
        };
        let falls_apart =
            |path: &String| path.contains(|char: char| char.is_whitespace() || "'\"\\*?[".contains(char));
        (!set.splits || !found.iter().any(falls_apart)).then_some(found)
    }

    pub fn find_nearest(&mut self, finder: &Finder, starts: &[String]) -> Vec<String> {
        let is_near = |shell: &mut Self, start: &String| {
            !hole::has_holes(start)
                && shell.locate(start, true).iter().all(|path| shell.scene.places.is_agents(path))
        };
        let starts: Vec<String> = starts.iter().filter(|start| is_near(self, start)).cloned().collect();
        self.find_within(finder, &starts, NEAREST)
    }

    fn find_within(&mut self, finder: &Finder, starts: &[String], limit: usize) -> Vec<String> {
        let (mut found, mut open, mut seen) = (Vec::new(), std::collections::VecDeque::new(), 0);
        for start in starts {
            for path in self.locate(start, false) {
                let kind = match self.real(&path) {
                    _ if self.may_be_folder(&path) => Kind::Folder,
                    Some(Node::Link(_)) => Kind::Link,
                    None if !self.overlay.holds(&path) => continue,
                    _ => Kind::File,
                };
                // A change there is refused whatever the folder holds.
                if kind == Kind::Folder && (self.scene.is_refused)(&path) {
                    found.push(start.clone());
                } else {
                    open.push_back((start.clone(), path, kind, 0));
                }
            }
        }
        while let Some((spelled, path, kind, depth)) =
            open.pop_front().filter(|_| seen < limit && self.spend(1))
        {
            seen += 1;
            let is_empty = || match self.real(&path).filter(|_| !self.overlay.holds(&path)) {
                Some(Node::File { size, .. }) => Some(size == 0),
                _ => None,
            };
            let is_disposable = || {
                kind == Kind::Folder && !self.overlay.holds(&path) && self.scene.machine.is_regenerable(&path)
            };
            let mut file = File {
                spelled: &spelled,
                kind,
                is_empty: &is_empty,
                is_inner: depth > 0,
                is_disposable: &is_disposable,
                picked: false,
                pruned: false,
            };
            if depth >= finder.depths.0 {
                finder.holds(&finder.expression, &mut file, true);
            }
            let (picked, pruned) = (file.picked, file.pruned);
            if kind == Kind::Folder && !pruned && depth < finder.depths.1 {
                for (name, kind) in self.children(&path) {
                    open.push_back((
                        format!("{}/{name}", spelled.trim_end_matches('/')),
                        path::join(&path, &name),
                        kind,
                        depth + 1,
                    ));
                }
            }
            if picked {
                found.push(spelled);
            }
        }
        found
    }
}
