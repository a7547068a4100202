//! Tells an edit of a file from its loss, by how many of its words are still there.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// A larger file is not compared, so any change to it may be a loss.
const MAX_BYTES: u64 = 32 << 20;
/// With fewer uncommitted words than this, changing them all is still an edit.
const FEW_WORDS: usize = 3;

type Words<'a> = HashMap<&'a [u8], usize>;

pub fn content(file: &Path) -> Option<Vec<u8>> {
    fs::symlink_metadata(file).ok().filter(|found| found.is_file() && found.len() <= MAX_BYTES)?;
    fs::read(file).ok()
}

/// An edit keeps over a third of the file, and over a tenth of what is not in the last commit.
pub fn is_edit(old: &[u8], new: &[u8], committed: Option<&str>) -> bool {
    let (old_words, new_words) = (words(old), words(new));
    let committed_words = words(committed.unwrap_or_default().as_bytes());
    let (at_risk, beyond_commit) = (less(&old_words, &committed_words), less(&new_words, &committed_words));
    let is_reverted =
        committed.is_some_and(|committed| committed.as_bytes().trim_ascii_end() == new.trim_ascii_end());
    let keeps = |part: &Words<'_>, within: &Words<'_>, one_in: usize| {
        (total(part) - total(&less(part, within))) * one_in > total(part)
    };
    new.starts_with(old)
        || (!is_reverted
            && keeps(&old_words, &new_words, 3)
            && (total(&at_risk) < FEW_WORDS || keeps(&at_risk, &beyond_commit, 10)))
}

fn words(bytes: &[u8]) -> Words<'_> {
    let mut words = Words::new();
    for word in
        bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    {
        *words.entry(word).or_default() += 1;
    }
    words
}

fn less<'a>(words: &Words<'a>, others: &Words<'_>) -> Words<'a> {
    words
        .iter()
        .map(|(word, count)| (*word, count.saturating_sub(others.get(word).copied().unwrap_or(0))))
        .collect()
}

fn total(words: &Words<'_>) -> usize {
    words.values().sum()
}

#[cfg(test)]
mod tests {
    use super::is_edit;

    #[test]
    fn changing_a_part_is_an_edit_and_the_rest_are_losses() {
        let committed = "one two three four five six seven eight nine ten\n";
        let old = format!("{committed}an afternoon of work\n");
        for (new, expected) in [
            (format!("{old}and more"), true),
            (old.replace("afternoon", "evening"), true),
            (old.replace(' ', "\n\t"), true),
            (String::new(), false),
            ("something else".to_owned(), false),
            (committed.to_owned(), false),
            (format!("{committed}generated"), false),
        ] {
            assert_eq!(is_edit(old.as_bytes(), new.as_bytes(), Some(committed)), expected, "{new}");
        }
    }
}
