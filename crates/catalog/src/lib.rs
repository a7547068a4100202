//! What each known program does, as data: one file a program in `programs/`, compiled at build time.

mod entry;
mod source;

use std::ops::Range;

pub use entry::{Deed, Entry, Flag, FlagSet, Operands, Prints, Reader, Role, Style, Usage};
pub use source::{Source, SourceError, read};

struct Slot {
    name: Range<usize>,
    entry: usize,
    text: Range<usize>,
}

static SLOTS: &[Slot] = include!(concat!(env!("OUT_DIR"), "/slots.rs"));
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/names.txt"));
static ENTRIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/entries.bin"));
static TEXTS: &str = include_str!(concat!(env!("OUT_DIR"), "/texts.txt"));

impl Slot {
    fn name(&self) -> &'static str {
        NAMES.get(self.name.clone()).unwrap_or_default()
    }
}

fn slot(name: &str) -> Option<&'static Slot> {
    SLOTS.get(SLOTS.binary_search_by(|slot| slot.name().cmp(name)).ok()?)
}

/// The built-in entry for a program or one of its aliases.
pub fn built_in(name: &str) -> Option<Entry> {
    postcard::from_bytes(ENTRIES.get(slot(name)?.entry..)?).ok()
}

/// The TOML that a built-in entry was compiled from.
pub fn built_in_text(name: &str) -> Option<&'static str> {
    TEXTS.get(slot(name)?.text.clone())
}

/// Every built-in name, aliases included, in order.
pub fn names() -> impl Iterator<Item = &'static str> {
    SLOTS.iter().map(Slot::name)
}
