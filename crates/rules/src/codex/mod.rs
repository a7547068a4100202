//! Codex's `.rules` files.
//!
//! They are Starlark, and nothing here runs it. Calls whose arguments are strings, lists, variables that hold
//! them and sums of those are read. Every other statement is reported, so that no rule is guessed at.

mod call;
mod drafts;
mod token;
mod value;

use sayso_core::Decision;

pub use drafts::rules;
use token::{Statement, Statements, Token};
use value::Scope;

/// The largest file that is read, in bytes.
pub const MAX_BYTES: usize = 1 << 20;

const FUNCTIONS: [&str; 3] = ["prefix_rule", "network_rule", "host_executable"];

/// What one file says. Where several rules match, Codex takes the strictest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rules {
    pub prefixes: Vec<Prefix>,
    pub hosts: Vec<Host>,
    pub executables: Vec<Executable>,
    /// Statements that may hold rules of any decision.
    pub unread: Vec<Unread>,
}

/// A `prefix_rule`.
#[derive(Debug, Clone, PartialEq)]
pub struct Prefix {
    /// The alternatives for each of a command's first words. No list is empty.
    pub pattern: Vec<Vec<String>>,
    pub decision: Decision,
    pub justification: Option<String>,
    pub line: usize,
    /// The statement as it was written.
    pub text: String,
}

/// A `network_rule`.
#[derive(Debug, Clone, PartialEq)]
pub struct Host {
    pub host: String,
    pub protocol: String,
    pub decision: Decision,
    pub justification: Option<String>,
    pub line: usize,
    pub text: String,
}

/// A `host_executable`: the only absolute paths that count as the program `name`.
#[derive(Debug, Clone, PartialEq)]
pub struct Executable {
    pub name: String,
    pub paths: Vec<String>,
    pub line: usize,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Unread {
    pub line: usize,
    pub why: String,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("{0} is never closed, so nothing after it is read")]
    Unclosed(&'static str),
    #[error("it is computed, and Sayso reads only strings, lists and variables that hold them")]
    Computed,
    #[error("it uses `{0}`, whose value is not known here")]
    Unknown(String),
    #[error("its lists are too large or too deep")]
    TooLarge,
    #[error("the file defines its own `{0}`")]
    Redefined(String),
    #[error("the argument `{0}` {1}")]
    Argument(String, &'static str),
    #[error("it has too many arguments")]
    TooManyArguments,
}

impl Prefix {
    /// Whether a command's words start as the pattern does.
    pub fn matches(&self, words: &[impl AsRef<str>]) -> bool {
        self.pattern.len() <= words.len()
            && self.pattern.iter().zip(words).all(|(any, word)| any.iter().any(|one| one == word.as_ref()))
    }
}

/// Reads a file's text, in time that grows with its length.
pub fn read(text: &str) -> Rules {
    let mut rules = Rules::default();
    if text.len() > MAX_BYTES {
        rules.unread.push(Unread { line: 1, why: "the file is over 1 MiB".to_owned(), text: String::new() });
        return rules;
    }
    let (mut scope, mut redefined) = (Scope::new(), Vec::new());
    for statement in Statements::new(text.trim_start_matches('\u{feff}')) {
        redefined.extend(redefinition(&statement).filter(|name| !redefined.contains(name)));
        let (line, text) = (statement.line, statement.text);
        if let Err(fault) = follow(statement, &redefined, &mut scope, &mut rules) {
            // What was not read may have changed any variable.
            scope.forget();
            rules.unread.push(Unread { line, why: fault.to_string(), text: text.to_owned() });
        }
    }
    rules
}

fn redefinition<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    match statement.tokens.as_slice() {
        [Token::Name("def"), Token::Name(name), ..] | [Token::Name(name), Token::Sign('='), ..] => {
            FUNCTIONS.contains(name).then_some(*name)
        }
        _ => None,
    }
}

fn follow<'a>(
    statement: Statement<'a>,
    redefined: &[&str],
    scope: &mut Scope<'a>,
    rules: &mut Rules,
) -> Result<(), Fault> {
    if let Some(opened) = statement.unclosed {
        return Err(Fault::Unclosed(opened));
    }
    match statement.tokens.as_slice() {
        [Token::Text(_)] => Ok(()),
        [Token::Name(name), ..] if redefined.contains(name) => Err(Fault::Redefined((*name).to_owned())),
        [Token::Name(name), Token::Sign('='), value @ ..] => scope.assign(name, value),
        [Token::Name(name), Token::Sign('('), arguments @ ..] if FUNCTIONS.contains(name) => {
            call::add(name, scope.arguments(arguments)?, &statement, rules)
        }
        _ => Err(Fault::Computed),
    }
}
