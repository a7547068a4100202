//! Settings that make an installer fetch its packages from elsewhere.

use sayso_core::change::Finding;

use crate::formats::requirements;
use crate::layout;

/// A finding if one of the lines that are `added` to the file is such a setting.
pub fn redirect<'a>(path: &str, mut added: impl Iterator<Item = &'a str>) -> Option<Finding> {
    let is_requirements = requirements::is_named(path);
    let marks: &[&str] = match layout::file_name(path) {
        ".npmrc" | ".yarnrc" | ".yarnrc.yml" | "bunfig.toml" => &["registry", "npmRegistryServer"],
        "config" | "config.toml" if layout::directory(path).ends_with(".cargo") => &["replace-with", "index"],
        "pip.conf" | "pip.ini" | "uv.toml" | "pyproject.toml" => &[
            "index-url",
            "find-links",
            "[[index]]",
            "tool.uv.index",
            "tool.poetry.source",
            "tool.pdm.source",
        ],
        _ if is_requirements => &["index-url", "--find-links"],
        _ => return None,
    };
    let is_setting = |line: &str| {
        let line = line.trim_start();
        let is_short_option = is_requirements && (line.starts_with("-i") || line.starts_with("-f"));
        is_short_option || !line.starts_with(['#', ';']) && marks.iter().any(|mark| line.contains(mark))
    };
    added.any(is_setting).then(|| Finding {
        path: path.to_owned(),
        what: "changes where packages are fetched from".to_owned(),
    })
}
