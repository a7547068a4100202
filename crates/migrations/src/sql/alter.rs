//! `ALTER` and the renames.

use sqlparser::ast::{AlterColumnOperation, AlterTableOperation as Operation, DataType, Expr};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::create::{column, is_constraint};
use super::cursor::{Cursor, plain_name, string, text};
use super::{Reader, parse};
use crate::step::{Column, Step};
use crate::types::Type;

const HARMLESS: &str = "enable disable force no owner validate replica cluster reset algorithm lock comment \
    auto_increment row_format default character charset collate check nocheck rebuild order";
const VERBS: &str = "add drop alter modify change rename set convert engine";
const NOT_COLUMNS: &str = "constraint index key primary foreign check";

impl Reader {
    pub(super) fn alter(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        if !rest.eat("table") {
            let is_known = rest.is_at(
                "index view materialized sequence type domain schema database extension role \
                user policy default publication aggregate statistics system",
            );
            let is_lossy = rest.has("restart") || rest.has("attribute") && rest.has("drop alter");
            if is_lossy {
                self.steps.push(Step::Loss { what: format!("loses a value: ALTER {}", text(rest.0)) });
            }
            return is_known.then_some(());
        }
        rest.eat_phrase("if exists");
        rest.eat("only");
        let mut table = rest.name()?;
        let _ = rest.eat_phrase("with check") || rest.eat_phrase("with nocheck");
        // T-SQL gives the verb once: `ADD a int, b int` and `DROP COLUMN a, b`.
        let mut verb = Cursor(&[]);
        for item in rest.items() {
            let has_verb = item.0.len() > 1 && (item.is_at(VERBS) || item.is_at(HARMLESS));
            let tokens = [if has_verb { &[] } else { verb.0 }, item.0].concat();
            if has_verb {
                let length = if { item }.eat_phrase("drop constraint") {
                    2
                } else {
                    usize::from(item.is_at("add drop"))
                };
                verb = Cursor(item.0.get(..length)?);
            }
            if self.operation(&mut table, Cursor(&tokens)).is_none() {
                let (start, table) = (format!("ALTER TABLE {table} {}", text(item.0)), Some(table.clone()));
                self.steps.push(Step::Unreadable { start, table });
            }
        }
        (!rest.0.is_empty()).then_some(())
    }

    fn operation(&mut self, name: &mut String, whole: Cursor<'_>) -> Option<()> {
        let (mut rest, table) = (whole, name.clone());
        let verb = rest.word()?.to_lowercase();
        let is_column = rest.eat("column");
        let step = match verb.as_str() {
            "add" if !is_column && (is_constraint(rest) || rest.is_at("partition default")) => {
                return Some(());
            }
            "add" => {
                let is_sure = !rest.eat_phrase("if not exists") && !self.is_conditional;
                for item in
                    rest.group().unwrap_or(rest).items().filter(|item| is_column || !is_constraint(*item))
                {
                    self.steps.push(Step::AddColumn { table: table.clone(), column: column(item)?, is_sure });
                }
                return Some(());
            }
            // PostgreSQL's `DROP key` drops a column.
            "drop" | "alter" | "rename" if !is_column && rest.is_at(NOT_COLUMNS) && names_more(rest) => {
                return Some(());
            }
            "drop" | "truncate" | "detach" if !is_column && rest.is_at("partition") => Step::Remove {
                what: format!("removes the {} of {table}", text(rest.0).to_lowercase()),
                table,
            },
            "rename" if !is_column && (rest.eat("to as") || !rest.has("to")) => {
                *name = beside(&table, rest.name()?);
                Step::RenameTable { table, to: name.clone() }
            }
            "set" if rest.eat("schema") => {
                *name = plain_name(&format!("{}.{}", rest.word()?, table.rsplit('.').next()?));
                Step::RenameTable { table, to: name.clone() }
            }
            "convert" if !rest.has("utf8mb4") => {
                Step::Remove { what: format!("narrows the character set of {table}"), table }
            }
            "engine" => return rest.has("innodb").then_some(()),
            "convert" | "set" | "attach" | "inherit" => return Some(()),
            "drop" | "alter" | "rename" | "modify" | "change" => {
                return self.column_operation(table, whole, rest);
            }
            _ => return whole.is_at(HARMLESS).then_some(()),
        };
        self.steps.push(step);
        Some(())
    }

