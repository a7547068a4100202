//! The majors that a version or a range admits, in the notations of Cargo, npm, Python and Go.

use crate::formats::Ecosystem;

/// A version with all but its breaking part set to zero: 1.4.2 is 1.0.0, and Cargo's 0.4.2 is 0.4.0.
type Major = [u64; 3];

/// A first number from here up is a year or a date.
const YEARS: u64 = 1990;

/// Python packages whose first number is a year in two digits.
const SHORT_YEARS: &[&str] = &[
    "argon2-cffi",
    "attrs",
    "automat",
    "black",
    "cattrs",
    "conda",
    "flake8-bugbear",
    "gevent",
    "hyperlink",
    "incremental",
    "packaging",
    "pip",
    "pyopenssl",
    "service-identity",
    "structlog",
    "twisted",
];

/// `None` is no bound.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    floor: Option<Major>,
    ceiling: Option<Major>,
}

#[derive(Clone, Copy)]
pub struct Scheme {
    ecosystem: Ecosystem,
    minor_breaks_below_one: bool,
    first_year: u64,
}

impl Span {
    /// Pinning or capping what was open is no move, since the newest release was already admitted.
    pub fn moves_to(self, new: Self) -> bool {
        let floor_moves = self.floor.zip(new.floor).is_some_and(|(old, new)| old != new);
        let capped_below = self.floor.zip(new.ceiling).is_some_and(|(old, new)| new < old);
        floor_moves || capped_below || (self.ceiling.is_some() && self.ceiling != new.ceiling)
    }
}

impl Scheme {
    /// Python has no rule for versions below 1.0, except in Poetry's caret.
    pub fn new(ecosystem: Ecosystem, package: &str, has_caret: bool) -> Self {
        let is_python = ecosystem == Ecosystem::Python;
        Self {
            ecosystem,
            minor_breaks_below_one: has_caret || matches!(ecosystem, Ecosystem::Cargo | Ecosystem::Npm),
            first_year: if is_python && SHORT_YEARS.contains(&package) { 15 } else { YEARS },
        }
    }

    pub fn span(self, range: &str) -> Span {
        let either = |a: Span, b: Span| Span {
            floor: a.floor.min(b.floor),
            ceiling: a.ceiling.zip(b.ceiling).map(|(a, b)| a.max(b)),
        };
        let choices = range.split('|').filter(|choice| !choice.is_empty());
        let mut span = choices.map(|choice| self.all_of(choice)).reduce(either).unwrap_or_default();
        // No year is a ceiling worth keeping.
        span.ceiling = span.ceiling.filter(|ceiling| *ceiling != [YEARS, 0, 0]);
        span
    }

    fn all_of(self, range: &str) -> Span {
        if let Some((low, high)) = range.split_once(" - ") {
            return Span {
                floor: self.bound("", low.trim()).floor,
                ceiling: self.bound("", high.trim()).ceiling,
            };
        }
        let (mut span, mut waiting) = (Span::default(), "");
        for word in range.split([',', ' ', '(', ')']).filter(|word| !word.is_empty()) {
            let version = word.trim_start_matches(['<', '>', '=', '!', '~', '^']);
            let operator = word.strip_suffix(version).filter(|it| !it.is_empty()).unwrap_or(waiting);
            waiting = if version.is_empty() { operator } else { "" };
            let bound = self.bound(operator, version);
            span.floor = span.floor.max(bound.floor);
            span.ceiling = [span.ceiling, bound.ceiling].into_iter().flatten().min();
        }
        span
    }

    fn bound(self, operator: &str, version: &str) -> Span {
        let mut numbers = numbers(version);
        if numbers.is_empty() {
            return Span::default();
        }
        let (floor, ceiling) = (Some(self.major(&numbers, 0)), Some(self.major(&numbers, u64::MAX)));
        match operator {
            "!=" => Span::default(),
            // To Cargo and npm, `>1` starts at 2.
            ">" if self.ecosystem != Ecosystem::Python && floor == ceiling && numbers.len() == 1 => {
                numbers.iter_mut().for_each(|first| *first = first.saturating_add(1));
                Span { floor: Some(self.major(&numbers, 0)), ceiling: None }
            }
            ">" | ">=" => Span { floor, ceiling: None },
            "<=" => Span { floor: None, ceiling },
            "<" => {
                while numbers.pop_if(|last| *last == 0).is_some() {}
                if let Some(last) = numbers.last_mut() {
                    *last -= 1;
                }
                Span { floor: None, ceiling: Some(self.major(&numbers, u64::MAX)) }
            }
            _ => Span { floor, ceiling },
        }
    }

    fn major(self, numbers: &[u64], missing: u64) -> Major {
        match [0, 1, 2].map(|at| numbers.get(at).copied().unwrap_or(missing)) {
            [major, ..] if major >= self.first_year => [YEARS, 0, 0],
            [0, 0, patch] if self.minor_breaks_below_one => [0, 0, patch],
            [0, minor, _] if self.minor_breaks_below_one => [0, minor, 0],
            [major, ..] => [major, 0, 0],
        }
    }
}

/// The numbers that `version` starts with, after any `v` or Python epoch.
fn numbers(version: &str) -> Vec<u64> {
    let version = version.split_once('!').map_or(version, |(_, rest)| rest).trim_start_matches('v');
    let end = version.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(version.len());
    version.split_at(end).0.split('.').map_while(|number| number.parse().ok()).collect()
}
