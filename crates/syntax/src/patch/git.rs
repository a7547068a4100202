//! A `diff --git` line and the extended headers after it.

use super::name::unquote;
use super::{FileChange, Lines, unclear};
use crate::Unclear;
use crate::scanner::Scanner;

#[derive(Clone, Copy)]
enum Field {
    Created,
    Deleted,
    /// May end with a mode.
    Mode,
    From,
    To,
    Other,
}

const FIELDS: [(&str, Field); 13] = [
    ("new file mode ", Field::Created),
    ("deleted file mode ", Field::Deleted),
    ("new mode ", Field::Mode),
    ("old mode ", Field::Mode),
    ("index ", Field::Mode),
    ("rename from ", Field::From),
    ("rename old ", Field::From),
    ("copy from ", Field::From),
    ("rename to ", Field::To),
    ("rename new ", Field::To),
    ("copy to ", Field::To),
    ("similarity index ", Field::Other),
    ("dissimilarity index ", Field::Other),
];

fn field(line: &str) -> Option<(Field, &str)> {
    FIELDS.into_iter().find_map(|(prefix, field)| Some((field, line.strip_prefix(prefix)?)))
}

/// Whether `line` gives a file the mode of a symbolic link.
pub fn sets_symlink_mode(line: &str) -> bool {
    matches!(field(line), Some((Field::Created | Field::Mode, value)) if value.contains("120000"))
}

/// `names` is what follows `diff --git `.
pub fn header(names: &str, lines: &mut Lines) -> Result<FileChange, Unclear> {
    let (mut created, mut deleted, mut from, mut to) = (false, false, None, None);
    while let Some((field, value)) = lines.peek().copied().and_then(field) {
        lines.next();
        match field {
            Field::Created | Field::Mode if value.split_whitespace().any(may_be_symlink) => {
                return unclear("creates or changes a symbolic link");
            }
            Field::Created => created = true,
            Field::Deleted => deleted = true,
            Field::From => from = Some(whole_name(value)?),
            Field::To => to = Some(whole_name(value)?),
            Field::Mode | Field::Other => {}
        }
    }
    let (old, new) = split(names, from.as_deref())?;
    // Git believes the rename lines, which have no prefix.
    let agrees = |name: &str, bare: Option<String>| {
        bare.is_none_or(|bare| name == bare || without_prefix(name) == bare)
    };
    if !agrees(&old, from) || !agrees(&new, to) || (created && deleted) {
        return unclear("has git headers that contradict each other");
    }
    Ok(FileChange { old: (!created).then_some(old), new: (!deleted).then_some(new) })
}

/// An `index` line also holds object names, as `a1..b2`.
fn may_be_symlink(mode: &str) -> bool {
    !mode.contains("..") && !u32::from_str_radix(mode, 8).is_ok_and(|mode| mode & 0o170000 != 0o120000)
}

fn without_prefix(name: &str) -> &str {
    name.split_once('/').map_or(name, |(_, rest)| rest)
}

fn whole_name(text: &str) -> Result<String, Unclear> {
    if text.starts_with('"') { unquote(&mut Scanner::new(text)) } else { Ok(text.to_owned()) }
}

/// Git does not quote a name for its spaces. Then the names are the same, or `from` gives the first.
fn split(names: &str, from: Option<&str>) -> Result<(String, String), Unclear> {
    if names.starts_with('"') {
        let mut text = Scanner::new(names);
        return Ok((unquote(&mut text)?, whole_name(text.rest().trim_start())?));
    }
    let prefix = names.len() - without_prefix(names).len();
    let cuts = match (names.find(" \""), from) {
        (Some(cut), _) => vec![cut],
        _ if names.matches(' ').count() == 1 => names.find(' ').into_iter().collect(),
        (None, Some(from)) => vec![prefix + from.len(), from.len()],
        (None, None) => vec![names.len() / 2],
    };
    let at_cut = |cut| {
        let (old, rest) = names.split_at_checked(cut)?;
        let new = rest.strip_prefix(' ')?;
        let guessed = from.is_none() && names.matches(' ').count() > 1 && !new.starts_with('"');
        (!guessed || without_prefix(old) == without_prefix(new)).then_some((old, new))
    };
    match cuts.into_iter().find_map(at_cut) {
        Some((old, new)) if !old.is_empty() && !new.is_empty() => Ok((old.to_owned(), whole_name(new)?)),
        _ => unclear("has a `diff --git` line whose two names cannot be told apart"),
    }
}
