//! From an argument's text to the files that it names.

use sayso_core::machine::{Kind, Node};
use sayso_core::{DoubtKind, Effect, Op, Undo, path, wildcard};

use crate::hole::{self, Described, OWN_PID, TOKEN};
use crate::shell::Shell;

const MAX_LINKS: usize = 40;
/// The kernel refuses longer paths.
const MAX_PATH: usize = 4096;

/// One file that an argument may name.
pub struct Located {
    /// With its links resolved. A [`TOKEN`] in it stands for a name that is not known yet.
    pub path: String,
    spelled: String,
}

impl Located {
    pub fn exactly(path: &str) -> Self {
        Self { path: path.to_owned(), spelled: path.to_owned() }
    }

    pub fn effect(&self, op: Op) -> Effect {
        let other_path = (self.spelled != self.path).then(|| self.spelled.replace(TOKEN, "*"));
        Effect { other_path, ..Effect::new(op, self.path.replace(TOKEN, "*")) }
    }
}

impl Shell<'_> {
    /// The files that `text` names for `op`. If they cannot be worked out, that is recorded and none are returned.
    pub fn targets(&mut self, text: &str, op: Op, follows_last: bool) -> Vec<Located> {
        if text.is_empty() || matches!(self.holes.whole(text).as_deref(), Some(Described::Pipe(_))) {
            return Vec::new();
        }
        let Some(spellings) = self.spellings(text) else {
            self.unresolved(text, op);
            return Vec::new();
        };
        let mut located = Vec::new();
        for spelling in spellings {
            let spelled = path::absolute(&self.cwd(), &spelling);
            for path in self.locate(&spelling, follows_last) {
                if is_stream(&path, op) {
                    continue;
                }
                if leads_anywhere(&path) {
                    self.unresolved(text, op);
                } else {
                    located.push(Located { path, spelled: spelled.clone() });
                }
            }
        }
        located
    }

    /// `text` with its holes filled in every way that matters.
    pub fn spellings(&mut self, text: &str) -> Option<Vec<String>> {
        let text = text.replace(OWN_PID, &TOKEN.to_string());
        let is_open = |char: char| hole::is_hole(char) && char != TOKEN;
        if text.len() > MAX_PATH || (!text.starts_with('/') && self.cwd().contains(is_open)) {
            return None;
        }
        if let Some(hole) = text.chars().find(|char| is_open(*char)) {
            let found = self.found_paths(hole)?;
            let filled: Vec<String> = found.iter().map(|found| text.replace(hole, found)).collect();
            return (!filled.iter().any(|text| text.contains(is_open))).then_some(filled);
        }
        let mut spellings = vec![text.clone()];
        if text.contains(TOKEN) {
            // A program that fails prints nothing.
            spellings.extend(text.contains(&format!("/{TOKEN}/")).then(|| text.replace(TOKEN, "")));
            spellings.extend(self.matching_paths(&wildcard::escape(&text).replace(TOKEN, "*"), false));
        }
        Some(spellings)
    }

    pub fn unresolved(&mut self, text: &str, op: Op) {
        let whole = if text.starts_with('/') { text.to_owned() } else { path::join(&self.cwd(), text) };
        let known = whole
            .split(hole::is_hole)
            .next()
            .and_then(|known| known.rsplit_once('/'))
            .map(|(folder, _)| folder);
        let nearest = known
            .filter(|folder| !folder.is_empty() && folder.len() < MAX_PATH)
            .unwrap_or(self.scene.cwd)
            .to_owned();
        let shown = hole::show(text);
        let why = format!(
            "{}s a path that cannot be worked out{}",
            op.as_str(),
            if shown == "…" { String::new() } else { format!(" ({shown})") }
        );
        for nearest in self.locate(&nearest, true) {
            let undo = if op == Op::Read { Undo::Yes } else { Undo::No };
            self.record(
                Effect { undo, folder: true, ..Effect::new(op, nearest) }
                    .doubted(DoubtKind::Unresolved, &why),
            );
        }
    }

    /// Resolves links as the kernel would. A link that the command may have made gives more than one answer.
    pub fn locate(&mut self, text: &str, follows_last: bool) -> Vec<String> {
        let whole = if text.starts_with('/') { text.to_owned() } else { format!("{}/{text}", self.cwd()) };
        let (mut open, mut found, mut links_left) = (vec![("/".to_owned(), whole)], Vec::new(), MAX_LINKS);
        'routes: while let Some((mut at, route)) = open.pop() {
            let mut rest = Some(route.as_str());
            while let Some(names) = rest {
                let name;
                (name, rest) = names.split_once('/').map_or((names, None), |(name, rest)| (name, Some(rest)));
                match name {
                    "" | "." => continue,
                    ".." if !leads_anywhere(&at) => {
                        at = path::parent(&at).unwrap_or("/").to_owned();
                        continue;
                    }
                    _ => {}
                }
                let next = path::join(&at, name);
                // These lead into the process that looks, which would be Sayso itself.
                let is_virtual = path::is_within(&next, "/proc") || path::is_within(&next, "/dev");
                if (rest.is_some() || follows_last) && !is_virtual && self.spend(1) {
                    let (links, may_be_plain) = self.links_at(&next);
                    for link in links {
                        if links_left == 0 {
                            self.too_large("follows too many links to examine");
                            break;
                        }
                        links_left -= 1;
                        let from = if link.starts_with('/') { "/".to_owned() } else { at.clone() };
                        open.push((from, rest.map_or(link.clone(), |rest| format!("{link}/{rest}"))));
                    }
                    if !may_be_plain {
                        continue 'routes;
                    }
                }
                at = next;
            }
            if !found.contains(&at) {
                found.push(at);
            }
        }
        found
    }

    fn links_at(&self, path: &str) -> (Vec<String>, bool) {
        let made = self.overlay.get(path);
        let mut links: Vec<String> = made.iter().flat_map(|made| made.links.iter().cloned()).collect();
        let Some(Node::Link(link)) = self.real(path) else { return (links, true) };
        links.push(link);
        (links, made.is_some())
    }

    /// What is really at a resolved path, unless the command has surely removed it.
    pub fn real(&self, path: &str) -> Option<Node> {
        if self.state.certain.is_gone(path) { None } else { self.scene.machine.node(path) }
    }

    pub fn may_be_folder(&self, path: &str) -> bool {
        self.real(path) == Some(Node::Folder)
            || self.overlay.get(path).map_or(self.overlay.holds(path), |made| made.folder)
    }

    /// Whether `text` may name something.
    pub fn exists(&mut self, text: &str) -> bool {
        let is_path = !text.is_empty() && text.len() < MAX_PATH && !hole::has_holes(text);
        is_path
            && self
                .locate(text, false)
                .iter()
                .any(|path| self.real(path).is_some() || self.overlay.holds(path))
    }

    /// As [`Self::exists`], where it is the stricter guess that a file which cannot be seen is there.
    pub fn may_exist(&mut self, text: &str) -> bool {
        self.exists(text)
            || (self.is_blind() && !text.is_empty() && text.len() < MAX_PATH && !hole::has_holes(text))
    }

    pub fn is_surely_folder(&mut self, text: &str) -> bool {
        let is_sure = |shell: &Self, path: &String| {
            let untouched = shell.real(path) == Some(Node::Folder)
                && !path::ancestors(path).any(|at| shell.was_removed(at));
            untouched || shell.state.certain.is_folder(path)
        };
        !text.contains(|char| hole::is_hole(char) && char != TOKEN)
            && self.locate(text, true).iter().all(|path| is_sure(self, path))
    }

    /// The names in the folder that `text` spells; the working folder if it is empty.
    pub fn names_in(&mut self, text: &str) -> Vec<(String, Kind)> {
        let folders = self.locate(text, true);
        folders.iter().flat_map(|folder| self.children(folder)).collect()
    }
}

fn is_stream(path: &str, op: Op) -> bool {
    match op {
        Op::Delete => false,
        _ if matches!(
            path,
            "/dev/null"
                | "/dev/stdout"
                | "/dev/stderr"
                | "/dev/tty"
                | "/dev/fd/1"
                | "/dev/fd/2"
                | "/dev/zero"
        ) =>
        {
            true
        }
        _ => {
            op == Op::Read
                && (matches!(path, "/dev/stdin" | "/dev/random" | "/dev/urandom")
                    || path::parent(path) == Some("/dev/fd"))
        }
    }
}

/// Whether a path goes through a link that only the running process can resolve.
fn leads_anywhere(path: &str) -> bool {
    let in_process = path::relative(path, "/proc").is_some_and(|rest| {
        rest.split('/')
            .nth(1)
            .is_some_and(|name| matches!(name, "cwd" | "root" | "fd" | "task" | "exe" | "map_files"))
    });
    in_process || path == "/dev/stdin" || path.starts_with("/dev/fd/")
}
