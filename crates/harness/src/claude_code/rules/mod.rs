//! Claude Code's own `deny` and `ask` rules. It tests them on a rewritten command and not on the
//! original, so Sayso applies them before it rewrites. Where its reading is unsure, more matches.

mod command;
mod flags;
mod path;
mod pieces;
mod sources;

use std::path::Path;

use sayso_core::{Decision, wildcard};

pub use flags::RuleFlags;
pub use sources::RuleSources;

use super::MANAGED_FOLDER;
use crate::{Deeds, OwnRule, SettingsError};
use command::Spellings;
use path::{Anchors, Paths};

/// The strictest rule that covers `deeds`, in the settings or on the command line of the running client.
pub(super) fn own_rule(
    home: &Path,
    config_dir: &Path,
    project: &Path,
    deeds: &Deeds<'_>,
) -> Result<Option<OwnRule>, SettingsError> {
    let flags = Vec::from_iter(crate::processes::above().iter().map(|arguments| RuleFlags::parse(arguments)));
    RuleSources { home, config_dir, project, managed: Path::new(MANAGED_FOLDER), flags: &flags }
        .own_rule(deeds)
}

impl RuleSources<'_> {
    /// The strictest rule in these sources that covers `deeds`.
    pub fn own_rule(&self, deeds: &Deeds<'_>) -> Result<Option<OwnRule>, SettingsError> {
        let sources = self.read()?;
        let subject = Subject {
            spellings: Spellings::new(deeds),
            reads: Paths::new(deeds.reads),
            writes: Paths::new(deeds.writes),
        };
        Ok([Decision::Deny, Decision::Ask].into_iter().find_map(|decision| {
            sources.iter().find_map(|source| {
                let anchors = Anchors {
                    home: self.home,
                    source: &source.roots,
                    current: [Path::new(deeds.cwd), self.project],
                };
                let rule =
                    source.rules(decision).find(|rule| subject.is_covered(rule, decision, &anchors))?;
                Some(OwnRule { decision, rule: rule.to_owned(), file: source.file.clone() })
            })
        }))
    }
}

/// The deeds, in each form that a rule may match.
struct Subject<'a> {
    spellings: Spellings<'a>,
    reads: Paths<'a>,
    writes: Paths<'a>,
}

impl Subject<'_> {
    fn is_covered(&self, rule: &str, decision: Decision, anchors: &Anchors<'_>) -> bool {
        let rule = rule.trim();
        let (tool, pattern) =
            rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, ""));
        match tool {
            "Read" => {
                self.reads.any_matches(pattern, anchors)
                    || decision == Decision::Deny && self.writes.any_matches(pattern, anchors)
            }
            "Edit" => self.writes.any_matches(pattern, anchors),
            _ => wildcard::matches(tool, "Bash") && self.spellings.any_matches(pattern),
        }
    }
}
