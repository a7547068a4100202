//! Reads YAML nodes as what they should be, and notes where they are not.

use std::collections::HashSet;

use sayso_core::text::printable;
use sayso_yaml::{Entry, Fault, Node};

#[derive(Default)]
pub struct Reader {
    pub faults: Vec<Fault>,
}

/// `words` are parted by spaces.
pub fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

impl Reader {
    pub fn fault(&mut self, line: usize, message: impl AsRef<str>) {
        self.faults.push(Fault { line, message: printable(message.as_ref(), 400) });
    }

    /// Notes a fault if there is no `value`.
    pub fn or_fault<T>(&mut self, value: Option<T>, node: &Node, message: impl AsRef<str>) -> Option<T> {
        self.require(value.is_some(), node, message);
        value
    }

    pub fn require(&mut self, holds: bool, node: &Node, message: impl AsRef<str>) {
        if !holds {
            self.fault(node.line, message);
        }
    }

    pub fn map<'n>(&mut self, node: &'n Node, what: &str) -> Option<&'n [Entry]> {
        let (entries, mut seen) =
            (self.or_fault(node.entries(), node, format!("{what} must be a mapping"))?, HashSet::new());
        for Entry { key, line, .. } in entries.iter().filter(|entry| !seen.insert(&entry.key)) {
            self.fault(*line, format!("the key `{key}` is repeated"));
        }
        Some(entries)
    }

    /// Whether it is a mapping at all.
    pub fn keys(&mut self, node: &Node, what: &str, required: &str, optional: &str) -> bool {
        let Some(entries) = self.map(node, what) else { return false };
        let known = format!("{required} {optional}");
        for Entry { key, line, .. } in entries.iter().filter(|entry| !has(&known, &entry.key)) {
            self.fault(
                *line,
                format!(
                    "unknown key `{key}`: {what} takes {}",
                    Vec::from_iter(known.split_whitespace()).join(", ")
                ),
            );
        }
        for key in required.split_whitespace().filter(|key| node.get(key).is_none()) {
            self.fault(node.line, format!("{what} lacks `{key}`"));
        }
        true
    }

    pub fn list<'n>(&mut self, node: &'n Node, what: &str, least: usize) -> &'n [Node] {
        let size = if least > 0 { format!(" of at least {least}") } else { String::new() };
        self.or_fault(
            node.items().filter(|items| items.len() >= least),
            node,
            format!("{what} must be a list{size}"),
        );
        node.items().unwrap_or_default()
    }

    pub fn text(&mut self, node: &Node, what: &str) -> Option<String> {
        let mend = if node.spelling().is_some() && node.text().is_none() {
            "; put it in quotes"
        } else {
            " that is not blank"
        };
        let text = node.text().filter(|text| !text.trim().is_empty()).map(str::to_owned);
        self.or_fault(text, node, format!("{what} must be text{mend}"))
    }

    pub fn text_at(&mut self, parent: &Node, key: &str) -> Option<String> {
        self.text(parent.get(key)?, &format!("`{key}`"))
    }

    /// What `read` makes of the value under `key`, which must be `expected`.
    pub fn value_at<T>(
        &mut self,
        parent: &Node,
        key: &str,
        expected: &str,
        read: impl Fn(&Node) -> Option<T>,
    ) -> Option<T> {
        let node = parent.get(key)?;
        self.or_fault(read(node), node, format!("`{key}` must be {expected}"))
    }

    pub fn flag_at(&mut self, parent: &Node, key: &str) -> bool {
        self.value_at(parent, key, "true or false", Node::boolean).unwrap_or(false)
    }
}
