//! Where a word's brace groups open, divide and close.

use std::ops::Range;

use crate::ast::{Part, Word};

pub enum Atom<'a> {
    Char(char),
    /// A quoted or expanded part, which is carried along whole.
    Part(&'a Part),
}

impl Atom<'_> {
    pub fn as_char(&self) -> Option<char> {
        if let Self::Char(c) = self { Some(*c) } else { None }
    }

    pub fn is(&self, c: char) -> bool {
        self.as_char() == Some(c)
    }
}

/// What a scan finds from some position on, stepping over nested pairs of braces.
#[derive(Clone, Copy, Default)]
struct Ahead {
    /// The first `}`.
    brace: Option<usize>,
    /// The first `}` after a `,` or `..`. Bash closes a group there, so `{a}b,c}` is `a}b` and `c`.
    close: Option<usize>,
}

pub struct Layout<'a> {
    atoms: Vec<Atom<'a>>,
    ahead: Vec<Ahead>,
}

impl<'a> Layout<'a> {
    pub fn new(word: &'a Word) -> Self {
        let mut atoms = Vec::new();
        for part in &word.parts {
            match part {
                Part::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
                _ => atoms.push(Atom::Part(part)),
            }
        }
        let mut layout = Self { ahead: vec![Ahead::default(); atoms.len()], atoms };
        for at in layout.whole().rev() {
            let found = layout.scan_from(at);
            if let Some(slot) = layout.ahead.get_mut(at) {
                *slot = found;
            }
        }
        layout
    }

    /// Needs the answers for all later positions.
    fn scan_from(&self, at: usize) -> Ahead {
        let next = self.ahead(at + 1);
        let dots = self.is(at, '.') && self.is(at + 1, '.') && !self.is(at + 2, '}');
        if self.is(at, '{') {
            next.brace.map(|brace| self.ahead(brace + 1)).unwrap_or_default()
        } else if self.is(at, '}') {
            Ahead { brace: Some(at), ..next }
        } else if dots || self.is(at, ',') {
            Ahead { close: next.brace, ..next }
        } else {
            next
        }
    }

    fn ahead(&self, at: usize) -> Ahead {
        self.ahead.get(at).copied().unwrap_or_default()
    }

    fn is(&self, at: usize, c: char) -> bool {
        self.atoms.get(at).is_some_and(|atom| atom.is(c))
    }

    pub fn whole(&self) -> Range<usize> {
        0..self.atoms.len()
    }

    pub fn atoms(&self, span: Range<usize>) -> &[Atom<'a>] {
        self.atoms.get(span).unwrap_or_default()
    }

    /// The positions of the two braces of the first group in `span`.
    pub fn first_group(&self, span: Range<usize>) -> Option<(usize, usize)> {
        // Bash leaves a leading `{}` alone, for the sake of `find -exec`.
        let opens = |&at: &usize| self.is(at, '{') && !(at == span.start && self.is(at + 1, '}'));
        let group = |open| Some((open, self.ahead(open + 1).close.filter(|&close| close < span.end)?));
        span.clone().filter(opens).find_map(group)
    }

    /// Splits the inside of a group at its own commas.
    pub fn items(&self, inside: Range<usize>) -> Vec<Range<usize>> {
        let mut items = Vec::new();
        let (mut start, mut at) = (inside.start, inside.start);
        while at < inside.end {
            if self.is(at, ',') {
                items.push(start..at);
                start = at + 1;
            } else if self.is(at, '{') {
                at = self.ahead(at + 1).brace.unwrap_or(at);
            }
            at += 1;
        }
        items.push(start..inside.end);
        items
    }
}
