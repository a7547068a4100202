//! Fills a skill's placeholders, as Claude Code does when it loads one.

/// Arguments can be repeated, so the text that they fill needs a limit of its own.
const MAX_FILLED: usize = 8 << 20;

/// What fills a skill's placeholders.
#[derive(Default)]
pub struct Invocation<'a> {
    pub arguments: &'a str,
    /// Such as `CLAUDE_SKILL_DIR`.
    pub variables: Vec<(&'static str, String)>,
}

impl Invocation<'_> {
    pub(crate) fn fill_variables(&self, text: &str) -> String {
        self.variables
            .iter()
            .fold(text.to_owned(), |text, (name, value)| text.replace(&format!("${{{name}}}"), value))
    }

    /// `names` are those that the skill gives its arguments. `None` if the text grows too long.
    pub(crate) fn fill(&self, text: &str, names: &[&str]) -> Option<String> {
        let words = shlex::split(self.arguments)
            .unwrap_or_else(|| self.arguments.split_whitespace().map(str::to_owned).collect());
        let mut pieces = text.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end =
                piece.find(|char: char| !char.is_ascii_alphanumeric() && char != '_').unwrap_or(piece.len());
            let (name, rest) = piece.split_at_checked(end)?;
            let numbered = |number: &str| words.get(number.parse::<usize>().ok()?).map(String::as_str);
            let indexed = rest
                .strip_prefix('[')
                .and_then(|rest| rest.split_once(']'))
                .filter(|(number, _)| number.parse::<usize>().is_ok());
            let value = match (name, indexed, names.iter().position(|own| *own == name)) {
                ("ARGUMENTS", Some((number, rest)), _) => numbered(number).map(|word| [word, rest]),
                (_, _, Some(position)) => Some([words.get(position).map_or("", String::as_str), rest]),
                _ if let Some(rest) = piece.strip_prefix("ARGUMENTS") => Some([self.arguments, rest]),
                _ => numbered(name).map(|word| [word, rest]),
            };
            filled.extend(value.unwrap_or(["$", piece]));
            if filled.len() > MAX_FILLED {
                return None;
            }
        }
        Some(self.fill_variables(&filled))
    }
}
