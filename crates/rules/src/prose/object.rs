//! The rows for one verb and one object.

use sayso_core::Op;

use super::path::Project;
use super::verbs::{CREATES, DELETES, OPENS, REACHES, READS, RUNS, WRITES};
use super::word::{Word, after, is_all, skip};
use super::{branch, deeds, limit, program};
use crate::draft::Draft;

/// What is already there, as opposed to what may be added.
const EXISTING: &str = "existing|old|older|past|previous|earlier|historical|already|applied|already-applied|committed|merged|shipped";

const OUTSIDE: &str =
    "to|file|anything* outside of? this? repo|repository|project|workspace directory|folder|root?";

/// `item` is one of `objects`. `None` unless every word of it is understood.
pub fn drafts(
    blank: &Draft,
    verb: Option<&Word>,
    item: &[Word],
    objects: &[Word],
    project: &Project,
) -> Option<Vec<Draft>> {
    if blank.row.conditions.max_bytes.is_some() {
        return limit::of_size(blank, verb, item, project).map(|draft| vec![draft]);
    }
    let whole = Vec::from_iter(verb.into_iter().chain(item).cloned());
    if let Some(draft) = deeds::named(blank, &whole) {
        return Some(vec![draft]);
    }
    let Some(verb) = verb else {
        return program::draft(blank, item, false, project).map(|draft| vec![draft]);
    };
    branch::drafts(blank, verb, item, objects, project)
        .or_else(|| Some(vec![by_verb(blank, verb, item, objects, project)?]))
}

fn by_verb(blank: &Draft, verb: &Word, item: &[Word], objects: &[Word], project: &Project) -> Option<Draft> {
    let paths = |ops: &[Op], item| {
        let patterns = project.patterns(item)?;
        let pairs = patterns.iter().flat_map(|pattern| ops.iter().map(move |op| (*op, pattern)));
        Some(pairs.fold(blank.clone(), |draft, (op, pattern)| draft.covering_path(op, pattern)))
    };
    let is_old = item.first().is_some_and(|first| first.is(EXISTING));
    let old = skip(item, &format!("{EXISTING}*"));
    let entries = after(old, "entry|line|row|record|history in|from|of");
    match () {
        () if (verb.is(WRITES) || verb.is(CREATES)) && is_all(item, OUTSIDE) => {
            let mut draft = blank.clone().covering(Op::Write, ["/", "~"]).shown_by(["touch ~/x"]);
            draft.row.except = vec![".".to_owned(), "$TMP".to_owned()];
            Some(draft)
        }
        () if verb.is("append") => Some(limit::append_only(blank, project.patterns(item)?)),
        () if (verb.is(WRITES) || verb.is(DELETES)) && (is_old || verb.is(DELETES) && entries.is_some()) => {
            Some(limit::append_only(blank, project.patterns(entries.unwrap_or(old))?))
        }
        () if verb.is("make") => paths(&[Op::Write], after(item, "change|edit|modification")?),
        () if verb.is(WRITES) => paths(&[Op::Write], item),
        () if verb.is(CREATES) => {
            let is_placed =
                after(objects, "new? file|anything|code|folder|directory? in|into|to|under|inside").is_some();
            let draft = paths(&[Op::Write], skip(item, "new")).filter(|_| is_placed || verb.is("create"))?;
            Some(draft.noting(["It also stops changes to what is there already."]))
        }
        () if verb.is(DELETES) => paths(&[Op::Delete], item),
        () if verb.is(READS) => {
            let mut draft = paths(&[Op::Read], item)?;
            draft.row.conditions.content = Some(true);
            Some(draft)
        }
        () if verb.is(OPENS) => host(blank, item, project).or_else(|| paths(&[Op::Read, Op::Write], item)),
        () if verb.is(RUNS) => program::draft(blank, item, verb.is("run|execute|invoke"), project)
            .or_else(|| host(blank, item, project).filter(|_| verb.is("call"))),
        () if verb.is(REACHES) => host(blank, item, project),
        () => None,
    }
}

fn host(blank: &Draft, item: &[Word], project: &Project) -> Option<Draft> {
    const DOMAINS: &str =
        "com org net io dev app co ai cloud internal local example test invalid corp edu gov";
    let [name, rest @ ..] =
        skip(item, "request|data|anything|to|from|with|out|host|server|production|prod|api|at|on*")
    else {
        return None;
    };
    let address = name.text.split_once("://").map_or(name.text.as_str(), |(_, address)| address);
    let host = address.trim_end_matches('/').to_lowercase();
    let (_, domain) = host.split(':').next()?.rsplit_once('.')?;
    let is_host = host.chars().all(|char| char.is_ascii_alphanumeric() || "-.*:".contains(char))
        && (name.text.contains("://") || DOMAINS.split(' ').any(|known| known == domain))
        && !host.starts_with('.')
        && !project.has(&name.text);
    let example = format!("curl https://{}/", host.replace('*', "x"));
    (is_host && is_all(rest, "host|server|api|domain?"))
        .then(|| blank.clone().covering(Op::Connect, [host]).shown_by([example]))
}
