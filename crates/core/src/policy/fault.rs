//! Patterns that could never match. A deny that never matches protects nothing.

use super::pattern::{ANCHORS, split_port};
use crate::effect::Op;

/// What is wrong with a pattern, and the mend.
pub fn pattern_fault(op: Op, text: &str) -> Option<(&'static str, &'static str)> {
    let first = text.split('/').next().unwrap_or_default();
    let host = split_port(text).0;
    match op {
        _ if text.trim().is_empty() => Some(("is empty", "remove it")),
        _ if text.trim() != text => Some(("starts or ends with a blank", "remove it, or write it as [ ]")),
        _ if text.contains('{') && text.contains(',') => {
            Some(("holds braces, which are not a wildcard", "list each pattern on its own"))
        }
        Op::Connect | Op::Listen if host.starts_with("127.") || host == "[::1]" => {
            Some(("is a loopback address", "write localhost"))
        }
        Op::Tool
            if ["Bash", "Read", "Write", "Edit", "NotebookEdit", "Glob", "Grep", "WebFetch"]
                .contains(&text) =>
        {
            Some(("is judged by its effects, not by its name", "use run, read, write or connect"))
        }
        _ if op.is_path() && text.split('/').any(|name| name == "..") => {
            Some(("holds `..`", "write the path from the workspace, from ~ or from /"))
        }
        _ if op.is_path() && text.split('/').filter(|name| *name == "**").count() > 2 => {
            Some(("holds `**` more than twice", "split it into simpler patterns"))
        }
        _ if op.is_path() && first.starts_with(['$', '~']) && first != "~" && !ANCHORS.contains(&first) => {
            Some((
                "starts from an unknown place",
                "use ~, $WORKSPACE, $TMP or $SAYSO, or put ./ before a file's name",
            ))
        }
        Op::Connect | Op::Listen if !text.starts_with("unix:") && !text.starts_with('[') => host
            .contains(['/', ':', ' ', '@'])
            .then_some(("is not a host", "write a name such as pypi.org or localhost:5432")),
        Op::Act if text.contains(|char: char| char.is_uppercase() || char.is_whitespace()) => {
            Some(("is not an act", "acts are lower-case words joined by dots, such as git.push"))
        }
        _ => None,
    }
}

/// As [`pattern_fault`], in a skill's policy.
pub fn skill_pattern_fault(op: Op, text: &str) -> Option<(&'static str, &'static str)> {
    pattern_fault(op, &text.replacen(super::SKILL_ANCHOR, "$WORKSPACE", 1))
}
