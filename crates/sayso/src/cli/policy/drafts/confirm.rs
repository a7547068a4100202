//! Puts each draft to a person, and writes those that they confirm.

use std::path::Path;

use anyhow::{Result, ensure};
use sayso_core::text::count;
use sayso_engine::{PROJECT_POLICY, resolved};

use super::policy_file::PolicyFile;
use super::{Desk, Entry, report};
use crate::cli::output::Output;
use crate::cli::terminal;

impl Desk {
    pub(super) fn confirm(&self, entries: &[Entry], output: Output) -> Result<()> {
        let drafted = Vec::from_iter(entries.iter().filter(|entry| entry.draft().is_some()));
        let mut files = Vec::from_iter(drafted.iter().map(|entry| &entry.policy));
        files.sort();
        files.dedup();
        let tables_for = |file: &Path, entries: &[&Entry]| {
            Vec::from_iter(
                entries.iter().filter(|entry| entry.policy == file).flat_map(|entry| report::table(entry)),
            )
        };
        // Nobody should answer for rows that cannot be written.
        for file in &files {
            // A project could link its policy to the user's, where its rows would hold everywhere.
            let target = resolved(file);
            ensure!(
                **file != self.project_policy() || sayso_core::path::is_within(&target, &self.workspace.top),
                "nothing was written: {PROJECT_POLICY} is a link to {target}, outside the project"
            );
            PolicyFile::read(file)?.with(&tables_for(file, &drafted))?;
        }
        output.print(&(), report::undrafted(entries))?;
        let mut confirmed = Vec::new();
        for (number, entry) in (1..).zip(&drafted) {
            let (shown, file) = (
                report::draft(entry).join("\n"),
                self.workspace.places.show(&entry.policy.to_string_lossy()),
            );
            let prompt = format!("\n{shown}\n({number}/{}) Add this row to {file}? [y/N/q] ", drafted.len());
            match terminal::ask(&prompt)?.map(|reply| reply.to_lowercase()).as_deref() {
                Some("y" | "yes") => confirmed.push(*entry),
                None | Some("q" | "quit") => break,
                Some(_) => {}
            }
        }
        for file in files.into_iter().filter(|file| confirmed.iter().any(|entry| entry.policy == **file)) {
            let rows = confirmed.iter().filter(|entry| entry.policy == *file).count();
            let trust = self.write(file, &tables_for(file, &confirmed))?;
            output.print(&(), [format!("Added {} to {}.{trust}", count(rows, "row"), file.display())])?;
        }
        output.print(&(), confirmed.is_empty().then(|| "Nothing was added.".to_owned()))
    }

    /// Adds the lines, and says what became of the file's trust.
    fn write(&self, file: &Path, lines: &[String]) -> Result<&'static str> {
        // The file and its trust may have changed while the person was reading.
        let before = PolicyFile::read(file)?;
        let mut project = self.engine.workspace(&self.workspace.top, &[])?.project;
        let after = before.with(lines)?;
        after.save()?;
        if file != self.project_policy() {
            return Ok("");
        }
        if !before.says_nothing()? && !project.trusted.contains(&before.hash) {
            return Ok(
                " It was not trusted, so it can still only narrow. Read the rest of it, then run `sayso trust`.",
            );
        }
        project.trusted = vec![after.hash.clone()];
        crate::cli::project::save(
            &self.engine,
            &project,
            "trust",
            serde_json::json!({ "policy": after.hash }),
        )?;
        Ok(" It is trusted as it now stands.")
    }
}
