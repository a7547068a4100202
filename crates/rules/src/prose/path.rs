//! The files and folders that a rule names.

use std::collections::{BTreeMap, BTreeSet};

use sayso_core::{path, wildcard};

use super::word::{Word, after, is_all, skip};

const BEFORE: &str = "to|with|at|in|into|inside|under|within|from|of|anything|everything|file|content|code|folder|directory|dir|\
    generated|auto-generated|vendored|root|top-level|local|compiled|source*";
const NOUNS: &str = "file|folder|directory|dir|subdirectory|tree";
const EXTENSIONLESS: &str = "Makefile|Dockerfile|Gemfile|Procfile|Jenkinsfile|Justfile|Vagrantfile|Podfile|Rakefile|Pipfile|VERSION|\
    LICENSE|CHANGELOG|README|NOTICE|CODEOWNERS|AUTHORS|COPYING|MANIFEST";

/// Files that people name by their kind.
const KINDS: [(&str, &[&str]); 6] = [
    ("lockfile", LOCK_FILES),
    ("lock file", LOCK_FILES),
    (
        "github|ci|ci/cd action? workflow|config|configuration|pipeline file?",
        &[".github/workflows", ".gitlab-ci.yml", ".circleci"],
    ),
    ("workflow file", &[".github/workflows"]),
    ("env|dotenv|.env|environment file", &["./**/.env", "./**/.env.*"]),
    ("database|db? migration file?", &["./**/migrations", "db/migrate"]),
];
const LOCK_FILES: &[&str] =
    &["./**/*.lock", "./**/*-lock.json", "./**/*-lock.yaml", "./**/bun.lockb", "./**/go.sum"];

/// What the names in a project's rules can refer to.
#[derive(Debug, Default)]
pub struct Project {
    pub(super) home: String,
    /// The folder of the file that holds the rules, from the project's top.
    base: String,
    paths: BTreeSet<String>,
    /// The paths by their last name.
    named: BTreeMap<String, Vec<String>>,
}

impl Project {
    /// `paths` are the project's files and folders, and `base` the rules' folder, each from its top.
    pub fn new(home: &str, base: &str, paths: impl IntoIterator<Item = String>) -> Self {
        let (paths, mut named) = (BTreeSet::from_iter(paths), BTreeMap::<_, Vec<_>>::new());
        paths
            .iter()
            .for_each(|file| named.entry(path::name(file).to_owned()).or_default().push(file.clone()));
        Self { home: home.to_owned(), base: base.to_owned(), paths, named }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.paths.contains(name.trim_end_matches('/')) || self.paths.contains(&self.beside(name))
    }

    fn beside(&self, name: &str) -> String {
        format!("{}/{}", self.base, name.trim_end_matches('/')).trim_start_matches('/').to_owned()
    }

    /// Whether a word is a path by its looks, or by being code that names one.
    pub(super) fn is_path(&self, word: &Word) -> bool {
        let text = word.text.as_str();
        let has_extension = text.rsplit_once('.').is_some_and(|(stem, extension)| {
            let is_short = stem.is_empty() || extension.len() <= 6 && !extension.contains(char::is_uppercase);
            is_short && extension.starts_with(|char: char| char.is_alphabetic() || char == '*')
        });
        let is_capitals = text.len() > 2
            && text.chars().all(|char| char.is_ascii_uppercase() || char == '_')
            && (word.is_code && !text.contains('_') || self.has(text));
        let is_spelled =
            !text.contains(|char: char| "()<>=|;$\"',:{}".contains(char)) && !text.starts_with('-');
        let looks_so =
            text.contains('/') && !text.eq_ignore_ascii_case("ci/cd") || has_extension || is_capitals;
        word.is_code && (self.has(text) || self.named.contains_key(text))
            || is_spelled
                && !text.contains(' ')
                && (looks_so || EXTENSIONLESS.split('|').any(|name| name == text))
    }

