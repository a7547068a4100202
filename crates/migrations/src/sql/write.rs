//! Statements that change or remove rows.

use sqlparser::ast::{FromTable, Statement, TableFactor};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, is_any, outside};
use super::{Reader, parse, rows};
use crate::step::{Column, Source, Step};

impl Reader {
    pub(super) fn write(&mut self, whole: Cursor<'_>) -> Option<()> {
        let mut rest = whole;
        // The target is all that the parser is asked for: no condition makes a write safe.
        if whole.is_at("merge") {
            rest.next();
            rest.eat("into");
            return self.merge(rest.name()?, rest);
        }
        let head = rest.until("set where");
        let tail =
            [Token::make_keyword("SET"), Token::make_word("a", None), Token::Eq, Token::make_keyword("NULL")];
        let mut tokens = [head.0, if whole.is_at("update") { &tail } else { &[] }].concat();
        tokens.retain(|token| !is_any(token, "only"));
        if whole.is_at("delete") && !head.has("from") {
            tokens.insert(1, Token::make_keyword("FROM"));
        }
        match parse::whole(Cursor(&tokens), Parser::parse_statement)? {
            Statement::Update(update) => {
                let (table, alias) = target(&update.table.relation)?;
                rest.eat("set").then_some(())?;
                for item in rest.until("from where returning output order limit").items() {
                    let (columns, reads) = assignments(item)?;
                    // After a join, MySQL may set a column of either table.
                    let owner = { item }.name().and_then(|name| Some(name.rsplit_once('.')?.0.to_owned()));
                    let table = match owner {
                        Some(owner) if owner != alias => owner,
                        _ => table.clone(),
                    };
                    self.steps.push(Step::Update { table, columns, reads, is_counted: false });
                }
            }
            Statement::Delete(delete) => {
                let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
                let factors = from.iter().flat_map(|from| {
                    let joined = from.joins.iter().map(|join| &join.relation);
                    std::iter::once(&from.relation).chain(joined)
                });
                let named: Vec<_> = delete.tables.iter().map(parse::name).collect();
                let is_emptied = |(table, alias): &(String, String)| {
                    named.is_empty() || named.contains(alias) || named.contains(table)
                };
                let tables: Vec<_> = factors.filter_map(target).filter(is_emptied).collect();
                tables.first()?;
                for (table, _) in tables {
                    self.steps.push(Step::Remove { what: format!("deletes rows from {table}"), table });
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn merge(&mut self, table: String, mut rest: Cursor<'_>) -> Option<()> {
        rest.has("matched").then_some(())?;
        loop {
            rest.until("update delete insert");
            let table = table.clone();
            self.steps.push(if rest.eat_phrase("update set") {
                let (columns, reads) = assignments(rest.until("when output returning"))?;
                Step::Update { table, columns, reads, is_counted: false }
            } else if rest.eat("delete") {
                Step::Remove { what: format!("deletes rows from {table}"), table }
            } else if rest.eat("insert") {
                let columns = rows::column_list(&mut rest);
                Step::Insert { table, columns, rows: None, source: Source::default() }
            } else {
                return rest.0.is_empty().then_some(());
            });
        }
    }

    pub(super) fn truncate(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        rest.eat("table");
        for mut item in rest.items() {
            item.eat("only");
            let table = item.name()?;
            let what = format!("empties the table {table}");
            // A cascade reaches old tables that refer to a new one.
            self.steps.push(if rest.0.last().is_some_and(|last| is_any(last, "cascade")) {
                Step::Loss { what }
            } else {
                Step::Remove { table, what }
            });
        }
        (!rest.0.is_empty()).then_some(())
    }
}

/// A table, and the name that the statement knows it by.
fn target(factor: &TableFactor) -> Option<(String, String)> {
    let TableFactor::Table { name, alias, .. } = factor else { return None };
    let table = parse::name(name);
    let alias = alias.as_ref().map_or_else(|| table.clone(), |alias| alias.name.value.to_lowercase());
    Some((table, alias))
}

/// The columns that `a = …, (b, c) = …` sets, and those that it reads.
pub fn assignments(list: Cursor<'_>) -> Option<(Vec<Column>, Vec<String>)> {
    let (mut columns, mut reads) = (Vec::new(), Vec::new());
    for item in list.items() {
        let (at, _) = outside(item.0).find(|(_, token)| **token == Token::Eq)?;
        let (left, value) = item.0.split_at_checked(at)?;
        let mut left = Cursor(left);
        for mut name in left.group().unwrap_or(left).items() {
            let mut column = name.word()?;
            while name.eat_token(&Token::Period) {
                column = name.word()?;
            }
            columns.push(Column::new(column, None));
        }
        reads.extend(rows::names(Cursor(value)));
    }
    (!columns.is_empty()).then_some((columns, reads))
}
