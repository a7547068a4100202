//! Words to arguments: braces, `~`, substitutions, splitting and globs.

mod arithmetic;
mod fields;
mod glob;
mod parameter;
mod variables;

use std::mem;

use sayso_syntax::ast::{Part, Script, Word};

use self::fields::Fields;
pub use self::variables::{as_assignment, is_name};
use crate::hole::{self, ANY, Described, ELEMENT_END, TOKEN, UNSET};
use crate::shell::Shell;

const MAX_BRACE_WORDS: usize = 20_000;
const BYTES_PER_STEP: usize = 16;

impl Shell<'_> {
    pub fn expand_words(&mut self, words: &[Word]) -> Vec<String> {
        let mut arguments = Vec::new();
        for word in words {
            if !sayso_syntax::has_braces(word) {
                self.expand_word(word, &mut arguments);
            } else if let Ok(variants) = sayso_syntax::expand_braces(word, MAX_BRACE_WORDS) {
                variants.iter().for_each(|variant| self.expand_word(variant, &mut arguments));
            } else {
                self.too_large("its braces make too many words to examine");
                arguments.push(hole::WORDS.into());
            }
        }
        arguments
    }

    fn expand_word(&mut self, word: &Word, arguments: &mut Vec<String>) {
        let mut fields = Fields::splitting();
        if self.spend(1) {
            self.expand_parts(&word.parts, false, &mut fields);
        }
        for field in fields.finish() {
            match field.pattern {
                Some(pattern) => arguments.extend(self.glob(&pattern, field.text)),
                None => arguments.push(field.text),
            }
        }
    }

    /// Expands a word with no splitting and no globs.
    pub fn expand_whole(&mut self, word: &Word) -> String {
        let mut fields = Fields::whole();
        self.expand_parts(&word.parts, false, &mut fields);
        fields.finish().pop().map(|field| field.text).unwrap_or_default()
    }

    /// Expands the value of an assignment, where `~` is live after `=` and each `:` too.
    pub fn expand_assigned(&mut self, word: &Word) -> String {
        let mut fields = Fields::whole();
        fields.is_assignment = true;
        self.expand_parts(&word.parts, false, &mut fields);
        fields.finish().pop().map(|field| field.text).unwrap_or_default()
    }

    /// Runs `work`, whose variables are compared but never shown.
    pub fn testing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.is_testing, true);
        let result = work(self);
        self.is_testing = outer;
        result
    }

    fn expand_parts(&mut self, parts: &[Part], quoted: bool, fields: &mut Fields) {
        for (position, part) in parts.iter().enumerate() {
            if self.zsh {
                self.check_under_zsh(part, position, parts.get(position + 1));
            }
            match part {
                Part::Bare(text) => {
                    let text = self.literal(text);
                    self.expand_bare(&text, position == 0, position + 1 == parts.len(), fields);
                }
                Part::Quoted(text) => fields.push_quoted(&self.literal(text)),
                Part::DoubleQuoted(inner) if inner.is_empty() => fields.push_quoted(""),
                Part::DoubleQuoted(inner) => self.expand_parts(inner, true, fields),
                Part::Parameter(parameter) => self.expand_parameter(parameter, quoted, fields),
                Part::Command(script) => {
                    let mut printed = self.substitute(script);
                    // A list may be empty, and then its word vanishes or names the folder before it.
                    let is_list = matches!(self.holes.whole(&printed).as_deref(), Some(Described::Paths(_)));
                    if is_list && self.pick(&format!("{:p}", *script), &[false, true]) == Some(true) {
                        printed.clear();
                    }
                    self.push_value(printed.trim_end_matches('\n'), quoted, fields);
                }
                Part::Process(script) => {
                    let outer = self.input.replace(ANY.into());
                    let printed = self.substitute(script);
                    self.input = outer;
                    fields.push_quoted(&self.holes.add(Described::Pipe(printed)).to_string());
                }
                Part::Arithmetic(word) => {
                    self.arithmetic(word);
                    fields.push_quoted(&TOKEN.to_string());
                }
                Part::Array(words) => {
                    let has_keys = words.iter().any(
                        |word| matches!(word.parts.first(), Some(Part::Bare(text)) if text.starts_with('[')),
                    );
                    let elements = self.expand_words(words);
                    let elements = if has_keys { vec![hole::WORDS.into()] } else { elements };
                    let array: String =
                        elements.iter().flat_map(|element| element.chars().chain([ELEMENT_END])).collect();
                    fields.push_quoted(&if array.is_empty() { UNSET.into() } else { array });
                }
            }
        }
    }

    /// Text from the command may not pose as one of the marks that shape a value.
    fn literal(&mut self, text: &str) -> String {
        self.spend(text.len() / BYTES_PER_STEP);
        if hole::has_holes(text) {
            text.replace(|char| self.holes.is_wild(char), &ANY.to_string())
        } else {
            text.to_owned()
        }
    }

    fn substitute(&mut self, script: &Script) -> String {
        let was_testing = mem::take(&mut self.is_testing);
        let (printed, failure) = self.capture(|shell| shell.subshell(|shell| shell.run_script(script)));
        self.is_testing = was_testing;
        self.go_on_after(failure);
        printed
    }

    fn push_value(&mut self, value: &str, quoted: bool, fields: &mut Fields) {
        if !self.spend(value.len() / BYTES_PER_STEP) {
            fields.push_quoted(&ANY.to_string());
        } else if quoted || !fields.splits {
            fields.push_unsplit(value, quoted);
        } else {
            let separators = self.separators();
            if self.zsh && value.contains(|char| separators.contains(char) || "*?[".contains(char)) {
                self.opaque_inline("leaves a value unquoted that zsh and bash split differently");
            }
            let unknown = hole::has_holes(&separators);
            let value = value.replace(|char| unknown || self.holes.is_wild(char), &hole::WORDS.to_string());
            fields.push_split(&value, &separators);
        }
    }

    /// Unquoted text. `~` is live at its start, and after the `=` or a `:` of what looks like an assignment.
    fn expand_bare(&mut self, text: &str, is_first: bool, is_last: bool, fields: &mut Fields) {
        if !text.contains('~') {
            return fields.push_bare(text);
        }
        let named = is_first && as_assignment(text).is_some();
        let splits = named || fields.is_assignment;
        let mut pieces =
            text.split_inclusive(|char| splits && matches!(char, '=' | ':')).enumerate().peekable();
        while let Some((position, piece)) = pieces.next() {
            let end = piece.find(['/', ':']).or((is_last && pieces.peek().is_none()).then_some(piece.len()));
            let (user, rest) = end.map_or(("", piece), |end| piece.split_at(end));
            match user.strip_prefix('~').filter(|_| is_first || position > 0) {
                Some(user) => {
                    let folder = match user {
                        "" => self.value("HOME").replace(UNSET, &self.scene.places.home),
                        "+" => self.cwd(),
                        _ => ANY.into(),
                    };
                    fields.push_quoted(&folder);
                    fields.push_bare(rest);
                }
                None => fields.push_bare(piece),
            }
        }
    }

    fn check_under_zsh(&mut self, part: &Part, position: usize, next: Option<&Part>) {
        let differs = match (part, next) {
            (Part::Bare(text), _) => {
                let names_program =
                    text.strip_prefix('=').is_some_and(|name| name.starts_with(char::is_alphabetic));
                text.contains('(') || (position == 0 && names_program)
            }
            (Part::Parameter(_), Some(Part::Bare(text) | Part::Quoted(text))) => {
                let modifier = text
                    .strip_prefix(':')
                    .is_some_and(|rest| rest.starts_with(|char| "aAcehlPqQrstu".contains(char)));
                modifier || text.starts_with('[')
            }
            _ => false,
        };
        if differs && !self.is_testing {
            self.opaque_inline("uses syntax that zsh reads differently from bash");
        }
    }
}
