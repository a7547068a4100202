//! Gathers the pieces of a word into fields, remembering which characters are live in a glob.

use std::mem;

use sayso_core::wildcard;

pub struct Field {
    pub text: String,
    /// The field as a glob, if it is one.
    pub pattern: Option<String>,
}

#[derive(Default)]
pub struct Fields {
    pub splits: bool,
    pub is_assignment: bool,
    done: Vec<Field>,
    text: String,
    pattern: String,
    may_glob: bool,
    /// Quotes make a field even when it is empty.
    started: bool,
}

impl Fields {
    pub fn splitting() -> Self {
        Self { splits: true, ..Self::default() }
    }

    pub fn whole() -> Self {
        Self::default()
    }

    pub fn push_quoted(&mut self, text: &str) {
        self.started = true;
        self.text.push_str(text);
        self.pattern.push_str(&wildcard::escape(text).replace('(', r"\(").replace(')', r"\)"));
    }

    pub fn push_bare(&mut self, text: &str) {
        self.started |= !text.is_empty();
        self.may_glob |= text.contains(['*', '?', '[', '(']);
        self.text.push_str(text);
        self.pattern.push_str(text);
    }

    pub fn push_unsplit(&mut self, text: &str, quoted: bool) {
        if quoted { self.push_quoted(text) } else { self.push_bare(text) }
    }

    pub fn push_split(&mut self, text: &str, separators: &str) {
        for (position, piece) in text.split(|char| separators.contains(char)).enumerate() {
            if position > 0 {
                self.end_field();
            }
            self.push_bare(piece);
        }
    }

    /// Ends the field, or where nothing splits, leaves a space.
    pub fn end_field(&mut self) {
        if !self.splits {
            self.push_quoted(" ");
        } else if self.started {
            self.take_field();
        }
    }

    fn take_field(&mut self) {
        let pattern = mem::take(&mut self.pattern);
        self.done.push(Field { text: mem::take(&mut self.text), pattern: self.may_glob.then_some(pattern) });
        (self.started, self.may_glob) = (false, false);
    }

    /// The whole word as a pattern.
    pub fn into_pattern(self) -> String {
        self.pattern
    }

    pub fn finish(mut self) -> Vec<Field> {
        if self.started {
            self.take_field();
        }
        self.done
    }
}
