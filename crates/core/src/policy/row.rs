//! One row: an answer, and the effects that it answers for.

use serde::{Deserialize, Serialize};

use crate::effect::{DoubtKind, Effect, Op, Undo};
use crate::verdict::Decision;
use crate::wildcard;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub decision: Decision,
    pub patterns: Vec<(Op, String)>,
    /// Targets that the row says nothing about.
    pub except: Vec<String>,
    /// Holds against every allow row that does not name what it guards.
    pub guard: bool,
    /// The hosts that it allows may resolve to private addresses.
    pub private: bool,
    pub conditions: Conditions,
    /// The reason, and what to do instead.
    pub because: Option<String>,
    /// Commands that must get this row's answer.
    pub examples: Vec<String>,
    pub line: Option<usize>,
}

/// A row's `where`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conditions {
    pub branch: Option<String>,
    pub undo: Option<Undo>,
    pub opaque: Option<bool>,
    /// Whether a read sees content rather than names.
    pub content: Option<bool>,
    pub by: Option<Actor>,
    pub append_only: Option<bool>,
    pub max_bytes: Option<u64>,
    pub max_per_session: Option<u32>,
}

/// Who a row can be narrowed to.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Actor {
    #[serde(rename = "project.run")]
    Runner,
    /// Running code, for what it needs in passing. No policy can write this.
    #[serde(skip)]
    Code,
}

/// How an effect stands to a row's limits, from the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Within,
    SizeUnknown,
    Beyond,
}

impl Conditions {
    pub fn is_append_only(&self) -> bool {
        self.append_only == Some(true)
    }

    /// Whether the row looks at what a write would leave in the file.
    pub fn limits_content(&self) -> bool {
        self.is_append_only() || self.max_bytes.is_some()
    }

    /// `None` for a row with no limits. `uses` is how many of the session's actions the row has covered.
    pub(crate) fn standing(&self, effect: &Effect, uses: impl FnOnce() -> u32) -> Option<Standing> {
        let within = |holds: bool| if holds { Standing::Within } else { Standing::Beyond };
        let is_change = matches!(effect.op, Op::Write | Op::Delete);
        let by_size = |max: u64| match effect.bytes {
            _ if effect.op != Op::Write => Standing::Within,
            Some(bytes) => within(bytes <= max),
            None => Standing::SizeUnknown,
        };
        let standings = [
            self.is_append_only().then(|| within(effect.appends || !is_change)),
            self.max_bytes.map(by_size),
            self.max_per_session.map(|max| within(uses() < max)),
        ];
        standings.into_iter().flatten().max()
    }

    pub fn count(&self) -> usize {
        let set = [
            self.branch.is_some(),
            self.undo.is_some(),
            self.opaque.is_some(),
            self.content.is_some(),
            self.by.is_some(),
            self.is_append_only(),
            self.max_bytes.is_some(),
            self.max_per_session.is_some(),
        ];
        set.into_iter().filter(|set| *set).count()
    }
}

impl Row {
    /// One row for several, each written as `allow OP TARGET`.
    pub fn allowing(id: impl Into<String>, rows: &[String]) -> Self {
        let patterns = rows.iter().filter_map(|row| crate::needs::split(row));
        let patterns = patterns.map(|(op, pattern)| (op, pattern.to_owned())).collect();
        Self { id: id.into(), decision: Decision::Allow, patterns, ..Self::default() }
    }

    /// Whether the `where` holds, but for its limits. An unknown branch never earns an allow, and never escapes a stricter row.
    pub(crate) fn applies_to(&self, effect: &Effect, current_branch: &dyn Fn() -> Option<String>) -> bool {
        let Conditions { branch, undo, opaque, content, by, .. } = &self.conditions;
        undo.is_none_or(|undo| undo == effect.undo)
            && opaque.is_none_or(|opaque| opaque == (effect.doubt_kind() == Some(DoubtKind::Opaque)))
            && content.is_none_or(|content| content != effect.names_only)
            && by.is_none_or(|by| if by == Actor::Runner { effect.by_runner } else { effect.in_passing })
            && branch.as_ref().is_none_or(|pattern| {
                match effect.branch.clone().or_else(current_branch).filter(|branch| !branch.contains('*')) {
                    Some(branch) => wildcard::matches(pattern, &branch),
                    None => self.decision != Decision::Allow,
                }
            })
    }
}
