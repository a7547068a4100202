//! What a reading starts from, and what it finds.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use sayso_catalog::Entry;
use sayso_core::machine::Machine;
use sayso_core::policy::Lists;
use sayso_core::{Effect, Places};

/// Where a command would run.
pub struct Scene<'a> {
    pub machine: &'a dyn Machine,
    pub places: &'a Places,
    pub lists: &'a Lists,
    pub catalog: &'a Catalog<'a>,
    pub cwd: &'a str,
    pub zsh: bool,
    pub bsd: bool,
    /// Some row looks at the branch, so effects say if the command has changed it.
    pub follows_branch: bool,
    /// Patterns for the names of files that may not be read freely.
    pub secret_names: &'a [&'a str],
    /// Whether the profile denies a change to this path outright, which spares a look at what it holds.
    pub is_refused: &'a dyn Fn(&str) -> bool,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub effects: Vec<Effect>,
    /// Patterns for the paths that the command would create.
    pub created: Vec<String>,
    /// Paths that only copies would be moved to, in places that are otherwise disposable.
    pub sheltered: Vec<String>,
    /// An opaque part outlives the command, in the agent's shell, where no rehearsal could see its effect.
    pub changes_the_shell: bool,
    /// The words of each outermost command that starts a runner or an opaque part; none where that is no command.
    pub launchers: Vec<Vec<String>>,
    /// The words of every simple command, wrapped and nested ones too.
    pub commands: Vec<Vec<String>>,
    pub uses: Vec<Use>,
    /// The URLs that git pushes to.
    pub pushed_to: Vec<String>,
    /// By path: how often it is written, and its size after the last write where that is known.
    pub(crate) writes: HashMap<String, (usize, Option<u64>)>,
    /// Some part may run any number of times.
    pub(crate) repeats: bool,
}

impl Reading {
    /// The size that the command leaves a file with, if it writes it once and the parse can tell.
    pub fn size_of(&self, path: &str) -> Option<u64> {
        self.writes.get(path).filter(|(times, _)| *times == 1 && !self.repeats)?.1
    }
}

/// One way in which a catalog program is used.
#[derive(Debug, PartialEq)]
pub struct Use {
    /// The name of its entry.
    pub entry: String,
    pub location: String,
    pub connects: bool,
    pub installs: bool,
}

/// The built-in entries, under a user's own.
pub struct Catalog<'a> {
    users: &'a dyn Fn(&str) -> Option<Entry>,
    decoded: RefCell<HashMap<String, Option<Rc<Entry>>>>,
}

impl<'a> Catalog<'a> {
    pub fn new(users: &'a dyn Fn(&str) -> Option<Entry>) -> Self {
        Self { users, decoded: RefCell::default() }
    }

    pub(crate) fn entry(&self, name: &str) -> Option<Rc<Entry>> {
        let decode = || (self.users)(name).or_else(|| sayso_catalog::built_in(name)).map(Rc::new);
        self.decoded.borrow_mut().entry(name.to_owned()).or_insert_with(decode).clone()
    }
}
