//! A list of words that refuses to grow past its limits.

use super::layout::Atom;
use crate::TooManyWords;
use crate::ast::{Operation, Part, Word};

const MAX_SIZE: usize = 4 << 20;
/// Charged for each word and each part that is not bare, so that empty ones are not free.
const OVERHEAD: usize = 16;

#[derive(Default)]
pub struct Words {
    words: Vec<Word>,
    size: usize,
}

/// Roughly the bytes that a copy takes. Substituted scripts are shared, not copied.
fn size(parts: &[Part]) -> usize {
    let of_part = |part: &Part| match part {
        Part::Bare(text) => text.len(),
        Part::Quoted(text) => OVERHEAD + text.len(),
        Part::DoubleQuoted(parts) | Part::Arithmetic(Word { parts }) => OVERHEAD + size(parts),
        Part::Array(words) => words.iter().map(|word| OVERHEAD + size(&word.parts)).sum(),
        Part::Command(_) | Part::Process(_) => OVERHEAD,
        Part::Parameter(parameter) => {
            let index = parameter.index.as_ref().map_or(0, |index| size(&index.parts));
            OVERHEAD + parameter.name.len() + index + operand_size(&parameter.operation)
        }
    };
    parts.iter().map(of_part).sum()
}

fn operand_size(operation: &Operation) -> usize {
    match operation {
        Operation::Value | Operation::Length | Operation::Transform(_) => 0,
        Operation::Default { word, .. }
        | Operation::Assign { word, .. }
        | Operation::Require { word }
        | Operation::Alternative { word, .. }
        | Operation::Trim { pattern: word, .. }
        | Operation::Slice(word)
        | Operation::ChangeCase(word) => size(&word.parts),
        Operation::Replace { pattern, with, .. } => size(&pattern.parts) + size(&with.parts),
    }
}

fn check(count: usize, size: usize, limit: usize) -> Result<(), TooManyWords> {
    let too_large = size.saturating_add(count.saturating_mul(OVERHEAD)) > MAX_SIZE;
    if count > limit || too_large { Err(TooManyWords) } else { Ok(()) }
}

fn append(word: &mut Word, tail: &Word) -> Result<(), TooManyWords> {
    let mut parts = tail.parts.as_slice();
    if let (Some(Part::Bare(text)), Some((first, rest))) = (word.parts.last_mut(), parts.split_first()) {
        // Bash would expand the `$` together with what now follows it.
        if text.ends_with('$') {
            return Err(TooManyWords);
        }
        if let Part::Bare(more) = first {
            text.push_str(more);
            parts = rest;
        }
    }
    word.parts.extend_from_slice(parts);
    Ok(())
}

impl Words {
    pub fn of(parts: Vec<Part>) -> Self {
        Self { size: size(&parts), words: vec![Word { parts }] }
    }

    pub fn one(atoms: &[Atom]) -> Self {
        let mut parts = Vec::new();
        for atom in atoms {
            match (atom, parts.last_mut()) {
                (Atom::Char(c), Some(Part::Bare(text))) => text.push(*c),
                (Atom::Char(c), _) => parts.push(Part::Bare(c.to_string())),
                (Atom::Part(part), _) => parts.push((*part).clone()),
            }
        }
        Self::of(parts)
    }

    pub fn add(&mut self, more: Self, limit: usize) -> Result<(), TooManyWords> {
        self.size += more.size;
        self.words.extend(more.words);
        check(self.words.len(), self.size, limit)
    }

    /// Each of these words followed by each of `tails`.
    pub fn times(mut self, tails: Self, limit: usize) -> Result<Self, TooManyWords> {
        let (heads, count) = (self.words.len(), tails.words.len());
        let size = self.size.saturating_mul(count).saturating_add(tails.size.saturating_mul(heads));
        check(heads.saturating_mul(count), size, limit)?;
        match (self.words.as_slice(), tails.words.as_slice()) {
            ([head], _) if head.parts.is_empty() => return Ok(tails),
            (_, [tail]) if tail.parts.is_empty() => {}
            // In place, or a long run of one-word groups would take quadratic time.
            (_, [tail]) => self.words.iter_mut().try_for_each(|word| append(word, tail))?,
            (heads, tails) => {
                let pairs = heads.iter().flat_map(|head| tails.iter().map(move |tail| (head.clone(), tail)));
                let join = |(mut word, tail)| append(&mut word, tail).map(|()| word);
                self.words = pairs.map(join).collect::<Result<_, _>>()?;
            }
        }
        Ok(Self { words: self.words, size })
    }

    pub fn into_filled(mut self) -> Vec<Word> {
        self.words.retain(|word| !word.parts.is_empty());
        self.words
    }
}
