//! Rows for a command's first words.

use sayso_core::{Decision, Op, path, wildcard};

use crate::draft::{Draft, Outcome};

/// Each star inside a word doubles a row's patterns.
const MAX_INNER_STARS: usize = 4;
/// A space inside a word, since spaces separate a row's words.
const BLANK: &str = "[[:blank:]]";

/// The words of a command, each a wildcard pattern.
pub struct Words(Vec<String>);

impl Words {
    pub fn literal(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(words.into_iter().map(|word| wildcard::escape(word.as_ref()).replace(' ', BLANK)).collect())
    }

    /// Splits one simple command, in which `*` stands for any text. `home` stands in for `~`, as in a shell.
    pub fn with_stars(text: &str, home: &str) -> Result<Self, &'static str> {
        let words =
            shlex::split(text).filter(|words| !words.is_empty()).ok_or("it is not a whole command")?;
        let words = Vec::from_iter(words.into_iter().map(|word| {
            let in_home = ["~", "$HOME", "${HOME}"].iter().find_map(|name| word.strip_prefix(name));
            match in_home.filter(|rest| rest.is_empty() || rest.starts_with(['/', '*'])) {
                Some(rest) => format!("{home}{rest}"),
                None => word,
            }
        }));
        if has_operator(text) {
            return Err("it joins or redirects commands, and a row sees one program at a time");
        }
        if words.iter().any(|word| word.contains(['$', '`'])) {
            return Err(
                "it holds a variable or a substitution, and a row sees words after they are expanded",
            );
        }
        if words.first().is_some_and(|word| word.contains('=')) {
            return Err("it starts by setting a variable, which a `run` row cannot see");
        }
        Ok(Self(Self::literal(words).0.iter().map(|word| word.replace("\\*", "*")).collect()))
    }

    /// A row for these words and no others before them. With `is_exact`, none may follow either.
    pub fn allow(mut self, is_exact: bool) -> Outcome {
        let is_exact = is_exact && self.0.last().is_some_and(|last| !last.ends_with('*'));
        // `ls*` is narrowed to `ls`: a program's name is also matched against scripts and inline code.
        if let [only] = self.0.as_mut_slice() {
            *only = only.trim_end_matches('*').to_owned();
        }
        let pattern = self.0.join(" ");
        let fixed = pattern.trim_end_matches('*');
        if fixed.is_empty() {
            return Outcome::unheld("it allows every command, and Sayso judges each by its effects");
        }
        if fixed.contains('*') {
            return Outcome::unheld(
                "a wildcard stands before its last word, so what it allows cannot be worked out",
            );
        }
        let mut draft = Draft::new(Decision::Allow).shown_by(example(fixed)).covering(Op::Run, [&pattern]);
        draft.row.except.extend(is_exact.then(|| format!("{pattern} *")));
        draft.into()
    }

    /// A row that stops every command with these words, in this order, anywhere among its arguments.
    pub fn stop(mut self, decision: Decision) -> Result<Draft, &'static str> {
        let mut draft = Draft::new(decision);
        let Some(program) = self.0.first_mut() else { return Err("it names no program") };
        if sayso_catalog::built_in(path::name(program)).is_some() {
            *program = path::name(program).to_owned();
        } else if program.contains('/') && self.0.len() > 1 {
            self.0.truncate(1);
            draft = draft.noting(["It stops the script whatever its arguments are."]);
        }
        let text = self.0.join(" ");
        if text.starts_with('*') {
            draft = draft.noting(["It sees programs and their arguments, but no builtin or redirection."]);
        }
        // Its words are also those of `git stash push`.
        if text == "git push" {
            draft = draft.covering(Op::Act, ["git.push"]);
            draft.row.except.push("git stash push".to_owned());
        }
        let is_named = self.0.first().is_some_and(|program| !program.contains('*'));
        let shown = is_named
            .then(|| {
                example(&Vec::from_iter(text.split(' ').filter(|word| *word != "*").map(filled)).join(" "))
            })
            .flatten();
        Ok(draft.covering(Op::Run, spans(&text)?).shown_by(shown))
    }
}

/// A word that a pattern matches.
fn filled(word: &str) -> String {
    if word.starts_with('-') { word.trim_end_matches('*') } else { word }.replace('*', "x")
}

/// The patterns that together match `text` when its stars may take in blanks.
fn spans(text: &str) -> Result<Vec<String>, &'static str> {
    let mut pieces = text.split('*');
    let mut spans = Vec::from_iter(pieces.next().map(str::to_owned));
    let (mut previous, mut inner) = (spans.concat(), 0);
    for (position, piece) in pieces.enumerate() {
        let touches_before = position == 0 && previous.is_empty() || previous.ends_with(|char| char != ' ');
        let is_inner = touches_before && piece.starts_with(|char| char != ' ') && !previous.ends_with('\\');
        inner += usize::from(is_inner);
        if inner > MAX_INNER_STARS {
            return Err("it has too many wildcards");
        }
        let stars = if is_inner { &["*", "* *"][..] } else { &["*"] };
        spans = spans
            .iter()
            .flat_map(|span| stars.iter().map(move |star| format!("{span}{star}{piece}")))
            .collect();
        piece.clone_into(&mut previous);
    }
    let without_lone_stars = |span: &String| {
        let words = span.split(' ').enumerate().filter(|(position, word)| *position == 0 || *word != "*");
        Vec::from_iter(words.map(|(_, word)| word)).join(" ")
    };
    Ok(spans.iter().map(without_lone_stars).collect())
}

/// The words of a drafted `run` pattern, with any wildcard left as text.
pub fn spelled_words(pattern: &str) -> Vec<String> {
    pattern.split(' ').map(|word| wildcard::unescape(&word.replace(BLANK, " "))).collect()
}

/// The command that a pattern with no wildcard spells.
fn example(pattern: &str) -> Option<String> {
    let quoted =
        |word: &String| match word.chars().all(|char| char.is_alphanumeric() || "-_./:=@,+".contains(char)) {
            true => Some(word.clone()),
            false => Some(shlex::try_quote(word).ok()?.into_owned()),
        };
    Some(spelled_words(pattern).iter().map(quoted).collect::<Option<Vec<_>>>()?.join(" "))
}

/// Whether the shell would find more than words in `text`.
fn has_operator(text: &str) -> bool {
    let (mut quote, mut chars) = (None, text.chars());
    while let Some(char) = chars.next() {
        match (quote, char) {
            (None | Some('"'), '\\') => drop(chars.next()),
            (None, '"' | '\'') => quote = Some(char),
            (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '\n' | '#') => return true,
            (Some(open), _) if open == char => quote = None,
            _ => {}
        }
    }
    false
}
