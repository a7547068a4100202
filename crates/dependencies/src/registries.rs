//! Settings that make an installer fetch its packages from elsewhere.

use sayso_core::change::Finding;

use crate::formats::requirements;
use crate::layout;

/// A finding if one of the lines that are `added` to the file is such a setting.
pub fn redirect<'a>(path: &str, mut added: impl Iterator<Item = &'a str>) -> Option<Finding> {
    let marks: &[&str] = match layout::file_name(path) {
        ".npmrc" | ".yarnrc" | ".yarnrc.yml" | "bunfig.toml" => &["registry", "npmRegistryServer"],
        "config" | "config.toml" if layout::directory(path).ends_with(".cargo") => &["replace-with", "index"],
        "pip.conf" | "pip.ini" | "uv.toml" | "pyproject.toml" => {
            &["index-url", "tool.uv.index", "tool.poetry.source"]
        }
        _ if requirements::is_named(path) => &["index-url", "--find-links"],
        _ => return None,
    };
    let is_setting = |line: &str| {
        !line.trim_start().starts_with(['#', ';']) && marks.iter().any(|mark| line.contains(mark))
    };
    added.any(is_setting).then(|| Finding {
        path: path.to_owned(),
        what: "changes where packages are fetched from".to_owned(),
    })
}
