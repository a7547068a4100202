//! The questions of a `check`, and what an answer to one amounts to.

use std::collections::{HashMap, HashSet};

use sayso_yaml::Node;
use serde::Serialize;
use serde_json::Value;

use super::reader::Reader;

pub const PASS: f64 = 0.9;
pub const CONFIDENCE: f64 = 0.8;
const MOST: usize = 20;

pub struct Check {
    pub ask: String,
    pub rule: Rule,
}

pub enum Rule {
    YesNo {
        pass: f64,
        fail: Option<f64>,
    },
    /// Each choice with its description.
    Choice {
        one_of: Vec<(String, String)>,
        pass: Vec<String>,
        unsure: Vec<String>,
        floor: f64,
    },
    Rubric {
        levels: Vec<String>,
        pass: u64,
        floor: f64,
    },
}

/// Of several, the greatest counts: what is unsure goes to a person even if something else fails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Pass,
    Fail,
    Unsure,
}

fn probability(number: f64) -> Option<f64> {
    (0.0..=1.0).contains(&number).then_some(number)
}

impl Rule {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::YesNo { .. } => "yes_no",
            Self::Choice { .. } => "choice",
            Self::Rubric { .. } => "rubric",
        }
    }

    /// The grade, and the answer in words. `None` if it is no answer to this question.
    pub fn grade(&self, answer: &Value, confidence: Option<f64>) -> Option<(Grade, String)> {
        let graded = |is_pass, is_unsure| match (is_pass, is_unsure) {
            (_, true) => Grade::Unsure,
            (true, _) => Grade::Pass,
            _ => Grade::Fail,
        };
        Some(match self {
            Self::YesNo { pass, fail } => {
                let yes = probability(answer.as_f64()?)?;
                let grade = graded(yes >= *pass, yes < *pass && fail.is_some_and(|fail| yes >= fail));
                (grade, format!("{} ({yes})", if grade == Grade::Pass { "yes" } else { "no" }))
            }
            Self::Choice { one_of, pass, unsure, floor } => {
                let ((name, _), confidence) =
                    (one_of.iter().find(|(name, _)| answer == name)?, probability(confidence?)?);
                (
                    graded(pass.contains(name), confidence < *floor || unsure.contains(name)),
                    format!("{name} ({confidence})"),
                )
            }
            Self::Rubric { levels, pass, floor } => {
                let (level, confidence) = (answer.as_u64()?, probability(confidence?)?);
                let words =
                    format!("level {level}: {} ({confidence})", levels.get(usize::try_from(level).ok()?)?);
                (graded(level >= *pass, confidence < *floor), words)
            }
        })
    }
}

impl Reader {
    pub fn checks(&mut self, node: &Node) -> Vec<Check> {
        if node.spelling().is_some() {
            return vec![Check {
                ask: self.text(node, "`check`").unwrap_or_default(),
                rule: Rule::YesNo { pass: PASS, fail: None },
            }];
        }
        let items = self.list(node, "`check`, unless it is one question's text,", 1);
        self.require(items.len() <= MOST, node, format!("a check has at most {MOST} questions"));
        items
            .iter()
            .map(|item| Check { ask: self.text_at(item, "ask").unwrap_or_default(), rule: self.rule(item) })
            .collect()
    }

    fn probability_at(&mut self, node: &Node, key: &str) -> Option<f64> {
        self.value_at(node, key, "a number from 0 to 1", |node| probability(node.number()?.as_f64()?))
    }

    fn rule(&mut self, node: &Node) -> Rule {
        if let Some(choices) = node.get("one_of") {
            return self.choice(node, choices);
        }
        if let Some(listed) = node.get("levels") {
            self.keys(node, "a rubric", "ask levels pass", "confidence");
            let levels = Vec::from_iter(
                self.list(listed, "`levels`", 2)
                    .iter()
                    .map(|level| self.text(level, "a level").unwrap_or_default()),
            );
            self.require(levels.len() <= 10, listed, "a rubric has at most 10 levels");
            let level = |node: &Node| node.number()?.as_u64().filter(|level| *level < levels.len() as u64);
            let pass = self.value_at(node, "pass", "the position of a level, from 0", level).unwrap_or(0);
            return Rule::Rubric {
                levels,
                pass,
                floor: self.probability_at(node, "confidence").unwrap_or(CONFIDENCE),
            };
        }
        self.keys(node, "a yes/no question", "ask", "pass fail");
        let (pass, fail) =
            (self.probability_at(node, "pass").unwrap_or(PASS), self.probability_at(node, "fail"));
        if let Some(above) = node.get("fail").filter(|_| fail.is_some_and(|fail| fail > pass)) {
            self.fault(above.line, format!("`fail` is above `pass`, which is {pass}"));
        }
        Rule::YesNo { pass, fail }
    }

    fn choice(&mut self, node: &Node, choices: &Node) -> Rule {
        self.keys(node, "a choice", "ask one_of pass", "unsure confidence");
        let entries = self.map(choices, "a choice's `one_of`");
        self.require(
            entries.is_none_or(|entries| entries.len() >= 2),
            choices,
            "a choice needs at least 2 answers",
        );
        let described = |entry: &sayso_yaml::Entry| {
            (entry.key.clone(), self.text(&entry.value, "a description").unwrap_or_default())
        };
        let one_of = Vec::from_iter(entries.unwrap_or_default().iter().map(described));
        let known = HashSet::<&str>::from_iter(one_of.iter().map(|(name, _)| name.as_str()));
        let mut taken = HashMap::new();
        let [pass, unsure] = [("pass", 1), ("unsure", 0)].map(|(key, least)| {
            let items = node
                .get(key)
                .map(|listed| self.list(listed, &format!("a choice's `{key}`"), least))
                .unwrap_or_default();
            let name = |item: &Node| {
                let name = self.or_fault(
                    item.spelling().filter(|name| known.contains(name)),
                    item,
                    format!("`{key}` names what is not in `one_of`"),
                )?;
                let is_once = *taken.entry(name.to_owned()).or_insert(key) == key;
                self.or_fault(
                    is_once.then(|| name.to_owned()),
                    item,
                    format!("`{name}` is in both `pass` and `unsure`"),
                )
            };
            Vec::from_iter(items.iter().filter_map(name))
        });
        Rule::Choice {
            floor: self.probability_at(node, "confidence").unwrap_or(CONFIDENCE),
            one_of,
            pass,
            unsure,
        }
    }
}
