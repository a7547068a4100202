//! Skips hunks by their counts, so that a removed line such as `-- x` is not taken for a header.

use super::{Lines, unclear};
use crate::Unclear;

pub fn skip_all(lines: &mut Lines) -> Result<(), Unclear> {
    while let Some(header) = lines.next_if(|line| line.starts_with("@@ ")) {
        let Some(mut left) = counts(header) else { return unclear("has a hunk header with no line counts") };
        // A hunk cut short by the end of the text hides nothing.
        while let Some(line) = lines.next_if(|_| left != (0, 0)) {
            let Some(less) = count_off(line, left) else {
                return unclear("has a hunk that does not match its line counts");
            };
            left = less;
        }
        while lines.next_if(|line| line.is_empty() || line.starts_with('\\')).is_some() {}
    }
    Ok(())
}

/// The old and new line counts in `@@ -1,2 +3,4 @@`.
pub fn counts(header: &str) -> Option<(u64, u64)> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let count = |range: &str| {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        start.parse::<u64>().and(count.parse()).ok()
    };
    Some((count(old)?, count(new)?))
}

fn count_off(line: &str, (old, new): (u64, u64)) -> Option<(u64, u64)> {
    match line.chars().next() {
        // Editors strip the space from an empty line of context.
        None | Some(' ') => Some((old.checked_sub(1)?, new.checked_sub(1)?)),
        Some('-') => Some((old.checked_sub(1)?, new)),
        Some('+') => Some((old, new.checked_sub(1)?)),
        Some('\\') => Some((old, new)),
        Some(_) => None,
    }
}
