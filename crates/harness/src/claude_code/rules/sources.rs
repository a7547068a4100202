//! Where Claude Code's rules are written.

use std::path::{Path, PathBuf};

use sayso_core::Decision;
use serde_json::{Value, json};

use super::RuleFlags;
use crate::SettingsError;
use crate::claude_code::managed;
use crate::settings::{text_of, without_bom};

const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// The places that may hold a rule.
#[derive(Debug, Clone, Copy)]
pub struct RuleSources<'a> {
    /// What `~` stands for.
    pub home: &'a Path,
    /// The folder of the user's settings.
    pub config_dir: &'a Path,
    /// The folder that Claude Code started in.
    pub project: &'a Path,
    /// The folder of the administrator's settings.
    pub managed: &'a Path,
    /// The flags of each process that may be the client.
    pub flags: &'a [RuleFlags],
}

pub(super) struct Source {
    pub file: PathBuf,
    /// What a path rule's one leading slash may stand for.
    pub roots: Vec<PathBuf>,
    settings: Value,
}

impl Source {
    pub fn rules(&self, decision: Decision) -> impl Iterator<Item = &str> {
        let rules =
            self.settings.get("permissions").and_then(|lists| lists.get(decision.as_str())?.as_array());
        rules.into_iter().flatten().filter_map(Value::as_str)
    }
}

impl RuleSources<'_> {
    pub(super) fn read(&self) -> Result<Vec<Source>, SettingsError> {
        let mut sources = Vec::new();
        for (file, roots) in self.files()? {
            let text = text_of(&file)?;
            sources.push(Source { file, roots, settings: parse(&text) });
        }
        let from_flag =
            |flag: &str, settings| Source { file: flag.into(), roots: vec![self.project.into()], settings };
        for flags in self.flags {
            sources.push(from_flag("--disallowedTools", json!({ "permissions": { "deny": flags.denied } })));
            sources.extend(flags.inline_settings.iter().map(|text| from_flag("--settings", parse(text))));
        }
        Ok(sources)
    }

    /// Each file with its roots.
    fn files(&self) -> Result<Vec<(PathBuf, Vec<PathBuf>)>, SettingsError> {
        let Self { config_dir, project, managed, .. } = *self;
        let named_files =
            self.flags.iter().flat_map(|flags| &flags.settings_files).map(|file| project.join(file));

        let mut files = Vec::new();
        for file in managed::files(managed, config_dir)?.into_iter().chain(named_files) {
            let roots = [project].into_iter().chain(file.parent()).map(Path::to_owned).collect();
            files.push((file, roots));
        }
        for folder in local_folders(project) {
            files.push((folder.join(LOCAL_SETTINGS), vec![project.into(), folder]));
        }
        files.push((project.join(".claude/settings.json"), vec![project.into()]));
        files.push((config_dir.join("settings.json"), vec![config_dir.into()]));
        Ok(files)
    }
}

/// Claude Code ignores the whole of a file that is not JSON.
fn parse(text: &str) -> Value {
    serde_json::from_str(without_bom(text)).unwrap_or_default()
}

/// Local settings hold for a whole repository, its worktrees included.
fn local_folders(project: &Path) -> Vec<PathBuf> {
    let mut folders = vec![project.to_owned()];
    if let Some(root) = project.ancestors().find(|folder| folder.join(".git").exists()) {
        folders.push(root.to_owned());
        folders.extend(main_checkout(root));
    }
    folders.dedup();
    folders
}

fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let git_dir = worktree.join(text_of(&worktree.join(".git")).ok()?.strip_prefix("gitdir:")?.trim());
    let common = text_of(&git_dir.join("commondir")).ok().filter(|common| !common.is_empty())?;
    Some(git_dir.join(common.trim()).canonicalize().ok()?.parent()?.to_owned())
}
