//! Words each refusal in one line, and puts it in the ledger.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use sayso_core::policy::UNDECLARED;
use sayso_core::text::printable;
use sayso_ledger::mask;
use serde_json::json;

use super::permit::Stop;
use crate::Engine;
use crate::skills::Conduct;

/// A command that is refused a whole tree must not bury its own output.
const MAX_LINES: usize = 20;
const MAX_RECORDED: usize = 100;
const MAX_HELD_BACK: usize = 3;

pub const UNCONFINED: &str = "The user can let the command run without confinement: `sayso run --unconfined -- 'COMMAND'` asks them, and `unconfined = [\"COMMAND\"]` in the policy always does.";

pub struct Refusal {
    /// Follows "refused to".
    pub what: String,
    pub row: Option<String>,
    pub needs: Option<String>,
    pub advice: String,
    /// Programs try this by habit and do without, so it is told only if the command fails.
    pub is_routine: bool,
    pub skill: Option<Box<Conduct>>,
}

impl Refusal {
    pub fn by_row(what: String, stop: Stop) -> Self {
        if let Some((skill, row)) = stop.skill.as_deref() {
            let is_barred = stop.is_guard || stop.row != UNDECLARED;
            let mut conduct = Conduct { outside: true, ..Conduct::inside(skill) };
            (if is_barred { &mut conduct.left_out } else { &mut conduct.wanted })
                .extend(row.as_deref().map(|row| mask(row).into_owned()));
            let lacking = row.as_ref().map(|row| format!(" It lacks the row: {row}."));
            let advice = format!(
                "The skill {} never declared that.{} {}",
                skill.name,
                lacking.unwrap_or_default(),
                skill.advice
            );
            return Self {
                row: Some(stop.row),
                skill: Some(conduct.into()),
                ..Self::plain(what, advice, None)
            };
        }
        let is_own = stop.row == "sayso-state";
        let advice = match &stop.needs {
            _ if is_own => "Sayso's own files are a person's, and no row opens them to a command.".to_owned(),
            Some(needs) if stop.is_firm => {
                format!("The user would have to change that row, or outrank it with: {needs}")
            }
            Some(needs) => format!("The user can allow it with the row: {needs}"),
            None => "Do without it, or ask the user to change that row.".to_owned(),
        };
        Self { row: Some(stop.row), ..Self::plain(what, advice, stop.needs.filter(|_| !is_own)) }
    }

    pub fn plain(what: String, advice: String, needs: Option<String>) -> Self {
        Self { what, row: None, needs, advice, is_routine: false, skill: None }
    }

    /// What the rows allow or do not speak of, but confinement cannot give.
    pub fn by_confinement(what: String, why: &str) -> Self {
        Self::plain(what, format!("{why} {UNCONFINED}"), None)
    }

    /// A row that ends in a slash has its folder made before the command starts.
    pub fn for_folder(mut self, shown: &str) -> Self {
        if let Some(needs) =
            self.needs.as_mut().filter(|needs| needs.ends_with(shown) && self.advice.ends_with(shown))
        {
            needs.push('/');
            self.advice.push('/');
        }
        self
    }

    /// Offers a runner's row for a secret, which the plain row would open to the agent too.
    pub fn for_runners(mut self) -> Self {
        if let Some(needs) = &self.needs {
            self.advice = format!(
                "The user can open it to project runners only, with {}, or to the agent too, with the row: {needs}",
                sayso_core::needs::line_for_runners(needs)
            );
        }
        self
    }

    pub fn routine(self, is_routine: bool) -> Self {
        Self { is_routine, ..self }
    }

    pub fn line(&self) -> String {
        let row = self.row.as_ref().map(|row| format!(", by the row `{row}`")).unwrap_or_default();
        format!(
            "sayso: {}",
            printable(&mask(&format!("refused to {}{row}. {}", self.what, self.advice)), 1000)
        )
    }
}

pub struct Refusals<'a> {
    engine: &'a Engine,
    verdict: &'a str,
    cwd: &'a str,
    told: Mutex<Told>,
}

#[derive(Default)]
struct Told {
    seen: HashSet<String>,
    lines: usize,
    held_back: Vec<String>,
}

/// With no standard error, the ledger and the exit code are what is left.
pub fn say(line: &str) {
    io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

impl<'a> Refusals<'a> {
    pub fn new(engine: &'a Engine, verdict: &'a str, cwd: &'a str) -> Self {
        Self { engine, verdict, cwd, told: Mutex::default() }
    }

    /// Gives the line to print now, if it is new and not routine.
    pub fn record(&self, refusal: &Refusal) -> Option<String> {
        let (line, mut told) = (refusal.line(), self.told.lock().unwrap_or_else(PoisonError::into_inner));
        if told.seen.len() >= MAX_RECORDED + MAX_LINES
            || (refusal.is_routine && told.seen.len() >= MAX_RECORDED)
            || !told.seen.insert(line.clone())
        {
            return None;
        }
        let needs = refusal.needs.as_deref().map(mask);
        let mut body = json!({ "id": self.verdict, "cwd": mask(self.cwd), "refused": mask(&refusal.what), "row": refusal.row, "needs": needs, "routine": refusal.is_routine });
        if let Some((fields, skill)) =
            body.as_object_mut().zip(refusal.skill.as_ref()).filter(|_| !refusal.is_routine)
        {
            fields.insert("skills".to_owned(), json!([skill]));
        }
        let unrecorded = self
            .engine
            .note("refusal", &body)
            .err()
            .map(|error| format!(" (This is not in the ledger: {error})"));
        if refusal.is_routine {
            told.held_back.push(line);
            return None;
        }
        told.lines += 1;
        match told.lines {
            ..MAX_LINES => Some(line + &unrecorded.unwrap_or_default()),
            MAX_LINES => Some(format!("{line} Further refusals are only in `sayso log`.")),
            _ => None,
        }
    }

    /// The routine refusals, for a command that failed with no other to explain it.
    pub fn held_back(&self) -> Vec<String> {
        let told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        told.held_back
            .iter()
            .rev()
            .take(if told.lines == 0 { MAX_HELD_BACK } else { 0 })
            .map(|line| line.replacen("sayso: ", "sayso: in case it is why this failed, ", 1))
            .collect()
    }
}
