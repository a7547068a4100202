//! JSON with comments, which some harnesses read and an edit must not lose.

use std::ops::Range;

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde_json::{Map, Value};

/// Where the comments are, up to the first fault in `text`.
pub(super) fn comments(text: &str) -> Vec<Range<usize>> {
    let (mut scanner, mut found) = (Scanner::new(text, &ScannerOptions::default()), Vec::new());
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            found.push(scanner.token_start()..scanner.token_end());
        }
    }
    found
}

/// Plain JSON with the same line numbers.
pub(crate) fn without_comments(text: &str) -> String {
    let mut plain = text.to_owned();
    for comment in comments(text).into_iter().rev() {
        let lines = text.get(comment.clone()).unwrap_or_default().matches('\n').count();
        plain.replace_range(comment, &format!(" {}", "\n".repeat(lines)));
    }
    plain
}

/// `text`, which holds `old`, changed to hold `new`.
pub(super) fn edited(text: &str, old: &Map<String, Value>, new: &Map<String, Value>) -> Option<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).ok()?;
    edit_object(&root.object_value_or_set(), old, new);
    Some(root.to_string())
}

fn edit_object(node: &CstObject, old: &Map<String, Value>, new: &Map<String, Value>) {
    old.keys()
        .filter(|key| !new.contains_key(*key))
        .filter_map(|key| node.get(key))
        .for_each(|gone| gone.remove());
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        match (node.get(key), old.get(key), value) {
            (Some(field), Some(Value::Object(old)), Value::Object(new)) => {
                edit_object(&field.object_value_or_set(), old, new);
            }
            (Some(field), Some(Value::Array(old)), Value::Array(new)) => {
                let list = field.array_value_or_set();
                let gone = list.elements().into_iter().zip(old).filter(|(_, item)| !new.contains(item));
                gone.for_each(|(element, _)| element.remove());
                let added = new.iter().enumerate().filter(|(_, item)| !old.contains(item));
                added.for_each(|(position, item)| drop(list.insert(position, input(item))));
            }
            (Some(field), ..) => field.set_value(input(value)),
            (None, ..) => drop(node.append(key, input(value))),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
