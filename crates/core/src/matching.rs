//! Which rows cover an effect, and how they rank.

use crate::effect::{Effect, Op};
use crate::judge::Judge;
use crate::policy::{Origin, Row, Sheet, Specificity, Standing, Subject, fixed_paths};
use crate::verdict::Decision;
use crate::wildcard;

pub struct Match<'a> {
    pub row: &'a Row,
    pattern: &'a str,
    pub origin: Origin,
    /// The total order: specificity, conditions, the later sheet, the stricter answer.
    pub rank: (Specificity, usize, usize, Decision),
    pub standing: Option<Standing>,
}

impl Match<'_> {
    /// An allow holds within its limits and asks beyond them. An ask or a deny holds beyond them alone.
    pub fn decision(&self) -> Option<Decision> {
        match (self.standing, self.row.decision) {
            (None, decision) | (Some(Standing::Within), decision @ Decision::Allow) => Some(decision),
            (Some(Standing::Within), _) => None,
            (Some(Standing::SizeUnknown), _) => Some(Decision::Ask),
            (Some(Standing::Beyond), decision) => Some(decision.max(Decision::Ask)),
        }
    }

    /// Such a row must not hide a deny beneath it.
    pub fn is_spent_allow(&self) -> bool {
        self.row.decision == Decision::Allow && self.standing == Some(Standing::Beyond)
    }

    pub fn limit_in_words(&self) -> Option<&'static str> {
        match self.standing? {
            Standing::Within => None,
            Standing::SizeUnknown => Some("The row limits the file's size, which is not known beforehand."),
            Standing::Beyond if self.row.conditions.is_append_only() => {
                Some("The row lets it only be added to.")
            }
            Standing::Beyond => Some("It is past the row's limit."),
        }
    }
}

impl<'a> Judge<'a> {
    pub(crate) fn matches(
        &self,
        sheets: &'a [Sheet],
        effect: &Effect,
        op: Op,
        target: &str,
    ) -> Vec<Match<'a>> {
        let mut matches = Vec::new();
        for (position, sheet) in sheets.iter().enumerate() {
            for row in &sheet.rows {
                let any_case = row.guard || (cfg!(target_os = "macos") && row.decision != Decision::Allow);
                let subject = Subject {
                    op,
                    target,
                    port: effect.port,
                    program: effect.other_path.as_deref(),
                    typed: &effect.typed,
                    stops: row.decision != Decision::Allow,
                    any_case,
                };
                // A row that allows deleting a path also allows the change to its folder.
                let lends = op == Op::Write && effect.op == Op::Delete && row.decision == Decision::Allow;
                for (_, pattern) in
                    row.patterns.iter().filter(|(own, _)| *own == op || (lends && *own == Op::Delete))
                {
                    let Some(specificity) = subject.matched_by(pattern, self.places) else { continue };
                    let excepted =
                        row.except.iter().any(|except| subject.matched_by(except, self.places).is_some());
                    if !excepted && row.applies_to(effect, self.branch) {
                        let rank = (specificity, row.conditions.count(), position, row.decision);
                        let uses = || self.policy.uses.get(&row.id).copied().unwrap_or(0);
                        let standing = row.conditions.standing(effect, uses);
                        matches.push(Match { row, pattern, origin: sheet.origin, rank, standing });
                    }
                }
            }
        }
        matches
    }

    /// Whether an allow row spells out something that the guard covers, as `config/.env` does for `**/.env`.
    pub(crate) fn is_named(&self, guard: &Match<'a>, matches: &[Match<'a>], op: Op) -> bool {
        let covered = |target: &str| {
            let subject =
                Subject { op, target, port: None, program: None, typed: &[], stops: false, any_case: true };
            subject.matched_by(guard.pattern, self.places).is_some()
        };
        let mut allows = matches
            .iter()
            .filter(|found| found.decision() == Some(Decision::Allow) && found.origin == Origin::Written);
        allows.any(|allow| {
            if op.is_path() {
                fixed_paths(allow.pattern, self.places).iter().any(|path| covered(path))
            } else {
                allow.pattern != "*" && covered(&wildcard::unescape(allow.pattern))
            }
        })
    }
}
