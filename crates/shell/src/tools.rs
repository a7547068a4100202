//! A harness's own tools, as the same effects that commands have.

use sayso_core::{Effect, Op, path};
use serde_json::{Map, Value};

use crate::disk::{Look, Put};
use crate::hole::{self, ANY};
use crate::scene::{Reading, Scene};
use crate::shell::Shell;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Debug, thiserror::Error)]
#[error("the {tool} call has no `{field}` text in its input")]
pub struct ToolError {
    tool: String,
    field: &'static str,
}

/// The effects of calling `tool`, named as Claude Code names it where it has such a tool.
/// A call with several targets lists the others in `also`.
pub fn read_tool(tool: &str, input: &Map<String, Value>, scene: &Scene<'_>) -> Result<Reading, ToolError> {
    let plain =
        |text: &str| text.trim().replace(|char| hole::is_hole(char) || char == '\0', &ANY.to_string());
    let optional = |field: &str| input.get(field)?.as_str().filter(|text| !text.is_empty()).map(plain);
    let required = |field| optional(field).ok_or_else(|| ToolError { tool: tool.to_owned(), field });
    let others =
        || input.get("also").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let with_others = |first: String| Vec::from_iter([first].into_iter().chain(others().map(plain)));
    let mut shell = Shell::new(scene, "");
    let spelled = |first| Vec::from_iter(with_others(first).iter().flat_map(|file| shell.tool_paths(file)));
    let folders = || spelled(optional("path").unwrap_or_else(|| ".".to_owned()));
    match tool {
        "Read" => spelled(required("file_path")?).iter().for_each(|file| shell.read(file, Look::Content)),
        "Write" => spelled(required("file_path")?).iter().for_each(|file| shell.write(file, Put::Replace)),
        "Edit" | "MultiEdit" => spelled(required("file_path")?).iter().for_each(|file| shell.edit(file)),
        "NotebookEdit" => spelled(required("notebook_path")?).iter().for_each(|file| shell.edit(file)),
        "Delete" => spelled(required("file_path")?).iter().for_each(|file| shell.delete(file, true)),
        "apply_patch" => {
            let patch = ["headers", "command"].iter().find_map(|field| input.get(*field)?.as_str());
            let patch = patch.ok_or_else(|| ToolError { tool: tool.to_owned(), field: "command" })?;
            shell.follow_patch(&patch.replace(hole::is_hole, &ANY.to_string()));
        }
        "Glob" => {
            let pattern = required("pattern")?;
            for start in folders() {
                let folder = shell.folder_of(&pattern, &start);
                shell.read(&format!("{folder}/."), Look::Names);
            }
        }
        "Grep" => {
            for folder in folders() {
                shell.read(&folder, Look::Search);
                for globs in optional("glob").iter().flat_map(|globs| globs.split_whitespace()) {
                    globs
                        .split(|char| char == ',' && !globs.contains('{'))
                        .for_each(|glob| shell.read_picked(&folder, glob));
                }
            }
        }
        "ReadMany" => {
            with_others(required("pattern")?).iter().for_each(|pattern| shell.read_matches(pattern))
        }
        "WebFetch" => with_others(required("url")?).iter().for_each(|url| shell.connect(url, None)),
        _ => shell.record(Effect::new(Op::Tool, tool)),
    }
    Ok(shell.finish())
}

impl Shell<'_> {
    /// A harness may fold `..` away before it opens a file, or leave it to the kernel.
    pub(crate) fn tool_paths(&self, file: &str) -> Vec<String> {
        let file = self.with_home(file);
        let folded =
            (file.contains("..") || file.ends_with(['/', '.'])).then(|| path::absolute(&self.cwd(), &file));
        folded
            .into_iter()
            .chain([format!("{}{file}", if file.starts_with('/') { "" } else { "./" })])
            .collect()
    }

    fn with_home(&self, file: &str) -> String {
        match file.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => format!("{}{rest}", self.scene.places.home),
            None => file.to_owned(),
        }
    }

    /// The folder that holds every match of `pattern`.
    fn folder_of(&mut self, pattern: &str, start: &str) -> String {
        let pattern = self.with_home(pattern);
        let fixed = pattern.split(WILDCARDS).next().and_then(|fixed| fixed.rsplit_once('/'));
        let fixed = fixed.map_or("", |(folder, _)| folder);
        if pattern.trim_start_matches(fixed).contains("..")
            || pattern.starts_with('{') && pattern.contains(['/', '~']) && pattern.contains(",/")
        {
            self.unresolved(&pattern, Op::Read);
        }
        path::absolute(
            &path::absolute(&self.cwd(), if pattern.starts_with('/') { "/" } else { start }),
            fixed,
        )
    }

    fn read_matches(&mut self, pattern: &str) {
        if pattern.contains(WILDCARDS) {
            let folder = self.folder_of(pattern, ".");
            self.read(&folder, Look::Search);
            self.read_picked(&folder, pattern);
        } else {
            self.tool_paths(pattern).iter().for_each(|file| self.read(file, Look::Search));
        }
    }
}
