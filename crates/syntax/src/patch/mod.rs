//! Lists the files that a unified diff changes.
//!
//! `patch` and `git apply` skip text that they do not recognise, and so does this reader. But `patch`
//! recognises more than unified diffs, so a line that could start another kind is refused.

mod git;
mod hunk;
mod name;
mod sections;

pub use sections::{Section, sections};

use crate::Unclear;

/// One file's names before and after, as written. `None` is `/dev/null`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    pub old: Option<String>,
    pub new: Option<String>,
}

type Lines<'a> = std::iter::Peekable<std::str::Lines<'a>>;

fn unclear<T>(what: &str) -> Result<T, Unclear> {
    Err(Unclear::new(format!("the patch {what}")))
}

pub fn read(text: &str) -> Result<Vec<FileChange>, Unclear> {
    if text.contains('\0') {
        return unclear("holds a NUL byte");
    }
    let mut lines = text.lines().peekable();
    let mut changes = Vec::new();
    let mut index = None;
    while let Some(line) = lines.next() {
        let first = changes.len();
        if let Some(names) = line.strip_prefix("diff --git ") {
            changes.push(git::header(names, &mut lines)?);
            // Tools differ in which names they believe, so names that disagree are all reported.
            if let Some(old) = lines.next_if(|line| line.starts_with("--- ")) {
                let change = unified(old, &mut lines)?;
                changes.extend(Some(change).filter(|change| changes.last() != Some(change)));
            }
        } else if line.starts_with("--- ") && lines.peek().is_some_and(|next| next.starts_with("+++ ")) {
            changes.push(unified(line, &mut lines)?);
        } else if let Some(name) = line.strip_prefix("Index:") {
            index = Some(name.trim());
            continue;
        } else {
            check_skippable(line)?;
            continue;
        }
        // `patch` may pick the name on an `Index:` line over those in the header.
        let names = || changes.iter().skip(first).flat_map(|change| [&change.old, &change.new]).flatten();
        if let Some(name) = index.take().filter(|index| names().all(|name| name != index)) {
            let name = name::in_header(name)?;
            changes.push(FileChange { old: name.clone(), new: name });
        }
    }
    if changes.is_empty() { unclear("has no file header") } else { Ok(changes) }
}

/// Reads from a `---` line to the end of the last hunk.
fn unified(old: &str, lines: &mut Lines) -> Result<FileChange, Unclear> {
    let new = lines.next().and_then(|line| line.strip_prefix("+++ "));
    let (Some(old), Some(new)) = (old.strip_prefix("--- "), new) else {
        return unclear("has a `---` line with no `+++` line");
    };
    let change = FileChange { old: name::in_header(old)?, new: name::in_header(new)? };
    if change.old.is_none() && change.new.is_none() {
        return unclear("has a header that names no file");
    }
    hunk::skip_all(lines)?;
    Ok(change)
}

fn check_skippable(line: &str) -> Result<(), Unclear> {
    // `patch` looks through indentation, and through the `- ` that mail programs put before a dash.
    let line = line.trim_start_matches([' ', '\t', 'X']);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    if starts(&["*** ", "********"]) {
        unclear("is a context diff")
    } else if git::sets_symlink_mode(line) {
        // `patch` honours a git header even after lines that it skipped.
        unclear("creates or changes a symbolic link")
    } else if is_ed_command(line.trim_end()) {
        unclear("is an ed script or a diff without context")
    } else if starts(&["+++ ", "@@ -", "@@@ ", "diff --git ", "Index:"])
        || line.trim_start_matches("- ").starts_with("--- ")
    {
        unclear("has a header or a hunk that is indented or out of place")
    } else {
        Ok(())
    }
}

/// Such as `3a`, `1,2d` and `4c4,5`.
fn is_ed_command(line: &str) -> bool {
    matches!(line.trim_matches(|c: char| c.is_ascii_digit() || c == ','), "a" | "c" | "d" | "i" | "s/.//")
}
