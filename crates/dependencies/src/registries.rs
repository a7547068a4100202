//! Settings that make an installer fetch its packages from elsewhere.

use sayso_core::change::Finding;

use crate::formats::{requirements, toml_lines};
use crate::layout;

const PYPI: &str = "https://pypi.org/simple";

/// A finding if one of the lines that are `added` to the file is such a setting.
pub fn redirect<'a>(path: &str, mut added: impl Iterator<Item = &'a str>) -> Option<Finding> {
    let is_requirements = requirements::is_named(path);
    let name = layout::file_name(path);
    let has_index_tables = matches!(name, "Pipfile" | "pdm.toml" | "pyproject.toml" | "uv.toml");
    let marks: &[&str] = match name {
        ".npmrc" | ".yarnrc" | ".yarnrc.yml" | "bunfig.toml" => &["registry", "npmRegistryServer"],
        "config" | "config.toml" if layout::directory(path).ends_with(".cargo") => {
            &["replace-with", "index", "registry", "directory"]
        }
        "pip.conf" | "pip.ini" | "uv.toml" | "pyproject.toml" => &[
            "index-url",
            "find-links",
            "[[index]]",
            "tool.uv.index",
            "tool.poetry.source",
            "tool.pdm.source",
        ],
        _ if is_requirements => &["index-url", "--find-links"],
        _ if has_index_tables => &[],
        _ => return None,
    };
    let is_setting = |line: &str| {
        let line = line.trim_start();
        let is_short_option = is_requirements && (line.starts_with("-i") || line.starts_with("-f"));
        let is_marked = !line.starts_with(['#', ';']) && marks.iter().any(|mark| line.contains(mark));
        is_short_option || is_marked || has_index_tables && names_other_index(line)
    };
    added.any(is_setting).then(|| Finding {
        path: path.to_owned(),
        what: "changes where packages are fetched from".to_owned(),
    })
}

/// An edit can change an index's address alone, so its table's header may not be in sight.
fn names_other_index(line: &str) -> bool {
    let has_inline_tables = ["{", "index", "source"].iter().any(|start| line.starts_with(start));
    let fields = line.split(['{', ',']).take(if has_inline_tables { usize::MAX } else { 1 });
    fields.filter_map(toml_lines::pair).any(|(key, value)| {
        key.rsplit('.').next() == Some("url")
            && value.as_str().is_some_and(|url| url.trim_end_matches('/') != PYPI)
    })
}
