//! Gemini CLI's tools.

use std::iter::successors;
use std::path::Path;

use percent_encoding::percent_decode_str;
use sayso_core::Request;
use serde_json::Map;

use crate::tools::{self, Renames, with_targets};
use crate::{EventError, Payload};

pub(super) const SHELL: &str = "run_shell_command";
const DECODINGS: usize = 8;

pub(super) fn request(mut payload: Payload, input: Payload, root: &str) -> Result<Request, EventError> {
    if let Ok(context) = payload.take("mcp_context") {
        return Ok(tools::mcp(context.required("server_name")?, context.required("tool_name")?, input, root));
    }
    let on_path = |tool, (field, given): (&str, &'static str), renames: Renames<'_>| {
        let spellings = input.optional(given)?.map(spellings).unwrap_or_default();
        Ok(with_targets(tools::renamed(tool, &input, renames, root)?, field, &spellings))
    };
    let (file, folder) = (("file_path", "file_path"), ("path", "dir_path"));
    match payload.required("tool_name")? {
        SHELL => tools::command(&input, root, input.optional("dir_path")?),
        "read_file" => on_path("Read", file, &[]),
        "write_file" => on_path("Write", file, &[("content", &["content"])]),
        "replace" if is_searched_for(&input, root)? => Err(EventError::Unclear(
            "there is no such file, and Gemini CLI would edit any other of that name; give its whole path",
        )),
        "replace" => {
            on_path("Edit", file, &[("old_string", &["old_string"]), ("new_string", &["new_string"])])
        }
        "list_directory" => Ok(tools::listing(input.optional("dir_path")?, root)),
        "glob" => on_path("Glob", folder, &[("pattern", &["pattern"])]),
        "grep_search" | "search_file_content" => {
            on_path("Grep", folder, &[("pattern", &["pattern"]), ("glob", &["include_pattern", "include"])])
        }
        "read_many_files" => {
            let patterns = [input.texts("include"), input.texts("paths")].concat();
            let patterns: Vec<String> = patterns.into_iter().flat_map(spellings).collect();
            Ok(with_targets(Request::tool("ReadMany", Map::new(), root), "pattern", &patterns))
        }
        "web_fetch" => {
            let words = input
                .optional("prompt")?
                .unwrap_or_default()
                .split(|char: char| char.is_whitespace() || char == '\u{feff}');
            let urls: Vec<&str> =
                input.texts("url").into_iter().chain(words.filter(|word| word.contains("://"))).collect();
            Ok(with_targets(Request::tool("WebFetch", Map::new(), root), "url", &urls))
        }
        tool => Ok(Request::tool(tool, input.0, root)),
    }
}

/// Gemini CLI may drop NUL bytes and a leading `@` or `file://` from a path, and decode it as a URL.
fn spellings(path: &str) -> Vec<String> {
    let given = path.replace('\0', "");
    let bare = given
        .strip_prefix('@')
        .map(|rest| rest.trim_start_matches(['/', '\\']))
        .or(given.strip_prefix("file://"));
    let starts = [given.as_str()].into_iter().chain(bare).map(str::to_owned);
    // A path can pass through the decoding more than once.
    let decoded = |path: &String| Some(percent_decode_str(path).decode_utf8_lossy().into_owned());
    let mut all: Vec<String> =
        starts.flat_map(|start| successors(Some(start), decoded).take(DECODINGS + 1)).collect();
    all.dedup();
    all
}

fn is_searched_for(input: &Payload, root: &str) -> Result<bool, EventError> {
    let file = input.required("file_path")?;
    let creates = input.optional("old_string")?.is_none_or(str::is_empty);
    Ok(!creates
        && !file.starts_with('/')
        && !spellings(file).iter().any(|file| Path::new(root).join(file).exists()))
}

/// What a call is known by when it ends, which is after any rewrite.
pub(super) fn subject(input: &Payload) -> String {
    let text = |field| input.optional(field).ok().flatten().unwrap_or_default();
    let is_rewritten = text("command").contains(" run --ticket ");
    let inner = is_rewritten.then(|| shlex::split(text("command"))?.pop()).flatten();
    inner.unwrap_or_else(|| [text("command"), text("file_path")].concat())
}
