//! Lists the files that a patch in the `*** Begin Patch` format changes.
//!
//! Each harness has its own parser, and they differ in what they skip. So every line that one of them could take
//! for a header counts, wherever it stands.

use crate::Unclear;

pub const START: &str = "*** Begin Patch";

const END_OF_FILE: &str = "*** End of File";

/// What happens to one file, named as written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    /// Makes the file, or replaces it.
    Add(&'a str),
    Delete(&'a str),
    Update(&'a str),
    Move {
        from: &'a str,
        to: &'a str,
    },
}

pub fn read(text: &str) -> Result<Vec<Step<'_>>, Unclear> {
    let (mut steps, mut updated) = (Vec::new(), None);
    for line in text.lines() {
        let header = line.trim_start().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        match header {
            Some(("Add File", name)) => steps.push(Step::Add(plain(name)?)),
            Some(("Delete File", name)) => steps.push(Step::Delete(plain(name)?)),
            Some(("Update File", name)) => steps.push(Step::Update(updated.insert(plain(name)?))),
            Some(("Move to", name)) => {
                let from =
                    updated.ok_or_else(|| Unclear::new("the patch moves a file that it has not named"))?;
                steps.push(Step::Move { from, to: plain(name)? });
            }
            Some(("Environment ID", _)) => return Err(Unclear::new("the patch is for another machine")),
            _ => {}
        }
    }
    if steps.is_empty() { Err(Unclear::new("the patch names no file")) } else { Ok(steps) }
}

/// One parser trims what another keeps as part of the name.
fn plain(written: &str) -> Result<&str, Unclear> {
    let name = written.strip_prefix(' ').unwrap_or(written).trim_end();
    let is_odd = |char: char| char.is_control() || char == '\u{feff}';
    match name.is_empty() || name.starts_with(char::is_whitespace) || name.contains(is_odd) {
        true => Err(Unclear::new(
            "a file's name in the patch is empty, or has spaces or control characters around it",
        )),
        false => Ok(name),
    }
}

/// Whether all that a patch does to the file `name`, which holds `old`, is to add lines at its end.
pub fn only_appends(text: &str, name: &str, old: &str) -> bool {
    let header = format!("*** Update File: {name}");
    let is_header = |line: &str| line.trim_start().starts_with("*** ") && line.trim() != END_OF_FILE;
    let mut section = text
        .lines()
        .skip_while(|line| *line != header)
        .skip(1)
        .take_while(|line| !is_header(line))
        .peekable();
    section.next_if_eq(&"@@");
    let context: Vec<&str> =
        std::iter::from_fn(|| section.next_if(|line| line.starts_with(' ') || line.is_empty()))
            .map(str::trim)
            .collect();
    let added = std::iter::from_fn(|| section.next_if(|line| line.starts_with('+'))).count();
    let is_at_end = section.next_if_eq(&END_OF_FILE).is_some();
    let lines: Vec<&str> = old.lines().map(str::trim).collect();
    // Without the mark, the first place that matches is the one that is changed.
    let is_last = || {
        context.is_empty() || lines.windows(context.len()).filter(|place| *place == context).nth(1).is_none()
    };
    added > 0 && section.next().is_none() && lines.ends_with(&context) && (is_at_end || is_last())
}
