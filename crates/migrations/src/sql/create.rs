//! `CREATE` and `DROP`.

use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, text};
use super::{Reader, parse};
use crate::step::{Column, Step};

/// These hold no data of their own.
const DEFINITIONS: &str = "index view materialized trigger function procedure proc routine policy rule aggregate \
    statistics cast operator event synonym prepare publication text";
/// Dropping one of these fails while a column uses it, unless it cascades.
const TYPES: &str = "type domain collation";

impl Reader {
    pub(super) fn create(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        let replaces = rest.eat_phrase("or replace");
        rest.eat("global local unlogged virtual foreign external");
        let is_temporary = rest.eat("temp temporary");
        let kind = rest.word()?.to_lowercase();
        let is_sure = !rest.eat_phrase("if not exists") && !self.is_conditional;
        if kind != "table" {
            let name = rest.name().filter(|_| is_sure);
            self.steps.extend(name.map(|name| Step::Create { object: format!("{kind} {name}") }));
            return Some(());
        }
        let table = rest.name()?;
        if replaces {
            self.steps.push(Step::DropTable { table: table.clone() });
        }
        let mut columns = Vec::new();
        let mut is_listed = rest.0.first() == Some(&Token::LParen);
        if is_listed {
            for item in rest.group()?.items().filter(|item| !is_constraint(*item)) {
                is_listed &= !item.is_at("like");
                columns.extend(if item.is_at("like") { None } else { Some(column(item)?) });
            }
        }
        is_listed &= !rest.has("inherits select");
        let is_temporary = is_temporary || table.starts_with('#');
        self.steps.push(Step::CreateTable {
            table: table.clone(),
            columns,
            is_listed,
            is_sure,
            is_temporary,
        });
        rest.until("as select");
        rest.eat("as");
        let query = rest.group().unwrap_or(rest);
        if query.is_at("with") && query.has("insert update delete merge") {
            self.statement(query.0);
        }
        if query.is_at("select with table") {
            self.steps.push(Step::Insert {
                table,
                columns: Vec::new(),
                rows: None,
                source: super::rows::source(query),
            });
        }
        Some(())
    }

    pub(super) fn drop(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        if rest.is_at(DEFINITIONS) || rest.is_at("temporary") || rest.is_at(TYPES) && !rest.has("cascade") {
            return Some(());
        }
        let kind = rest.word()?.to_lowercase();
        rest.eat_phrase("if exists");
        for mut item in rest.items() {
            let name = item.name()?;
            self.steps.push(match kind.as_str() {
                "table" | "tables" if name.starts_with('#') => continue,
                "table" | "tables" => Step::DropTable { table: name },
                "owned" | "foreign" => Step::Loss { what: format!("drops {kind} {name} {}", text(item.0)) },
                _ => Step::Drop { object: format!("{kind} {name}") },
            });
        }
        (!rest.0.is_empty()).then_some(())
    }
}

pub fn column(mut definition: Cursor<'_>) -> Option<Column> {
    let name = definition.word()?;
    Some(Column::new(name, parse::data_type(definition)))
}

pub fn is_constraint(mut item: Cursor<'_>) -> bool {
    if item.eat("key index exclude period") {
        // Outside MySQL, `key` and `index` are ordinary names: `key varchar(9)` is a column, `KEY k (a)` is not.
        let is_keyword = item.eat("using for");
        item.word();
        let has_columns = item
            .group()
            .is_some_and(|inside| matches!(inside.0.first(), Some(Token::Word(_))) && !inside.is_at("max"));
        return is_keyword || has_columns;
    }
    item.0.is_empty() || item.is_at("constraint primary foreign unique check fulltext spatial")
}
