//! A model reads a change for what no threshold sees: whether it does what it claims. It is told no outcome, and gives none.

use sayso_advisor::{Advisor, AdvisorError, Note};
use sayso_core::text::printable;
use sayso_ledger::mask;

use crate::gate::Proposal;
use crate::record::{Record, stated};

const STANDARDS: &str = include_str!("../standards.md");
const MAX_PATHS: usize = 30;
const MAX_DIFF: usize = 6000;
const CLAIM: &str = "Stated intent: ";

/// The version in the title of the standards.
pub(crate) fn standards_version() -> u32 {
    STANDARDS.lines().next().and_then(|title| title.rsplit(' ').next()?.parse().ok()).unwrap_or(0)
}

/// `text` without `name` wherever that stands as a whole word.
fn without(text: &str, name: &str) -> String {
    let is_edge = |char: Option<char>| char.is_none_or(|char| !char.is_alphanumeric());
    let (mut kept, mut pieces) = (String::new(), text.split(name).peekable());
    while let Some(piece) = pieces.next() {
        kept += piece;
        let is_word = |next: &&str| is_edge(piece.chars().next_back()) && is_edge(next.chars().next());
        kept += pieces.peek().map_or("", |next| if is_word(next) { "[withheld]" } else { name });
    }
    kept
}

/// All that a model is told. It is built from the fields that it may see, and the others' values are taken out of those.
pub fn projection(Proposal { record, shown, .. }: &Proposal) -> String {
    let Record { credential, author, branch, .. } = record;
    let author = stated(author).into_iter().flat_map(|author| author.split(['<', '>']).map(str::trim));
    let withheld = Vec::from_iter(
        stated(credential).into_iter().chain(author).chain(stated(branch)).filter(|name| !name.is_empty()),
    );
    let clean = |text: &str, limit: usize| {
        let start = text.get(..text.floor_char_boundary(2 * limit + 1024)).unwrap_or_default();
        printable(&withheld.iter().fold(mask(start).into_owned(), |text, name| without(&text, name)), limit)
    };
    let paths = match shown {
        Some(shown) => Vec::from_iter(shown.paths()),
        None => Vec::from_iter(record.paths.iter().flatten()),
    };
    let listed = Vec::from_iter(paths.iter().take(MAX_PATHS).map(|path| path.as_str())).join(", ");
    let mut lines = vec![format!("Files ({}): {}", paths.len(), clean(&listed, 1500))];
    lines.extend(
        shown
            .as_ref()
            .map(|shown| shown.diff.lines)
            .or(record.lines_changed)
            .map(|count| format!("Lines changed: {count}")),
    );
    match shown {
        None => lines.extend(
            stated(&record.diff_summary)
                .map(|summary| format!("Summary of the diff: {}", clean(summary, 2000))),
        ),
        Some(shown) => {
            let (diff, dependencies) = (shown.diff.masked(), &shown.dependencies);
            let found =
                shown.schema.losses.iter().chain(&dependencies.major_bumps).chain(&dependencies.vendored);
            lines.extend(found.take(10).map(|finding| format!("Found: {}", clean(&finding.what, 200))));
            let start = diff.get(..diff.floor_char_boundary(MAX_DIFF)).unwrap_or_default();
            // The bar keeps a line of the diff from passing for one of these.
            lines.extend(start.lines().map(|line| format!("| {}", clean(&line.replace('\t', "    "), 300))));
            lines.extend((start.len() < diff.len()).then(|| "The rest of the diff is left out.".to_owned()));
        }
    }
    lines.extend(stated(&record.stated_intent).map(|intent| format!("{CLAIM}{}", clean(intent, 1000))));
    lines.join("\n")
}

pub fn read(advisor: &Advisor, projection: &str) -> Result<Note, AdvisorError> {
    let has_intent = projection.lines().any(|line| line.starts_with(CLAIM));
    Ok(Note { standards: Some(standards_version()), ..advisor.note(STANDARDS, projection, has_intent)? })
}
