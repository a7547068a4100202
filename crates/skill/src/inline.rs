//! The commands that Claude Code runs for a skill with no call of its shell tool: those marked with `!`, and its hooks.

use std::path::Path;

use crate::manifest::front_matter;
use crate::{Invocation, Manifest, SkillError, Written, read_text};

pub fn inline_commands(file: &Path, invocation: &Invocation<'_>) -> Result<Vec<Written>, SkillError> {
    let text = read_text(file)?;
    let manifest = match Manifest::parse(&text) {
        Ok(manifest) => Some(manifest),
        // A harness may make more of it.
        Err(problem)
            if front_matter(&text)
                .is_some_and(|yaml| ["hooks", "arguments", "shell"].iter().any(|key| has_key(yaml, key))) =>
        {
            return Err(SkillError::new(file, problem));
        }
        Err(_) => None,
    };
    let names = manifest.as_ref().map(Manifest::argument_names).unwrap_or_default();
    let filled = |text: &str| {
        invocation
            .fill(text, &names)
            .ok_or_else(|| SkillError::new(file, "with its arguments it is over 8 MiB"))
    };
    let mut commands = marked(&filled(&text)?);
    let shell = manifest.as_ref().and_then(|manifest| manifest.text("shell"));
    if !commands.is_empty() && shell.is_some_and(|shell| shell != "bash") {
        return Err(SkillError::new(file, "its commands are for a shell other than bash"));
    }
    for hook in manifest.iter().flat_map(Manifest::hook_commands) {
        commands.push(Written { line: 1, text: invocation.fill_variables(&hook) });
    }
    Ok(commands)
}

fn has_key(yaml: &str, key: &str) -> bool {
    yaml.lines().any(|line| {
        line.split_once(':').is_some_and(|(name, _)| name.trim_matches([' ', '"', '\'', '{']) == key)
    })
}

/// Each "```!" block and each " !`command`", wherever it stands: Claude Code does not read the Markdown around them.
fn marked(text: &str) -> Vec<Written> {
    let mut commands = Vec::new();
    for (opening, closing) in [("```!", "```"), ("!`", "`")] {
        let (mut line, mut counted, mut taken) = (1, 0, 0);
        for (at, _) in text.match_indices(opening) {
            let Some((before, rest)) = text.split_at_checked(at).filter(|_| at >= taken) else { continue };
            if closing == "`"
                && !before.is_empty()
                && !before.ends_with(|char: char| char.is_whitespace() || char == '\u{feff}')
            {
                continue;
            }
            let Some((command, _)) = rest.get(opening.len()..).and_then(|rest| rest.split_once(closing))
            else {
                break;
            };
            line += before.get(counted..).unwrap_or_default().matches('\n').count();
            counted = at;
            if !command.trim().is_empty() {
                taken = at + opening.len() + command.len() + closing.len();
                commands.push(Written { line, text: command.trim().to_owned() });
            }
        }
    }
    commands.sort_by_key(|command| command.line);
    commands
}
