//! What a row's pattern covers, and how specifically.

use std::slice;

use crate::effect::Op;
use crate::places::Places;
use crate::{path, wildcard};

/// Greater is more specific. Fields are compared in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Specificity {
    /// How deep in the path the last name with a literal character matched.
    depth: usize,
    /// The literal characters of that name.
    last_literals: usize,
    /// The literal characters of the whole pattern, with its anchor spelled out.
    literals: usize,
}

pub const ANCHORS: [&str; 3] = ["$WORKSPACE", "$TMP", "$SAYSO"];

/// What a pattern is matched against.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub op: Op,
    pub target: &'a str,
    pub port: Option<u16>,
    /// The file of a program that is run.
    pub program: Option<&'a str>,
    pub typed: &'a [String],
    /// The row stops things, so it matches typed words wherever they stand.
    pub stops: bool,
    pub any_case: bool,
}

impl Subject<'_> {
    fn matches_typed(&self, pattern: &str) -> bool {
        let (mut wanted, mut typed) = (pattern.split(' '), self.typed.iter());
        let names = [typed.next().map(String::as_str), self.target.split(' ').next()];
        wanted
            .next()
            .is_some_and(|program| names.into_iter().flatten().any(|name| wildcard::matches(program, name)))
            && wanted.all(|wanted| {
                typed
                    .by_ref()
                    .take(if self.stops { usize::MAX } else { 1 })
                    .any(|word| wildcard::matches(wanted, word))
            })
    }

    pub fn matched_by(&self, pattern: &str, places: &Places) -> Option<Specificity> {
        let by_name = |held: bool| {
            held.then(|| Specificity { literals: wildcard::literal_count(pattern), ..Specificity::default() })
        };
        match self.op {
            Op::Read | Op::Write | Op::Delete => match_path(pattern, self.target, places, self.any_case),
            Op::Run => {
                by_name(match_words(pattern, self.target) || self.matches_typed(pattern)).or_else(|| {
                    let program = self.program.filter(|_| pattern.contains('/'))?;
                    let found = match_path(pattern, program, places, false)?;
                    Some(Specificity { depth: found.depth + 1, ..found })
                })
            }
            Op::Connect | Op::Listen => by_name(match_host(pattern, self.target, self.port)),
            Op::Env if self.any_case => by_name(wildcard::matches_any_case(pattern, self.target)),
            Op::Env | Op::Act | Op::Tool => by_name(wildcard::matches(pattern, self.target)),
        }
    }
}

/// Whether a path pattern covers `path`.
pub fn covers_path(pattern: &str, path: &str, places: &Places) -> bool {
    match_path(pattern, path, places, false).is_some()
}

/// Whether a command's words start as a pattern's do.
pub fn covers_command(pattern: &str, words: &[String]) -> bool {
    let mut words = words.iter();
    pattern.split(' ').all(|wanted| words.next().is_some_and(|word| wildcard::matches(wanted, word)))
}

/// The paths that a pattern spells, wildcards and all.
pub fn fixed_paths(pattern: &str, places: &Places) -> Vec<String> {
    let (anchors, rest) = anchored(pattern, places);
    let rest = wildcard::unescape(rest.trim_start_matches('/'));
    anchors.map(|anchor| path::absolute(anchor, &rest)).collect()
}

/// The folders that a pattern starts from, and the rest of it.
pub fn anchored<'a>(pattern: &'a str, places: &'a Places) -> (impl Iterator<Item = &'a str>, &'a str) {
    let (first, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let (folders, rest): (&[String], _) = match first {
        "~" => (slice::from_ref(&places.home), rest),
        "$WORKSPACE" => (&places.roots, rest),
        "$TMP" => (&places.temporary, rest),
        "$SAYSO" => (&places.sayso, rest),
        "" | "**" => (&[], pattern),
        _ => (&places.roots, pattern),
    };
    (folders.iter().map(String::as_str).chain(matches!(first, "" | "**").then_some("/")), rest)
}

