//! Two independent judges: `bash -n`, which only parses, and tree-sitter-bash.

use std::process::{Command, Stdio};

use sayso_syntax::parse;

use crate::forms::{invalid, valid};
use crate::walk::command_names;

fn bash_accepts(text: &str) -> bool {
    let mut bash = Command::new("bash");
    bash.args(["-O", "extglob", "-n", "-c", "--", text]).env_remove("BASH_ENV");
    bash.stdin(Stdio::null()).output().unwrap().status.success()
}

/// Bash checks the inside of `$(...)` only since 5.2.
fn bash_is_recent() -> bool {
    !bash_accepts("echo $(if)") && bash_accepts("a |& b")
}

#[test]
fn bash_agrees_about_what_is_valid() {
    if !bash_is_recent() {
        return eprintln!("skipped: needs bash 5.2 or later");
    }
    assert_eq!(valid().filter(|form| !bash_accepts(form)).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(invalid().filter(|form| bash_accepts(form)).collect::<Vec<_>>(), [""; 0]);
}

/// A piece of a script, and the name that tree-sitter wrongly takes for a command in it.
const TREE_SITTER_FAULTS: &[(&str, &str)] = &[
    // Reserved words that it does not know.
    ("time ", "time"),
    ("coproc ", "coproc"),
    ("time -p {", "}"),
    ("coproc N1 {", "}"),
    // Backticks: it merges adjacent ones, and does not unescape them.
    ("`M2` `M3`", "M2` `M3"),
    ("`M1 \\\"; N1", "N1"),
    // It does not join continued lines in a word or a here-document.
    ("M\\\n1", "M"),
    ("<<EOF\na\\\nEOF", "N1"),
    ("<<EOF\na\\\nEOF", "EOF"),
    // It takes a here-document's body for the rest of a pipeline.
    ("<<A |\n", "N1"),
];

fn tree_sitter_names(node: tree_sitter::Node, text: &str, names: &mut Vec<String>) {
    if node.kind() == "command_name" {
        names.push(text[node.byte_range()].to_owned());
    }
    node.children(&mut node.walk()).for_each(|child| tree_sitter_names(child, text, names));
}

#[test]
fn every_command_that_tree_sitter_finds_is_found() {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).unwrap();
    let (mut compared, mut missed) = (0, Vec::new());
    for form in valid() {
        let tree = parser.parse(form, None).unwrap();
        if tree.root_node().has_error() {
            continue;
        }
        compared += 1;
        let (ours, mut theirs) = (command_names(&parse(form).unwrap()), Vec::new());
        tree_sitter_names(tree.root_node(), form, &mut theirs);
        let is_fault = |name: &str| TREE_SITTER_FAULTS.iter().any(|f| form.contains(f.0) && name == f.1);
        theirs.retain(|name| !ours.contains(name) && !is_fault(name));
        missed.extend(theirs.into_iter().map(|name| (form, name)));
    }
    assert_eq!(missed, []);
    assert!(compared > 80, "{compared}");
}
