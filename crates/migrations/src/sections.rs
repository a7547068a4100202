//! Parts a file that holds both directions of a migration.

use sayso_core::change::Text;

/// Of goose, sql-migrate, dbmate and Play, in lower case and without spaces.
const UP: &[&str] = &["+gooseup", "+migrateup", "migrate:up", "!ups"];
/// Of the same, and of MyBatis and tern.
const DOWN: &[&str] =
    &["+goosedown", "+migratedown", "migrate:down", "!downs", "//@undo", "createabove/dropbelow"];

#[derive(Default)]
pub struct Sections {
    pub forward: String,
    pub down: String,
}

pub fn of_sql(text: &Text) -> Sections {
    let mut sections = Sections::default();
    let (mut is_down, mut is_past_up) = (false, false);
    for line in text.content.split_inclusive('\n') {
        let comment = line.trim_start().strip_prefix("--").or_else(|| line.strip_prefix("# --"));
        let words = comment.unwrap_or_default().trim_start_matches('-').to_lowercase();
        if has_marker(&words, UP) {
            (is_down, is_past_up) = (false, true);
        } else if has_marker(&words, DOWN) {
            is_down = true;
        } else if let Some(undo) = words.strip_prefix("rollback ") {
            // Liquibase keeps its way back in comments.
            sections.down.push_str(undo);
        } else {
            // A gap in a patch may hide the start of the up section.
            is_down &= text.is_whole || is_past_up || !line.trim().is_empty();
            if is_down { &mut sections.down } else { &mut sections.forward }.push_str(line);
        }
    }
    sections
}

fn has_marker(comment: &str, markers: &[&str]) -> bool {
    let mut joined = String::new();
    comment.split_whitespace().take(5).any(|word| {
        joined.push_str(word);
        markers.contains(&joined.as_str())
    })
}

/// The down part is a function, which ends where the indentation falls back to that of its first line.
pub fn of_code(text: &Text) -> Sections {
    let mut sections = Sections::default();
    let mut down_indent = None;
    for line in text.content.split_inclusive('\n') {
        let code = line.trim();
        let indent = line.len() - line.trim_start().len();
        let is_inside = |start| if code.is_empty() { text.is_whole } else { indent > start || code == "{" };
        down_indent = down_indent.filter(|start| is_inside(*start)).or(opens_down(code).then_some(indent));
        if down_indent.is_some() { &mut sections.down } else { &mut sections.forward }.push_str(line);
    }
    sections
}

fn opens_down(code: &str) -> bool {
    const BEFORE: &[&str] = &[
        "def",
        "self",
        "public",
        "async",
        "function",
        "export",
        "exports",
        "module",
        "const",
        "dir",
        "direction",
    ];
    let mut words = code.split([' ', '.', '(', ':', '=']).filter(|word| !word.is_empty());
    words.find(|word| !BEFORE.contains(word)).is_some_and(|word| matches!(word, "down" | "downgrade"))
}
