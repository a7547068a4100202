//! Programs that run another program, a script or code.

use sayso_core::path;

use crate::hole;
use crate::shell::Shell;

impl Shell<'_> {
    pub fn run_wrapped(&mut self, name: &str, rest: &[String]) {
        let mut arguments = [&[name.to_owned()], rest].concat();
        // `sudo`, `time` and `cross-env` take assignments before the program.
        let is_assignment = |word: &&String| crate::expand::as_assignment(word).is_some();
        let assignments = arguments.iter().take_while(is_assignment).count();
        arguments.drain(..assignments).for_each(|assignment| self.assign_exported(&assignment));
        self.nested(|shell| shell.subshell(|shell| shell.run_arguments(&arguments)));
    }

    /// A program from the project's own environment, which a tool may first bring up to date.
    pub(super) fn run_tool(&mut self, name: &str, rest: &[String]) {
        self.in_project_tools = true;
        if name.ends_with(".py") { self.run_script_file(name, rest) } else { self.run_wrapped(name, rest) }
    }

    /// Only the project's own tools are taken to be installed already. Any other name is a download.
    pub(super) fn run_fetched(&mut self, spec: &str, rest: &[String]) {
        self.in_project_tools = true;
        let name = spec.rsplit_once('@').filter(|(name, _)| !name.is_empty()).map_or(spec, |(name, _)| name);
        let is_versioned = name != spec;
        // A scoped package is known by its last name only if the project has it.
        let name = name
            .strip_prefix('@')
            .map(path::name)
            .filter(|last| self.exists(&format!("node_modules/{name}")) && !last.is_empty())
            .unwrap_or(name);
        let is_runner = self.is_toolchain(name);
        let is_local = !hole::has_holes(name) && self.find_program(name).is_some();
        if is_versioned || !(is_local || is_runner || self.in_runner) {
            self.act("package.install");
            self.connect("registry.npmjs.org", None);
        }
        if name.contains(['/', ':']) {
            self.opaque(name, &format!("runs the package {name}, which the catalog does not describe"));
        } else {
            self.run_wrapped(name, rest);
        }
    }

    pub(super) fn run_module(&mut self, module: &str, rest: &[String]) {
        let catalog = self.scene.catalog;
        // A file of that name in the working folder is imported first.
        let is_shadowed =
            [format!("{module}.py"), format!("{module}/__main__.py")].iter().any(|file| self.exists(file));
        match catalog
            .entry(&format!("python-m-{module}"))
            .or_else(|| catalog.entry(&module.replace('_', "-")))
            .filter(|_| !is_shadowed)
        {
            Some(entry) => {
                if entry.reader.is_some() || entry.name == "sayso" {
                    self.opaque(&format!("python -m {module}"), &format!("runs the module {module}"));
                }
                self.nested(|shell| shell.run_entry(&entry, "/usr/bin/python3", rest));
            }
            None => {
                self.opaque(
                    &format!("python -m {module}"),
                    &format!("runs the module {module}, which the catalog does not describe"),
                );
                self.read_possible_paths(rest);
            }
        }
    }

    pub fn run_script_file(&mut self, file: &str, rest: &[String]) {
        let is_pipe = file == "-"
            || file == "/dev/stdin"
            || matches!(self.holes.whole(file).as_deref(), Some(hole::Described::Pipe(_)));
        if matches!(file, "-" | "/dev/stdin") && self.input.is_none() {
            return self.await_typing("an interpreter");
        }
        if is_pipe {
            let code = self.content_of(file);
            return self.run_code("an interpreter", &code);
        }
        let is_launcher = self.scene.catalog.entry(path::name(file)).is_some_and(|entry| entry.in_project);
        if is_launcher && !hole::has_holes(file) {
            let file = if file.contains('/') { file.to_owned() } else { format!("./{file}") };
            self.nested(|shell| shell.run_program(&file, rest));
        } else {
            self.run_file(file);
            self.read_possible_paths(rest);
        }
    }

    /// Code in another language, or a deed that the catalog calls opaque when `code` is empty.
    pub fn run_code(&mut self, program: &str, code: &str) {
        match self.holes.whole(code).as_deref() {
            Some(hole::Described::Content(file)) => self.run_file(file),
            _ if self.has_downloaded && code.trim_start().starts_with(|char| self.holes.is_wild(char)) => {
                self.unreadable("downloaded text is run as code");
            }
            _ if code.is_empty() => {
                self.opaque_inline(&format!("runs `{program}`, which the parse cannot see into"))
            }
            _ => self.opaque_inline(&format!("gives {program} code, which the parse cannot see into")),
        }
        self.print_unknown();
    }
}
