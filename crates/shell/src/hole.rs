//! Text that only a real run would know, written as one private-use character inside a string.

use std::rc::Rc;

use crate::readers::Finder;

/// Anything, as one word.
pub const ANY: char = '\u{100000}';
/// Anything, split into any number of words.
pub const WORDS: char = '\u{100001}';
/// A number or a plain name: no flag, no code and no way out of a folder.
pub const TOKEN: char = '\u{100002}';
/// No flag and no code, but unsafe in a path.
pub const PLAIN: char = '\u{100003}';
/// The id of a process that the command started.
pub const OWN_PID: char = '\u{100004}';
/// The value of a variable that the command has not set.
pub const INHERITED: char = '\u{100005}';
/// The value of a variable that is known not to exist.
pub const UNSET: char = '\u{100006}';
/// Ends each element of an array.
pub const ELEMENT_END: char = '\u{100007}';
const FIRST_DESCRIBED: u32 = 0x10_0010;

/// A hole about which more is known.
#[derive(Debug)]
pub enum Described {
    /// Paths that a program would list.
    Paths(PathSet),
    /// The content of this file.
    Content(String),
    /// A process substitution's pipe, and what flows from it.
    Pipe(String),
}

#[derive(Debug, Clone)]
pub struct PathSet {
    /// The folder that the paths are relative to.
    pub cwd: String,
    /// They all lie under these operands.
    pub under: Vec<String>,
    pub listed: Listed,
    /// They are separated by blanks or newlines, so a name that holds one falls apart.
    pub splits: bool,
    /// One hole stands for several arguments.
    pub is_several: bool,
}

/// Which paths a list holds.
#[derive(Debug, Clone)]
pub enum Listed {
    Unknown,
    /// Those that a `find` picks.
    Found(Finder),
    /// Some of those that this picks, as the files in which a search has a match.
    Among(Finder),
    /// Some of the tracked files that match these pathspecs.
    Tracked(Vec<String>),
    /// Some of the tracked files that have edits.
    Changed,
}

#[derive(Default)]
pub struct Holes(Vec<Rc<Described>>);

impl Holes {
    pub fn add(&mut self, described: Described) -> char {
        let code = u32::try_from(self.0.len()).ok().and_then(|index| char::from_u32(FIRST_DESCRIBED + index));
        code.inspect(|_| self.0.push(Rc::new(described))).unwrap_or(ANY)
    }

    pub fn get(&self, hole: char) -> Option<Rc<Described>> {
        self.0.get(u32::from(hole).checked_sub(FIRST_DESCRIBED)? as usize).cloned()
    }

    /// The description of `text`, if it is a single hole and at most a line end.
    pub fn whole(&self, text: &str) -> Option<Rc<Described>> {
        let mut chars = text.trim_end_matches('\n').chars();
        chars.next().filter(|_| chars.as_str().is_empty()).and_then(|hole| self.get(hole))
    }

    /// Whether this could be a flag or code.
    pub fn is_wild(&self, char: char) -> bool {
        is_hole(char)
            && !matches!(char, TOKEN | PLAIN | OWN_PID)
            && !matches!(self.get(char).as_deref(), Some(Described::Paths(_) | Described::Pipe(_)))
    }
}

pub fn is_hole(char: char) -> bool {
    char >= ANY
}

pub fn has_holes(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_hole)
}

/// `text` for a person, with `…` for what is not known.
pub fn show(text: &str) -> String {
    text.replace(is_hole, "…")
}
