//! One permission rule: `Tool`, or `Tool(specifier)`.

use sayso_core::{Decision, Op};

use super::{Anchors, path};
use crate::command::Words;
use crate::draft::{Draft, Outcome};

const MAX_BYTES: usize = 4096;
const EDITORS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
const BASH_PARAMETERS: [&str; 3] = ["run_in_background:", "dangerouslyDisableSandbox:", "description:"];
const FOR_COMMANDS_TOO: &str = "It holds for commands as well as for the tool.";

pub fn outcome(decision: Decision, rule: &str, anchors: Anchors<'_>) -> Outcome {
    let rule = rule.trim();
    let (tool, specifier) =
        rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, ""));
    let specifier = Some(specifier.trim()).filter(|specifier| !matches!(*specifier, "" | "*"));
    let mut outcome = match (tool, specifier) {
        _ if rule.len() > MAX_BYTES => Outcome::unheld(format!("it is over {MAX_BYTES} bytes long")),
        _ if tool.is_empty()
            || !tool.chars().all(|char| char.is_ascii_alphanumeric() || "_-*.".contains(char)) =>
        {
            Outcome::unheld("it is neither `Tool` nor `Tool(specifier)`")
        }
        ("Bash", _) => command(decision, specifier.unwrap_or("*"), anchors.home),
        ("Read" | "Edit", Some(pattern)) => path::outcome(decision, tool == "Edit", pattern, anchors),
        ("WebFetch", Some(domain)) => host(decision, domain),
        (_, Some(_))
            if decision == Decision::Allow
                && (EDITORS.contains(&tool) || matches!(tool, "Glob" | "Grep")) =>
        {
            Outcome::unheld("Claude Code uses paths only in `Read` and `Edit` rules, so it allows nothing")
        }
        (_, Some(pattern)) if EDITORS.contains(&tool) => path::outcome(decision, true, pattern, anchors),
        ("Glob" | "Grep", Some(pattern)) => path::outcome(decision, false, pattern, anchors),
        (_, Some(_)) => {
            Outcome::unheld(format!("a row can name the tool `{tool}`, but not what it is given"))
        }
        (_, None) => whole_tool(decision, tool),
    };
    // In Claude Code a stricter rule wins however broad it is, as a guard does.
    if let Outcome::Draft(draft) = &mut outcome {
        draft.row.guard = decision != Decision::Allow;
    }
    outcome
}

fn command(decision: Decision, pattern: &str, home: &str) -> Outcome {
    if BASH_PARAMETERS.iter().any(|parameter| pattern.starts_with(parameter)) {
        return Outcome::unheld("a row cannot see a call's parameters");
    }
    if decision == Decision::Allow && pattern.contains("\\*") {
        return Outcome::unheld("it names a plain `*`, which the shell expands before a row sees it");
    }
    let prefix = pattern.strip_suffix(":*").or(pattern.strip_suffix(" *"));
    let text = prefix.unwrap_or(pattern).replace("\\(", "(").replace("\\)", ")");
    match Words::with_stars(&text, home) {
        Ok(words) if decision == Decision::Allow => words.allow(prefix.is_none()),
        words => words.and_then(|words| words.stop(decision)).map_or_else(Outcome::unheld, Outcome::from),
    }
}

fn host(decision: Decision, specifier: &str) -> Outcome {
    let domain =
        specifier.strip_prefix("domain:").map(|domain| domain.trim().trim_end_matches('.').to_lowercase());
    let is_host = |domain: &String| {
        !domain.is_empty() && domain.chars().all(|char| char.is_alphanumeric() || "-_.*".contains(char))
    };
    let Some(domain) = domain.filter(is_host) else {
        return Outcome::unheld("it does not name a host, as `domain:example.com` does");
    };
    let host = if domain.starts_with("127.") && decision != Decision::Allow { "localhost" } else { &domain };
    let draft = Draft::new(decision).shown_by([format!("curl https://{}/", host.replace('*', "x"))]);
    if decision != Decision::Allow {
        return draft.covering(Op::Connect, [host]).into();
    }
    // A row's `*.name` covers `name` itself, and its `*` takes in dots.
    let host = match host.strip_prefix("*.") {
        Some(parent) if !parent.contains('*') => format!("?*.{parent}"),
        _ if host.contains('*') => {
            return Outcome::unheld("its wildcard would let a command reach other hosts");
        }
        _ => host.to_owned(),
    };
    draft
        .covering(Op::Connect, [format!("{host}:443"), format!("{host}:80")])
        .noting([FOR_COMMANDS_TOO])
        .into()
}

fn whole_tool(decision: Decision, tool: &str) -> Outcome {
    let draft = Draft::new(decision);
    let everything = match tool {
        "Read" => Some((Op::Read, "/")),
        "Edit" | "Write" => Some((Op::Write, "/")),
        "WebFetch" => Some((Op::Connect, "*")),
        _ => None,
    };
    let server =
        tool.strip_prefix("mcp__").map(|rest| rest.split_once("__").map_or(rest, |(server, _)| server));
    match everything {
        Some(_) if decision == Decision::Allow => {
            Outcome::unheld("a row would give every command the same reach; name the paths or hosts instead")
        }
        Some((op, pattern)) => draft.covering(op, [pattern]).noting([FOR_COMMANDS_TOO]).into(),
        None if EDITORS.contains(&tool) || matches!(tool, "Glob" | "Grep" | "Monitor") => {
            Outcome::unheld("Sayso judges this tool by its effects, not by its name")
        }
        None if decision == Decision::Allow && server.unwrap_or(tool).contains('*') => {
            Outcome::unheld("Claude Code ignores this wildcard in an allow rule")
        }
        None if server.is_some() && server == tool.strip_prefix("mcp__") && !tool.ends_with('*') => {
            draft.covering(Op::Tool, [format!("{tool}__*")]).into()
        }
        None => {
            let is_broad = tool.contains('*') && server.is_none();
            let note = is_broad.then_some("It does not cover the shell, the file tools or WebFetch.");
            draft.covering(Op::Tool, [tool]).noting(note).into()
        }
    }
}
