//! What is known of a database's tables, kept up step by step.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::step::{Column, Step};

#[derive(Default)]
pub struct Table {
    pub columns: BTreeMap<String, Known>,
    /// Whether `columns` has them all.
    pub is_listed: bool,
    /// Whether this change made it, so that it holds nothing that could be lost.
    pub is_new: bool,
    pub is_temporary: bool,
}

pub struct Known {
    pub column: Column,
    pub is_new: bool,
    /// Sorts the columns as `*` does.
    pub place: usize,
}

#[derive(Default)]
pub struct Tables {
    tables: HashMap<String, Table>,
    /// Schemas, sequences and the like that this change made.
    new_objects: HashSet<String>,
    /// Whether a table that is not here does not exist.
    is_listed: bool,
    columns_seen: usize,
}

impl Tables {
    pub fn into_old(mut self, is_whole: bool) -> Self {
        for table in self.tables.values_mut() {
            table.is_new = false;
            table.columns.values_mut().for_each(|known| known.is_new = false);
        }
        self.new_objects.clear();
        self.is_listed = is_whole && self.tables.values().any(|table| table.is_listed);
        self
    }

    pub fn get(&self, table: &str) -> Option<&Table> {
        self.tables.get(table)
    }

    pub fn column(&self, table: &str, column: &str) -> Option<&Known> {
        self.get(table)?.columns.get(column)
    }

    pub fn is_new(&self, table: &str) -> bool {
        self.get(table).is_some_and(|table| table.is_new)
    }

    pub fn is_new_column(&self, table: &str, column: &str) -> bool {
        self.is_new(table) || self.column(table, column).is_some_and(|known| known.is_new)
    }

    pub fn is_new_object(&self, object: &str) -> bool {
        self.new_objects.contains(object)
    }

    /// For a new table that now holds the only copy of old rows.
    pub fn make_old(&mut self, table: &str) {
        self.entry(table).is_new = false;
    }

    pub fn apply(&mut self, step: &Step) {
        match step {
            Step::CreateTable { table, columns, is_listed, is_sure, is_temporary }
                if *is_sure || self.get(table).is_none() =>
            {
                let is_new = *is_sure || *is_temporary || self.is_listed;
                self.tables.insert(
                    table.clone(),
                    Table { is_listed: *is_listed, is_new, is_temporary: *is_temporary, ..Table::default() },
                );
                columns.iter().for_each(|column| self.put(table, column, false));
            }
            Step::DropTable { table } => drop(self.tables.remove(table)),
            Step::RenameTable { table, to } => {
                let moved = self.tables.remove(table).unwrap_or_default();
                self.tables.insert(to.clone(), moved);
                // An old table may have moved into a new schema.
                if let Some((schema, _)) = to.split_once('.') {
                    self.new_objects.remove(&format!("schema {schema}"));
                    self.new_objects.remove(&format!("database {schema}"));
                }
            }
            Step::AddColumn { table, column, is_sure } => {
                let is_absent = self.entry(table).is_listed && self.column(table, &column.name).is_none();
                if *is_sure || is_absent {
                    self.put(table, column, true);
                }
            }
            Step::DropColumn { table, column } => drop(self.entry(table).columns.remove(&column.name)),
            Step::RenameColumn { table, column, to } => {
                let columns = &mut self.entry(table).columns;
                match columns.remove(&column.name) {
                    Some(mut known) => {
                        known.column = Column { kind: known.column.kind, ..to.clone() };
                        columns.insert(to.name.clone(), known);
                    }
                    None => self.put(table, to, false),
                }
            }
            Step::Retype { table, column, .. } => match self.entry(table).columns.get_mut(&column.name) {
                Some(known) => known.column.kind.clone_from(&column.kind),
                None => self.put(table, column, false),
            },
            Step::Create { object } => drop(self.new_objects.insert(object.clone())),
            Step::Unreadable { table: Some(table), .. } => *self.entry(table) = Table::default(),
            _ => {}
        }
    }

    fn entry(&mut self, table: &str) -> &mut Table {
        self.tables.entry(table.to_owned()).or_default()
    }

    fn put(&mut self, table: &str, column: &Column, is_new: bool) {
        self.columns_seen += 1;
        let known = Known { column: column.clone(), is_new, place: self.columns_seen };
        self.entry(table).columns.insert(column.name.clone(), known);
    }
}
