//! Splits a diff that is only to be read, by file. Its hunks' counts may be wrong, and no line is lost for that.

use super::{FileChange, git, hunk, name, unclear};
use crate::Unclear;

pub struct Section<'a> {
    /// `None` for lines before any header.
    pub names: Option<FileChange>,
    /// Each starts with `@@`, `+`, `-` or a space, or is empty.
    pub lines: Vec<&'a str>,
    pub is_binary: bool,
}

pub fn sections(text: &str) -> Result<Vec<Section<'_>>, Unclear> {
    let named = |names| Section { names, lines: Vec::new(), is_binary: false };
    let (mut lines, mut done, mut open) = (text.lines().peekable(), Vec::new(), named(None));
    let (mut old_left, mut new_left, mut has_git_header) = (0, 0, false);
    while let Some(line) = lines.next() {
        let mut ahead = lines.clone();
        let header = line.strip_prefix("--- ").zip(ahead.next().and_then(|next| next.strip_prefix("+++ ")));
        // A removed SQL comment and the line that replaces it can look like a header.
        let is_header = old_left == 0
            || new_left == 0
            || ((old_left, new_left) != (1, 1) && ahead.next().is_some_and(|next| next.starts_with("@@")));
        if let Some(names) = line.strip_prefix("diff --git ") {
            done.push(std::mem::replace(&mut open, named(Some(git::header(names, &mut lines)?))));
            (old_left, new_left, has_git_header) = (0, 0, true);
        } else if let Some((old, new)) = header.filter(|_| is_header) {
            lines.next();
            let names = FileChange { old: name::in_header(old)?, new: name::in_header(new)? };
            // Two headers that disagree both count.
            let agrees = |given: &FileChange| {
                [(&given.old, &names.old), (&given.new, &names.new)]
                    .iter()
                    .all(|(given, name)| name.is_none() || given == name)
            };
            match &mut open.names {
                Some(given) if has_git_header && open.lines.is_empty() && agrees(given) => *given = names,
                _ => done.push(std::mem::replace(&mut open, named(Some(names)))),
            }
            (old_left, new_left, has_git_header) = (0, 0, false);
        } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
            open.is_binary = true;
        } else if line.starts_with("@@") {
            (old_left, new_left) = hunk::counts(line).unwrap_or_default();
            open.lines.push(line);
        } else if !open.is_binary && (line.is_empty() || line.starts_with(['+', '-', ' '])) {
            old_left = u64::saturating_sub(old_left, (!line.starts_with('+')).into());
            new_left = u64::saturating_sub(new_left, (!line.starts_with('-')).into());
            open.lines.push(line);
        }
    }
    done.push(open);
    // What stands before the first header is a message, unless there is none.
    let has_headers = done.len() > 1;
    done.retain(|section| {
        section.names.is_some()
            || (!has_headers && section.lines.iter().any(|line| line.starts_with(['+', '-'])))
    });
    if done.is_empty() { unclear("is not a unified diff") } else { Ok(done) }
}
