//! What the shell knows at one point of a command, and how two branches' knowledge is joined.

use std::collections::BTreeMap;
use std::rc::Rc;

use sayso_core::path;
use sayso_syntax::ast::Command;

use crate::hole::{ANY, INHERITED, TOKEN};

/// These bounds keep the cost of a branch constant. Past them, things become unknown.
const MAX_ALTERNATIVES: usize = 8;
const MAX_CERTAINTIES: usize = 64;
pub const MAX_NAMES: usize = 256;

/// A function's possible bodies. `None` where it may be undefined.
pub type Bodies = Vec<Option<Rc<Command>>>;

#[derive(Debug, Clone, Default)]
pub struct State {
    /// No run gets here. Commands are still judged, but add nothing to a join.
    pub dead: bool,
    /// Each working folder that is possible, as `cd` spells it.
    pub cwd: Vec<String>,
    pub variables: Rc<BTreeMap<Rc<str>, Variable>>,
    pub functions: Rc<BTreeMap<Rc<str>, Bodies>>,
    pub traps: Rc<Vec<Rc<str>>>,
    /// Globs may match hidden names, and any letter case.
    pub wide_globs: bool,
    /// A glob with no match may vanish.
    pub null_globs: bool,
    pub certain: Certainties,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub values: Rc<[String]>,
    pub exported: bool,
    pub read_only: bool,
}

/// What has happened to files on every path to here. It outlives a subshell.
#[derive(Debug, Clone, Default)]
pub struct Certainties {
    gone: Rc<Vec<Rc<str>>>,
    folders: Rc<Vec<Rc<str>>>,
    /// The repository whose tracked edits are in a stash or commit.
    pub edits_saved: Option<Rc<str>>,
    /// The repository whose untracked files are.
    pub strays_saved: Option<Rc<str>>,
    /// The repository whose whole work tree is in the index.
    pub all_staged: Option<Rc<str>>,
    /// By repository, the branch that the command has checked out: `*` if unknown. `/` stands for any repository.
    pub branches: BTreeMap<Rc<str>, Rc<str>>,
}

impl Variable {
    pub fn new(value: String) -> Self {
        Self { values: Rc::new([value]), exported: false, read_only: false }
    }
}

impl State {
    pub fn killed(&self) -> Self {
        Self { dead: true, ..self.clone() }
    }

    /// What holds whichever of the two ran.
    pub fn join(mut self, other: &Self) -> Self {
        if self.dead != other.dead {
            return if self.dead { other.clone() } else { self };
        }
        self.cwd = union(&self.cwd, &other.cwd);
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            self.join_variables(other);
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            self.join_functions(other);
        }
        for trap in other.traps.iter() {
            if !self.traps.contains(trap) {
                Rc::make_mut(&mut self.traps).push(trap.clone());
            }
        }
        self.wide_globs |= other.wide_globs;
        self.null_globs |= other.null_globs;
        self.certain.join(&other.certain);
        self
    }

    fn join_variables(&mut self, other: &Self) {
        let inherited = Variable::new(INHERITED.into());
        let variables = Rc::make_mut(&mut self.variables);
        for name in other.variables.keys() {
            variables.entry(name.clone()).or_insert_with(|| inherited.clone());
        }
        for (name, mine) in variables {
            let theirs = other.variables.get(name).unwrap_or(&inherited);
            if !Rc::ptr_eq(&mine.values, &theirs.values) {
                mine.values = union(&mine.values, &theirs.values).into();
            }
            mine.exported &= theirs.exported;
            mine.read_only |= theirs.read_only;
        }
    }

    fn join_functions(&mut self, other: &Self) {
        let functions = Rc::make_mut(&mut self.functions);
        for name in other.functions.keys() {
            functions.entry(name.clone()).or_insert_with(|| vec![None]);
        }
        for (name, mine) in functions {
            for body in other.functions.get(name).map_or(&[None][..], Vec::as_slice) {
                if !mine.iter().any(|known| known.as_ref().map(Rc::as_ptr) == body.as_ref().map(Rc::as_ptr)) {
                    mine.push(body.clone());
                }
            }
        }
    }

    /// Whether another round of a loop could see anything that this one did not.
    pub fn is_settled_since(&self, before: &Self) -> bool {
        let bodies = |state: &Self| state.functions.values().map(Vec::len).sum::<usize>();
        self.cwd == before.cwd
            && self.variables == before.variables
            && self.certain.branches == before.certain.branches
            && bodies(self) == bodies(before)
            && (self.wide_globs, self.null_globs) == (before.wide_globs, before.null_globs)
    }

    /// Gives up on whatever is still changing.
    pub fn widen_since(&mut self, before: &Self) {
        if self.cwd != before.cwd {
            self.cwd = vec![ANY.into()];
        }
        if self.certain.branches != before.certain.branches {
            self.certain.branches = BTreeMap::from([("/".into(), "*".into())]);
        }
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            if before.variables.get(name) != Some(variable) {
                variable.values = widest(&variable.values).into();
            }
        }
    }
}

