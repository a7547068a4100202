//! The API key, in a type that cannot be printed.

use std::fmt;

/// Local servers take a filler such as `none`, and hiding that would blank out ordinary words.
const SHORTEST_SECRET: usize = 8;

pub struct Key(String);

impl Key {
    /// `None` unless `value` can stand in a header.
    pub fn new(value: &str) -> Option<Self> {
        let value = value.trim();
        let fits = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_graphic());
        fits.then(|| Self(value.to_owned()))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Masking knows a key only by its shape, and a server may echo one of any shape.
    pub fn hide_in(&self, text: &str) -> String {
        if self.0.len() < SHORTEST_SECRET { text.to_owned() } else { text.replace(&self.0, "[masked]") }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[masked]")
    }
}
