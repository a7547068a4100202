//! Statements that add rows.

use sqlparser::ast::{Expr, SelectItem};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, is_any};
use super::{Reader, parse, write};
use crate::step::{Column, Source, Step};

impl Reader {
    /// The rows are counted and not parsed, since there may be thousands.
    pub(super) fn insert(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        let (mut replaces, mut skips) = (false, false);
        while rest
            .is_at("insert replace overwrite or ignore abort fail rollback low_priority delayed into table")
        {
            replaces |= rest.is_at("replace overwrite");
            skips |= rest.is_at("ignore");
            rest.next();
        }
        let table = rest.name()?;
        if rest.eat("as") {
            rest.word();
        }
        let mut columns = Vec::new();
        let mut ahead = rest;
        if let Some(list) = ahead.group().filter(|list| !list.is_at("select with")) {
            columns =
                list.items().map(|mut item| Some(Column::new(item.word()?, None))).collect::<Option<_>>()?;
            rest = ahead;
        }
        let _ = rest.eat_phrase("overriding system value") || rest.eat_phrase("overriding user value");
        let mut origin = Source::default();
        let rows = if rest.eat("values value") {
            let mut count = 0;
            while count == 0 || rest.eat_token(&Token::Comma) {
                rest.eat("row");
                rest.group()?;
                count += 1;
            }
            Some(count)
        } else if rest.eat("set") {
            columns = write::assignments(rest.until("on"))?.0;
            Some(1)
        } else if rest.eat_phrase("default values") {
            Some(1)
        } else {
            let query = rest.group().filter(|_| rest.0.is_empty()).unwrap_or(rest);
            query.is_at("select with table").then_some(())?;
            origin = source(query);
            origin.whole.take_if(|_| skips || replaces);
            let mut after_list = query;
            after_list.until("from union");
            (query.is_at("select") && after_list.0.is_empty() && !query.has("generate_series unnest"))
                .then_some(1)
        };
        let rows = rows.filter(|_| !self.is_looping);
        self.steps.push(Step::Insert { table: table.clone(), columns, rows, source: origin });

        rest.until("update");
        if rest.eat("update") || replaces {
            rest.eat("set");
            let (columns, reads) =
                if replaces { <_>::default() } else { write::assignments(rest.until("where returning"))? };
            self.steps.push(Step::Update { table, columns, reads, is_counted: rows.is_some() });
        }
        Some(())
    }

    pub(super) fn copy(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        let table = rest.name()?;
        let columns = column_list(&mut rest);
        (rest.is_at("from") && !rest.has("program")).then_some(())?;
        self.steps.push(Step::Insert { table, columns, rows: None, source: Source::default() });
        Some(())
    }

    /// Outside a block, `SELECT … INTO` makes a table.
    pub(super) fn select_into(&mut self, query: Cursor<'_>) {
        let mut rest = query;
        rest.until("into");
        if self.depth == 1 && rest.eat("into") {
            while rest.eat("temp temporary table") {}
            let Some(table) = rest.name().filter(|name| !name.starts_with('@')) else { return };
            let (columns, is_sure) = (Vec::new(), !self.is_conditional);
            self.steps.push(Step::CreateTable {
                table: table.clone(),
                columns,
                is_listed: false,
                is_sure,
                is_temporary: false,
            });
            self.steps.push(Step::Insert { table, columns: Vec::new(), rows: None, source: source(query) });
        }
    }
}

/// Passes a bracketed list of columns, if there is one.
pub fn column_list(rest: &mut Cursor<'_>) -> Vec<Column> {
    let items = rest.group().into_iter().flat_map(Cursor::items);
    items.filter_map(|mut item| Some(Column::new(item.word()?, None))).collect()
}

pub fn source(mut query: Cursor<'_>) -> Source {
    if query.eat("table") {
        return Source { star: query.name(), ..Source::default() };
    }
    let is_plain = !query.is_at("with");
    if !is_plain {
        query.until("select");
    }
    query.eat("select");
    let list = query.until("from into");
    query.until("from");
    query.eat("from");
    let table = query.name();
    let has_star = list.items().any(|item| item.0.last() == Some(&Token::Mul));
    let column = |item| match parse::whole(item, Parser::parse_select_item)? {
        SelectItem::UnnamedExpr(value) | SelectItem::ExprWithAlias { expr: value, .. } => match value {
            Expr::Identifier(name) => Some(name.value.to_lowercase()),
            Expr::CompoundIdentifier(names) => names.last().map(|name| name.value.to_lowercase()),
            _ => None,
        },
        _ => None,
    };
    // After the table, anything but an alias or an order may leave rows out.
    query.eat("as");
    if query.0.len() == 1 {
        query.word();
    }
    let takes_all = query.0.is_empty() || query.is_at("order") && !query.has("limit offset fetch on");
    let is_whole = is_plain
        && takes_all
        && !list.has("distinct top max min sum count")
        && (!has_star || list.items().count() == 1);
    Source {
        reads: names(list),
        star: table.clone().filter(|_| has_star),
        whole: table.filter(|_| is_whole).map(|table| (table, list.items().map(column).collect())),
    }
}

/// The words in some expressions that could be columns whose values are taken.
pub fn names(values: Cursor<'_>) -> Vec<String> {
    let mut names = Vec::new();
    let mut is_value = true;
    for (at, token) in values.0.iter().enumerate() {
        is_value = is_any(token, "select then else") || is_value && !is_any(token, "from where when");
        let is_tested = values
            .0
            .get(at + 1)
            .is_some_and(|next| matches!(next, Token::Period | Token::LParen) || is_any(next, "is"));
        if let (Token::Word(word), true) = (token, is_value && !is_tested) {
            names.push(word.value.clone());
        }
        is_value |= *token == Token::RParen;
    }
    names
}
