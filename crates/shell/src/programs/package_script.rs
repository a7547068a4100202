//! Scripts in `package.json`, which are read like any command.

use std::mem;

use sayso_core::machine::Kind;
use sayso_core::path;
use serde_json::Value;

use super::Call;
use crate::hole;
use crate::shell::Shell;

const MANIFEST: &str = "package.json";
const FILTERS: &str = "--filter -F --workspace";
const EVERY_PACKAGE: &str = "-r --recursive --workspaces -ws";
/// How far below the root the packages of a monorepo lie.
const PACKAGE_DEPTH: usize = 3;

impl Shell<'_> {
    pub(super) fn run_package_script(&mut self, call: &Call<'_>, name: &str, rest: Option<&[String]>) {
        let is_operand = call.operands.first().is_some_and(|first| first == name)
            && call.deeds().iter().all(|deed| deed.value != name);
        let operands = call.operands.iter().skip(usize::from(is_operand)).filter(|_| rest.is_some());
        let rest = rest.unwrap_or_default();
        let arguments: Vec<String> = operands.chain(rest).filter(|word| *word != "--").cloned().collect();
        let act = self.act_of_task(name);
        let mut is_defined = false;
        for folder in self.packages(call) {
            let manifest = path::join(&folder, MANIFEST);
            if self.overlay.holds(&manifest) {
                self.opaque_inline("runs a script from a package.json that the same command changes");
            }
            let scripts = self
                .manifest(&folder)
                .and_then(|mut manifest| manifest.get_mut("scripts").map(Value::take))
                .unwrap_or_default();
            let script = |name: &str| scripts.get(name).and_then(Value::as_str);
            let Some(body) = script(name) else { continue };
            is_defined = true;
            let steps = [
                script(&format!("pre{name}")).map(str::to_owned),
                Some(format!("{body} \"$@\"")).filter(|_| !arguments.is_empty()).or(Some(body.to_owned())),
                script(&format!("post{name}")).map(str::to_owned),
            ];
            for step in steps.into_iter().flatten() {
                self.run_step(&folder, &step, &arguments, act.is_some());
            }
        }
        let runs_tools = call.entry.name != "npm" && is_operand && !hole::has_holes(name);
        match act {
            _ if !is_defined
                && runs_tools
                && self.scene.catalog.entry(name).is_some()
                && !crate::builtins::is_builtin(name) =>
            {
                self.run_tool(name, rest)
            }
            Some(act) => {
                self.run_project(act);
                arguments.iter().for_each(|argument| self.read_if_path(argument));
                if !is_defined {
                    self.pass_on(&arguments);
                    if arguments.iter().any(|argument| argument.contains("0.0.0.0"))
                        || arguments.last().is_some_and(|last| last == "--host")
                    {
                        self.listen("0.0.0.0");
                    }
                }
            }
            None if is_defined => self.run_project("project.run"),
            None => self.opaque(
                &format!("{} {name}", call.words),
                &format!("runs `{} {name}`, which is not a known kind of task", call.words),
            ),
        }
        self.print_unknown();
    }

    fn run_step(&mut self, folder: &str, script: &str, arguments: &[String], is_ordinary: bool) {
        let in_runner = self.in_runner || is_ordinary;
        let outer =
            (mem::replace(&mut self.in_runner, in_runner), mem::replace(&mut self.in_project_tools, true));
        self.nested(|shell| {
            shell.child_shell(|shell| {
                shell.state.cwd = vec![folder.to_owned()];
                shell.set_arguments(arguments);
                shell.run_text(script)
            })
        });
        (self.in_runner, self.in_project_tools) = outer;
    }

    /// The folders whose scripts may run.
    fn packages(&mut self, call: &Call<'_>) -> Vec<String> {
        let cwd = self.cwd();
        if hole::has_holes(&cwd) {
            return Vec::new();
        }
        let here = self.locate(&cwd, true).pop().unwrap_or(cwd);
        let has_manifest = |folder: &&str| {
            self.real(&path::join(folder, MANIFEST)).is_some()
                || self.overlay.holds(&path::join(folder, MANIFEST))
        };
        let above: Vec<String> = path::ancestors(&here)
            .take_while(|folder| self.scene.places.is_agents(folder))
            .filter(has_manifest)
            .map(str::to_owned)
            .collect();
        let short = if call.entry.name == "npm" { " -w" } else { "" };
        let spellings = format!("{FILTERS}{short}");
        let filters: Vec<&str> = call.values(&spellings).collect();
        let Some(root) = above
            .last()
            .filter(|_| !filters.is_empty() || call.has(EVERY_PACKAGE) || call.has("-w --workspace-root"))
        else {
            return above.into_iter().take(1).collect();
        };
        let (mut packages, mut level) = (vec![root.clone()], vec![root.clone()]);
        for _ in 0..PACKAGE_DEPTH {
            for folder in mem::take(&mut level) {
                let children = self.children(&folder);
                if folder != *root && children.iter().any(|(name, _)| name == MANIFEST) {
                    packages.push(folder);
                } else {
                    let enters = |name: &str, kind| {
                        kind == Kind::Folder && !name.starts_with('.') && name != "node_modules"
                    };
                    level.extend(
                        children
                            .iter()
                            .filter(|(name, kind)| enters(name, *kind))
                            .map(|(name, _)| path::join(&folder, name)),
                    );
                }
            }
        }
        packages
            .extend(level.into_iter().filter(|folder| self.real(&path::join(folder, MANIFEST)).is_some()));
        // A filter with a pattern or a graph operator could pick any package.
        let is_plain = |filter: &&str| {
            !filter.contains(['*', '[', '{', '!', '^']) && !filter.contains("...") && !hole::has_holes(filter)
        };
        if !filters.is_empty() && filters.iter().all(is_plain) {
            packages.retain(|folder| {
                let name = self
                    .manifest(folder)
                    .and_then(|manifest| Some(manifest.get("name")?.as_str()?.to_owned()))
                    .unwrap_or_default();
                filters.iter().any(|filter| {
                    path::name(&name) == path::name(filter)
                        || path::is_within(folder, &path::absolute(&here, filter))
                })
            });
        }
        packages
    }

    fn manifest(&mut self, folder: &str) -> Option<Value> {
        let text = self.scene.machine.text(&path::join(folder, MANIFEST))?;
        self.spend(text.len() / 16);
        serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
    }
}
