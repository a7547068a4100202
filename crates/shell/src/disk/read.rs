//! Reads.

use sayso_core::machine::Kind;
use sayso_core::{Effect, Op, path, wildcard};

use super::locate::Located;
use crate::hole::{self, ANY, Described, Listed, PathSet};
use crate::shell::Shell;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Look {
    /// What a name is, without following it if it is a link.
    Entry,
    /// Names and sizes.
    Names,
    Content,
    /// A file's content, or a search through a folder.
    Search,
    /// The content of every file, as for a copy.
    Tree,
}

impl Shell<'_> {
    pub fn read(&mut self, text: &str, look: Look) {
        let (follows, look) = if look == Look::Entry { (false, Look::Names) } else { (true, look) };
        if text == "-" || (text == "/" && look == Look::Names) {
            return;
        }
        if let Some(Described::Paths(set)) = self.holes.whole(text.trim_start_matches("./")).as_deref()
            && set.cwd == self.cwd()
        {
            return self.read_set(set, look);
        }
        for located in self.targets(text, Op::Read, follows) {
            let folder = self.may_be_folder(&located.path)
                || text.ends_with('/')
                || text.ends_with("/.")
                || text == "."
                || (self.is_blind() && matches!(look, Look::Search | Look::Tree));
            // A glob may pick a link to a folder, which has no content to print.
            if look == Look::Content && folder && located.effect(Op::Read).other_path.is_some() {
                continue;
            }
            let recursive =
                (folder || located.path.starts_with("/proc/")) && matches!(look, Look::Search | Look::Tree);
            let scope = self.project_around(&located.path);
            self.record(Effect {
                folder,
                recursive,
                scope,
                names_only: look == Look::Names,
                ..located.effect(Op::Read)
            });
            if look == Look::Tree && folder && self.scene.places.is_agents(&located.path) {
                for (file, _) in self.walk(&located.path).into_iter().filter(|(_, kind)| *kind == Kind::File)
                {
                    self.record(Located::exactly(&file).effect(Op::Read));
                }
            }
        }
    }

    /// The other project that a path lies in: its work tree, or the folder that the command moved to.
    fn project_around(&self, file: &str) -> Option<String> {
        let places = self.scene.places;
        let folders = path::ancestors(file)
            .take_while(|folder| !path::is_within(&places.home, folder) && !places.is_agents(folder));
        let (cwd, mut folders) = (self.cwd(), folders.filter(|_| path::is_within(file, &places.home)));
        folders
            .find(|folder| *folder == cwd || self.real(&path::join(folder, ".git")).is_some())
            .map(str::to_owned)
    }

    /// Reads files that another program lists. They lie under known folders, which is all that most reads need.
    fn read_set(&mut self, set: &PathSet, look: Look) {
        let whole_look = if look == Look::Names { Look::Names } else { Look::Search };
        set.under.iter().for_each(|folder| self.read(folder, whole_look));
        let (Listed::Found(finder), false) = (&set.listed, look == Look::Names) else { return };
        for (folder, name) in
            set.under.iter().flat_map(|folder| finder.names().map(move |name| (folder, name)))
        {
            self.read_if_unseen(folder, name);
        }
        if look != Look::Search || finder.names().any(|name| self.singles_out_secrets(name)) {
            for found in self.find_nearest(finder, &set.under) {
                self.read(&found, Look::Content);
            }
        }
    }

    /// Reads the secrets that a search of `folder` would pick with `glob`.
    pub fn read_picked(&mut self, folder: &str, glob: &str) {
        if hole::has_holes(glob) {
            return self.unresolved(glob, Op::Read);
        }
        let last = path::name(glob);
        let choices = last
            .split_once('{')
            .and_then(|(before, rest)| rest.split_once('}').map(|(list, after)| (before, list, after)));
        let names = choices.map_or(vec![last.to_owned()], |(before, list, after)| {
            list.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
        });
        let names: Vec<String> = names
            .into_iter()
            .filter(|name| !glob.starts_with('!') && self.singles_out_secrets(name))
            .collect();
        if names.is_empty() || hole::has_holes(folder) {
            return;
        }
        names.iter().for_each(|name| self.read_if_unseen(folder, name));
        for start in self.locate(folder, true) {
            for (file, kind) in self.glance(&start) {
                if kind != Kind::Folder
                    && names.iter().any(|name| wildcard::matches_any_case(name, path::name(&file)))
                {
                    self.read(&file, Look::Content);
                }
            }
        }
    }

    /// Where a folder cannot be looked into, a search for a secret's name is taken to find one.
    fn read_if_unseen(&mut self, folder: &str, glob: &str) {
        if self.is_blind()
            && let Some(secret) = self.secret_met_by(glob)
        {
            self.read(&path::join(folder, &secret.replace('*', "local")), Look::Content);
        }
    }

    pub fn singles_out_secrets(&self, glob: &str) -> bool {
        self.secret_met_by(glob).is_some()
    }

    fn secret_met_by(&self, glob: &str) -> Option<String> {
        let meets = |secret: &&str| {
            wildcard::matches_any_case(glob, &secret.replace('*', "local"))
                || wildcard::matches_any_case(secret, glob)
        };
        (wildcard::literal_count(glob) > 0)
            .then(|| self.scene.secret_names.iter().copied().find(meets))?
            .map(str::to_owned)
    }

    /// Reads what the links beneath `folder` lead to.
    pub fn read_through_links(&mut self, folder: &str) {
        for located in self.targets(folder, Op::Read, true) {
            if self.scene.places.is_agents(&located.path) {
                for (link, _) in self.walk(&located.path).into_iter().filter(|(_, kind)| *kind == Kind::Link)
                {
                    self.read(&link, Look::Search);
                }
            }
        }
    }

    /// A hole for the content of the file that `text` names.
    pub fn content_of(&mut self, text: &str) -> String {
        match (text, self.holes.whole(text).as_deref()) {
            (_, Some(Described::Pipe(printed))) => printed.clone(),
            ("-" | "/dev/stdin", _) => self.input.clone().unwrap_or_else(|| ANY.into()),
            ("/dev/null", _) => String::new(),
            _ if hole::has_holes(text) => ANY.into(),
            _ if text.starts_with('/') => self.holes.add(Described::Content(text.to_owned())).into(),
            _ => self.holes.add(Described::Content(path::join(&self.cwd(), text))).into(),
        }
    }

    /// The text that `content` stands for, if all of it is known beforehand.
    pub fn known_text(&mut self, content: String) -> Option<String> {
        match self.holes.whole(&content).as_deref() {
            Some(Described::Content(file)) => self.untouched_text(file),
            _ => Some(content).filter(|text| !text.contains(|char| self.holes.is_wild(char))),
        }
    }

    /// The text of a file that the command has not touched.
    pub fn untouched_text(&mut self, file: &str) -> Option<String> {
        match self.locate(file, true).as_slice() {
            [path] if !hole::has_holes(path) && !self.overlay.holds(path) => self.scene.machine.text(path),
            _ => None,
        }
    }
}
