//! A command that a rule names, in a code span or in plain words.

use sayso_catalog::{Entry, built_in};
use sayso_core::{Op, path};

use super::deeds::{FORCE_PUSH, NO_VERIFY, PRIVILEGE, PUSH, spare_lease};
use super::path::Project;
use super::word::{Word, after, skip};
use crate::command::Words;
use crate::draft::Draft;

/// Programs whose names more often mean something else.
const AMBIGUOUS: &str = "act|air|ant|arch|black|bundle|clear|code|column|comm|coverage|cross|date|diff|dot|env|expand|file|fmt|fold|\
    free|go|groups|head|host|http|id|install|invoke|join|less|locale|make|man|md5|mix|more|mount|next|nice|node|open|paste|patch|pr|\
    screen|security|serve|service|size|sort|split|stack|stat|strings|strip|sync|tail|task|time|timeout|top|tree|trunk|watch|which|yes";
const PURPOSE: &str =
    "to|for|as install|add|manage|package|dependency|dep|management|manager|installation|python|anything*";
/// Other spellings of a command's first words.
const SAME: [(&str, &[&str]); 7] = [
    ("npm install", &["npm i", "npm add"]),
    ("pnpm install", &["pnpm i"]),
    ("git add .", &["git add -A", "git add --all"]),
    ("git add -A", &["git add --all"]),
    ("git clean -f", &["git clean -*f*"]),
    ("docker compose", &["docker-compose"]),
    ("docker-compose", &["docker compose"]),
];

/// Whether words that start with a verb are a command, as "make deploy" is.
pub fn is_spelled_out(words: &[Word]) -> bool {
    matches!(words, [first, second] if first.key == "make" && second.is("deploy|clean|release|publish|install"))
}

/// `is_run` where the rule says "run", so that the object is surely a command.
pub fn draft(blank: &Draft, item: &[Word], is_run: bool, project: &Project) -> Option<Draft> {
    let item = skip(item, "of|raw|bare|plain|command|script*");
    let end = (1..=item.len()).find(|at| {
        let rest =
            skip(item.get(*at..).unwrap_or_default(), "command|flag|option|script|cli|tool|here|locally*");
        rest.is_empty() || after(rest, PURPOSE).is_some_and(|more| more.is_empty() && rest.len() > 1)
    })?;
    let text = match item.get(..end)? {
        [only] if only.is_code || only.text.starts_with("--") || project.is_path(only) => only.text.clone(),
        [flag, with, command @ ..]
            if flag.text.starts_with('-') && with.is("with|on|to|in|for") && names_command(command) =>
        {
            let command = Vec::from_iter(command.iter().map(|word| word.text.as_str())).join(" ");
            let is_git = matches!(command.as_str(), "push" | "commit" | "commits" | "pushes");
            let command = if is_git {
                format!("git {}", command.trim_end_matches("es").trim_end_matches('s'))
            } else {
                command
            };
            format!("{command} {}", flag.text)
        }
        [program, ..] if !is_run && program.is(AMBIGUOUS) && !is_spelled_out(item) => return None,
        words => spelled_out(words)?,
    };
    let words = Vec::from_iter(text.split_whitespace().filter(|word| !is_placeholder(word)));
    let (program, arguments) = words.split_first()?;
    let is_clear = is_run || !arguments.is_empty() || !AMBIGUOUS.split('|').any(|name| name == *program);
    let is_name = program.chars().all(|char| char.is_ascii_alphanumeric() || "-_./".contains(char));
    let is_script =
        program.starts_with("./") || program.ends_with(".sh") || is_run && program.contains(['/', '.']);
    let is_command = is_name
        && match built_in(if program.starts_with(['/', '.']) { path::name(program) } else { program }) {
            Some(_) => is_clear,
            None => is_run || is_script || words.iter().any(|word| word.starts_with("--")),
        };
    match words.as_slice() {
        _ if !is_command => None,
        ["git", "push"] => Some(PUSH.draft(blank)),
        ["git", "push", "origin", branch] if branch.starts_with(char::is_alphabetic) && *branch != "HEAD" => {
            let mut draft = PUSH.draft(blank);
            (draft.row.conditions.branch, draft.row.examples) =
                (Some((*branch).to_owned()), vec![words.join(" ")]);
            Some(draft)
        }
        ["git", "push", "--force" | "-f"] => Some(plain_force(blank)),
        ["--no-verify"] | ["git", "commit", "--no-verify"] => Some(NO_VERIFY.draft(blank)),
        ["sudo"] => Some(PRIVILEGE.draft(blank)),
        [flag] if flag.starts_with('-') => Some(blank.clone().covering(Op::Run, [format!("* {flag}")])),
        [script, ..] if is_script && built_in(path::name(script)).is_none() => {
            let file = project.script(script);
            let example = (!file.contains('*')).then(|| file.clone());
            let note = (!arguments.is_empty()).then_some("It stops the script whatever its arguments are.");
            Some(blank.clone().covering(Op::Run, [file]).shown_by(example).noting(note))
        }
        _ => {
            let draft =
                Words::with_stars(&words.join(" "), &project.home).ok()?.stop(blank.row.decision).ok()?;
            Some(blank.clone().and(draft).covering(Op::Run, other_spellings(&words)))
        }
    }
}

