//! Which program a name means.

use sayso_core::machine::Node;
use sayso_core::{DoubtKind, Effect, Op, path};

use crate::disk::Look;
use crate::flow::Failure;
use crate::hole::{self, UNSET};
use crate::shell::Shell;

/// Where a project keeps the tools that it installs, under each folder from the working one up.
const PROJECT_TOOLS: [&str; 4] = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];
/// Folders of installed programs, besides those on the `PATH`.
const SYSTEM_TOOLS: [&str; 7] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/go/bin", "/opt/homebrew/bin"];
const HOME_TOOLS: [&str; 12] = [
    ".cargo/bin",
    ".local/bin",
    "go/bin",
    ".bun/bin",
    ".deno/bin",
    ".volta/bin",
    ".nvm",
    ".pyenv",
    ".rbenv",
    ".asdf",
    ".sdkman",
    ".local/share/mise",
];

impl Shell<'_> {
    pub fn run_program(&mut self, name: &str, arguments: &[String]) -> Failure {
        if hole::has_holes(name) {
            self.unreadable("the name of a program is computed, so what runs is not known");
            return None;
        }
        let found = if name.contains('/') {
            Some(path::absolute(&self.cwd(), name))
        } else {
            self.find_program(name)
        };
        let short = path::name(name);
        let entry = self.scene.catalog.entry(short).or_else(|| {
            let unversioned =
                short.trim_end_matches(|char: char| char.is_ascii_digit() || matches!(char, '.' | '-'));
            self.scene.catalog.entry(unversioned).filter(|_| {
                matches!(unversioned, "python" | "pip" | "gcc" | "g++" | "clang" | "clang++" | "clang-format")
            })
        });
        let Some(location) = found else {
            match entry {
                Some(entry) => return self.run_entry(&entry, &format!("/usr/bin/{short}"), arguments),
                None if self.in_project_tools || self.is_blind() => self.run_unknown(name, None, arguments),
                None => {
                    self.unreadable(&format!("`{name}` is neither a program that Sayso knows nor installed"))
                }
            }
            return None;
        };
        let folder = self.locate(
            name.rsplit_once('/').map_or(path::parent(&location).unwrap_or("/"), |(folder, _)| {
                if folder.is_empty() { "/" } else { folder }
            }),
            true,
        );
        let is_fresh = self.locate(&location, true).iter().any(|file| self.overlay.holds(file))
            || self.overlay.holds(&location);
        let in_tools = folder.iter().all(|folder| self.is_project_tools(folder));
        let is_installed = folder.iter().all(|folder| {
            !self.scene.places.is_agents(folder) && (!name.contains('/') || self.is_system_tools(folder))
        });
        let in_workspace = folder.iter().all(|folder| self.scene.places.in_workspace(folder));
        match entry {
            _ if is_fresh => {}
            Some(entry) if is_installed || in_tools || (entry.in_project && in_workspace) => {
                if !is_installed {
                    self.act("project.run");
                }
                return self.run_entry(&entry, &location, arguments);
            }
            None if is_installed && crate::builtins::is_builtin(short) => {
                return self.subshell(|shell| shell.run_builtin(short, arguments));
            }
            None if is_installed || in_tools => {
                self.run_unknown(short, Some(location), arguments);
                return None;
            }
            _ => {}
        }
        // A copy of Sayso at any path has the same verbs.
        if let Some(entry) = self.scene.catalog.entry(short).filter(|entry| entry.name == "sayso") {
            self.run_entry(&entry, &location, arguments);
        }
        self.run_local_file(if name.contains('/') { name } else { &location }, true);
        self.read_possible_paths(arguments);
        None
    }

    /// The file that a bare name runs.
    pub fn find_program(&mut self, name: &str) -> Option<String> {
        let cwd = self.cwd();
        let in_project = |shell: &Self| {
            let folders = path::ancestors(&cwd).take_while(|folder| shell.scene.places.is_agents(folder));
            folders
                .flat_map(|folder| PROJECT_TOOLS.map(|tools| path::join(folder, tools)))
                .collect::<Vec<_>>()
        };
        let search_path = self.value("PATH").replace(UNSET, "/usr/bin:/bin");
        let on_path = search_path
            .split(':')
            .filter(|folder| !hole::has_holes(folder))
            .map(|folder| path::absolute(&cwd, folder));
        let mut folders: Vec<String> = if self.in_project_tools { in_project(self) } else { Vec::new() };
        folders.extend(on_path);
        let runnable = |shell: &Self, folder: &String| {
            let file = path::join(folder, name);
            let is_there =
                matches!(shell.real(&file), Some(Node::File { executable: true, .. } | Node::Link(_)));
            (is_there || shell.overlay.get(&file).is_some()).then_some(file)
        };
        if name.len() > 255 || !self.spend(folders.len()) {
            return None;
        }
        // The agent's shell may have a project's tools or a version manager on a PATH that Sayso does not see.
        folders.iter().find_map(|folder| runnable(self, folder)).or_else(|| {
            let in_home = HOME_TOOLS.iter().flat_map(|tools| [(*tools).to_owned(), format!("{tools}/shims")]);
            let others: Vec<String> = in_project(self)
                .into_iter()
                .chain(in_home.map(|tools| path::join(&self.scene.places.home, &tools)))
                .collect();
            others
                .iter()
                .find_map(|folder| runnable(self, folder))
                .filter(|file| self.scene.catalog.entry(name).is_none() || self.overlay.holds(file))
        })
    }

    /// Whether a resolved folder holds the tools of a project's own environment.
    pub fn is_project_tools(&self, folder: &str) -> bool {
        let is_environment = || {
            path::name(folder) == "bin"
                && path::parent(folder)
                    .is_some_and(|parent| self.real(&path::join(parent, "pyvenv.cfg")).is_some())
        };
        self.scene.places.is_agents(folder)
            && (PROJECT_TOOLS.iter().any(|tools| folder.ends_with(&format!("/{tools}"))) || is_environment())
    }

    fn is_system_tools(&self, folder: &str) -> bool {
        let search_path = self.scene.machine.variable("PATH").unwrap_or_default();
        SYSTEM_TOOLS.contains(&folder)
            || search_path.split(':').any(|listed| listed == folder)
            || HOME_TOOLS
                .iter()
                .any(|tools| path::is_within(folder, &path::join(&self.scene.places.home, tools)))
    }

    fn run_unknown(&mut self, name: &str, location: Option<String>, arguments: &[String]) {
        if !self.in_runner {
            let typed = super::typed(name, arguments);
            let effect = Effect { typed, other_path: location, ..Effect::new(Op::Run, name) };
            self.record(effect.clone());
            self.record(
                effect
                    .doubted(DoubtKind::Opaque, format!("runs {name}, which the catalog does not describe")),
            );
        }
        self.read_possible_paths(arguments);
    }

    /// A row that allows an opaque program does not allow whatever it is pointed at.
    pub fn read_possible_paths(&mut self, arguments: &[String]) {
        if !self.in_runner {
            arguments.iter().for_each(|argument| self.read_if_path(argument));
        }
        self.print_unknown();
    }

    /// A file of code that an interpreter or a shell reads.
    pub fn run_file(&mut self, file: &str) {
        self.run_local_file(file, false);
    }

    /// A file is known by its content, so that a row for it lapses when it changes.
    fn run_local_file(&mut self, file: &str, is_executed: bool) {
        if hole::has_holes(file) {
            return self.unreadable("the name of a script is computed, so what runs is not known");
        }
        self.read(file, Look::Content);
        for path in self.locate(file, true) {
            let shown = self.scene.places.show(&path);
            let why = format!("runs {shown}, which the parse cannot see into");
            if self.overlay.get(&path).is_some_and(|made| made.downloaded) {
                self.unreadable(&format!("{shown} is downloaded and run in one command"));
            }
            if is_executed {
                self.record(Effect { other_path: Some(path.clone()), ..Effect::new(Op::Run, &shown) });
            }
            match self.scene.machine.digest(&path).filter(|_| !self.overlay.holds(&path)) {
                Some(digest) if !self.in_runner => {
                    let effect = Effect {
                        other_path: Some(path),
                        ..Effect::new(Op::Run, format!("{shown}@{digest}"))
                    };
                    self.record(effect.doubted(DoubtKind::Opaque, why));
                }
                _ => self.opaque_inline(&why),
            }
        }
    }
}
