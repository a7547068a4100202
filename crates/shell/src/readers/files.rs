//! `cp`, `mv`, `ln`, `mkdir`, `mktemp` and `dd`.

use sayso_core::machine::Node;
use sayso_core::path;

use crate::disk::{Look, Put, Transfer};
use crate::hole::{self, UNSET};
use crate::programs::Call;
use crate::shell::Shell;

/// The sources and the destination, which `-t` puts first.
fn sources_and_destination<'c>(call: &'c Call<'_>) -> Option<(&'c [String], &'c str, Transfer)> {
    let how = Transfer { exact: call.has("-T --no-target-directory"), ..Transfer::default() };
    match call.value("-t --target-directory") {
        Some(folder) => Some((&call.operands, folder, Transfer { into: true, ..how })),
        None => call.operands.split_last().map(|(last, sources)| (sources, last.as_str(), how)),
    }
}

impl Shell<'_> {
    pub(super) fn copy(&mut self, call: &Call<'_>, moves: bool) {
        let is_install = call.entry.name == "install";
        if is_install && call.has("-d --directory") {
            return call.operands.iter().for_each(|folder| self.write(folder, Put::Folder));
        }
        let Some((sources, destination, how)) = sources_and_destination(call) else { return };
        if sources.is_empty() && hole::has_holes(destination) {
            self.write(destination, Put::Replace);
        }
        let recursive = call.has("-r -R --recursive -a --archive");
        // `mv` obeys the last of -f, -i and -n.
        let spares = call.has("-n --no-clobber -b") && !call.has("-f --force -i --interactive");
        self.transfer(
            sources,
            destination,
            Transfer { moves, recursive, spares, hesitates: call.has("-u --update -i --interactive"), ..how },
        );
        if recursive && call.has("-L --dereference -H") {
            for source in sources {
                self.read(source, Look::Tree);
                self.read_through_links(source);
            }
        }
    }

    pub(super) fn ln(&mut self, call: &Call<'_>) {
        let Some((targets, destination, how)) = sources_and_destination(call) else { return };
        let (targets, destination) =
            if targets.is_empty() { (call.operands.as_slice(), ".") } else { (targets, destination) };
        let replaces = call.has("-f --force");
        if !call.has("-s --symbolic") {
            return self.transfer(targets, destination, Transfer { shares: true, spares: !replaces, ..how });
        }
        let is_link =
            self.locate(destination, false).iter().all(|path| matches!(self.real(path), Some(Node::Link(_))));
        let how = Transfer {
            exact: how.exact || (is_link && call.has("-n -h --no-dereference")),
            into: how.into || targets.len() > 1,
            ..how
        };
        for target in targets {
            let pointed =
                if call.has("-r --relative") { path::absolute(&self.cwd(), target) } else { target.clone() };
            for name in self.new_names(target, destination, how) {
                self.link(&pointed, &name, replaces);
            }
        }
    }

    /// Notes the folders that are sure to exist afterwards, so that a `cd` into one cannot fail.
    pub(super) fn mkdir(&mut self, call: &Call<'_>) {
        for folder in call
            .operands
            .iter()
            .filter(|folder| !folder.contains(|char| hole::is_hole(char) && char != hole::TOKEN))
        {
            let [path] = &self.locate(folder, true)[..] else { continue };
            self.note_size(path, Put::Folder, 0);
            let is_file = |at: &str| {
                self.real(at).is_some_and(|node| node != Node::Folder)
                    || self.overlay.get(at).is_some_and(|made| made.file)
            };
            let is_blocked = path::ancestors(path).any(is_file) || call.has("-m --mode");
            if !is_blocked
                && (call.has("-p --parents")
                    || path::parent(path).is_some_and(|parent| self.is_surely_folder(parent)))
            {
                self.state.certain.note_folder(path);
            }
        }
    }

    pub(super) fn touch(&mut self, call: &Call<'_>) {
        for file in call.operands.iter().filter(|file| !hole::has_holes(file)) {
            self.locate(file, true).iter().for_each(|path| self.note_size(path, Put::Extend, 0));
        }
    }

    pub(super) fn mktemp(&mut self, call: &Call<'_>) {
        let template = call.operands.first().map_or("tmp.XXXXXXXXXX", String::as_str);
        let folder = match call.value("-p --tmpdir") {
            Some(folder) => folder.to_owned(),
            None if call.operands.is_empty() || call.has("-t --tmpdir") => Some(self.value("TMPDIR"))
                .filter(|folder| !folder.is_empty())
                .unwrap_or_else(|| UNSET.into())
                .replace(UNSET, "/tmp"),
            None => String::new(),
        };
        // The real name is random; this one is merely unlike any other.
        let name = format!(
            "{}XXX{}{}",
            template.trim_end_matches('X'),
            self.overlay.changes(),
            call.value("--suffix").unwrap_or_default()
        );
        let made = if folder.is_empty() { name } else { path::join(&folder, &name) };
        let is_folder = call.has("-d --directory");
        let created = self.reading.created.len();
        self.write(&made, if is_folder { Put::Folder } else { Put::Append });
        self.reading.created.truncate(created);
        if let ([path], true) = (&self.locate(&made, true)[..], is_folder && !call.has("-u --dry-run"))
            && path::parent(path).is_some_and(|parent| self.is_surely_folder(parent))
        {
            self.state.certain.note_folder(path);
        }
        self.print(&(made + "\n"));
    }

    pub(super) fn dd(&mut self, call: &Call<'_>) {
        for operand in &call.operands {
            match operand.split_once('=') {
                Some(("if", file)) => self.read(file, Look::Content),
                Some(("of", file)) => self.write(file, Put::Replace),
                Some((
                    "bs" | "ibs" | "obs" | "cbs" | "count" | "skip" | "seek" | "conv" | "iflag" | "oflag"
                    | "status",
                    _,
                )) => {}
                _ => self.opaque_inline(&format!("gives dd `{operand}`, which is not followed")),
            }
        }
    }
}