/// Naming the flag leaves `--force-with-lease` alone.
fn plain_force(blank: &Draft) -> Draft {
    let mut draft = FORCE_PUSH.draft(blank);
    spare_lease(&mut draft);
    draft
}

fn names_command(words: &[Word]) -> bool {
    matches!(words, [only] if only.is_code || only.is("push|commit")) || spelled_out(words).is_some()
}

fn is_placeholder(word: &str) -> bool {
    matches!(word, "..." | "…" | "$") || word.starts_with(['<', '[', '{']) && word.ends_with(['>', ']', '}'])
}

fn other_spellings(words: &[&str]) -> Vec<String> {
    let text = words.join(" ");
    let mut others = Vec::new();
    for (start, same) in SAME {
        if let Some(rest) = text.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with(' ')) {
            others.extend(same.iter().map(|same| format!("{same}{rest}")));
        }
    }
    // `-rf` is also `-fr`, `-rfv` and `-r -f`.
    if let Some((last, before)) = words.split_last()
        && let ['-', one, two] = Vec::from_iter(last.chars())[..]
        && one.is_ascii_alphabetic()
        && two.is_ascii_alphabetic()
    {
        let before = before.join(" ");
        for (one, two) in [(one, two), (two, one)] {
            others.extend([format!("{before} -{one}{two}*"), format!("{before} -{one} -{two}")]);
        }
    }
    others
}

/// Plain words are a command only if the catalog knows the program and each word can be its argument.
fn spelled_out(words: &[Word]) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let entry = built_in(&program.key)?;
    let is_argument = |pair: &[Word]| {
        let [before, word] = pair else { return false };
        let takes_a_name =
            before.is("run|origin|make|just|task|rake") && !word.is("in|on|for|to|with|from|at");
        !word.is_code
            && (!word.text.chars().all(char::is_alphabetic)
                || takes_a_name
                || is_subcommand(&entry, word)
                || word.is("origin"))
    };
    let texts = arguments.iter().map(|word| {
        if word.text.starts_with('-') || word.text.contains('/') { &word.text } else { &word.key }
    });
    words
        .windows(2)
        .all(is_argument)
        .then(|| Vec::from_iter([&program.key].into_iter().chain(texts).cloned()).join(" "))
}

fn is_subcommand(entry: &Entry, word: &Word) -> bool {
    !word.is("in|on|for|to")
        && entry.commands.iter().flat_map(|(names, _)| names.split([' ', '|'])).any(|name| name == word.key)
}
