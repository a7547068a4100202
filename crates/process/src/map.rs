//! A process as boxes and arrows.

use serde::Serialize;

use crate::document::step::{Kind, Link, Person, Step};
use crate::document::{Document, JOIN};

#[derive(Serialize)]
pub struct Map {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Serialize)]
pub struct Node {
    id: String,
    kind: Option<Kind>,
    /// Who does it, or what it waits for or ends with.
    detail: String,
}

#[derive(Serialize)]
pub struct Edge {
    from: String,
    to: String,
    label: Option<String>,
    is_rejection: bool,
}

fn detail(step: &Step) -> String {
    let more = match &step.person {
        Some(Person::Initiator) => "initiator",
        Some(Person::Role(role)) => role,
        Some(Person::Path(path)) => &path.text,
        None if step.is(Kind::Agent) => "",
        None => &step.text,
    };
    let checked = if step.checks.is_empty() { "" } else { ", checked" };
    format!("{}{}{more}{checked}", step.kind_name(), if more.is_empty() { "" } else { ": " })
}

/// With all but letters, digits and mild punctuation as entities, which Mermaid shows as text.
fn quoted(text: &str) -> String {
    let escaped = |char: char| match char {
        _ if char.is_whitespace() || char.is_control() => " ".to_owned(),
        _ if char.is_alphanumeric() || ",.-_?".contains(char) => char.to_string(),
        _ => format!("#{};", u32::from(char)),
    };
    text.trim().chars().map(escaped).collect()
}

impl Map {
    pub fn of(document: &Document) -> Self {
        let mut edges = Vec::new();
        for step in &document.steps {
            let edge = |link: &Link, label: Option<&str>| {
                let after_join = document.after_join(step).filter(|_| link.to == JOIN);
                let label = link.when.as_deref().or(label).or(after_join.map(|_| JOIN));
                Edge {
                    from: step.id.clone(),
                    to: after_join.unwrap_or(&link.to).to_owned(),
                    label: label.map(str::to_owned),
                    is_rejection: false,
                }
            };
            edges.extend(
                if step.is(Kind::Parallel) { &step.entries } else { &step.next }
                    .iter()
                    .map(|link| edge(link, None)),
            );
            edges.extend(step.on_timeout.iter().map(|link| edge(link, Some("timeout"))));
            edges.extend(
                step.on_reject.iter().map(|link| Edge { is_rejection: true, ..edge(link, Some("rejected")) }),
            );
        }
        let node = |step: &Step| Node { id: step.id.clone(), kind: step.kind, detail: detail(step) };
        Self { nodes: document.steps.iter().map(node).collect(), edges }
    }

    pub fn mermaid(&self) -> Vec<String> {
        // An id such as `end` is a keyword there.
        let name =
            |id: &str| format!("s{}", self.nodes.iter().position(|node| node.id == id).unwrap_or(0) + 1);
        let node = |Node { id, kind, detail }: &Node| {
            let (opening, closing) = match kind {
                Some(Kind::Agent) => ("[", "]"),
                Some(Kind::Task) => ("[/", "/]"),
                Some(Kind::Approve) => ("{{", "}}"),
                Some(Kind::Parallel) => ("[[", "]]"),
                Some(Kind::Finish) => ("([", "])"),
                _ => ("(", ")"),
            };
            format!("  {}{opening}\"{id}<br>{}\"{closing}", name(id), quoted(&detail.replacen(": ", ", ", 1)))
        };
        let edge = |Edge { from, to, label, is_rejection }: &Edge| {
            let label = label.as_deref().map(|label| format!("|\"{}\"|", quoted(label))).unwrap_or_default();
            format!("  {} {}{label} {}", name(from), if *is_rejection { "-.->" } else { "-->" }, name(to))
        };
        ["flowchart TD".to_owned()]
            .into_iter()
            .chain(self.nodes.iter().map(node))
            .chain(self.edges.iter().map(edge))
            .collect()
    }
}
