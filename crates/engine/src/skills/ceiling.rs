//! A skill's rows as a ceiling.

use sayso_core::policy::{Actor, Conditions, Origin, Row, SKILL_ANCHOR, Sheet, SkillMark, UNDECLARED};
use sayso_core::text::printable;
use sayso_core::{Decision, Op, Places, wildcard};

use super::{Skill, Standing};
use crate::{EngineError, layers};

/// The default profile's rows that any running program needs.
const NEEDED_IN_PASSING: [&str; 3] = ["system", "toolchains", "temporary"];

fn allowing(id: &str, patterns: impl IntoIterator<Item = (Op, impl Into<String>)>) -> Row {
    let patterns = patterns.into_iter().map(|(op, pattern)| (op, pattern.into())).collect();
    Row { id: id.to_owned(), decision: Decision::Allow, patterns, ..Row::default() }
}

impl Skill {
    /// The rows that it has while it keeps a standing with rows.
    pub fn rows(&self) -> Vec<Row> {
        if self.attached.all {
            return vec![allowing("all", Op::ALL.map(|op| (op, if op.is_path() { "/" } else { "*" })))];
        }
        let mut rows = match &self.policy {
            Some(sheet) if sheet.origin == Origin::Pbp => declared_by_pbp(sheet),
            Some(sheet) => sheet.rows.clone(),
            None => narrowest(),
        };
        let attached = Row::allowing("attached", &self.attached.rows);
        rows.extend((!attached.patterns.is_empty()).then_some(attached));
        rows
    }

    pub(crate) fn ceiling(&self, places: &Places) -> Result<Sheet, EngineError> {
        let (has_rows, advice) = (self.standing.has_rows(), self.advice(places));
        let policy = self.policy.as_ref().filter(|_| has_rows && !self.attached.all);
        let mut rows = if has_rows { self.rows() } else { narrowest() };
        rows.iter_mut().for_each(|row| row.id = format!("{}:{}", self.name, row.id));
        let lists_programs =
            |row: &Row| row.decision == Decision::Allow && row.patterns.iter().any(|(op, _)| *op == Op::Run);
        if !rows.iter().any(lists_programs) && policy.is_none_or(|sheet| sheet.origin != Origin::Pbp) {
            rows.push(allowing("programs", [(Op::Run, "*")]));
        }
        if !(has_rows && self.attached.all) {
            rows.extend(layers::every_skill()?.rows);
            rows.extend(
                layers::profile("")?
                    .into_iter()
                    .flat_map(|sheet| sheet.rows)
                    .filter_map(|row| from_profile(row, &advice)),
            );
        }
        rows.iter_mut().for_each(|row| anchor(row, self.folder.as_deref()));
        let fault = self.fault.as_deref().filter(|_| !has_rows).map(|fault| printable(fault, 500));
        Ok(Sheet {
            name: self.name.clone(),
            rows,
            limits: policy.map(|sheet| sheet.limits).unwrap_or_default(),
            skill: Some(SkillMark {
                name: self.name.clone(),
                folder: self.folder.clone(),
                hash: self.hash.clone(),
                fault,
                advice,
            }),
            ..Sheet::default()
        })
    }

    /// The command with which a person accepts it.
    pub fn accept_line(&self, places: &Places) -> String {
        let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
        let folder = self.folder.as_deref().unwrap_or("FOLDER");
        let from_home =
            sayso_core::path::relative(folder, &places.home).map(|inside| format!("~/{}", quoted(inside)));
        format!("sayso skill accept {}", from_home.unwrap_or_else(|| quoted(folder)))
    }

    fn advice(&self, places: &Places) -> String {
        let (name, accept) = (&self.name, self.accept_line(places));
        let only = "so it may only read the workspace and its own folder";
        match self.standing {
            Standing::Declared | Standing::Accepted => format!(
                "While the skill {name} is in force, only what it declares is allowed. Do without it, or tell the user: `{accept} --allow 'write out/'` gives it such a row. A secret must be named in it."
            ),
            Standing::NoPolicy => format!(
                "The skill {name} has no policy, {only}. Tell the user to run `{accept}`, which drafts one for them to review."
            ),
            Standing::Changed if self.has_byte_code => format!(
                "The skill {name} has changed since it was first seen or accepted, {only}. Python may only have left its __pycache__ there: tell the user to remove that, or else to look at the skill and run `{accept}`."
            ),
            Standing::Changed => format!(
                "The skill {name} has changed since it was first seen or accepted, {only}. Tell the user to look at it with `sayso skill inspect`; `{accept}` accepts it as it is now."
            ),
            Standing::Faulty if self.hash.is_some() => format!(
                "The skill {name} is faulty, {only}. Tell the user to mend it, or to give it rows with `{accept}`."
            ),
            Standing::Faulty => format!("The skill {name} is faulty, {only}. Tell the user to mend it."),
            Standing::Unknown => format!(
                "Sayso knows no folder for the skill {name} with that hash, so it may only read the workspace."
            ),
        }
    }
}

fn narrowest() -> Vec<Row> {
    vec![allowing("default", [(Op::Read, ".")])]
}

/// A PBP policy speaks of paths and ports alone, so the session's answers for acts.
fn declared_by_pbp(sheet: &Sheet) -> Vec<Row> {
    let opening = sheet.rows.iter().filter(|row| row.decision != Decision::Deny);
    let declared = opening.map(|row| allowing(&row.id, row.patterns.clone()));
    declared.chain([allowing("acts", [(Op::Act, "*")])]).collect()
}

/// What the profile guards, a skill must name. What programs need in passing, it need not.
fn from_profile(row: Row, advice: &str) -> Option<Row> {
    if row.guard && row.decision == Decision::Ask {
        return Some(Row {
            id: UNDECLARED.to_owned(),
            decision: Decision::Deny,
            because: Some(advice.to_owned()),
            ..row
        });
    }
    // A home folder or a workspace can lie inside one of these.
    let except = ["$WORKSPACE"]
        .into_iter()
        .chain((row.id != "toolchains").then_some("~"))
        .map(str::to_owned)
        .collect();
    let conditions = Conditions { by: Some(Actor::Code), ..Conditions::default() };
    NEEDED_IN_PASSING.contains(&row.id.as_str()).then_some(Row { except, conditions, ..row })
}

/// Spells out `$SKILL`.
fn anchor(row: &mut Row, folder: Option<&str>) {
    let spell = |pattern: &mut String| match (pattern.strip_prefix(SKILL_ANCHOR), folder) {
        (Some(rest), Some(folder)) => {
            *pattern = wildcard::escape(folder) + rest;
            true
        }
        (anchored, _) => anchored.is_none(),
    };
    row.patterns.retain_mut(|(_, pattern)| spell(pattern));
    row.except.retain_mut(spell);
}
