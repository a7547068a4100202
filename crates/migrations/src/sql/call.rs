//! Calls and dynamic SQL. What runs is read if the file spells it out, and is a loss if it does not.

use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, is_any, string, text};
use super::{Reader, Routine, lex, template};
use crate::personal;
use crate::step::Step;

/// Functions that lose nothing, and the keywords that a bracket may follow.
const PURE: &str = "setval nextval currval set_config current_setting pg_get_serial_sequence pg_advisory_lock \
    pg_advisory_xact_lock pg_advisory_unlock pg_notify pg_sleep create_hypertable diesel_manage_updated_at \
    addgeometrycolumn coalesce nullif count max \
    min sum avg now lower upper concat format replace cast length array_agg string_agg row_number database version \
    to_regclass greatest least if select from join on where and or not in exists any all as over using values filter";
const DESTRUCTIVE: &[&str] = &["drop", "delete", "truncate", "purge", "remove", "exec", "execute", "unlink"];

impl Reader {
    /// A migration that throws a result away (`is_unused`) selects for the sake of the functions that it calls.
    pub(super) fn select(&mut self, rest: Cursor<'_>, is_unused: bool) -> Option<()> {
        for (at, pair) in rest.0.windows(2).enumerate() {
            let [token @ Token::Word(word), Token::LParen] = pair else { continue };
            let qualified = at.checked_sub(2).and_then(|at| Cursor(rest.0.get(at..at + 3)?).name());
            let name =
                qualified.filter(|name| name.contains('.')).unwrap_or_else(|| word.value.to_lowercase());
            let is_suspect = self.is_migration && is_unused && !is_any(token, PURE)
                || personal::words(&name).iter().any(|word| DESTRUCTIVE.contains(&word.as_str()));
            if is_suspect || self.routines.contains_key(&name) {
                self.call(&name);
            }
        }
        self.select_into(rest);
        Some(())
    }

    pub(super) fn execute(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        rest.eat("immediate sp_executesql");
        let mut argument = rest;
        if let Some(inside) = rest.group().filter(|_| rest.0.is_empty() || rest.is_at("end else")) {
            argument = inside;
        }
        if let Some(sql) = argument.0.first().and_then(string).filter(|_| argument.0.len() == 1) {
            self.block(&lex::tokens(sql));
        } else if argument.eat("sp_rename") {
            self.sp_rename(argument)?;
        } else if !argument.is_at("sp_addextendedproperty sp_updateextendedproperty sp_refreshview") {
            let is_named = matches!(argument.0.first(), Some(Token::Word(_))) && !argument.is_at(PURE);
            match argument.name().filter(|_| is_named) {
                Some(name) => self.call_with(&name, argument),
                None => {
                    self.steps.push(Step::Loss { what: "runs dynamic SQL, which could hide a drop".into() })
                }
            }
        }
        Some(())
    }

    fn call_with(&mut self, name: &str, mut rest: Cursor<'_>) {
        let filled = match (self.routines.get(name), rest.group()) {
            (Some(Routine::Defined(definition)), Some(arguments)) if self.filled < template::MOST_BYTES => {
                self.filled += definition.iter().filter_map(string).map(str::len).sum::<usize>();
                template::filled(Cursor(definition), arguments)
            }
            _ => None,
        };
        let Some(sql) = filled else { return self.call(name) };
        self.filled += sql.len();
        self.called += &sql;
        self.block(&lex::tokens(&sql));
    }

    fn call(&mut self, name: &str) {
        let definition = match self.routines.remove(name) {
            Some(Routine::Defined(definition)) => definition,
            Some(idle @ Routine::Called { has_steps: false }) => {
                return drop(self.routines.insert(name.to_owned(), idle));
            }
            _ => {
                return self.steps.push(Step::Loss { what: format!("runs {name}, which could hide a drop") });
            }
        };
        self.called += &text(&definition);
        let count = self.steps.len();
        let mut body = Cursor(&definition);
        body.until("as begin insert update delete drop truncate call");
        body.eat("as");
        match body.0.first().and_then(string) {
            Some(sql) => self.block(&lex::tokens(sql)),
            None => self.block(body.0),
        }
        self.routines.insert(name.to_owned(), Routine::Called { has_steps: self.steps.len() > count });
    }
}
