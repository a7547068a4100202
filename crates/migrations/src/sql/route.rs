//! Sends each statement to its reader, and follows blocks. A statement that is not known here is a loss.

use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, string};
use super::{Reader, Routine, lex, split};

const HARMLESS: &str = "analyze analyse begin checkpoint close cluster comment commit deallocate deny describe \
    end fetch flush get go grant listen lock notify null open optimize pragma prepare print raise raiserror \
    refresh reindex release reset return revoke rollback savepoint set show signal start throw unlock use vacuum \
    assert exit continue leave";
const CONDITIONS: &str = "if else elsif elseif case when while for foreach loop exception declare";
/// Of blocks, calls and `WITH` within each other.
const DEEPEST: usize = 5;

impl Reader {
    pub(super) fn statement(&mut self, tokens: &[Token]) {
        self.depth += 1;
        if self.depth > DEEPEST || self.route(Cursor(tokens)).is_none() {
            self.steps.push(Cursor(tokens).unreadable(None));
        }
        self.depth -= 1;
    }

    fn route(&mut self, whole: Cursor<'_>) -> Option<()> {
        if let Some(mut rest) = split::routine(whole.0) {
            rest.eat_phrase("if not exists");
            self.routines.extend(rest.name().map(|name| (name, Routine::Defined(rest.0.to_vec()))));
            return Some(());
        }
        self.is_looping |=
            whole.is_at("for foreach loop while") || whole.is_at("begin if else") && whole.has("loop while");
        let mut rest = whole;
        let verb = rest.word()?.to_lowercase();
        match verb.as_str() {
            "create" => self.create(rest),
            "drop" => self.drop(rest),
            "alter" => self.alter(rest),
            "rename" => self.rename(rest),
            "insert" | "replace" => self.insert(whole),
            "update" | "delete" | "merge" => self.write(whole),
            "truncate" => self.truncate(rest),
            "copy" => self.copy(rest),
            "with" => self.with(rest),
            "select" | "perform" => self.select(rest, self.depth == 1 || verb == "perform"),
            "call" | "exec" | "execute" => self.execute(rest),
            "do" => {
                let is_sql = !rest.has("language") || rest.has("plpgsql");
                self.block(&lex::tokens(rest.0.iter().find_map(string).filter(|_| is_sql)?));
                Some(())
            }
            // `FOR row IN DELETE … RETURNING` is cut at its verb, so only a bracket can hide a write.
            _ if whole.is_at(CONDITIONS) => {
                self.is_conditional = true;
                self.bracketed_writes(rest);
                Some(())
            }
            _ if rest.0.first() == Some(&Token::Assignment) => self.select(rest, false),
            _ => whole.is_at(HARMLESS).then_some(()),
        }
    }

    pub(super) fn block(&mut self, tokens: &[Token]) {
        let was_conditional = self.is_conditional;
        // An `EXCEPTION` at the end can forgive any `CREATE` before it.
        self.is_conditional |= Cursor(tokens).has("exception");
        let mut is_declaring = false;
        for statement in split::statements(tokens) {
            let head = Cursor(statement);
            is_declaring = !head.has("begin")
                && (head.is_at("declare")
                    || is_declaring && !head.is_at(split::VERBS) && !head.is_at("with select"));
            if !is_declaring {
                self.statement(statement);
            }
        }
        self.is_conditional = was_conditional;
    }

    fn with(&mut self, mut rest: Cursor<'_>) -> Option<()> {
        self.bracketed_writes(rest.until("select insert update delete merge"));
        self.route(rest)
    }

    fn bracketed_writes(&mut self, mut rest: Cursor<'_>) {
        while !rest.0.is_empty() {
            if rest.0.first() != Some(&Token::LParen) {
                rest.next();
                continue;
            }
            match rest.group() {
                Some(inside) if inside.is_at("insert update delete merge with") => self.statement(inside.0),
                Some(_) => {}
                None => return self.steps.push(rest.unreadable(None)),
            }
        }
    }
}
