//! Small programs whose output often becomes a path or a message.

use sayso_core::path;

use crate::hole::{self, ANY, PLAIN, TOKEN};
use crate::programs::Call;
use crate::shell::Shell;

/// Conversions of `date` that give letters and digits, with `-` or `:` between them at most.
const PLAIN_CONVERSIONS: &str = "aAbBCdFgGHIjmMNpRsSTuUVwWyYZ";

impl Shell<'_> {
    pub(super) fn cat(&mut self, call: &Call<'_>) {
        if !call.flags.is_empty() || call.operands.len() > 1 {
            return self.print_unknown();
        }
        let content = self.content_of(call.operands.first().map_or("-", String::as_str));
        self.print(&content);
    }

    pub(super) fn basename(&mut self, call: &Call<'_>) {
        let name = match (call.operands.as_slice(), call.flags.is_empty()) {
            ([file, suffix @ ..], true) if !call.operands.iter().any(|word| hole::has_holes(word)) => {
                let name = path::name(file);
                let stem = suffix
                    .first()
                    .and_then(|suffix| name.strip_suffix(suffix.as_str()))
                    .filter(|stem| !stem.is_empty());
                if name.is_empty() { file.chars().take(1).collect() } else { stem.unwrap_or(name).to_owned() }
            }
            _ => ANY.into(),
        };
        self.print(&(name + "\n"));
    }

    pub(super) fn dirname(&mut self, call: &Call<'_>) {
        let folder = match call.operands.as_slice() {
            [file] if !hole::has_holes(file) => match file
                .trim_end_matches('/')
                .rsplit_once('/')
                .map(|(folder, _)| folder.trim_end_matches('/'))
            {
                Some(folder) if !folder.is_empty() => folder.to_owned(),
                _ => if file.starts_with('/') { "/" } else { "." }.to_owned(),
            },
            _ => ANY.into(),
        };
        self.print(&(folder + "\n"));
    }

    /// `which` and `command -v`.
    pub fn locate_programs(&mut self, names: &[String], is_plain: bool) {
        let found = match names {
            [name]
                if is_plain
                    && !name.contains('/')
                    && !hole::has_holes(name)
                    && !self.state.functions.contains_key(name.as_str()) =>
            {
                self.find_program(name)
                    .or_else(|| self.scene.catalog.entry(name).map(|_| format!("/usr/bin/{name}")))
            }
            _ => None,
        };
        self.print(&(found.unwrap_or_else(|| ANY.into()) + "\n"));
    }

    pub(super) fn date(&mut self, call: &Call<'_>) {
        let format = call.operands.last().and_then(|format| format.strip_prefix('+'));
        if call.operands.len() > usize::from(format.is_some()) && !call.has("-j") {
            self.act("system.change");
        }
        let mut pieces = format.unwrap_or(" ").split('%');
        let is_plain = |text: &str| {
            text.chars().all(|char| char.is_ascii_alphanumeric() || "-_:.".contains(char))
                && !text.contains("..")
        };
        let starts_plainly =
            pieces.next().is_some_and(|text| is_plain(text) && !text.starts_with(['-', '.']));
        let is_token = starts_plainly
            && pieces.all(|piece| {
                is_plain(piece)
                    && piece
                        .trim_start_matches(|char: char| char.is_ascii_digit())
                        .starts_with(|char| PLAIN_CONVERSIONS.contains(char))
            });
        let printed = match (is_token, format) {
            (true, _) => TOKEN,
            (false, None) => PLAIN,
            (false, Some(_)) => ANY,
        };
        self.print(&format!("{printed}\n"));
    }
}
