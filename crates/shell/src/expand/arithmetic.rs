//! Arithmetic. Its result is just a number, but bash evaluates variables in it as code.

use sayso_syntax::ast::Word;

use super::is_name;
use crate::hole::{self, ELEMENT_END, INHERITED, OWN_PID, PLAIN, TOKEN, UNSET};
use crate::shell::Shell;

impl Shell<'_> {
    pub fn arithmetic(&mut self, word: &Word) {
        let text = self.expand_whole(word);
        self.evaluate(&text);
    }

    /// An array's index, which is arithmetic unless the array has keys.
    pub fn subscript(&mut self, index: &Word) {
        if !matches!(index.as_bare(), Some("@" | "*")) {
            self.arithmetic(index);
        }
    }

    pub fn evaluate(&mut self, text: &str) {
        let is_number = |value: &String| {
            value.chars().all(|char| {
                char.is_ascii_digit()
                    || matches!(char, '-' | TOKEN | PLAIN | OWN_PID | INHERITED | UNSET | ELEMENT_END)
            })
        };
        let mut is_safe = !text.contains(|char| matches!(char, '$' | '`') || self.holes.is_wild(char));
        let without_comparisons = text.replace("==", "").replace("!=", "");
        let assigns = without_comparisons.contains('=') || text.contains("++") || text.contains("--");
        for name in
            text.split(|char: char| !char.is_ascii_alphanumeric() && char != '_').filter(|name| is_name(name))
        {
            is_safe &=
                self.state.variables.get(name).is_none_or(|variable| variable.values.iter().all(is_number));
            if assigns {
                self.assign(name, TOKEN.into());
            }
        }
        if !is_safe {
            self.opaque_inline(&format!(
                "does arithmetic on text that could hold a command: {}",
                hole::show(text.trim())
            ));
        }
    }
}