    /// `rest` is at the column's name.
    fn column_operation(&mut self, table: String, whole: Cursor<'_>, mut rest: Cursor<'_>) -> Option<()> {
        rest.eat_phrase("if exists");
        let mut column = Column::new(rest.word()?, None);
        let mut is_computed = rest.has("generated as") && !whole.is_at("alter")
            || rest.has("charset") && !rest.has("utf8mb4")
            || rest.has("character") && rest.has("set") && !whole.is_at("alter") && !rest.has("utf8mb4");
        match parse::whole(whole, Parser::parse_alter_table_operation) {
            Some(Operation::DropColumn { .. }) => {
                self.steps.push(Step::DropColumn { table, column });
                return Some(());
            }
            Some(Operation::RenameColumn { new_column_name, .. }) => {
                self.steps.push(Step::RenameColumn {
                    table,
                    column,
                    to: Column::new(&new_column_name.value, None),
                });
                return Some(());
            }
            Some(Operation::AlterColumn {
                op: AlterColumnOperation::SetDataType { data_type, using, .. },
                ..
            }) => {
                is_computed = using.is_some_and(|using| !is_cast(&using, &column.name, &data_type));
                column.kind = Some(Type::new(&data_type.to_string(), true));
            }
            _ if whole.is_at("alter") && rest.is_at("set drop add reset") && !rest.has("data expression") => {
                self.steps.push(Step::Touch { table, column });
                return Some(());
            }
            _ if whole.is_at("drop rename")
                || rest.has("using")
                || whole.is_at("alter") && rest.is_at("set drop type") =>
            {
                return None;
            }
            // MySQL and T-SQL state the whole column again. Of that, only the name and the type can lose data.
            _ => {
                if whole.is_at("change") {
                    let to = Column::new(rest.word()?, None);
                    let column = std::mem::replace(&mut column, to.clone());
                    self.steps.extend((column.name != to.name).then(|| Step::RenameColumn {
                        table: table.clone(),
                        column,
                        to,
                    }));
                }
                column.kind = Some(parse::data_type(rest)?);
            }
        }
        self.steps.push(Step::Retype { table, column, is_computed });
        Some(())
    }

    pub(super) fn rename(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        rest.eat("table").then_some(())?;
        for mut item in rest.items() {
            let table = item.name()?;
            item.eat("to");
            self.steps.push(Step::RenameTable { table, to: item.name()? });
        }
        Some(())
    }

    pub(super) fn sp_rename(&mut self, rest: Cursor<'_>) -> Option<()> {
        let mut names = rest.0.iter().filter_map(string).map(|name| name.replace(['[', ']'], ""));
        let (old, new) = (plain_name(&names.next()?), names.next()?);
        self.steps.push(match (names.next(), old.rsplit_once('.')) {
            (Some(kind), Some((table, column))) if kind.eq_ignore_ascii_case("column") => {
                Step::RenameColumn {
                    table: table.to_owned(),
                    column: Column::new(column, None),
                    to: Column::new(&new, None),
                }
            }
            _ => Step::RenameTable { to: beside(&old, plain_name(&new)), table: old },
        });
        Some(())
    }
}

fn names_more(mut rest: Cursor<'_>) -> bool {
    rest.next();
    matches!(rest.0.first(), Some(Token::Word(_) | Token::DoubleQuotedString(_)))
        && !rest.is_at("cascade restrict type to set drop")
}

/// A renamed table stays in its schema.
fn beside(old: &str, new: String) -> String {
    old.rsplit_once('.')
        .filter(|_| !new.contains('.'))
        .map_or_else(|| new.clone(), |(schema, _)| format!("{schema}.{new}"))
}

/// Whether `value` is just the column, cast to its new type or to text, or read in a time zone.
fn is_cast(mut value: &Expr, column: &str, new: &DataType) -> bool {
    loop {
        value = match value {
            Expr::Identifier(name) => return name.value.to_lowercase() == column,
            Expr::Cast { expr, data_type, .. } if data_type == new || *data_type == DataType::Text => expr,
            Expr::Nested(inner) | Expr::AtTimeZone { timestamp: inner, .. } => inner,
            _ => return false,
        };
    }
}
