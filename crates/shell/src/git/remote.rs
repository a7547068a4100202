//! Git commands that reach a remote.

use sayso_core::{Effect, Op, path};

use crate::disk::{Look, Put};
use crate::hole::{self, ANY};
use crate::programs::Call;
use crate::shell::Shell;

impl Shell<'_> {
    pub(super) fn git_push(&mut self, call: &Call<'_>) {
        let (remote, refspecs) = call
            .operands
            .split_first()
            .map_or((None, &[][..]), |(remote, rest)| (Some(remote.as_str()), rest));
        let is_dry = call.has("-n --dry-run");
        self.reach_remote(remote, !is_dry);
        if is_dry {
            return;
        }
        let current = self.git_head();
        let every_branch = call.has("--all --branches --mirror").then_some("*");
        for refspec in
            refspecs.iter().map(String::as_str).chain(every_branch.or(refspecs.is_empty().then_some("HEAD")))
        {
            let branch = match refspec.trim_start_matches('+').rsplit(':').next().unwrap_or_default() {
                "HEAD" | "@" => current.as_deref().unwrap_or("*"),
                branch if branch.is_empty() || hole::has_holes(branch) => "*",
                branch => branch.trim_start_matches("refs/").trim_start_matches("heads/"),
            };
            let acts = [
                ("git.push", true),
                ("git.push.force", call.has("-f --force --mirror") || refspec.starts_with('+')),
                ("git.push.lease", call.has("--force-with-lease")),
                (
                    "git.push.delete",
                    call.has("-d --delete --prune --mirror")
                        || (refspec.starts_with(':') && refspec.len() > 1),
                ),
            ];
            for (act, _) in acts.into_iter().filter(|(_, applies)| *applies) {
                self.record(Effect { branch: Some(branch.to_owned()), ..Effect::new(Op::Act, act) });
            }
            if refspec.starts_with(|char| self.holes.is_wild(char)) {
                self.opaque_inline("pushes a refspec that cannot be worked out, which may force");
            }
        }
    }

    pub(super) fn git_clone(&mut self, call: &Call<'_>) {
        let Some((url, rest)) = call.operands.split_first() else { return };
        self.reach_url(url, false);
        let name =
            url.trim_end_matches('/').trim_end_matches("/.git").rsplit(['/', ':']).next().unwrap_or(url);
        let folder = rest.first().map_or(name.trim_end_matches(".git"), String::as_str);
        self.write(folder, Put::Folder);
        if let [made] = &self.locate(folder, true)[..]
            && !hole::has_holes(made)
        {
            self.state.certain.note_folder(made);
        }
    }

    pub(super) fn git_remote_work(&mut self, call: &Call<'_>) {
        let first = call.operands.first().map(String::as_str);
        match call.subcommand() {
            "fetch" | "pull" | "remote update"
                if call.has("--all --multiple")
                    || (first.is_none() && call.subcommand() == "remote update") =>
            {
                let remotes =
                    self.git_folder().map(|folder| self.scene.machine.remotes(&folder)).unwrap_or_default();
                remotes
                    .iter()
                    .chain(&self.git.remote_urls.keys().cloned().collect::<Vec<_>>())
                    .for_each(|remote| self.reach_remote(Some(remote), false));
            }
            "fetch" | "pull" | "ls-remote" | "remote update" | "remote prune" => {
                self.reach_remote(first, false)
            }
            "remote show" | "remote set-head" if first.is_some() && !call.has("-n") => {
                self.reach_remote(first, false)
            }
            "remote add" | "remote set-url" => {
                if let [name, url, ..] = call.operands.as_slice() {
                    self.git.remote_urls.entry(name.clone()).or_default().push(url.clone());
                    if call.has("-f") {
                        self.reach_url(url, false);
                    }
                }
            }
            "submodule add" => first.into_iter().for_each(|url| self.reach_url(url, false)),
            "submodule update" => {
                let modules =
                    self.git_root().and_then(|root| self.untouched_text(&path::join(&root, ".gitmodules")));
                let urls = modules.iter().flat_map(|text| text.lines()).filter_map(|line| {
                    line.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"))
                });
                for (_, url) in urls {
                    if url.trim().starts_with('.') {
                        self.reach_remote(None, false)
                    } else {
                        self.reach_url(url.trim(), false)
                    }
                }
            }
            _ => {}
        }
        // A forced refspec overwrites a local branch.
        for refspec in call.operands.iter().skip(1).filter(|_| matches!(call.subcommand(), "fetch" | "pull"))
        {
            if let Some((_, branch)) =
                refspec.split_once(':').filter(|_| refspec.starts_with('+') || call.has("-f --force"))
            {
                self.git_drops_commits(branch.trim_start_matches("refs/heads/"), None);
            }
        }
    }

    fn reach_remote(&mut self, remote: Option<&str>, pushes: bool) {
        let known = self.git_folder().filter(|_| !remote.is_some_and(hole::has_holes));
        let mut urls =
            known.map(|folder| self.scene.machine.remote_urls(&folder, remote, pushes)).unwrap_or_default();
        urls.extend(self.git.remote_urls.get(remote.unwrap_or("origin")).into_iter().flatten().cloned());
        match remote {
            _ if !urls.is_empty() => urls.iter().for_each(|url| self.reach_url(url, pushes)),
            Some(url) if url.contains([':', '/']) || self.exists(url) => self.reach_url(url, pushes),
            _ => self.connect(&format!("remote {}{ANY}", remote.unwrap_or_default()), None),
        }
    }

    fn reach_url(&mut self, url: &str, pushes: bool) {
        self.reading.pushed_to.extend(pushes.then(|| url.to_owned()));
        let local = url.strip_prefix("file://");
        match url.split_once(':').filter(|(before, _)| local.is_none() && !before.contains('/')) {
            Some((_, after)) if after.starts_with(':') => self.opaque_inline("has git run a remote helper"),
            Some((_, after)) if after.starts_with("//") => self.connect(url, None),
            Some((host, _)) => self.connect(host, Some(22)),
            None if pushes => self.write(local.unwrap_or(url), Put::Folder),
            None => self.read(local.unwrap_or(url), Look::Search),
        }
    }
}
