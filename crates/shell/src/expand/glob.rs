//! Globs, against the real folders and what the command has made so far.

use sayso_core::machine::Kind;
use sayso_core::wildcard;

use crate::disk::Look;
use crate::hole::{self, ANY};
use crate::shell::{FILE_STEPS, Shell};

impl Shell<'_> {
    /// What `pattern` matches, or `text` if nothing does.
    pub(super) fn glob(&mut self, pattern: &str, text: String) -> Vec<String> {
        let (pattern, is_widened) = without_extglobs(pattern);
        if !wildcard::is_pattern(&pattern) {
            return vec![text];
        }
        // With no names to match, a plain ending such as `*.py` stands for its matches, since rows see them alike.
        let (folder, name) = pattern.rsplit_once('/').unwrap_or(("", &pattern));
        let is_plain = name.strip_prefix("*.").is_some_and(|ending| !wildcard::is_pattern(ending))
            && !wildcard::is_pattern(folder);
        if self.is_blind() && is_plain && !self.singles_out_secrets(name) && !hole::has_holes(&pattern) {
            return vec![text];
        }
        if self.is_blind()
            || hole::has_holes(&pattern)
            || (!pattern.starts_with('/') && hole::has_holes(&self.cwd()))
        {
            let known =
                pattern.split(|char| hole::is_hole(char) || "*?[".contains(char)).next().unwrap_or_default();
            return vec![format!("{}{ANY}", wildcard::unescape(known))];
        }
        let mut matches = self.matching_paths(&pattern, self.state.wide_globs);
        if is_widened && matches.iter().any(|found| found.starts_with('-')) {
            self.opaque_inline("uses an extended glob that may match a name that looks like a flag");
        }
        if matches.is_empty()
            && !(self.state.null_globs && self.pick("nullglob", &[true, false]) == Some(true))
        {
            matches.push(text);
        }
        matches
    }

    /// The paths that match, spelled as the pattern spells them.
    pub fn matching_paths(&mut self, pattern: &str, wide: bool) -> Vec<String> {
        let mut found = vec![String::new()];
        let (mut names, mut has_globbed) = (pattern.split('/').peekable(), false);
        while let Some(name) = names.next() {
            let slash = if names.peek().is_some() { "/" } else { "" };
            if !wildcard::is_pattern(name) {
                found.iter_mut().for_each(|path| *path += &(wildcard::unescape(name) + slash));
                if has_globbed {
                    found.retain(|path| self.exists(path));
                }
                continue;
            }
            if let Some(start) = found.first().filter(|_| !has_globbed).cloned() {
                self.list_if_outside(&start);
            }
            has_globbed = true;
            let mut next = Vec::new();
            // `**` is taken to recurse, as under zsh and `globstar`. Plain bash matches a part of that.
            let recurses = name == "**";
            while let Some(folder) = found.pop() {
                if recurses && !slash.is_empty() {
                    next.push(folder.clone());
                }
                for (child, kind) in self.names_in(&folder) {
                    let is_shown = wide || !child.starts_with('.') || name.starts_with('.');
                    let is_match = if wide {
                        wildcard::matches_any_case(name, &child)
                    } else {
                        wildcard::matches(name, &child)
                    };
                    if !is_shown || !is_match || (kind == Kind::File && !slash.is_empty()) {
                        continue;
                    }
                    let descends = recurses && kind == Kind::Folder && self.spend(FILE_STEPS);
                    if descends {
                        found.push(format!("{folder}{child}/"));
                    }
                    if !descends || slash.is_empty() {
                        next.push(format!("{folder}{child}{slash}"));
                    }
                }
            }
            found = next;
        }
        found.retain(|path| !path.is_empty());
        found.sort();
        found
    }

    fn list_if_outside(&mut self, folder: &str) {
        let folder = if folder.is_empty() { "." } else { folder };
        if !self.locate(folder, true).iter().all(|path| self.scene.places.in_workspace(path)) {
            self.read(folder, Look::Names);
        }
    }
}

/// Replaces each `@(a|b)`, `!(a)` and their like by `*`, which matches at least as much.
fn without_extglobs(pattern: &str) -> (String, bool) {
    let (mut plain, mut depth, mut widened) = (String::new(), 0_usize, false);
    let mut chars = pattern.chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' if depth == 0 => plain.extend([char].into_iter().chain(chars.next())),
            '\\' => drop(chars.next()),
            '(' if depth > 0 => depth += 1,
            '(' if plain.ends_with(['?', '*', '+', '@', '!']) => {
                let operator = plain.pop();
                // A list that starts a hidden name matches hidden names.
                let hidden = operator != Some('!')
                    && (chars.as_str().starts_with('.') || chars.as_str().contains("|."));
                if hidden && (plain.is_empty() || plain.ends_with('/')) {
                    plain.push(ANY);
                }
                plain.push('*');
                (depth, widened) = (1, true);
            }
            ')' if depth > 0 => depth -= 1,
            _ if depth == 0 => plain.push(char),
            _ => {}
        }
    }
    (plain, widened)
}
