//! A harness's own tools, as the same effects that commands have.

use sayso_core::{Effect, Op, path};
use serde_json::{Map, Value};

use crate::disk::{Look, Put};
use crate::hole::{self, ANY};
use crate::scene::{Reading, Scene};
use crate::shell::Shell;

#[derive(Debug, thiserror::Error)]
#[error("the {tool} call has no `{field}` text in its input")]
pub struct ToolError {
    tool: String,
    field: &'static str,
}

/// The effects of calling `tool`, named as Claude Code names it.
pub fn read_tool(tool: &str, input: &Map<String, Value>, scene: &Scene<'_>) -> Result<Reading, ToolError> {
    let optional = |field: &str| {
        let text = input
            .get(field)?
            .as_str()
            .filter(|text| !text.is_empty())?
            .trim()
            .replace(|char| hole::is_hole(char) || char == '\0', &ANY.to_string());
        Some(match text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => format!("{}{rest}", scene.places.home),
            None => text,
        })
    };
    let required = |field| optional(field).ok_or_else(|| ToolError { tool: tool.to_owned(), field });
    // A harness may fold `..` away before it opens a file, or leave it to the kernel.
    let spellings = |file: String| {
        [path::absolute(scene.cwd, &file), format!("{}{file}", if file.starts_with('/') { "" } else { "./" })]
    };
    let mut shell = Shell::new(scene, "");
    match tool {
        "Read" => spellings(required("file_path")?).iter().for_each(|file| shell.read(file, Look::Content)),
        "Write" => spellings(required("file_path")?).iter().for_each(|file| shell.write(file, Put::Replace)),
        "Edit" | "MultiEdit" => spellings(required("file_path")?).iter().for_each(|file| shell.edit(file)),
        "NotebookEdit" => spellings(required("notebook_path")?).iter().for_each(|file| shell.edit(file)),
        "Glob" => {
            let pattern = required("pattern")?;
            let fixed = pattern
                .split(['*', '?', '[', '{'])
                .next()
                .and_then(|fixed| fixed.rsplit_once('/'))
                .map_or("", |(folder, _)| folder);
            let start = path::absolute(scene.cwd, &optional("path").unwrap_or_default());
            let folder = if pattern.starts_with('/') {
                path::absolute("/", fixed)
            } else {
                path::absolute(&start, fixed)
            };
            if pattern.trim_start_matches(fixed).contains("..")
                || pattern.starts_with('{') && pattern.contains(['/', '~']) && pattern.contains(",/")
            {
                shell.unresolved(&pattern, Op::Read);
            }
            shell.read(&format!("{folder}/."), Look::Names);
        }
        "Grep" => {
            for folder in spellings(optional("path").unwrap_or_else(|| ".".to_owned())) {
                shell.read(&folder, Look::Search);
                for globs in optional("glob").iter().flat_map(|globs| globs.split_whitespace()) {
                    globs
                        .split(|char| char == ',' && !globs.contains('{'))
                        .for_each(|glob| shell.read_picked(&folder, glob));
                }
            }
        }
        "WebFetch" => shell.connect(&required("url")?, None),
        _ => shell.record(Effect::new(Op::Tool, tool)),
    }
    Ok(shell.finish())
}
