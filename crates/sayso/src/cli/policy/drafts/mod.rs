//! Takes other files' rules to a policy: tries each draft, shows it, and writes those that a person confirms.

mod confirm;
mod policy_file;
mod report;
mod table;
mod trial;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use sayso_core::policy::MAX_BYTES;
use sayso_engine::{Engine, PROJECT_POLICY, Workspace, resolved};
use sayso_harness::{CLAUDE_CODE, CODEX, Harness};
use sayso_rules::{Draft, Outcome, Rule};

use crate::cli::output::Output;
use crate::cli::terminal;

/// Each draft is tried against all the others.
const MAX_DRAFTS: usize = 2000;

pub struct Desk {
    engine: Engine,
    pub workspace: Workspace,
}

/// A file of rules.
pub struct Source {
    /// Absolute.
    pub path: String,
    /// As a person would write it.
    pub name: String,
    /// Its rules hold in every project, so its rows go to the user's policy.
    pub is_users: bool,
    pub rules: Vec<Rule>,
}

/// A rule, where it is written, and the policy that its row would go to.
struct Entry {
    file: String,
    rule: Rule,
    policy: PathBuf,
}

impl Entry {
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.rule.line)
    }

    fn draft(&self) -> Option<&Draft> {
        if let Outcome::Draft(draft) = &self.rule.outcome { Some(draft) } else { None }
    }
}

impl Desk {
    pub fn open() -> Result<Self> {
        let engine = crate::cli::engine()?;
        Ok(Self { workspace: engine.workspace(&crate::cli::working_folder()?, &[])?, engine })
    }

    /// Where a harness keeps the user's own settings.
    pub fn folder(&self, harness: &dyn Harness) -> PathBuf {
        harness.folder(&self.engine.folders.home)
    }

    /// A source with no rules yet, and its text.
    pub fn source(&self, file: &Path) -> Result<(Source, String)> {
        let mut bytes = Vec::new();
        let read = File::open(file).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(bytes.len() <= MAX_BYTES, "{} is over 1 MiB", file.display());
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text.with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", file.display()))?;

        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };

        // Settings are often links into a folder of dotfiles, and belong where the link is.
        let absolute = path::absolute(file)?;
        let folder = resolved(absolute.parent().unwrap_or(&absolute));
        let path =
            sayso_core::path::join(&folder, &absolute.file_name().unwrap_or_default().to_string_lossy());
        let is_users = !self.workspace.places.in_workspace(&path)
            && [CLAUDE_CODE, CODEX]
                .map(|harness| self.folder(harness))
                .iter()
                .flat_map(|own| [own.clone(), own.join("rules")])
                .any(|own| Path::new(&folder).starts_with(resolved(&own)));
        let source = Source { name: self.workspace.places.show(&path), path, is_users, rules: Vec::new() };
        Ok((source, text.trim_start_matches('\u{feff}').to_owned()))
    }

    pub fn review(self, mut sources: Vec<Source>, output: Output) -> Result<ExitCode> {
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.path.clone()));
        let names = Vec::from_iter(sources.iter().map(|source| source.name.clone()));
        let mut entries = Vec::new();
        for Source { name, is_users, rules, .. } in sources {
            let policy = if is_users { self.engine.folders.user_policy() } else { self.project_policy() };
            entries.extend(rules.into_iter().map(|rule| Entry {
                file: name.clone(),
                rule,
                policy: policy.clone(),
            }));
        }
        let drafts = entries.iter().filter_map(Entry::draft).count();
        ensure!(
            drafts <= MAX_DRAFTS,
            "the rules come to {drafts} rows, and at most {MAX_DRAFTS} are drafted at once"
        );
        trial::try_all(&self, &mut entries)?;

        let places = &self.workspace.places;
        if output.json || !terminal::is_present() || entries.iter().all(|entry| entry.draft().is_none()) {
            report::print_all(&names, &entries, places, output)?;
        } else {
            self.confirm(&entries, output)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn project_policy(&self) -> PathBuf {
        Path::new(&self.workspace.top).join(PROJECT_POLICY)
    }
}
