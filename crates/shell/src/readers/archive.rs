//! `tar` and the compressors.

use sayso_core::machine::Kind;
use sayso_core::{path, wildcard};

use crate::disk::{Look, Put, Transfer};
use crate::hole;
use crate::programs::Call;
use crate::shell::Shell;

/// Tar's first argument may be flags with no dash, whose values follow in order.
pub fn with_dashes(arguments: &[String]) -> Vec<String> {
    let Some((letters, rest)) =
        arguments.split_first().filter(|(first, _)| first.chars().all(|char| char.is_ascii_alphabetic()))
    else {
        return arguments.to_vec();
    };
    let (mut rest, mut dashed) = (rest.iter().cloned(), Vec::new());
    for letter in letters.chars() {
        dashed.push(format!("-{letter}"));
        dashed.extend(matches!(letter, 'f' | 'C' | 'b' | 'X').then(|| rest.next()).flatten());
    }
    dashed.into_iter().chain(rest).collect()
}

impl Shell<'_> {
    pub(super) fn tar(&mut self, call: &Call<'_>) {
        let archive = call.value("-f --file").unwrap_or("-");
        if archive.split('/').next().is_some_and(|first| first.contains(':')) {
            self.opaque_inline("gives tar an archive on another machine");
        }
        let folders: Vec<&str> = call.values("-C --directory").collect();
        if folders.len() > 1 {
            self.opaque_inline("gives tar several folders to move to");
        }
        let folder = folders.last().copied().unwrap_or(".");
        if !call.has("-c --create -r --append -u --update") {
            self.read(archive, Look::Content);
            if call.has("-x --extract --get") && !call.has("-O --to-stdout") {
                self.unpack(folder, "tar");
            }
            return;
        }
        let excluded: Vec<&str> = call.values("--exclude").collect();
        for member in &call.operands {
            let inside = if member.starts_with('/') || folders.is_empty() {
                member.clone()
            } else {
                format!("{folder}/{member}")
            };
            // An operand before -C is not inside that folder.
            let before = (inside != *member && self.exists(member) && member != ".").then_some(member);
            for member in [&inside].into_iter().chain(before) {
                self.read_tree_except(member, &excluded);
                if call.has("-h --dereference") {
                    self.read_through_links(member);
                }
            }
        }
        if archive != "-" {
            self.write(archive, if call.has("-c --create") { Put::Replace } else { Put::Append });
        }
    }

    /// Reads a tree, less the files that have one of the `excluded` names on their way.
    pub(super) fn read_tree_except(&mut self, text: &str, excluded: &[&str]) {
        if excluded.is_empty() || hole::has_holes(text) {
            return self.read(text, Look::Tree);
        }
        self.read(text, Look::Search);
        for folder in self
            .locate(text, true)
            .into_iter()
            .filter(|folder| self.scene.places.is_agents(folder))
            .collect::<Vec<_>>()
        {
            for (file, _) in self.walk(&folder).into_iter().filter(|(_, kind)| *kind == Kind::File) {
                let relative = path::relative(&file, &folder).unwrap_or_default();
                let is_excluded = |pattern: &&str| {
                    relative.split('/').any(|name| wildcard::matches(pattern.trim_end_matches('/'), name))
                        || **pattern == format!("{text}/{relative}")
                };
                if !excluded.iter().any(is_excluded) {
                    self.read(&file, Look::Content);
                }
            }
        }
    }

    /// The content lives on under a new name.
    pub(super) fn compress(&mut self, call: &Call<'_>) {
        let name = call.entry.name.as_str();
        let suffix = match name {
            "gzip" | "gunzip" => ".gz",
            "bzip2" | "bunzip2" => ".bz2",
            "xz" | "unxz" => ".xz",
            _ => ".zst",
        };
        let expands = name.contains("un") || call.has("-d --decompress --uncompress");
        let keeps = call.has("-k --keep") || (suffix == ".zst" && !call.has("--rm"));
        for file in call.operands.iter().filter(|file| *file != "-") {
            if call.has("-c --stdout --to-stdout -t --test -l --list") {
                self.read(file, Look::Content);
                continue;
            }
            let new_name = match file.strip_suffix(suffix) {
                Some(stem) if expands => stem.to_owned(),
                _ if expands => file.rsplit_once('.').map_or(file.clone(), |(stem, _)| format!("{stem}.tar")),
                _ => format!("{file}{suffix}"),
            };
            let how = Transfer {
                moves: !keeps,
                exact: true,
                spares: !call.has("-f --force"),
                ..Transfer::default()
            };
            self.read(file, Look::Content);
            self.transfer(std::slice::from_ref(file), call.value("-o").unwrap_or(&new_name), how);
        }
    }
}
