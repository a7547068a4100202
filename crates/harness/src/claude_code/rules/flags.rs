//! Rules on the client's command line, which no file shows.

use std::path::PathBuf;

/// What `--disallowedTools` and `--settings` say on one command line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RuleFlags {
    /// Deny rules.
    pub denied: Vec<String>,
    /// Settings given as JSON.
    pub inline_settings: Vec<String>,
    /// Settings given as a path.
    pub settings_files: Vec<PathBuf>,
}

impl RuleFlags {
    /// Reads a command line, skipping whatever else it holds.
    pub fn parse(arguments: &[String]) -> Self {
        let mut flags = Self::default();
        let mut arguments = arguments.iter().map(String::as_str).peekable();
        while let Some(argument) = arguments.next() {
            let (flag, attached) =
                argument.split_once('=').map_or((argument, None), |(flag, value)| (flag, Some(value)));
            match flag {
                "--disallowedTools" | "--disallowed-tools" => {
                    let following = std::iter::from_fn(|| arguments.next_if(|next| !next.starts_with('-')));
                    flags.denied.extend(attached.into_iter().chain(following).flat_map(split_rules));
                }
                "--settings" => match attached.or_else(|| arguments.next()) {
                    Some(json) if json.trim_start().starts_with('{') => {
                        flags.inline_settings.push(json.into())
                    }
                    file => flags.settings_files.extend(file.map(PathBuf::from)),
                },
                _ => {}
            }
        }
        flags
    }
}

/// Commas and spaces part rules, except in parentheses.
fn split_rules(list: &str) -> impl Iterator<Item = String> {
    let mut depth = 0_usize;
    let parts = list.split(move |char| {
        match char {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (char == ',' || char.is_whitespace())
    });
    parts.filter(|rule| !rule.is_empty()).map(str::to_owned)
}
