//! Matches effects against rows.
//!
//! In one layer the most specific row answers, and each guard that no allow row names answers as well.
//! A learned row lifts an ask that gives way. An effect's answer is the strictest of all that the layers give.

use crate::effect::{DoubtKind, Effect, Op};
use crate::places::Places;
use crate::policy::{Origin, Policy, Row, Sheet, Specificity, Subject, fixed_paths};
use crate::verdict::{Decision, Verdict};
use crate::{path, wildcard};

/// One row's answer for one effect.
#[derive(Debug, Clone)]
pub struct Ruling<'a> {
    pub decision: Decision,
    pub row: &'a str,
    pub because: Option<&'a str>,
    /// What the row was matched against: an overwrite is also a `delete`, and a search reads what lies beneath.
    pub op: Op,
    pub subject: String,
    pub guard: bool,
    /// Whether adding an allow row would lift it: only a built-in ask gives way.
    pub gives_way: bool,
    /// A person wrote the row, rather than a profile or a PBP list implying it.
    pub is_written: bool,
    /// The row lets a host resolve to a private address.
    pub private: bool,
}

#[derive(Debug, Clone)]
pub struct Judged<'a> {
    pub effect: Effect,
    /// The strictest ruling.
    pub ruling: Ruling<'a>,
    /// The other rulings that stop the effect.
    pub also: Vec<Ruling<'a>>,
}

impl<'a> Judged<'a> {
    pub fn is_allowed(&self) -> bool {
        self.ruling.decision == Decision::Allow
    }

    /// Every ruling that stops the effect, the strictest first.
    pub fn stops(&self) -> impl Iterator<Item = &Ruling<'a>> + Clone {
        [&self.ruling].into_iter().chain(&self.also).filter(|ruling| ruling.decision != Decision::Allow)
    }
}

pub struct Judge<'a> {
    pub policy: &'a Policy,
    pub places: &'a Places,
    /// Looked up only for a row with a `branch` condition.
    pub branch: &'a dyn Fn() -> Option<String>,
}

struct Match<'a> {
    row: &'a Row,
    pattern: &'a str,
    origin: Origin,
    /// The total order: specificity, conditions, the later sheet, the stricter answer.
    rank: (Specificity, usize, usize, Decision),
}

