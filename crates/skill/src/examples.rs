//! The commands that a `SKILL.md` tells the agent to run.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::manifest::front_matter;
use crate::{Invocation, Listing, Script, Written};

const SHELLS: [&str; 6] = ["bash", "sh", "shell", "zsh", "console", "terminal"];
/// What authors write for the skill's own folder.
const OWN_FOLDER: [&str; 7] = [
    "${SKILL_DIR}",
    "$SKILL_DIR",
    "$CLAUDE_SKILL_DIR",
    "{baseDir}",
    "{skill_dir}",
    "<skill-dir>",
    "<skill_dir>",
];

/// Blocks that are marked as shell, and other code that starts with a program which `is_program` knows.
pub fn examples(
    text: &str,
    listing: &Listing,
    scripts: &[Script],
    invocation: &Invocation<'_>,
    is_program: &dyn Fn(&str) -> bool,
) -> Vec<Written> {
    let line_starts: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let line_at = |offset: usize| line_starts.partition_point(|start| *start <= offset) + 1;
    let is_script = |word: &str| scripts.iter().any(|script| word.ends_with(&script.path));
    let is_command = |code: &str| {
        code.trim_start_matches("$ ").split_once(' ').is_some_and(|(first, rest)| {
            (is_program(first) || is_script(first)) && !rest.starts_with(['=', '('])
        })
    };
    let (mut found, mut block) = (Vec::new(), None);
    let body = front_matter(text).map_or(0, str::len);
    for (event, range) in Parser::new(text).into_offset_iter().filter(|(_, range)| range.start >= body) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => {
                        info.split_whitespace().next().unwrap_or_default().to_lowercase()
                    }
                    CodeBlockKind::Indented => String::new(),
                };
                block = Some((
                    language,
                    Written {
                        line: line_at(range.start) + usize::from(kind.is_fenced()),
                        text: String::new(),
                    },
                ));
            }
            Event::Text(code) if let Some((_, written)) = &mut block => written.text += &code,
            Event::End(TagEnd::CodeBlock) => match block.take() {
                Some((language, written)) if SHELLS.contains(&language.as_str()) => found.push(written),
                Some((language, written)) if language.is_empty() => {
                    found.extend(written.lines().into_iter().filter(|line| is_command(&line.text)));
                }
                _ => {}
            },
            Event::Code(code)
                if is_command(&code)
                    && !text.get(..range.start).is_some_and(|before| before.ends_with('!')) =>
            {
                found.push(Written { line: line_at(range.start), text: code.into_string() })
            }
            _ => {}
        }
    }
    let runnable = |Written { line, text }| {
        let text = invocation.fill_variables(&without_prompts(&text));
        Written { line, text: with_own_paths(&without_placeholders(&text, listing), listing, scripts) }
    };
    found.into_iter().map(runnable).filter(|written| !written.text.is_empty()).collect()
}

/// A transcript of a session holds output between its commands.
fn without_prompts(code: &str) -> String {
    let commands: Vec<&str> = code.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    if commands.is_empty() { code.trim().to_owned() } else { commands.join("\n") }
}

/// To bash, `<file>` is two redirections.
fn without_placeholders(code: &str, listing: &Listing) -> String {
    let code = OWN_FOLDER
        .iter()
        .fold(code.to_owned(), |code, name| code.replace(name, &listing.folder().to_string_lossy()));
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && !name.ends_with(' ')
            && name.chars().all(|char| char.is_alphanumeric() || "-_./ ".contains(char))
    };
    let mut pieces = code.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |code, piece| match piece.split_once('>').filter(|(name, _)| is_name(name)) {
        Some((name, rest)) => code + &name.replace(' ', "-") + rest,
        None => code + "<" + piece,
    })
}

/// An author names the skill's files from its folder, and the agent makes those paths whole.
fn with_own_paths(code: &str, listing: &Listing, scripts: &[Script]) -> String {
    let name = listing.folder().file_name().unwrap_or_default().to_string_lossy();
    let installed = format!("/{name}/");
    let whole = |piece: &str| {
        let word = piece.trim_end_matches(|char: char| char.is_whitespace() || char == ';');
        let bare = word.trim_matches(['"', '\'']).trim_start_matches("./");
        let inside = bare.rsplit_once(&installed).map_or(bare, |(_, inside)| inside);
        let is_own = listing.holds(inside)
            && (inside.contains('/') || scripts.iter().any(|script| script.path == inside));
        let file = listing.folder().join(inside);
        let quoted = shlex::try_quote(file.to_str().filter(|_| is_own)?).ok()?;
        Some(format!("{quoted}{}", piece.get(word.len()..)?))
    };
    code.split_inclusive(char::is_whitespace)
        .map(|piece| whole(piece).unwrap_or_else(|| piece.to_owned()))
        .collect()
}
