//! The steps that a change adds to one file.

use std::collections::{BTreeMap, HashMap, HashSet};

use sayso_core::change::{Change, Text};

use crate::code;
use crate::files::{self, Role};
use crate::sections::{self, Sections};
use crate::sql::{self, Statement};
use crate::step::{Column, Step};

#[derive(Default)]
pub struct Added {
    pub steps: Vec<Step>,
    pub has_rollback: bool,
}

pub fn read(change: Change<'_>, path: &str, old_path: Option<&str>, role: Role) -> Added {
    let (old, new) = (old_path.and_then(|path| change.base.text(path)), change.head.text(path));
    if old.is_some() && old == new {
        return Added::default();
    }
    let Some(new) = new.filter(|_| role != Role::Foreign) else {
        let steps =
            (role != Role::Down).then(|| Step::Loss { what: "is a migration that cannot be read".into() });
        return Added { steps: steps.into_iter().collect(), has_rollback: false };
    };
    let (after, down) = statements(path, &new, role);
    let (before, old_down) = old.as_ref().map(|old| statements(path, old, role)).unwrap_or_default();
    let is_code =
        |line: &str| !line.is_empty() && !["--", "#", "/*", "*"].iter().any(|mark| line.starts_with(mark));
    let has_rollback = down != old_down && down.lines().map(str::trim).any(is_code);

    let mut steps = difference(&before, &after, role);
    // A patch shows a dump's tables in scraps. If it takes no line away, they lose nothing.
    if role == Role::Dump && !new.is_whole && old.is_some_and(|old| keeps_every_line(&old, &new)) {
        steps.retain(|step| !matches!(step, Step::Unreadable { .. }));
    }
    Added { steps, has_rollback }
}

/// A file's forward statements, and the text of its down part.
pub fn statements(path: &str, text: &Text, role: Role) -> (Vec<Statement>, String) {
    let Sections { forward, down } = match role {
        Role::Down => return (Vec::new(), text.content.clone()),
        Role::Code => sections::of_code(text),
        _ => sections::of_sql(text),
    };
    let is_migration = files::is_among_migrations(path) || files::is_numbered(path);
    let read = |text| if role == Role::Code { code::read(text, path) } else { sql::read(text, is_migration) };
    // A quote or a body that opens before a gap must not swallow the lines after it.
    (if text.is_whole { read(&forward) } else { forward.split("\n\n").flat_map(read).collect() }, down)
}

fn difference(before: &[Statement], after: &[Statement], role: Role) -> Vec<Step> {
    let mut unmatched: HashMap<&str, usize> = HashMap::new();
    for statement in before {
        *unmatched.entry(&statement.key).or_default() += 1;
    }
    let (mut old_tables, new_tables) = (created(before), created(after));
    let mut steps = Vec::new();
    if role == Role::Dump {
        let gone = old_tables.keys().filter(|table| !new_tables.contains_key(*table));
        steps.extend(gone.map(|table| Step::DropTable { table: (*table).to_owned() }));
    }
    for statement in after {
        if let Some(count) = unmatched.get_mut(statement.key.as_str()).filter(|count| **count > 0) {
            *count -= 1;
            continue;
        }
        for step in &statement.steps {
            match step {
                // An edited definition is of a table that is already there.
                Step::CreateTable { table, columns, .. } => match old_tables.remove(table.as_str()) {
                    Some(old) => steps.extend(redefine(table, old, columns)),
                    None => steps.push(step.clone()),
                },
                Step::DropTable { table }
                    if role == Role::Dump && new_tables.contains_key(table.as_str()) => {}
                Step::Insert { .. } if role == Role::Dump => {}
                _ => steps.push(step.clone()),
            }
        }
    }
    steps
}

fn created(statements: &[Statement]) -> BTreeMap<&str, &[Column]> {
    let steps = statements.iter().flat_map(|statement| &statement.steps);
    steps
        .filter_map(|step| match step {
            Step::CreateTable { table, columns, .. } => Some((table.as_str(), columns.as_slice())),
            _ => None,
        })
        .collect()
}

fn redefine(table: &str, old: &[Column], new: &[Column]) -> Vec<Step> {
    let mut old: BTreeMap<_, _> = old.iter().map(|column| (&column.name, column)).collect();
    let mut steps = Vec::new();
    for column in new {
        let (table, column) = (table.to_owned(), column.clone());
        match old.remove(&column.name) {
            None => steps.push(Step::AddColumn { table, column, is_sure: false }),
            Some(was) if was.kind != column.kind => {
                steps.push(Step::Retype { table, column, is_computed: false })
            }
            Some(_) => {}
        }
    }
    steps.extend(
        old.into_values().map(|column| Step::DropColumn { table: table.to_owned(), column: column.clone() }),
    );
    steps
}

fn keeps_every_line(old: &Text, new: &Text) -> bool {
    let bare = |line| str::trim_end_matches(line, [',', ';']);
    let kept: HashSet<_> = new.content.lines().map(bare).collect();
    old.content.lines().all(|line| line.is_empty() || kept.contains(bare(line)))
}
