//! Diffs, as `patch` and `git apply` take them.

use sayso_syntax::patch;

use crate::disk::{Look, Put};
use crate::programs::Call;
use crate::shell::Shell;

impl Shell<'_> {
    pub(super) fn patch(&mut self, call: &Call<'_>) {
        let source = call.value("-i --input").or(call.operands.get(1).map(String::as_str)).unwrap_or("-");
        self.read(source, Look::Content);
        match call.operands.first() {
            _ if call.has("--dry-run") => {}
            Some(file) => {
                self.edit(file);
                self.leave_patch_remains(file);
            }
            None => {
                let strip = call.value("-p --strip").and_then(|count| count.parse().ok());
                for file in self.apply_patch(source, strip, call.has("-R --reverse")) {
                    self.leave_patch_remains(&file);
                }
            }
        }
    }

    /// A hunk that does not fit leaves the old file and the rejects beside the new one.
    fn leave_patch_remains(&mut self, file: &str) {
        for suffix in ["orig", "rej"] {
            self.write(&format!("{file}.{suffix}"), Put::Replace);
        }
    }

    /// Edits the files that a patch names, and gives their names. With no `strip`, only their last names count.
    pub fn apply_patch(&mut self, source: &str, strip: Option<usize>, reverses: bool) -> Vec<String> {
        let content = self.content_of(source);
        let text = self.known_text(content);
        let Some(changes) = text.and_then(|text| patch::read(&text).ok()) else {
            self.opaque_inline("applies a patch that cannot be read beforehand");
            return Vec::new();
        };
        let stripped = |name: &str| {
            name.splitn(strip.map_or(usize::MAX, |count| count.saturating_add(1)), '/')
                .last()
                .unwrap_or(name)
                .to_owned()
        };
        for change in &changes {
            let (old, new) = (change.old.as_deref().map(stripped), change.new.as_deref().map(stripped));
            match (old, new) {
                // Taking a patch back out discards the edits that it describes.
                (old, new) if reverses => {
                    old.iter().chain(&new).for_each(|file| self.write(file, Put::Replace))
                }
                (Some(old), None) => self.delete(&old, false),
                (old, new) => old.iter().chain(&new).for_each(|file| self.edit(file)),
            }
        }
        changes.iter().filter_map(|change| change.new.as_deref().map(stripped)).collect()
    }
}
