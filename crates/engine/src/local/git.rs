//! Answers the parse's questions about a repository.

use std::path::Path;

use sayso_core::machine::{Change, Files, Git, Strays, Unknown};
use sayso_core::path;

use super::Local;
use super::status::STATUS;
use crate::workspace::{git_folder, work_tree};

/// The top of the work tree around `folder`. Where there is none, a git command fails and loses nothing.
fn top_of(folder: &str) -> Option<&str> {
    work_tree(folder).filter(|_| Path::new(folder).is_dir())
}

impl Local<'_> {
    pub(super) fn count_commits(&self, folder: &str, revisions: &[&str]) -> Result<usize, Unknown> {
        let lines = self.git(folder, &[&["rev-list", "--count"], revisions, &["--"]].concat())?;
        lines
            .first()
            .and_then(|count| count.parse().ok())
            .ok_or_else(|| Unknown("git gave no count".to_owned()))
    }

    /// The name that git gives a file's content.
    pub fn object_name(&self, file: &str) -> Option<String> {
        self.git(path::parent(file)?, &["hash-object", "--no-filters", "--", file]).ok()?.pop()
    }

    /// A file's text in the last commit.
    pub fn committed_text(&self, file: &str) -> Option<String> {
        let top = work_tree(path::parent(file)?)?;
        Some(
            self.git(top, &["cat-file", "blob", &format!("HEAD:{}", path::relative(file, top)?)])
                .ok()?
                .join("\n"),
        )
    }

    fn full_name(&self, folder: &str, name: &str) -> Option<String> {
        self.git(folder, &["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name])
            .ok()?
            .pop()
    }
}

impl Git for Local<'_> {
    fn changes(&self, folder: &str, pathspecs: &[String]) -> Result<Vec<Change>, Unknown> {
        let Some(top) = top_of(folder) else { return Ok(Vec::new()) };
        let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        let lines = self.git_unfiltered(folder, &[&STATUS[..], &["-uno", "--"], &pathspecs].concat())?;
        let change = |line: &String| {
            let (code, file) = line.split_at_checked(3)?;
            let (path, mut code) = (path::join(top, file), code.chars());
            let (index, tree) = (code.next()?, code.next()?);
            let is_conflict = index == 'U' || tree == 'U' || (index == 'A' && tree == 'A');
            let is_own = (index == 'A' || tree == 'A') && self.is_own(&path);
            (!is_own).then_some(Change {
                path,
                staged: is_conflict || !" D".contains(index),
                unstaged: !is_conflict && !" D".contains(tree),
            })
        };
        let mut changes: Vec<Change> = lines.iter().filter_map(change).collect();
        // Git does not compare a file marked assume-unchanged, yet overwrites it.
        let listed =
            self.git(folder, &[&["ls-files", "-z", "-v", "--full-name", "--"], &pathspecs[..]].concat())?;
        changes.extend(listed.iter().filter_map(|line| {
            Some(Change { path: path::join(top, line.strip_prefix("h ")?), staged: false, unstaged: true })
        }));
        Ok(changes)
    }

    fn strays(&self, folder: &str, pathspecs: &[String], which: Strays) -> Result<Vec<String>, Unknown> {
        let Some(top) = top_of(folder) else { return Ok(Vec::new()) };
        let picks: &[&str] = match which {
            Strays::Untracked => &["--exclude-standard"],
            Strays::Ignored => &["--exclude-standard", "--ignored", "--directory"],
            Strays::Both => &["--directory"],
        };
        let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        let files = self.git(
            folder,
            &[&["ls-files", "-z", "--others", "--full-name"], picks, &["--"], &pathspecs].concat(),
        )?;
        Ok(files.iter().map(|file| path::join(top, file)).collect())
    }

    fn tracked(&self, folder: &str, pathspecs: &[String]) -> Result<Vec<String>, Unknown> {
        let Some(top) = top_of(folder) else { return Ok(Vec::new()) };
        let arguments: Vec<&str> = ["ls-files", "-z", "--full-name", "--"]
            .into_iter()
            .chain(pathspecs.iter().map(String::as_str))
            .collect();
        Ok(self.git(folder, &arguments)?.iter().map(|file| path::join(top, file)).collect())
    }

    fn files_of(&self, folder: &str, revision: &str) -> Result<Vec<String>, Unknown> {
        let Some(top) = top_of(folder) else { return Ok(Vec::new()) };
        let files = self.git(top, &["ls-tree", "-r", "-z", "--name-only", "--end-of-options", revision])?;
        Ok(files.iter().map(|file| path::join(top, file)).collect())
    }

    fn is_revision(&self, folder: &str, name: &str) -> bool {
        name == "-"
            || self
                .git(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{tree}}")])
                .is_ok()
    }

    fn stash_count(&self, folder: &str) -> Result<usize, Unknown> {
        top_of(folder).map_or(Ok(0), |top| Ok(self.git(top, &["for-each-ref", "refs/stash"])?.len()))
    }

    fn commits_only_on(
        &self,
        folder: &str,
        branches: &[String],
        kept: Option<&str>,
    ) -> Result<usize, Unknown> {
        let Some(top) = top_of(folder) else { return Ok(0) };
        let all = self.git(top, &["for-each-ref", "--format=%(refname)", "refs/heads"])?;
        let name_of = |branch: &String| match branch.as_str() {
            "HEAD" | "-" | "@{-1}" => self.full_name(top, if branch == "HEAD" { "HEAD" } else { "@{-1}" }),
            _ => all.iter().find(|name| name.strip_prefix("refs/heads/") == Some(branch)).cloned(),
        };
        let names: Vec<String> = branches.iter().filter_map(name_of).collect();
        if names.is_empty() {
            return Ok(0);
        }
        let excluded: Vec<String> = names
            .iter()
            .map(|name| format!("--exclude={}", name.trim_start_matches("refs/heads/")))
            .collect();
        let kept = kept.filter(|kept| !kept.starts_with('-') && self.is_revision(top, kept));
        let revisions =
            names.iter().map(String::as_str).chain(["--not"]).chain(excluded.iter().map(String::as_str));
        self.count_commits(
            top,
            &revisions.chain(["--branches", "--remotes", "--tags"]).chain(kept).collect::<Vec<_>>(),
        )
    }

    fn branch(&self, folder: &str) -> Option<String> {
        let head = self.text(&path::join(&git_folder(top_of(folder)?), "HEAD"))?;
        Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned()).filter(|branch| branch != ".invalid")
    }

    fn remote_urls(&self, folder: &str, remote: Option<&str>, push: bool) -> Vec<String> {
        let Some(top) = work_tree(folder) else { return Vec::new() };
        let usual = || {
            let branch = self.branch(top).unwrap_or_default();
            let keys = [
                format!("branch.{branch}.pushremote"),
                "remote.pushdefault".to_owned(),
                format!("branch.{branch}.remote"),
            ];
            let settings = self.git(top, &["config", "-z", "--list"]).unwrap_or_default();
            let value = |key: &String| {
                settings.iter().rev().find_map(|setting| setting.strip_prefix(key)?.strip_prefix('\n'))
            };
            keys.iter().skip(if push { 0 } else { 2 }).find_map(value).unwrap_or("origin").to_owned()
        };
        let remote = remote.map_or_else(usual, str::to_owned);
        let flags: &[&str] = if push { &["--push", "--all"] } else { &[] };
        self.git(top, &[&["remote", "get-url"], flags, &["--", &remote]].concat()).unwrap_or_else(|_| {
            match remote.as_str() {
                "." => vec![top.to_owned()],
                _ => Vec::new(),
            }
        })
    }

    fn remotes(&self, folder: &str) -> Vec<String> {
        work_tree(folder).and_then(|top| self.git(top, &["remote"]).ok()).unwrap_or_default()
    }
}
