//! Evidence from the files that CI writes.

mod coverage;
mod github;
mod junit;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use roxmltree::{Document, ParsingOptions};
use sayso_engine::Folders;

pub use self::github::Event;
use crate::{Ci, Source, input};

pub struct Files {
    pub junit: Vec<PathBuf>,
    pub coverage: Option<PathBuf>,
    pub base_coverage: Option<PathBuf>,
    pub event: Option<Event>,
}

fn read_with<T>(file: &Path, read: fn(&str) -> Result<T>) -> Result<T> {
    read(input::read(file)?.trim_start()).with_context(|| file.display().to_string())
}

/// Cobertura reports name a DTD, which is never fetched.
fn xml(text: &str) -> Result<Document<'_>> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
        .context("it is not whole XML")
}

impl Source {
    /// Adds what `files` show to what flags have given, and binds it all to the present head. Of two runs, the worse counts.
    pub fn gather(&mut self, files: &Files, folders: &Folders) -> Result<()> {
        self.given.commit = self.head(folders)?;
        if !files.junit.is_empty() {
            let runs =
                files.junit.iter().map(|file| read_with(file, junit::read)).collect::<Result<Vec<_>>>()?;
            let (passed, failed) = runs.iter().fold((0, 0), |sum, run| (sum.0 + run.0, sum.1 + run.1));
            let status = if failed > 0 {
                Ci::Failed
            } else if passed > 0 {
                Ci::Passed
            } else {
                Ci::NotRun
            };
            self.given.ci_status = self.given.ci_status.max(Some(status));
            self.tell("ci_status", format!("the JUnit reports have {passed} passed and {failed} failed"));
        }
        let [head, base] = [&files.coverage, &files.base_coverage]
            .map(|file| file.as_deref().map(|file| read_with(file, coverage::read)).transpose());
        match (head?, base?) {
            (Some(head), Some(base)) => {
                // Rounding keeps a drop of exactly 0.1 from being more.
                self.given.coverage_delta = Some(((head - base) * 1e6).round() / 1e6 + 0.0);
                self.tell("coverage_delta", format!("{base:.2}% of lines were covered, and {head:.2}% are"));
            }
            (Some(head), None) => self.tell(
                "coverage_delta",
                format!("{head:.2}% of lines are covered, and --base-coverage is not given"),
            ),
            _ => {}
        }
        files.event.iter().for_each(|event| event.add_to(self));
        Ok(())
    }

    fn tell(&mut self, field: &str, what: String) {
        self.evidence
            .entry(field.to_owned())
            .and_modify(|told| *told = format!("{told}; {what}"))
            .or_insert(what);
    }
}
