//! Where a harness keeps skills, and which folder it means by a name.

use std::path::{Path, PathBuf};

use sayso_skill::find::{is_named, skills_under};

use crate::Harness;

/// More names than a person puts in one message are not looked up.
const MAX_MENTIONS: usize = 32;

/// How one harness deals with skills.
#[derive(Clone, Copy)]
pub struct SkillHabits {
    /// Under a project's folders, and under the home folder.
    pub places: &'static [&'static str],
    /// It has no tool that loads one: its agent reads the `SKILL.md`.
    pub loads_by_reading: bool,
    /// It runs a skill's inline commands, and those of its own command files, with no hook.
    pub runs_inline: bool,
}

/// A folder that holds skills.
pub struct Shelf {
    pub folder: PathBuf,
    /// The name before the colon, if it is a plugin's.
    pub plugin: Option<String>,
}

impl Shelf {
    pub(crate) fn plain(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), plugin: None }
    }
}

/// The shelves that a harness sees from the `starts`: the user's, and those of each folder from a start up.
pub fn shelves(harness: &dyn Harness, home: &Path, starts: &[&Path]) -> Vec<Shelf> {
    let bases = [home].into_iter().chain(starts.iter().flat_map(|start| start.ancestors()));
    let mut folders: Vec<PathBuf> =
        bases.flat_map(|base| harness.skills().places.iter().map(|place| base.join(place))).collect();
    folders.push(harness.folder(home).join("skills"));
    folders.sort();
    folders.dedup();
    folders.into_iter().map(Shelf::plain).chain(harness.other_shelves(home)).collect()
}

/// The shelves in a project's `subfolders`.
pub fn nested_shelves(harness: &dyn Harness, subfolders: &[PathBuf]) -> Vec<Shelf> {
    let places = harness.skills().places;
    subfolders
        .iter()
        .flat_map(|folder| places.iter().map(move |place| Shelf::plain(folder.join(place))))
        .collect()
}

/// Every skill that `name` could mean. Harnesses rank namesakes differently, so none is left out.
pub fn skills_named(shelves: &[Shelf], name: &str) -> Vec<PathBuf> {
    let (plugin, name) = name.rsplit_once(':').map_or((None, name), |(plugin, name)| (Some(plugin), name));
    let on = |is_meant: &dyn Fn(&Shelf) -> bool| -> Vec<PathBuf> {
        let skills =
            shelves.iter().filter(|shelf| is_meant(shelf)).flat_map(|shelf| skills_under(&shelf.folder));
        skills.filter(|skill| is_named(skill, name)).collect()
    };
    match on(&|shelf| shelf.plugin.as_deref() == plugin) {
        exact if exact.is_empty() => {
            on(&|shelf| shelf.plugin.as_deref() != plugin && (plugin.is_none() || shelf.plugin.is_none()))
        }
        exact => exact,
    }
}

/// The command files that `name` could mean. They lie beside the skills, and a colon stands for a slash.
pub fn commands_named(shelves: &[Shelf], name: &str) -> Vec<PathBuf> {
    let file = |shelf: &Shelf| {
        let (folder, name) = match &shelf.plugin {
            Some(plugin) => {
                (shelf.folder.as_path(), name.strip_prefix(&format!("{plugin}:")).unwrap_or(name))
            }
            None => (shelf.folder.parent()?, name),
        };
        Some(folder.join(format!("commands/{}.md", name.replace(':', "/"))))
            .filter(|file| !name.contains("..") && file.is_file())
    };
    shelves.iter().filter_map(file).collect()
}

/// The names that follow `sign` at the start of a word.
pub(crate) fn mentions(prompt: &str, sign: char) -> Vec<String> {
    let words = prompt
        .split(|char: char| char.is_whitespace() || "[(".contains(char))
        .filter_map(|word| word.strip_prefix(sign));
    let names = words
        .filter_map(|word| word.split(|char: char| !char.is_alphanumeric() && !"-_:".contains(char)).next());
    names
        .filter(|name| !name.is_empty())
        .take(MAX_MENTIONS)
        .map(|name| name.trim_end_matches(':').to_owned())
        .collect()
}
