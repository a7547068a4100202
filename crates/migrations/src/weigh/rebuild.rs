//! SQLite alters a table by copying it and dropping the first. That loses nothing if the copy has it all.

use std::collections::HashMap;

use crate::step::{Column, Step};
use crate::tables::{Table, Tables};

struct Copy<'a> {
    to: &'a str,
    into: &'a [Column],
    /// `None` for `*`.
    from: Option<&'a [Option<String>]>,
}

#[derive(Default)]
pub struct Copies<'a> {
    by_source: HashMap<&'a str, Copy<'a>>,
    /// The source of each new table whose rows are still as they were copied.
    sources: HashMap<&'a str, &'a str>,
}

impl<'a> Copies<'a> {
    pub fn note(&mut self, step: &'a Step, tables: &Tables) {
        match step {
            Step::Insert { table, columns, source, .. } if tables.is_new(table) => {
                if let Some((from, items)) = &source.whole {
                    let items = source.star.is_none().then_some(items.as_slice());
                    self.by_source.insert(from, Copy { to: table, into: columns, from: items });
                    self.sources.insert(table, from);
                }
            }
            Step::RenameTable { table, to } => {
                if let Some(copy) = self.by_source.remove(table.as_str()) {
                    if self.sources.get(copy.to) == Some(&table.as_str()) {
                        self.sources.insert(copy.to, to);
                    }
                    self.by_source.insert(to, copy);
                }
                if let Some(from) = self.sources.remove(table.as_str()) {
                    self.by_source.entry(from).and_modify(|copy| copy.to = to);
                    self.sources.insert(to, from);
                }
            }
            Step::DropTable { table }
            | Step::Remove { table, .. }
            | Step::Update { table, .. }
            | Step::DropColumn { table, .. }
            | Step::RenameColumn { table, .. } => drop(self.sources.remove(table.as_str())),
            _ => {}
        }
    }

    /// The table that has all of `table`'s data, or else words on what its copy lacks.
    pub fn heir(&mut self, table: &str, tables: &Tables) -> Result<&'a str, Shortfall> {
        let copy = self.by_source.remove(table).filter(|copy| self.sources.get(copy.to) == Some(&table));
        let (Some(copy), Some(old)) = (copy, tables.get(table).filter(|old| old.is_listed)) else {
            return Err(Shortfall(None));
        };
        let new = tables.get(copy.to).filter(|new| !new.is_temporary).ok_or(Shortfall(None))?;
        let from =
            copy.from.map_or_else(|| in_order(old), |items| items.iter().map(Option::as_ref).collect());
        let into = match copy.into {
            [] => in_order(new),
            columns => columns.iter().map(|column| Some(&column.name)).collect(),
        };
        let targets: HashMap<_, _> =
            from.into_iter().zip(into).filter_map(|(from, into)| from.zip(into)).collect();
        for (name, known) in old.columns.iter().filter(|(_, known)| !known.is_new) {
            let target = targets.get(name).and_then(|target| new.columns.get(*target));
            let is_kept = target.is_some_and(|target| match (&known.column.kind, &target.column.kind) {
                (Some(old), Some(new)) => new.holds(old),
                (None, Some(new)) => new.holds_anything(),
                (_, None) => true,
            });
            if !is_kept {
                return Err(Shortfall(Some(known.column.spelled.clone())));
            }
        }
        Ok(copy.to)
    }
}

/// The column that a copy leaves out or narrows, if there is a copy.
pub struct Shortfall(Option<String>);

impl std::fmt::Display for Shortfall {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.as_ref().map_or(Ok(()), |column| write!(out, ", whose copy does not keep {column} as it is"))
    }
}

fn in_order(table: &Table) -> Vec<Option<&String>> {
    let mut columns: Vec<_> = table.columns.iter().collect();
    columns.sort_by_key(|(_, known)| known.place);
    columns.into_iter().map(|(name, _)| Some(name)).collect()
}
