//! Gives each effect its answer.
//!
//! In one layer the most specific row answers, and each guard that no allow row names answers as well.
//! A learned row lifts an ask that gives way. An effect's answer is the strictest of all that the layers give.

use crate::effect::{DoubtKind, Effect, Op, Undo};
use crate::matching::Match;
use crate::path;
use crate::places::Places;
use crate::policy::{Origin, Policy, Sheet, SkillMark, Standing, UNDECLARED, fixed_paths};
use crate::verdict::{Decision, Verdict};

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
    /// The row limits a size that is not known.
    pub awaits_size: bool,
    /// The skill whose rows gave it.
    pub skill: Option<&'a SkillMark>,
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
            let by_name = self.rulings_from(&effect, effect.op, spelled, true);
            rulings.extend(by_name.into_iter().filter(|ruling| ruling.decision != Decision::Allow));
        }
        rulings.sort_by_key(|ruling| std::cmp::Reverse((ruling.decision, ruling.guard, !ruling.gives_way)));
        let mut rulings = rulings.into_iter();
        let ruling = rulings.next().unwrap_or_else(|| self.or_learned(uncovered(&effect), &effect, None));
        Judged { effect, ruling, also: rulings.filter(|ruling| ruling.decision != Decision::Allow).collect() }
    }

    /// The ids of the rows with `max_per_session` that cover an effect.
    pub fn counting_rows(&self, effect: &Effect) -> Vec<&'a str> {
        let is_deletion = effect.op == Op::Delete || (effect.op == Op::Write && effect.loss.is_some());
        let ops = if is_deletion { &[Op::Write, Op::Delete][..] } else { &[effect.op] };
        let layers = [&self.policy.own, &self.policy.ceilings];
        let matches = ops.iter().flat_map(|op| {
            layers.iter().flat_map(|sheets| self.matches(sheets, effect, *op, &effect.target))
        });
        matches
            .filter(|found| found.row.conditions.max_per_session.is_some())
            .map(|found| found.row.id.as_str())
            .collect()
    }

    /// Whether a guard keeps a file's content from the agent.
    pub fn is_secret(&self, file: &str) -> bool {
        self.judge(Effect::new(Op::Read, file)).stops().any(|ruling| ruling.guard)
    }

    fn rulings(&self, effect: &Effect, op: Op, target: &str) -> Vec<Ruling<'a>> {
        self.rulings_from(effect, op, target, false)
    }

    fn rulings_from(&self, effect: &Effect, op: Op, target: &str, is_other_name: bool) -> Vec<Ruling<'a>> {
        let keep = |found: &Match<'a>| !is_other_name || found.row.guard || found.origin == Origin::Written;
        let ceilings = self.policy.ceilings.iter().map(|sheet| (std::slice::from_ref(sheet), true));
        let mut rulings = Vec::new();
        for (sheets, is_ceiling) in [(self.policy.own.as_slice(), false)].into_iter().chain(ceilings) {
            let mut matches = self.matches(sheets, effect, op, target);
            matches.retain(|found| found.decision().is_some());
            let best = matches
                .iter()
                .filter(|found| !found.row.guard && !found.is_spent_allow())
                .max_by_key(|found| found.rank);
            let skill = sheets.first().and_then(|sheet| sheet.skill.as_ref());
            // A deletion is judged as a write too.
            if let Some(skill) = skill.filter(|_| best.is_none() && !is_other_name && op != Op::Delete)
                && !self.makes_room(sheets, effect)
                && !self.is_a_skills_own(op, target)
            {
                let because = Some(skill.advice.as_str());
                rulings.push(Ruling {
                    decision: Decision::Deny,
                    row: UNDECLARED,
                    because,
                    op,
                    subject: target.to_owned(),
                    gives_way: false,
                    skill: Some(skill),
                    ..uncovered(effect)
                });
            }
            let is_beside_best = |found: &&Match<'a>| match found.row.guard {
                true => !self.is_named(found, &matches, op),
                false => found.is_spent_allow() && best.is_none_or(|best| found.rank > best.rank),
            };
            for found in
                best.into_iter().chain(matches.iter().filter(is_beside_best)).filter(|found| keep(found))
            {
                let Some(decision) =
                    found.decision().filter(|decision| !is_ceiling || *decision != Decision::Allow)
                else {
                    continue;
                };
                let ruling = Ruling {
                    decision,
                    row: &found.row.id,
                    because: found.row.because.as_deref().or(found.limit_in_words()),
                    awaits_size: found.standing == Some(Standing::SizeUnknown),
                    op,
                    subject: target.to_owned(),
                    guard: found.row.guard,
                    is_written: found.origin == Origin::Written && found.row.id != UNDECLARED,
                    skill,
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

    /// Skills that are in force together may read each other's files.
    fn is_a_skills_own(&self, op: Op, target: &str) -> bool {
        let mut folders = self.policy.skills().filter_map(|skill| skill.folder.as_deref());
        op == Op::Read
            && folders.any(|folder| {
                path::is_within(target, folder) && !path::is_within(target, &path::join(folder, ".git"))
            })
    }

    /// Whether a rehearsal only made a folder on the way to one that `sheets` open.
    fn makes_room(&self, sheets: &[Sheet], effect: &Effect) -> bool {
        let allows =
            sheets.iter().flat_map(|sheet| &sheet.rows).filter(|row| row.decision == Decision::Allow);
        let writes = allows.flat_map(|row| &row.patterns).filter(|(op, _)| *op == Op::Write);
        (effect.op, effect.undo) == (Op::Write, Undo::Yes)
            && effect.rehearsed
            && effect.folder
            && writes
                .flat_map(|(_, pattern)| fixed_paths(pattern, self.places))
                .any(|opened| path::is_within(&opened, &effect.target))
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

    /// The fixed paths under `folder` that some row keeps from `stopped`.
    fn stopped_paths_beneath(&self, stopped: Op, folder: &str) -> Vec<String> {
        let patterns =
            self.policy.rows().filter(|row| row.decision != Decision::Allow).flat_map(|row| &row.patterns);
        let paths = patterns.filter(|(op, _)| *op == stopped).flat_map(|(_, pattern)| {
            match pattern.strip_prefix("**") {
                // `**/.claude/settings.json` lies under any `.claude`.
                Some(rest) if stopped != Op::Read => path::parent(folder)
                    .map(|above| path::join(above, rest.trim_start_matches('/')))
                    .into_iter()
                    .filter(|_| !rest.starts_with("/*"))
                    .collect(),
                Some(_) => Vec::new(),
                None => fixed_paths(pattern, self.places),
            }
        });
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
        awaits_size: false,
        skill: None,
        gives_way: effect.doubt.is_none(),
    }
}