impl Certainties {
    pub fn is_gone(&self, path: &str) -> bool {
        self.gone.iter().any(|gone| path::is_within(path, gone))
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.folders.iter().any(|folder| path::is_within(folder, path))
    }

    pub fn note_gone(&mut self, path: &str) {
        remember(&mut self.gone, path);
    }

    pub fn note_folder(&mut self, path: &str) {
        remember(&mut self.folders, path);
    }

    pub fn doubt_folders_in(&mut self, path: &str) {
        if self.is_folder(path) {
            Rc::make_mut(&mut self.folders).retain(|folder| !path::is_within(folder, path));
        }
    }

    /// Counts on nothing that has happened since `earlier`.
    pub fn go_back_to(&mut self, earlier: &Self) {
        let later = std::mem::replace(self, earlier.clone());
        self.join_branches(&later);
    }

    fn join_branches(&mut self, other: &Self) {
        let roots: Vec<_> = self.branches.keys().chain(other.branches.keys()).cloned().collect();
        for root in roots {
            if self.branches.get(&root) != other.branches.get(&root) {
                self.branches.insert(root, "*".into());
            }
        }
    }

    fn join(&mut self, other: &Self) {
        for (mine, theirs) in [(&mut self.gone, &other.gone), (&mut self.folders, &other.folders)] {
            if !Rc::ptr_eq(mine, theirs) {
                Rc::make_mut(mine).retain(|path| theirs.contains(path));
            }
        }
        self.join_branches(other);
        self.all_staged.take_if(|staged| other.all_staged.as_ref() != Some(staged));
        self.edits_saved.take_if(|saved| other.edits_saved.as_ref() != Some(saved));
        self.strays_saved.take_if(|saved| other.strays_saved.as_ref() != Some(saved));
    }
}

fn remember(paths: &mut Rc<Vec<Rc<str>>>, path: &str) {
    let paths = Rc::make_mut(paths);
    if paths.len() >= MAX_CERTAINTIES {
        paths.remove(0);
    }
    paths.push(path.into());
}

pub fn union(mine: &[String], theirs: &[String]) -> Vec<String> {
    let mut all = mine.to_vec();
    for value in theirs {
        if !all.contains(value) {
            all.push(value.clone());
        }
        if all.len() > MAX_ALTERNATIVES {
            return widest(&[mine, theirs].concat());
        }
    }
    if all.iter().any(|value| value.chars().eq([ANY])) { widest(&all) } else { all }
}

/// One hole for all of `values`. An inherited value stays apart, since using it is an effect.
fn widest(values: &[String]) -> Vec<String> {
    let (inherited, set): (Vec<&String>, Vec<&String>) =
        values.iter().partition(|value| value.chars().eq([INHERITED]));
    let are_numbers =
        set.iter().all(|value| value.chars().all(|char| char.is_ascii_digit() || char == TOKEN));
    inherited.into_iter().take(1).cloned().chain([if are_numbers { TOKEN } else { ANY }.into()]).collect()
}
