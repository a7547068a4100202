//! Finding skills on disk.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{MANIFEST, Manifest};

const MAX_DEPTH: usize = 6;
const MAX_VISITED: usize = 20_000;
const PASSED_OVER: [&str; 4] = [".git", "node_modules", "target", "__pycache__"];

fn is_searched(entry: &DirEntry) -> bool {
    entry.file_type().is_dir() && !PASSED_OVER.iter().any(|name| entry.file_name() == *name)
}

/// The folders with a `SKILL.md` at or under `root`, by the names that lead to them.
pub fn skills_under(root: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(root).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name();
    let is_skill = |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join(MANIFEST).exists();
    let mut visited = 0;
    let folders = walk.into_iter().filter_entry(|entry| {
        // A harness loads a skill whatever its folder is called.
        let is_wanted = is_searched(entry) || is_skill(entry);
        // Each folder on the shelf has its own count, so that a large one hides no other.
        visited = if entry.depth() <= 1 { 0 } else { visited + usize::from(is_wanted) };
        is_wanted && visited < MAX_VISITED
    });
    folders.flatten().filter(is_skill).map(DirEntry::into_path).collect()
}

/// The folders of a project below its top, in which a harness may find more skills.
pub fn folders_below(project: &Path) -> Vec<PathBuf> {
    let is_plain =
        |entry: &DirEntry| is_searched(entry) && !entry.file_name().to_string_lossy().starts_with('.');
    let walk = WalkDir::new(project).min_depth(1).max_depth(MAX_DEPTH).into_iter().filter_entry(is_plain);
    walk.take(MAX_VISITED).flatten().map(DirEntry::into_path).collect()
}

/// Harnesses go by the folder's name, or by the one in its front matter.
pub fn is_named(folder: &Path, name: &str) -> bool {
    folder.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
        || Manifest::of_skill(folder)
            .is_ok_and(|manifest| manifest.text("name").is_some_and(|own| own.eq_ignore_ascii_case(name)))
}
