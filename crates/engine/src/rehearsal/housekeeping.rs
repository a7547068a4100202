//! Which of a rehearsal's changes are programs' own book-keeping.

use std::collections::HashMap;
use std::path::Path;

use sayso_core::{Places, path};
use sayso_sandbox::{Attempt, Event, Report};

use crate::door::is_trusted;
use crate::own_files;

#[derive(Default)]
pub struct Housekeeping<'r> {
    /// The `.git` folders that were written to, and whether git alone did so.
    repositories: HashMap<&'r str, bool>,
    /// The files that were written, and whether only as a program's own.
    files: HashMap<&'r str, bool>,
}

fn git_folder_of(file: &str) -> Option<&str> {
    path::ancestors(file).filter(|folder| path::name(folder) == ".git").last()
}

impl<'r> Housekeeping<'r> {
    pub fn of(report: &'r Report, places: &Places) -> Self {
        let mut work = Housekeeping::default();
        for Attempt { event, by } in &report.attempts {
            let (Event::Write { path: file, .. } | Event::Delete { path: file, .. }) = event else {
                continue;
            };
            let makes_room = own_files::leads_to_cache(file, places) && !Path::new(file).exists();
            *work.files.entry(file).or_insert(true) &=
                makes_room || own_files::is_own_write(file, by, places);
            if let Some(folder) = git_folder_of(file) {
                *work.repositories.entry(folder).or_insert(true) &=
                    by.iter().any(|program| path::name(program) == "git" && !places.is_agents(program));
            }
        }
        work
    }

    pub fn is_own(&self, file: &str) -> bool {
        self.files.get(file) == Some(&true)
    }

    /// The `.git` folder around `file`, if git alone wrote to it.
    pub fn kept_by_git<'f>(&self, file: &'f str) -> Option<&'f str> {
        git_folder_of(file).filter(|folder| self.repositories.get(folder) == Some(&true))
    }

    /// Whether a change is git's own book-keeping. The hooks and settings of a real repository never are.
    pub fn is_gits(&self, file: &str) -> bool {
        let Some(folder) = self.kept_by_git(file) else {
            return false;
        };
        let is_trusted = path::relative(file, folder)
            .is_some_and(|inside| !inside.is_empty() && is_trusted(inside, false));
        !is_trusted || !Path::new(folder).exists()
    }
}
