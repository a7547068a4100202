//! The `---ci---` block in a commit's message.

use sayso_yaml::{Node, parse};
use serde_json::{Value, json};

use crate::decision::{Decision, confidence_of};

pub const OPENING: &str = "---ci---";
const CLOSING: &str = "---/ci---";
const MAX_BYTES: usize = 4 << 20;

/// No reader, however simple, may find a marker in a text.
fn quoted(text: &str) -> String {
    // Git would re-encode Unicode's noncharacters.
    let escaped = |char: char| match u32::from(char) {
        code if char.is_control()
            || matches!(code, 0x2028 | 0x2029 | 0xfeff | 0xfdd0..=0xfdef)
            || code & 0xfffe == 0xfffe =>
        {
            format!("\\U{code:08x}")
        }
        _ => char.to_string(),
    };
    String::from_iter(Value::from(text).to_string().chars().map(escaped)).replace("---", "--\\u002d")
}

fn written(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(written)).join(", ")),
        other => other.to_string(),
    }
}

/// The whole message.
pub fn write(decision: &Decision) -> String {
    let kind = if decision.status == "escalated" { "escalation" } else { "decision" };
    let answer = decision.answered_by.as_ref().map(|_| format!("{} ", decision.status)).unwrap_or_default();
    let (mut top, mut own) = (String::new(), String::new());
    let is_sure = decision.confidence.is_some_and(|confidence| confidence > crate::escalating::HIGH);
    for (key, value) in
        json!(decision).as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
    {
        match (key.as_str(), value.as_str()) {
            ("phase" | "milestone" | "project", _) => top += &format!("{key}: {}\n", written(value)),
            ("id", Some(id)) => own += &format!("  - id: {id}\n"),
            ("category" | "status", Some(word)) => own += &format!("    {key}: {word}\n"),
            ("assumptions", _) if is_sure && decision.assumptions.is_empty() => {}
            _ => own += &format!("    {key}: {}\n", written(value)),
        }
    }
    let title = decision.title().replace("---", "- - -");
    format!("{kind}: {answer}{title}\n\n{OPENING}\n{top}decisions:\n{own}{CLOSING}\n")
}

/// The text of each block. A squashed commit has several, and indents them.
pub fn blocks(message: &str) -> Vec<String> {
    let (mut blocks, mut lines) = (Vec::new(), message.lines().peekable());
    while let Some(opening) = lines.find(|line| line.trim() == OPENING) {
        let indent = opening.strip_suffix(opening.trim_start()).unwrap_or_default();
        let mut block = Vec::new();
        // A marker that lies deeper is part of a text.
        let is_marker = |line: &str| {
            [OPENING, CLOSING, "---"].contains(&line.strip_prefix(indent).unwrap_or(line).trim_end())
        };
        while let Some(line) = lines.next_if(|line| !is_marker(line)) {
            block.push(line.strip_prefix(indent).unwrap_or(line));
        }
        if lines.peek().is_none_or(|line| line.trim() == OPENING) {
            block.truncate(end_of_unclosed(&block));
        }
        blocks.push(block.join("\n"));
    }
    blocks
}

/// Prose or trailers may follow a decision, or a blank line.
fn end_of_unclosed(lines: &[&str]) -> usize {
    let is_key = |key: &str| key.chars().all(|char| char.is_ascii_lowercase() || char == '_');
    let goes_on = |line: &str| {
        line.is_empty()
            || line.starts_with([' ', '\t', '#'])
            || line.trim_start_matches(['-', ' ', '{']).split_once(':').is_some_and(|(key, _)| is_key(key))
    };
    let may_end = |line: &&str| line.trim().is_empty() || line.contains("decision:");
    let first = lines.iter().position(may_end).unwrap_or(lines.len());
    first + lines.iter().skip(first).take_while(|line| goes_on(line)).count()
}

/// Each decision, or what is wrong with it.
pub fn read(block: &str) -> Vec<Result<Decision, String>> {
    if block.len() > MAX_BYTES {
        return vec![Err("it is over 4 MiB".to_owned())];
    }
    let root = match parse(block) {
        Ok(root) if root.entries().is_some() || root.is_null() => root,
        Ok(_) => return vec![Err("it is not a YAML mapping".to_owned())],
        Err(fault) => return vec![Err(format!("line {}: {}", fault.line, fault.message))],
    };
    let Some(listed) = root.get("decisions").filter(|listed| !listed.is_null()) else { return Vec::new() };
    let items = listed.items().unwrap_or(std::slice::from_ref(listed));
    items
        .iter()
        .map(|item| {
            decision(item, &root).ok_or_else(|| format!("line {}: this has no `decision`", item.line))
        })
        .collect()
}

fn decision(item: &Node, root: &Node) -> Option<Decision> {
    let text = |key: &str| Some(item.get(key)?.spelling()?.to_owned());
    let scope = |key: &str| item.get(key).or(root.get(key))?.spelling();
    let texts = |key: &str| {
        let items =
            item.get(key).into_iter().flat_map(|list| list.items().unwrap_or(std::slice::from_ref(list)));
        let shown = |item: &Node| item.spelling().map_or_else(|| item.json().to_string(), str::to_owned);
        items.filter(|item| !item.is_null()).map(shown).collect()
    };
    Some(Decision {
        id: text("id"),
        decision: text("decision")?,
        rationale: text("rationale"),
        confidence: text("confidence").as_deref().and_then(confidence_of),
        category: text("category"),
        alternatives: texts("alternatives"),
        assumptions: texts("assumptions"),
        action: text("action"),
        status: text("status").unwrap_or_else(|| "decided".to_owned()),
        reason: text("reason"),
        answered_by: text("answered_by"),
        note: text("note"),
        phase: scope("phase").map(|phase| phase.parse::<u32>().map_or_else(|_| phase.into(), Value::from)),
        milestone: scope("milestone").map(str::to_owned),
        project: scope("project").map(str::to_owned),
    })
}

/// The numbers of the ids in a block. Those of a damaged one are taken too.
pub fn numbers(block: &str) -> impl Iterator<Item = u64> {
    let spelled = block
        .lines()
        .filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("id:").map(str::to_owned));
    let ids = spelled.chain(read(block).into_iter().filter_map(|decision| decision.ok()?.id));
    ids.filter_map(|id| {
        id.trim_matches([' ', '"', '\'']).strip_prefix("D-")?.parse::<u32>().ok().map(u64::from)
    })
}
