//! Brace expansion. One backward pass finds where each `{` closes; then the groups are multiplied out,
//! with the count and size of each product checked before it is built.

mod layout;
mod sequence;
mod words;

use std::ops::Range;

use crate::ast::{Part, Word};
use crate::{MAX_DEPTH, TooManyWords};
use layout::{Atom, Layout};
use sequence::Sequence;
use words::Words;

/// Whether [`expand_braces`] might change `word`.
pub fn has_braces(word: &Word) -> bool {
    let holds =
        |mark: &str| word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(mark)));
    holds("{") && holds("}") && (holds(",") || holds(".."))
}

/// Expands the braces in `word` as bash does, which drops results that are empty and unquoted.
///
/// Refuses more than `limit` words or about 4 MiB, and an expansion that would create new shell syntax,
/// as `{$,}a` and `{Z..a}` do.
pub fn expand_braces(word: &Word, limit: usize) -> Result<Vec<Word>, TooManyWords> {
    if !has_braces(word) {
        return if limit == 0 { Err(TooManyWords) } else { Ok(vec![word.clone()]) };
    }
    let layout = Layout::new(word);
    Ok(expand(&layout, layout.whole(), limit, 0)?.into_filled())
}

fn expand(layout: &Layout, span: Range<usize>, limit: usize, depth: usize) -> Result<Words, TooManyWords> {
    if depth > MAX_DEPTH {
        return Err(TooManyWords);
    }
    let text = |span| Words::one(layout.atoms(span));
    let mut words = text(0..0);
    let mut start = span.start;
    while let Some((open, close)) = layout.first_group(start..span.end) {
        let inside = open + 1..close;
        let choices = if layout.atoms(inside.clone()).iter().any(|atom| atom.is(',')) {
            let mut choices = Words::default();
            for item in layout.items(inside) {
                choices.add(expand(layout, item, limit, depth + 1)?, limit)?;
            }
            choices
        } else {
            match sequence(layout.atoms(inside))? {
                Some(sequence) => sequence.words(limit)?,
                None => text(open..close + 1),
            }
        };
        words = words.times(text(start..open), limit)?.times(choices, limit)?;
        start = close + 1;
    }
    words.times(text(start..span.end), limit)
}

fn sequence(atoms: &[Atom]) -> Result<Option<Sequence>, TooManyWords> {
    // A quoted comma makes bash drop the braces, unless a backslash quoted it; the tree does not say.
    if atoms.iter().any(|atom| matches!(atom, Atom::Part(part) if quotes_comma(part))) {
        return Err(TooManyWords);
    }
    let text: Option<String> = atoms.iter().map(Atom::as_char).collect();
    Ok(text.as_deref().and_then(Sequence::parse))
}

fn quotes_comma(part: &Part) -> bool {
    match part {
        Part::Quoted(text) => text.contains(','),
        Part::DoubleQuoted(inner) => inner.iter().any(quotes_comma),
        _ => false,
    }
}