    /// The patterns for one object, such as "anything in the `vendor` folder".
    pub(super) fn patterns(&self, item: &[Word]) -> Option<Vec<String>> {
        let named = skip(after(item, "test file in|under").unwrap_or(item), BEFORE);
        if let Some((_, patterns)) = KINDS.iter().find(|(kind, _)| is_all(named, kind)) {
            return Some(patterns.iter().map(|pattern| (*pattern).to_owned()).collect());
        }
        if let Some([ending]) = after(named, "ending in|with") {
            return Some(vec![format!("./**/*{}", ending.text.trim_start_matches('*'))]);
        }
        let (name, rest) = named.split_first()?;
        let is_called_so = is_all(rest, NOUNS)
            || name.is_code && after(item, "file|folder|directory|anything|everything").is_some();
        let pattern = match rest {
            [noun]
                if noun.key == "files"
                    && name.text.starts_with('.')
                    && !self.has(&name.text)
                    && !name.text.contains(['/', '*']) =>
            {
                if name.text == ".env" {
                    return self.patterns(&["env", "file"].map(Word::made));
                }
                format!("./**/*{}", name.text)
            }
            _ if !is_all(rest, "file|folder|directory|dir|subdirectory|tree|content|generated|value*") => {
                return None;
            }
            _ if self.is_path(name) => self.pattern(&name.text)?,
            _ => match self.by_stem(&name.text) {
                Some(found) => wildcard::escape(found),
                None if is_called_so
                    && (name.is_code
                        || self.named.contains_key(&name.text)
                        || is_all(rest, "folder|directory|dir")
                            && rest.iter().all(|noun| !noun.key.ends_with('s')))
                    && !name.text.contains(' ')
                    && !name.is("this|that|other|parent|home|project|new") =>
                {
                    self.pattern(&name.text)?
                }
                None if name.is("node_modules|changelog|readme|license|vendor|dist") => {
                    self.pattern(&name.text)?
                }
                None => return None,
            },
        };
        Some(vec![pattern])
    }

    /// The file or folder at the top that "the changelog" or "docs" means.
    fn by_stem(&self, name: &str) -> Option<&str> {
        let is_meant = |file: &&String| {
            let stem = file.rsplit_once('.').map_or(file.as_str(), |(stem, _)| stem);
            let is_document = stem.chars().all(|char| char.is_ascii_uppercase());
            !file.contains('/')
                && (file.eq_ignore_ascii_case(name) || is_document && stem.eq_ignore_ascii_case(name))
        };
        self.paths.iter().find(is_meant).map(String::as_str)
    }

    fn pattern(&self, text: &str) -> Option<String> {
        let name = text
            .trim_start_matches("./")
            .trim_end_matches("/**/*")
            .trim_end_matches("/**")
            .trim_end_matches("/*");
        let name = name.trim_end_matches('/');
        let from_top = name.trim_start_matches('/');
        let literal = |name: &str| name.replace('[', "\\[").replace(']', "\\]");
        let ends_so = |file: &String| file.ends_with(&format!("/{name}"));
        Some(match () {
            () if from_top.is_empty() || name.split('/').any(|part| part == "..") => return None,
            () if name.starts_with("~/") => name.to_owned(),
            // People write `/docs` for the project's own.
            () if name.starts_with('/') => {
                let is_own = from_top.split('/').next().is_some_and(|first| self.has(first));
                if is_own { literal(from_top) } else { name.to_owned() }
            }
            () if name.starts_with("**/") => format!("./{name}"),
            () if name.contains('*') && !name.contains('/') => format!("./**/{name}"),
            () if self.paths.contains(&self.beside(name)) => literal(&self.beside(name)),
            () if self.paths.contains(name) => literal(name),
            () if self.named.get(path::name(name)).is_some_and(|files| files.iter().any(ends_so)) => {
                format!("./**/{}", literal(name))
            }
            () => match self.by_stem(name) {
                Some(found) => literal(found),
                None => literal(&self.beside(name)),
            },
        })
    }

    /// The pattern for a script, which must hold a slash to be taken for a file.
    pub(super) fn script(&self, text: &str) -> String {
        let pattern = self.pattern(text).unwrap_or_else(|| text.to_owned());
        if pattern.contains('/') { pattern } else { format!("./{pattern}") }
    }
}