/// Most patterns fail here: the target lacks the plain text that they start or end with.
fn may_match(pattern: &[u8], target: &str, places: &Places, any_case: bool) -> bool {
    let is_special = |byte: &u8| matches!(byte, b'*' | b'?' | b'[' | b']' | b'\\' | b'$' | b'~' | b'/');
    let is_same =
        |(wanted, found): (&u8, &u8)| wanted == found || (any_case && wanted.eq_ignore_ascii_case(found));
    let starts_as = |name: &[u8], text: &[u8]| {
        name.starts_with(b"./")
            || name == b"."
            || name.iter().take_while(|byte| !is_special(byte)).zip(text).all(is_same)
    };
    match pattern {
        [b'/', name @ ..] => starts_as(name, target.as_bytes().get(1..).unwrap_or_default()),
        [b'~', b'/', name @ ..] => {
            path::relative(target, &places.home).is_some_and(|rest| starts_as(name, rest.as_bytes()))
        }
        _ => {
            let mut pieces = pattern.rsplit(is_special);
            let plain =
                if pattern.ends_with(b"*") { pieces.nth(1) } else { pieces.next() }.unwrap_or_default();
            let is_anchor = pattern.contains(&b'$');
            plain.len() < 3
                || is_anchor
                || target.as_bytes().windows(plain.len()).any(|window| plain.iter().zip(window).all(is_same))
        }
    }
}

fn match_path(pattern: &str, target: &str, places: &Places, any_case: bool) -> Option<Specificity> {
    if !may_match(pattern.as_bytes(), target, places, any_case) {
        return None;
    }
    let (anchors, rest) = anchored(pattern, places);
    let matcher = Names { session: places.session.as_deref(), any_case };
    let matches = anchors.filter_map(|anchor| {
        let depth = anchor.trim_end_matches('/').matches('/').count();
        let start = Specificity { depth, last_literals: path::name(anchor).len(), literals: anchor.len() };
        matcher.descend(rest, path::relative(target, anchor)?, depth, start)
    });
    matches.max()
}

struct Names<'a> {
    session: Option<&'a str>,
    any_case: bool,
}

impl Names<'_> {
    /// A pattern that runs out has matched: a folder covers everything beneath it.
    fn descend(&self, pattern: &str, path: &str, depth: usize, so_far: Specificity) -> Option<Specificity> {
        if pattern.is_empty() {
            return Some(so_far);
        }
        let (wanted, pattern_rest) = pattern.split_once('/').unwrap_or((pattern, ""));
        match wanted {
            "" | "." => self.descend(pattern_rest, path, depth, so_far),
            "**" => {
                let tails = std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1));
                let skipping = |(skipped, tail)| self.descend(pattern_rest, tail, depth + skipped, so_far);
                tails.enumerate().filter_map(skipping).max()
            }
            _ => {
                let (name, path_rest) = path.split_once('/').unwrap_or((path, ""));
                if name.is_empty() || !self.name_matches(wanted, name) {
                    return None;
                }
                let so_far = match wildcard::literal_count(wanted) {
                    0 => so_far,
                    count => Specificity {
                        depth: depth + 1,
                        last_literals: count,
                        literals: so_far.literals + count,
                    },
                };
                self.descend(pattern_rest, path_rest, depth + 1, so_far)
            }
        }
    }

    fn name_matches(&self, wanted: &str, name: &str) -> bool {
        match wanted.strip_prefix("$SESSION") {
            Some(suffix) => self.session.and_then(|session| name.strip_prefix(session)) == Some(suffix),
            None if self.any_case => wildcard::matches_any_case(wanted, name),
            None => wildcard::matches(wanted, name),
        }
    }
}

/// `git` covers `git push`, but not `gitk`.
fn match_words(pattern: &str, target: &str) -> bool {
    let mut words = target.split(' ');
    pattern.split(' ').all(|wanted| words.next().is_some_and(|word| wildcard::matches(wanted, word)))
}

/// A pattern with no port covers every port, and `*.name` covers `name` too.
fn match_host(pattern: &str, target: &str, port: Option<u16>) -> bool {
    if target.starts_with("unix:") {
        return wildcard::matches(pattern, target);
    }
    let (wanted, wanted_port) = split_port(pattern);
    let (host, target_port) = split_port(target);
    let same_host = wanted.eq_ignore_ascii_case(host)
        || (!wanted.starts_with('[') && wildcard::matches_any_case(wanted, host))
        || wanted.strip_prefix("*.").is_some_and(|apex| apex.eq_ignore_ascii_case(host));
    same_host && wanted_port.is_none_or(|wanted| Some(wanted) == port.or(target_port))
}

pub fn split_port(address: &str) -> (&str, Option<u16>) {
    let split = address.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
    split.unwrap_or((address, None))
}
