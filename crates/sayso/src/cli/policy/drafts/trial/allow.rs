//! An allow must change something, and let through no more than its rule.

use std::path::Path;

use anyhow::Result;
use sayso_core::policy::{Origin, Policy, Row, fixed_paths, split_port};
use sayso_core::{Decision, DoubtKind, Effect, Judge, Op, Verdict, wildcard};
use sayso_rules::{Draft, Outcome};

use super::super::Entry;
use super::{Trial, lacks_program, only};

/// The rows that no imported allow may lift: the person's own, those drafted beside it, and the denying guards.
pub fn stops(policy: &Policy, entries: &[Entry]) -> Policy {
    let standing = policy.own.iter().flat_map(|sheet| {
        sheet
            .rows
            .iter()
            .filter(|row| sheet.origin == Origin::Written || row.guard && row.decision == Decision::Deny)
    });
    let rows = standing.chain(entries.iter().filter_map(Entry::draft).map(|draft| &draft.row));
    only(rows.filter(|row| row.decision != Decision::Allow).cloned().collect(), policy)
}

impl Trial<'_> {
    /// `None` if the draft stands.
    pub(super) fn allow(&self, draft: &mut Draft, file: &Path, stops: &Policy) -> Result<Option<Outcome>> {
        let places = &self.workspace.places;
        let effects =
            Vec::from_iter(draft.row.patterns.iter().flat_map(|(op, pattern)| self.spelled(*op, pattern)));
        let rulings = |policy| {
            let judge = Judge { policy, places, branch: &|| None };
            Vec::from_iter(effects.iter().map(|effect| judge.judge(effect.clone()).ruling))
        };
        if let Some(stop) = rulings(stops).into_iter().find(|ruling| ruling.is_written) {
            return Ok(Some(Outcome::Unheld(format!(
                "the stricter row `{}` covers it, and would be lifted",
                stop.row
            ))));
        }
        if draft.row.patterns.iter().any(|(op, _)| *op == Op::Run) {
            return self.allow_command(draft, file);
        }
        let now = rulings(&self.policy);
        let Some(strictest) = now.iter().max_by_key(|ruling| (ruling.decision, ruling.guard)) else {
            return Ok(None);
        };
        if strictest.decision == Decision::Allow {
            return Ok(Some(Outcome::Held(format!("the row `{}` allows it", strictest.row))));
        }
        if strictest.guard || strictest.decision == Decision::Deny {
            draft
                .notes
                .push(format!("It lifts the row `{}` there, for commands as well as tools.", strictest.row));
        }
        Ok(None)
    }

    /// The effects that a pattern spells, wildcards and all.
    fn spelled(&self, op: Op, pattern: &str) -> Vec<Effect> {
        let text = wildcard::unescape(pattern);
        match op {
            _ if op.is_path() => fixed_paths(pattern, &self.workspace.places)
                .into_iter()
                .map(|path| Effect::new(op, path))
                .collect(),
            Op::Run => {
                let typed = sayso_rules::spelled_words(pattern);
                let other_path = fixed_paths(pattern, &self.workspace.places)
                    .into_iter()
                    .next()
                    .filter(|_| text.contains('/'));
                vec![Effect { typed, other_path, ..Effect::new(op, text) }.doubted(DoubtKind::Opaque, "")]
            }
            Op::Connect => vec![Effect { port: split_port(&text).1, ..Effect::new(op, &text) }],
            _ => vec![Effect::new(op, text)],
        }
    }

    /// A `run` row spares a program its rehearsal, and allows none of the effects that Sayso can see.
    fn allow_command(&self, draft: &mut Draft, file: &Path) -> Result<Option<Outcome>> {
        let Some(command) = draft.row.examples.first().cloned() else {
            return Ok(Some(Outcome::Unheld("it is not a whole command".to_owned())));
        };
        let before = self.decide(&command, &self.policy)?;
        if before.decision == Decision::Allow {
            // With no arguments, `curl` and `git` do nothing, so their being allowed says nothing.
            let does_something = before.facts.effects.iter().any(|fact| fact.op != Op::Run.as_str());
            return Ok(Some(match does_something || !draft.row.except.is_empty() {
                true => Outcome::Held(format!(
                    "`{command}` is allowed, and with more arguments is judged by what it does"
                )),
                false => Outcome::Unheld(format!(
                    "Sayso judges each use of `{command}` by what it does, so some may still ask"
                )),
            }));
        }
        if lacks_program(&command, &before) {
            draft
                .notes
                .push("The program is not installed here. Once it is, it runs with no rehearsal.".to_owned());
            return Ok(None);
        }
        let own_name = own_name(&command, &before)
            .map(|name| Row { patterns: vec![(Op::Run, name)], ..draft.row.clone() });
        for row in [draft.row.clone()].into_iter().chain(own_name) {
            let policy = self.with([(&row, file)]);
            let after = self.decide(&command, &policy)?;
            if stopped(&after) == stopped(&before) {
                continue;
            }
            let longer = format!("{command} more");
            let is_exact = !row.except.is_empty();
            if is_exact
                && stopped(&self.decide(&longer, &policy)?) < stopped(&self.decide(&longer, &self.policy)?)
            {
                return Ok(Some(Outcome::Unheld(format!(
                    "it allows exactly `{command}`, and a row would allow more arguments too"
                ))));
            }
            draft.notes.push("It runs with no rehearsal.".to_owned());
            if after.decision != Decision::Allow {
                draft.notes.push(format!("It is still stopped by the row `{}`.", after.row));
            }
            draft.row = row;
            return Ok(None);
        }
        Ok(Some(Outcome::Unheld(why_not(&before))))
    }
}

fn stopped(verdict: &Verdict) -> usize {
    verdict.facts.effects.iter().filter(|fact| fact.decision != Decision::Allow).count()
}

/// The name that Sayso gives `python3 -m tool` or `sh script.sh`, if that name stands for all of the command.
fn own_name(command: &str, verdict: &Verdict) -> Option<String> {
    let [need] = verdict.needs.as_slice() else { return None };
    let (name, (_, arguments)) = (need.strip_prefix("allow run ")?, command.split_once(' ')?);
    let is_whole = match name.split_once("@sha256:") {
        Some((script, _)) => script == arguments.trim_start_matches("./"),
        None => name.split_once(' ').is_some_and(|(_, named)| named == arguments),
    };
    is_whole.then(|| name.to_owned())
}

fn why_not(verdict: &Verdict) -> String {
    let is_opaque = |need: &String| need.starts_with("allow run ") && need.contains('@');
    match verdict.decision {
        Decision::Ask if verdict.needs.iter().any(is_opaque) => {
            "it runs code that Sayso rehearses each time, and no row can name all such code".to_owned()
        }
        Decision::Ask if !verdict.needs.is_empty() => format!(
            "it needs `{}`, which would let other commands do the same; add that yourself if you mean it",
            verdict.needs.join("` and `")
        ),
        _ => format!("the row `{}` stops it: {}", verdict.row, verdict.summary),
    }
}
