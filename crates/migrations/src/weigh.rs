//! Turns steps into findings.

mod rebuild;

use std::collections::HashSet;

use sayso_core::change::Finding;
use sayso_core::text::printable;

use crate::step::{Column, Step};
use crate::tables::Tables;
use crate::{Records, Schema, personal};
use rebuild::Copies;

struct Scales<'a> {
    path: &'a str,
    tables: Tables,
    copies: Copies<'a>,
    /// Tables whose every column has been looked at, so that a thousand inserts cost one look.
    swept: HashSet<(&'a str, &'static str, &'a str)>,
    more_personal: &'a [String],
    schema: &'a mut Schema,
}

pub fn all(steps: &[(&str, Step)], tables: Tables, more_personal: &[String], schema: &mut Schema) {
    let mut scales =
        Scales { path: "", tables, copies: <_>::default(), swept: <_>::default(), more_personal, schema };
    for (path, step) in steps {
        scales.path = path;
        scales.weigh_personal(step);
        scales.weigh_loss(step);
        scales.copies.note(step, &scales.tables);
        scales.tables.apply(step);
    }
}

impl<'a> Scales<'a> {
    fn weigh_loss(&mut self, step: &Step) {
        match step {
            Step::DropTable { table } if !self.tables.is_new(table) => {
                match self.copies.heir(table, &self.tables) {
                    Ok(heir) => {
                        self.tables.make_old(heir);
                        self.uncounted(&format!("rebuilds the table {table}"));
                    }
                    Err(shortfall) => self.lose(&format!("drops the table {table}{shortfall}")),
                }
            }
            Step::DropColumn { table, column } if !self.tables.is_new_column(table, &column.name) => {
                self.lose(&format!("drops the column {table}.{}", column.spelled));
            }
            Step::Retype { table, column, is_computed }
                if !self.tables.is_new_column(table, &column.name) =>
            {
                self.retype(table, column, *is_computed);
            }
            Step::Insert { rows: Some(rows), .. } => {
                if let Records::Exactly(count) = &mut self.schema.records {
                    *count = count.saturating_add(*rows);
                }
            }
            Step::Insert { table, .. } if !self.tables.is_new(table) => {
                self.uncounted(&format!("copies rows into {table}"));
            }
            Step::Update { table, columns, is_counted, .. } if !self.tables.is_new(table) => {
                let old = columns.iter().filter(|column| !self.tables.is_new_column(table, &column.name));
                let mut whats: Vec<_> =
                    old.map(|column| format!("overwrites {table}.{}", column.spelled)).collect();
                whats.extend(columns.is_empty().then(|| format!("replaces rows of {table}")));
                self.schema.losses.extend(whats.iter().map(|what| finding(self.path, what)));
                if !is_counted {
                    self.uncounted(&format!("updates rows of {table}"));
                }
            }
            Step::Remove { table, what } if !self.tables.is_new(table) => self.lose(what),
            Step::Drop { object } if !self.tables.is_new_object(object) => {
                self.lose(&format!("drops the {object}"))
            }
            Step::Loss { what } => self.lose(what),
            Step::Unreadable { start, .. } => {
                self.lose(&format!("has a statement that cannot be read: {start}"))
            }
            _ => {}
        }
    }

    fn retype(&mut self, table: &str, column: &Column, is_computed: bool) {
        let name = format!("{table}.{}", column.spelled);
        let old = self.tables.column(table, &column.name).and_then(|known| known.column.kind.as_ref());
        match (old, column.kind.as_ref().filter(|_| !is_computed)) {
            (_, None) => self.lose(&format!("rewrites the values of {name}")),
            (Some(old), Some(new)) if !new.holds(old) => {
                self.lose(&format!("narrows {name} from {old} to {new}"))
            }
            (Some(old), Some(new)) if new.is_stored_like(old) => {}
            (None, Some(new)) if !new.holds_anything() => {
                self.lose(&format!("changes {name} to {new} from a type that is not known"));
            }
            _ => self.uncounted(&format!("changes the type of {name}")),
        }
    }

    fn weigh_personal(&mut self, step: &'a Step) {
        match step {
            Step::CreateTable { table, columns, .. } => self.check("adds", table, columns),
            Step::AddColumn { table, column, .. } => self.check("adds", table, [column]),
            Step::DropTable { table } => self.sweep("drops", table),
            Step::DropColumn { table, column } => self.check("drops", table, [column]),
            Step::RenameColumn { table, column, to } => self.check("renames", table, [column, to]),
            Step::Retype { table, column, .. } | Step::Touch { table, column } => {
                self.check("changes", table, [column])
            }
            Step::Insert { table, columns, source, .. } => {
                self.check("writes", table, columns);
                if columns.is_empty() {
                    self.sweep("writes", table);
                }
                self.copied(&source.reads);
                source.star.iter().for_each(|from| self.sweep("copies", from));
            }
            Step::Update { table, columns, reads, .. } => {
                self.check("writes", table, columns);
                self.copied(reads);
            }
            _ => {}
        }
    }

    fn copied(&mut self, names: &[String]) {
        names.iter().for_each(|name| self.check("copies", "", [&Column::new(name, None)]));
    }

    fn sweep(&mut self, verb: &'static str, table: &'a str) {
        if let Some(known) = self.tables.get(table).filter(|_| self.swept.insert((self.path, verb, table))) {
            let columns: Vec<_> = known.columns.values().map(|known| known.column.clone()).collect();
            self.check(verb, table, &columns);
        }
    }

    fn check<'c>(&mut self, verb: &str, table: &str, columns: impl IntoIterator<Item = &'c Column>) {
        for column in columns {
            let known = self.tables.column(table, &column.name).and_then(|known| known.column.kind.as_ref());
            if personal::is_personal(
                table,
                &column.spelled,
                column.kind.as_ref().or(known),
                self.more_personal,
            ) {
                let dot = if table.is_empty() { "" } else { "." };
                let what = format!("{verb} the column {table}{dot}{}", column.spelled);
                self.schema.personal.push(finding(self.path, &what));
            }
        }
    }

    fn lose(&mut self, what: &str) {
        self.schema.losses.push(finding(self.path, what));
        self.uncounted(what);
    }

    fn uncounted(&mut self, what: &str) {
        if matches!(self.schema.records, Records::Exactly(_)) {
            self.schema.records = Records::Unknown(finding(self.path, what));
        }
    }
}

fn finding(path: &str, what: &str) -> Finding {
    Finding { path: path.to_owned(), what: printable(what, 200) }
}
