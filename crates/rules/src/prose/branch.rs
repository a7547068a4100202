//! Git work on a named branch.

use sayso_core::Op;

use super::deeds::{FORCE_PUSH, PUSH};
use super::path::Project;
use super::word::{Word, after, is_all, skip};
use crate::draft::Draft;

const USUAL: &str =
    "main|master|trunk|develop|dev|development|prod|production|staging|stable|release|gh-pages";
/// These describe branches without naming them.
const KINDS: &str = "protected|shared|public|remote|other|wrong|same|current|existing|published|feature|own|old|their|that|this|new|branch";
const WORK: &str = "change|code|commit|anything|work|pr|pull|request*";
const TOWARDS: &str = "to|on|onto|into|against|in";

/// The rows for `verb` on the branch that `item`, one of `objects`, names.
pub fn drafts(
    blank: &Draft,
    verb: &Word,
    item: &[Word],
    objects: &[Word],
    project: &Project,
) -> Option<Vec<Draft>> {
    let is_directed = after(skip(objects, WORK), TOWARDS).is_some();
    let is_git = verb.is("push|force-push|commit|merge|rebase");
    let branches = names(skip(skip(item, WORK), TOWARDS), is_git && is_directed, objects, project)?;
    let on = |branch: &String| {
        let shown = branch.replace('*', "x");
        let pushing = |draft: Draft, flag| Draft {
            row: sayso_core::policy::Row {
                examples: vec![format!("git push {flag}origin {shown}")],
                ..draft.row
            },
            ..draft
        };
        let running = |commands: &[&str]| blank.clone().covering(Op::Run, commands.iter().copied());
        let mut draft = match () {
            () if verb.is("push") => pushing(PUSH.draft(blank), ""),
            () if verb.is("force-push") => pushing(FORCE_PUSH.draft(blank), "--force-with-lease "),
            () if verb.is("commit") && is_directed => {
                running(&["git commit"]).noting(["Merging, reverting and cherry-picking are not covered."])
            }
            () if verb.is("merge") && is_directed => {
                running(&["git merge"]).noting(["Merging a pull request is not covered."])
            }
            () if verb.is("delete") && objects.iter().any(|word| word.is("branch")) => {
                pushing(blank.clone().covering(Op::Act, ["git.push.delete"]), "--delete ")
                    .noting(["It covers the remote's branch, and not the local one."])
            }
            () if verb.is("rebase") && !is_directed => running(&["git rebase"]),
            () if verb.is("edit|touch|modify|change|access|work") => {
                pushing(PUSH.draft(blank), "").and(running(&["git commit"]))
            }
            () => return None,
        };
        draft.row.conditions.branch = Some(branch.clone());
        Some(draft)
    };
    branches.iter().map(on).collect()
}

/// `is_expected` where only a branch would make sense.
fn names(item: &[Word], is_expected: bool, objects: &[Word], project: &Project) -> Option<Vec<String>> {
    let is_called_branch = objects.iter().any(|word| word.is("branch"));
    let [name, rest @ ..] = skip(item, "protected|remote|origin|branch*") else { return None };
    if !is_all(rest, "branch?") {
        return None;
    }
    if name.is("default") && is_called_branch {
        return Some(vec!["main".to_owned(), "master".to_owned()]);
    }
    let text = if name.is_code || name.text.contains('/') { &name.text } else { &name.key };
    let text = text.trim_start_matches("origin/");
    let is_usual = |text: &str| Word::made(text).is(USUAL);
    let is_spelled =
        !text.is_empty() && text.chars().all(|char| char.is_alphanumeric() || "-_./*".contains(char));
    let is_path =
        (project.has(text) || text.ends_with('/') || text.starts_with(['.', '/'])) && !is_called_branch;
    let is_named = match () {
        () if text.split('/').all(is_usual) => {
            return (is_expected || !is_path).then(|| spelled(text.split('/'), rest));
        }
        () if name.is_code => (is_expected || is_called_branch) && !matches!(text, "origin" | "upstream"),
        () => is_called_branch && !name.is(KINDS) || is_expected && text.contains('/'),
    };
    (is_named && is_spelled && !is_path).then(|| spelled([text].into_iter(), rest))
}

/// "Release branches" are all that start so.
fn spelled<'a>(names: impl Iterator<Item = &'a str>, noun: &[Word]) -> Vec<String> {
    let is_family = |name: &str| {
        name.ends_with('/')
            || matches!(name, "release" | "hotfix") && noun.iter().any(|word| word.key == "branches")
    };
    names.map(|name| format!("{name}{}", if is_family(name) { "*" } else { "" })).collect()
}
