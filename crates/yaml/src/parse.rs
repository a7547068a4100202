//! Builds the tree from the parser's events.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use crate::{Entry, Fault, Node, Shape};

const DEEPEST: usize = 32;
/// What anchors and aliases may copy in all. A node weighs its text and `NODE_WEIGHT`.
const MOST_COPIED: usize = 2 << 20;
const NODE_WEIGHT: usize = 32;

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Each node with its weight and its depth.
    anchors: HashMap<usize, (Node, usize, usize)>,
    copied: usize,
}

fn fault<T>(line: usize, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { line, message: message.into() })
}

/// One document. An empty one is null.
pub fn parse(text: &str) -> Result<Node, Fault> {
    let mut builder = Builder { parser: Parser::new_from_str(text), anchors: HashMap::new(), copied: 0 };
    let root = builder.node(0)?;
    // The first call meets the document's end, and the second the stream's.
    match (root, builder.node(0)?.or(builder.node(0)?)) {
        (_, Some(second)) => fault(second.line, "a second YAML document begins here"),
        (root, None) => {
            Ok(root.unwrap_or(Node { line: 1, shape: Shape::Scalar { text: String::new(), is_plain: true } }))
        }
    }
}

fn weight_and_depth(node: &Node) -> (usize, usize) {
    let add = |(weight, depth): (usize, usize), (key, child): (&str, &Node)| {
        let (more, below) = weight_and_depth(child);
        (weight + key.len() + more, depth.max(below + 1))
    };
    match &node.shape {
        Shape::Scalar { text, .. } => (NODE_WEIGHT + text.len(), 0),
        Shape::List(items) => items.iter().map(|item| ("", item)).fold((NODE_WEIGHT, 0), add),
        Shape::Map(entries) => {
            entries.iter().map(|entry| (&*entry.key, &entry.value)).fold((NODE_WEIGHT, 0), add)
        }
    }
}

fn check_tag(tag: Option<&Tag>, line: usize) -> Result<(), Fault> {
    let is_core = |name: &str| ["str", "int", "float", "bool", "null", "seq", "map"].contains(&name);
    match tag.filter(|tag| !tag.core_suffix().is_some_and(is_core)) {
        Some(tag) => fault(line, format!("the tag {} is not one of YAML's core schema", tag.original())),
        None => Ok(()),
    }
}

impl Builder<'_> {
    /// `None` where a collection, a document or the stream ends.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Fault> {
        let (event, line) = match self.parser.next() {
            None => return Ok(None),
            Some(Ok((event, span))) => (event, span.start.line()),
            Some(Err(error)) => {
                return fault(error.marker().line(), format!("this is not YAML: {}", error.info()));
            }
        };
        let too_deep = || fault(line, format!("it is nested over {DEEPEST} deep"));
        let (shape, anchor) = match event {
            _ if depth > DEEPEST => return too_deep(),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                check_tag(tag.as_deref(), line)?;
                let is_plain = tag.map_or(matches!(style, ScalarStyle::Plain { .. }), |tag| {
                    tag.core_suffix() != Some("str")
                });
                (Shape::Scalar { text: value.into_owned(), is_plain }, anchor_id)
            }
            Event::SequenceStart { anchor_id, tag, .. } => {
                check_tag(tag.as_deref(), line)?;
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose());
                (Shape::List(items.collect::<Result<_, _>>()?), anchor_id)
            }
            Event::MappingStart { anchor_id, tag, .. } => {
                check_tag(tag.as_deref(), line)?;
                let entries = std::iter::from_fn(|| self.entry(depth + 1).transpose());
                (Shape::Map(entries.collect::<Result<_, _>>()?), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let Some(&(_, weight, below)) = self.anchors.get(&anchor_id) else {
                    return fault(line, "this alias lies inside what it names");
                };
                self.copy(weight, line)?;
                let copy = self.anchors.get(&anchor_id).map(|(node, ..)| Node { line, ..node.clone() });
                return if depth + below > DEEPEST { too_deep() } else { Ok(copy) };
            }
            Event::SequenceEnd { .. }
            | Event::MappingEnd { .. }
            | Event::DocumentEnd { .. }
            | Event::StreamEnd { .. } => return Ok(None),
            Event::UnresolvedAlias { name, .. } => {
                return fault(line, format!("there is no anchor `{name}`"));
            }
            _ => return self.node(depth),
        };
        let node = Node { line, shape };
        if anchor != 0 {
            let (weight, below) = weight_and_depth(&node);
            self.copy(weight, line)?;
            self.anchors.insert(anchor, (node.clone(), weight, below));
        }
        Ok(Some(node))
    }

    fn entry(&mut self, depth: usize) -> Result<Option<Entry>, Fault> {
        let Some(Node { line, shape }) = self.node(depth)? else { return Ok(None) };
        match (shape, self.node(depth)?) {
            (Shape::Scalar { text: key, .. }, Some(value)) => Ok(Some(Entry { key, line, value })),
            _ => fault(line, "a key must be text"),
        }
    }

    fn copy(&mut self, weight: usize, line: usize) -> Result<(), Fault> {
        self.copied += weight;
        if self.copied > MOST_COPIED { fault(line, "its aliases expand to over 2 MiB") } else { Ok(()) }
    }
}
