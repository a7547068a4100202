//! The skills that Claude Code finds outside the usual folders.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::MANAGED_FOLDER;
use crate::processes;
use crate::settings::{text_of, without_bom};
use crate::skills::Shelf;

pub(super) fn shelves(config_dir: &Path) -> Vec<Shelf> {
    let installed = json_in(&config_dir.join("plugins/installed_plugins.json")).unwrap_or_default();
    let plugins = installed.get("plugins").and_then(Value::as_object).into_iter().flatten().flat_map(
        |(id, versions)| {
            let versions = versions.as_array().map_or(std::slice::from_ref(versions), Vec::as_slice);
            let folders = versions.iter().filter_map(|version| version.get("installPath")?.as_str());
            folders.map(|folder| plugin(folder.into(), id.split('@').next()))
        },
    );
    let mut shelves: Vec<Shelf> =
        plugins.chain([Shelf::plain(Path::new(MANAGED_FOLDER).join(".claude/skills"))]).collect();
    for arguments in processes::above() {
        shelves.extend(values_of("--plugin-dir", &arguments).map(|folder| plugin(folder, None)));
        shelves.extend(
            values_of("--add-dir", &arguments).map(|folder| Shelf::plain(folder.join(".claude/skills"))),
        );
    }
    shelves
}

fn plugin(folder: PathBuf, listed_as: Option<&str>) -> Shelf {
    let manifest = json_in(&folder.join(".claude-plugin/plugin.json")).unwrap_or_default();
    let name = manifest
        .get("name")
        .and_then(Value::as_str)
        .or(listed_as)
        .or(folder.file_name().and_then(|name| name.to_str()));
    Shelf { plugin: Some(name.unwrap_or_default().to_owned()), folder }
}

fn json_in(file: &Path) -> Option<Value> {
    serde_json::from_str(without_bom(&text_of(file).ok()?)).ok()
}

/// The folders that follow each `flag`, up to the next flag.
fn values_of<'a>(flag: &'a str, arguments: &'a [String]) -> impl Iterator<Item = PathBuf> + 'a {
    let groups = arguments.chunk_by(|_, next| !next.starts_with('-')).filter_map(<[String]>::split_first);
    let values = groups.flat_map(move |(first, rest)| {
        let attached = first.strip_prefix(flag).and_then(|rest| rest.strip_prefix('='));
        attached.into_iter().chain(rest.iter().map(String::as_str).filter(move |_| first == flag))
    });
    values.filter_map(|folder| std::path::absolute(folder).ok())
}
