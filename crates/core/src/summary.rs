//! One line for a person: what is lost or reached comes first.

use std::collections::{HashMap, HashSet};

use crate::effect::{DoubtKind, Effect, Op};
use crate::judge::Judged;
use crate::path;
use crate::places::Places;
use crate::text::{count, printable, undisguised};
use crate::verdict::Decision;

/// How many names a clause lists before it counts the rest.
const NAMED: usize = 3;
/// In bytes.
const LONG_LIST: usize = 100;

pub const DOCKER: &str = "Docker is a way out of any confinement";

/// Whether a socket is a container engine's, which runs anything as its own user.
pub fn is_docker(target: &str) -> bool {
    target.starts_with("unix:") && ["docker", "podman", "containerd"].iter().any(|name| target.contains(name))
}

pub fn summary(judged: &[Judged<'_>], places: &Places) -> String {
    // What stops the command is named before what does not.
    let mut ordered: Vec<&Judged<'_>> = judged.iter().collect();
    ordered.sort_by_key(|judged| std::cmp::Reverse(judged.ruling.decision));
    let shown = |text: &str| {
        undisguised(&if text.starts_with('/') { places.show(text) } else { text.to_owned() }, 120)
    };
    let pick = |keep: &dyn Fn(&Judged<'_>) -> Option<String>| {
        ordered.iter().filter_map(|judged| keep(judged)).collect()
    };
    let targets = |op: Op, stopped: Option<bool>| -> Vec<String> {
        pick(&|judged| {
            let is_sure = judged.effect.op == op && judged.effect.doubt.is_none();
            let is_wanted =
                stopped.is_none_or(|stopped| stopped == (judged.ruling.decision != Decision::Allow));
            let secret = if op == Op::Read && judged.ruling.row == "secret" { "the secret " } else { "" };
            (is_sure && is_wanted).then(|| format!("{secret}{}", shown(&judged.ruling.subject)))
        })
    };
    let doubts = |kinds: &[DoubtKind]| -> Vec<String> {
        pick(&|judged| {
            Some(printable(
                &judged.effect.doubt.as_ref().filter(|doubt| kinds.contains(&doubt.kind))?.why,
                200,
            ))
        })
    };
    let losses = pick(&|judged| {
        judged
            .effect
            .loss
            .as_ref()
            .map(|loss| format!("{} {}", shown(&loss.subject), printable(&loss.why, 200)))
    });
    let deeds = pick(&|judged| (judged.effect.op == Op::Act).then(|| crate::act::in_words(&judged.effect)));
    let variables = targets(Op::Env, Some(true)).into_iter();
    let variables = variables
        .map(|name| if name == "*" { "the whole environment".to_owned() } else { format!("${name}") });
    let is_blind = judged.iter().any(|judged| judged.effect.doubt.is_some());
    let runs_code = judged
        .iter()
        .any(|judged| judged.effect.target.starts_with("project.") || judged.effect.op == Op::Tool);
    let connects: Vec<String> = targets(Op::Connect, None)
        .into_iter()
        .map(|target| if is_docker(&target) { format!("{target} ({DOCKER})") } else { target })
        .collect();
    let is_denied = judged.iter().any(|judged| judged.ruling.decision == Decision::Deny);
    let is_offline = connects.is_empty() && !is_denied && !is_blind && !runs_code;

    let is_routine = judged.iter().any(|judged| judged.effect.rehearsed)
        && judged
            .iter()
            .all(|judged| judged.is_allowed() || !matches!(judged.effect.op, Op::Write | Op::Delete));
    let gathered = |names: Vec<String>| if is_routine { by_folder(names) } else { names };
    let mut clauses: Vec<String> = [
        ("cannot be undone: ", losses),
        ("cannot be read: ", doubts(&[DoubtKind::Unreadable])),
        ("reaches ", connects),
        ("reads ", targets(Op::Read, Some(true))),
        ("exposes ", variables.collect()),
        ("", deeds),
        ("deletes ", gathered(deletions(&ordered, &shown, false))),
        ("moves ", deletions(&ordered, &shown, true)),
        ("writes ", gathered(writes(&ordered, &shown))),
        ("listens on ", targets(Op::Listen, None)),
        ("", doubts(&[DoubtKind::Opaque, DoubtKind::Unresolved, DoubtKind::TooLarge])),
        ("runs ", targets(Op::Run, Some(true))),
        ("calls ", targets(Op::Tool, None)),
    ]
    .into_iter()
    .filter_map(|(verb, names)| clause(verb, names))
    .collect();
    if clauses.is_empty() {
        clauses.extend(clause("reads ", targets(Op::Read, None)));
        clauses.push("changes nothing".to_owned());
    }
    if is_offline {
        clauses.push("no network".to_owned());
    }
    clauses.join("; ")
}

fn clause(verb: &str, mut names: Vec<String>) -> Option<String> {
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
    names.truncate(NAMED);
    (!names.is_empty()).then(|| format!("{verb}{}{more}", names.join(", ")))
}

/// A build's long names say less than the folder that holds them all.
fn by_folder(names: Vec<String>) -> Vec<String> {
    let holds_all = |folder: &&str| {
        !matches!(*folder, "/" | "~") && names.iter().all(|name| path::is_within(name, folder))
    };
    let is_long = names.len() > 1 && names.iter().take(NAMED).map(String::len).sum::<usize>() > LONG_LIST;
    match names.first().filter(|_| is_long).and_then(|first| path::ancestors(first).find(holds_all)) {
        Some(folder) => {
            vec![format!("{} in {folder}", count(HashSet::<&String>::from_iter(&names).len(), "path"))]
        }
        None => names,
    }
}

/// A deleted folder is named once, with the number of files in it.
fn deletions(ordered: &[&Judged<'_>], shown: &dyn Fn(&str) -> String, moved: bool) -> Vec<String> {
    let deleted = ordered
        .iter()
        .map(|judged| &judged.effect)
        .filter(|effect| effect.op == Op::Delete && effect.moved == moved && effect.doubt.is_none());
    let mut files: HashMap<&str, usize> = HashMap::new();
    for scope in deleted.clone().filter(|effect| !effect.folder).filter_map(|effect| effect.scope.as_deref())
    {
        *files.entry(scope).or_default() += 1;
    }
    let name = |effect: &Effect| {
        let operand = effect.scope.as_deref().unwrap_or(&effect.target);
        files
            .get(operand)
            .map_or_else(|| shown(operand), |files| format!("{} ({})", shown(operand), count(*files, "file")))
    };
    deleted.map(name).collect()
}

/// An allowed write somewhere in a folder is how a deed is placed, and the deed already says more.
fn writes(ordered: &[&Judged<'_>], shown: &dyn Fn(&str) -> String) -> Vec<String> {
    let written =
        ordered.iter().filter(|judged| judged.effect.op == Op::Write && judged.effect.doubt.is_none());
    let has_deed = ordered.iter().any(|judged| judged.effect.op == Op::Act);
    let names = written.filter_map(|judged| match shown(&judged.effect.target).as_str() {
        "." if has_deed && judged.ruling.decision == Decision::Allow => None,
        "." => Some("in the workspace".to_owned()),
        name => Some(name.to_owned()),
    });
    names.collect()
}