impl<'a> Judge<'a> {
    pub fn judge(&self, effect: Effect) -> Judged<'a> {
        let mut rulings: Vec<Ruling<'a>> = doubt_ruling(&effect).into_iter().collect();
        rulings.extend(self.rulings(&effect, effect.op, &effect.target));
        match effect.op {
            Op::Delete => rulings.extend(self.rulings(&effect, Op::Write, &effect.target)),
            Op::Write if effect.loss.is_some() => {
                rulings.extend(self.rulings(&effect, Op::Delete, &effect.target))
            }
            Op::Read if effect.recursive && !self.places.in_workspace(&effect.target) => {
                for beneath in self.stopped_paths_beneath(Op::Read, &effect.target) {
                    rulings.extend(self.rulings(&effect, Op::Read, &beneath));
                }
            }
            _ => {}
        }
        if effect.recursive && effect.op != Op::Read {
            for op in [Op::Write].into_iter().chain((effect.op == Op::Delete).then_some(Op::Delete)) {
                for beneath in self.stopped_paths_beneath(op, &effect.target) {
                    rulings.extend(self.rulings(&effect, op, &beneath));
                }
            }
        }
        if let Some(spelled) = effect.other_path.as_ref().filter(|_| effect.op.is_path()) {
            // Where a link leads decides the place; its own name still counts for rows that name things.
            let by_name = self.rulings_from(&effect, effect.op, spelled, |found| {
                found.row.guard || found.origin == Origin::Written
            });
            rulings.extend(by_name.into_iter().filter(|ruling| ruling.decision != Decision::Allow));
        }
        rulings.sort_by_key(|ruling| std::cmp::Reverse((ruling.decision, ruling.guard, !ruling.gives_way)));
        let mut rulings = rulings.into_iter();
        let ruling = rulings.next().unwrap_or_else(|| self.or_learned(uncovered(&effect), &effect, None));
        Judged { effect, ruling, also: rulings.filter(|ruling| ruling.decision != Decision::Allow).collect() }
    }

    /// Whether a guard keeps a file's content from the agent.
    pub fn is_secret(&self, file: &str) -> bool {
        self.judge(Effect::new(Op::Read, file)).stops().any(|ruling| ruling.guard)
    }

    fn rulings(&self, effect: &Effect, op: Op, target: &str) -> Vec<Ruling<'a>> {
        self.rulings_from(effect, op, target, |_| true)
    }

    fn rulings_from(
        &self,
        effect: &Effect,
        op: Op,
        target: &str,
        keep: fn(&Match<'a>) -> bool,
    ) -> Vec<Ruling<'a>> {
        let ceilings = self.policy.ceilings.iter().map(|sheet| (std::slice::from_ref(sheet), true));
        let mut rulings = Vec::new();
        for (sheets, is_ceiling) in [(self.policy.own.as_slice(), false)].into_iter().chain(ceilings) {
            let matches = self.matches(sheets, effect, op, target);
            let best = matches.iter().filter(|found| !found.row.guard).max_by_key(|found| found.rank);
            let guards =
                matches.iter().filter(|found| found.row.guard && !self.is_named(found, &matches, op));
            let answers = best.into_iter().chain(guards).filter(|found| keep(found));
            for found in answers.filter(|found| !is_ceiling || found.row.decision != Decision::Allow) {
                let ruling = Ruling {
                    decision: found.row.decision,
                    row: &found.row.id,
                    because: found.row.because.as_deref(),
                    op,
                    subject: target.to_owned(),
                    guard: found.row.guard,
                    is_written: found.origin == Origin::Written,
                    private: found.row.private,
                    gives_way: !is_ceiling
                        && found.origin != Origin::Written
                        && found.row.decision == Decision::Ask,
                };
                rulings.push(self.or_learned(ruling, effect, Some(found).filter(|found| found.row.guard)));
            }
        }
        rulings
    }

    /// The allow of a learned row in place of `ruling`, if there is one. It must name what a `guard` covers.
    fn or_learned(&self, ruling: Ruling<'a>, effect: &Effect, guard: Option<&Match<'a>>) -> Ruling<'a> {
        if !ruling.gives_way {
            return ruling;
        }
        let learned = std::slice::from_ref(self.policy.learned.sheet());
        let matches = self.matches(learned, effect, ruling.op, &ruling.subject);
        match matches.first().filter(|_| guard.is_none_or(|guard| self.is_named(guard, &matches, ruling.op)))
        {
            Some(found) => Ruling {
                decision: Decision::Allow,
                row: &found.row.id,
                because: None,
                guard: false,
                gives_way: false,
                is_written: true,
                ..ruling
            },
            None => ruling,
        }
    }

    fn matches(&self, sheets: &'a [Sheet], effect: &Effect, op: Op, target: &str) -> Vec<Match<'a>> {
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
                        matches.push(Match { row, pattern, origin: sheet.origin, rank });
                    }
                }
            }
        }
        matches
    }

    /// Whether an allow row spells out something that the guard covers, as `config/.env` does for `**/.env`.
    fn is_named(&self, guard: &Match<'a>, matches: &[Match<'a>], op: Op) -> bool {
        let covered = |target: &str| {
            let subject =
                Subject { op, target, port: None, program: None, typed: &[], stops: false, any_case: true };
            subject.matched_by(guard.pattern, self.places).is_some()
        };
        let mut allows = matches
            .iter()
            .filter(|found| found.row.decision == Decision::Allow && found.origin == Origin::Written);
        allows.any(|allow| {
            if op.is_path() {
                fixed_paths(allow.pattern, self.places).iter().any(|path| covered(path))
            } else {
                allow.pattern != "*" && covered(&wildcard::unescape(allow.pattern))
            }
        })
    }

    /// The fixed paths under `folder` that some row keeps from `stopped`.
    fn stopped_paths_beneath(&self, stopped: Op, folder: &str) -> Vec<String> {
        let patterns =
            self.policy.rows().filter(|row| row.decision != Decision::Allow).flat_map(|row| &row.patterns);
        let reads = patterns.filter(|(op, pattern)| *op == stopped && !pattern.starts_with("**"));
        let paths = reads.flat_map(|(_, pattern)| fixed_paths(pattern, self.places));
        // `/proc/*/environ` lies under `/proc/self`.
        let beneath = |path: String| {
            let mut names = path.split('/');
            let is_under = folder
                .trim_end_matches('/')
                .split('/')
                .all(|name| names.next().is_some_and(|wanted| wanted == name || wanted == "*"));
            let rest = names.collect::<Vec<_>>().join("/");
            (is_under && !rest.is_empty()).then(|| path::join(folder, &rest))
        };
        paths.filter_map(beneath).collect()
    }
}

/// What cannot be read cannot be allowed, whatever the rows say.
fn doubt_ruling(effect: &Effect) -> Option<Ruling<'static>> {
    let (decision, row, because) = match effect.doubt_kind()? {
        DoubtKind::Opaque => return None,
        DoubtKind::Unreadable => (
            Decision::Deny,
            "unreadable",
            "Write it as plain, valid bash that names each program. Save a download to a file and read it before running it.",
        ),
        DoubtKind::Unresolved => {
            (Decision::Ask, "unresolved", "Spell it out, or set the variable in the same command.")
        }
        DoubtKind::TooLarge => (Decision::Ask, "too-large", "Name fewer files, or split the command."),
    };
    Some(Ruling { decision, row, because: Some(because), ..uncovered(effect) })
}

fn uncovered(effect: &Effect) -> Ruling<'static> {
    Ruling {
        decision: Decision::Ask,
        row: if effect.op == Op::Tool { Verdict::NO_ROW } else { "uncovered" },
        because: Some("No row covers it."),
        op: effect.op,
        subject: effect.target.clone(),
        guard: false,
        is_written: false,
        private: false,
        gives_way: effect.doubt.is_none(),
    }
}
