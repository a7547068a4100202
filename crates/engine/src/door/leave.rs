//! What one confined command may do beyond the rows: what a person's yes covers, and what is part of running its programs.

use std::collections::BTreeSet;
use std::env;

use sayso_core::policy::fixed_paths;
use sayso_core::{Judged, Op, Places, path};
use sayso_shell::{Reading, Use};
use serde::{Deserialize, Serialize};

use crate::own_files;

/// A registry's name stands for the hosts that it serves packages from.
const REGISTRIES: [&[&str]; 5] = [
    &["pypi.org", "files.pythonhosted.org"],
    &["crates.io", "index.crates.io", "static.crates.io"],
    &["registry.npmjs.org", "registry.yarnpkg.com"],
    &["proxy.golang.org", "sum.golang.org"],
    &["rubygems.org", "index.rubygems.org"],
];
const TOOLCHAIN_FILES: [&str; 5] =
    ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"];
const SETTING_VERBS: [&str; 12] = [
    "config",
    "remote",
    "branch",
    "checkout",
    "switch",
    "push",
    "pull",
    "fetch",
    "worktree",
    "submodule",
    "init",
    "clone",
];

/// It is fixed when the verdict is, so that nothing in the agent's shell can widen it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Leave {
    pub(super) places: Places,
    pub(super) grants: Vec<Grant>,
    /// Installations, settings and caches. They give way to every guard and to every row that a person wrote.
    pub(super) own_reads: Vec<String>,
    pub(super) own_writes: Vec<String>,
    /// Folders of the command's programs that are made if they are missing.
    pub(super) own_folders: Vec<String>,
    /// The paths, and after `$` the variables, that its programs sign in with.
    pub(super) credentials: Vec<String>,
    /// The same, where they stay hidden because other code runs beside those programs.
    pub(super) closed_credentials: Vec<String>,
    /// The paths that the command itself names for a change.
    pub(super) changed: Vec<String>,
    /// The files that it was seen to add to, under a row that allows no more.
    #[serde(default)]
    pub(super) extended: Vec<String>,
    /// The rows with `max_per_session` that its verdict used.
    #[serde(default)]
    pub(super) counted: BTreeSet<String>,
    /// The folders of the skills in force.
    #[serde(default)]
    pub(super) skills: Vec<String>,
    pub(super) repositories: Vec<String>,
    /// The command itself changes git's settings, in ways that the verdict saw.
    pub(super) sets_git: bool,
    /// It would, but other code runs beside git.
    #[serde(default)]
    pub(super) is_kept_from_setting_git: bool,
    pub(super) runs_project: bool,
    /// It has a part, other than a runner, that could print what only runners may read.
    pub(super) has_other_readers: bool,
    pub(super) runs_code: bool,
    pub(super) only_copies: OnlyCopies,
    /// Patterns for the variables that go back to the agent's shell, if anything does.
    pub(super) returned_names: Vec<String>,
    pub(super) keeps_shell: bool,
    /// The harness's functions that the command calls, and the variable that names their program.
    pub(super) functions: Vec<String>,
    pub(super) functions_program: String,
}

/// What becomes of an only copy that the command removes or replaces unforeseen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnlyCopies {
    #[default]
    Unwatched,
    Kept,
    /// Nobody has allowed this code, so it may not remove one.
    Guarded,
}

/// An effect of the verdict, and the rows that stopped it until a person said yes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub op: Op,
    pub target: String,
    pub rows: Vec<String>,
}

impl Leave {
    pub fn keeps_shell(&self) -> bool {
        self.keeps_shell
    }

    pub fn functions(&self) -> &[String] {
        &self.functions
    }

    pub(super) fn has_act(&self, act: &str) -> bool {
        self.grants.iter().any(|grant| grant.op == Op::Act && grant.target == act)
    }

    pub(super) fn new(places: &Places, judged: &[Judged<'_>], reading: &Reading) -> Self {
        let mut leave =
            Self { places: places.clone(), runs_code: !reading.launchers.is_empty(), ..Self::default() };
        let installs = reading.uses.iter().any(|used| used.installs);
        judged.iter().for_each(|judged| leave.grant(judged, installs));
        leave.runs_project = judged.iter().any(|judged| judged.effect.runs_project());
        let sets_git = |judged: &Judged<'_>| {
            let verb = judged.effect.target.strip_prefix("git ").and_then(|words| words.split(' ').next());
            judged.effect.op == Op::Run && verb.is_some_and(|verb| SETTING_VERBS.contains(&verb))
        };
        let sets_git = judged.iter().any(sets_git);
        (leave.sets_git, leave.is_kept_from_setting_git) =
            (sets_git && !leave.runs_code, sets_git && leave.runs_code);
        let is_asked = judged.iter().any(|judged| judged.effect.op == Op::Connect && !judged.is_allowed())
            || judged.iter().any(|judged| judged.effect.op == Op::Act && !judged.is_allowed());
        reading.uses.iter().for_each(|used| leave.add_program(used, is_asked));
        let programs = judged
            .iter()
            .filter(|judged| judged.effect.op == Op::Run)
            .filter_map(|judged| judged.effect.other_path.as_deref());
        leave.add_toolchains(programs.filter_map(path::parent));
        for list in [&mut leave.own_reads, &mut leave.own_writes, &mut leave.credentials, &mut leave.changed]
        {
            list.sort();
            list.dedup();
        }
        leave
    }

    fn grant(&mut self, judged: &Judged<'_>, installs: bool) {
        let effect = &judged.effect;
        let rows: Vec<String> = judged.stops().map(|ruling| ruling.row.to_owned()).collect();
        let changes = matches!(effect.op, Op::Write | Op::Delete);
        // Allowed work in the workspace needs no leave, and there can be a great deal of it.
        let is_ordinary = rows.is_empty() && effect.op.is_path() && self.places.is_agents(&effect.target);
        if changes
            && !effect.rehearsed
            && (effect.scope.is_none() || !is_ordinary)
            && !self.places.roots.contains(&effect.target)
        {
            self.changed.push(
                effect
                    .scope
                    .clone()
                    .filter(|_| effect.op == Op::Delete)
                    .unwrap_or_else(|| effect.target.clone()),
            );
        }
        if is_ordinary
            || (rows.is_empty() && effect.op == Op::Run)
            || (effect.op == Op::Env && effect.target == "*")
        {
            return;
        }
        let targets = match effect.op {
            Op::Connect
                if installs
                    && let Some(hosts) =
                        REGISTRIES.iter().find(|hosts| hosts.first() == Some(&effect.target.as_str())) =>
            {
                hosts.iter().map(|host| (*host).to_owned()).collect()
            }
            Op::Run => vec![effect.typed.first().unwrap_or(&effect.target).clone()],
            _ => vec![effect.target.clone()],
        };
        // A row for the registry covers its other hosts only while a package is being installed, as a yes does.
        let rows = if targets.len() > 1 { [rows, vec!["network".to_owned()]].concat() } else { rows };
        self.grants.extend(targets.into_iter().map(|target| Grant {
            op: effect.op,
            target,
            rows: rows.clone(),
        }));
    }

    fn add_program(&mut self, used: &Use, is_asked: bool) {
        let Some(entry) = sayso_catalog::built_in(used.entry.trim_start_matches("python-m-")) else { return };
        let places = &self.places;
        let paths = |patterns: &[String]| -> Vec<String> {
            let spell = |pattern: &String| match pattern.strip_prefix('$') {
                Some("PREFIX") => path::parent(&used.location)
                    .and_then(|bin| own_files::prefix_of(bin, places))
                    .map(str::to_owned)
                    .into_iter()
                    .collect(),
                Some(name) => env::var(name).into_iter().filter(|folder| folder.starts_with('/')).collect(),
                None if pattern.starts_with("**") => Vec::new(),
                None => fixed_paths(pattern.trim_end_matches('*'), places),
            };
            patterns.iter().flat_map(spell).filter(|file| !path::is_within(&places.home, file)).collect()
        };
        self.own_reads.extend(paths(&own_files::settings_of(&entry.name, &entry)));
        self.own_folders
            .extend(paths(&entry.keeps).into_iter().filter(|folder| path::is_within(folder, &places.home)));
        self.own_writes.extend(paths(&entry.keeps));
        self.own_writes.extend(paths(if used.installs { &entry.installs_to } else { &[] }));
        if used.connects {
            let spelled = entry.credentials.iter().map(|pattern| pattern.replacen('~', &places.home, 1));
            // Other code in the same command could read them too, which takes a person's yes.
            if self.runs_code && !is_asked { &mut self.closed_credentials } else { &mut self.credentials }
                .extend(spelled);
        }
    }

    fn add_toolchains<'a>(&mut self, program_folders: impl Iterator<Item = &'a str>) {
        let (places, search_path) = (&self.places, env::var("PATH").unwrap_or_default());
        let is_installed = |folder: &str| {
            folder.starts_with('/') && !path::is_within(&places.home, folder) && !places.is_agents(folder)
        };
        let folders = search_path.split(':').map(str::to_owned).chain(program_folders.map(str::to_owned));
        for folder in folders.filter(|folder| is_installed(folder)) {
            self.own_reads.extend(own_files::installed_with(&folder, places));
            self.own_reads.push(folder);
        }
        self.own_reads.extend(own_files::toolchains(places));
        self.own_reads.extend(
            TOOLCHAIN_FILES
                .iter()
                .filter_map(|name| env::var(name).ok())
                .filter(|file| file.starts_with('/')),
        );
        if let Some(cargo) =
            env::var("CARGO_HOME").ok().filter(|folder| self.runs_code && is_installed(folder))
        {
            self.own_writes.extend(
                ["registry", "git", ".package-cache", ".package-cache-mutate"]
                    .map(|part| path::join(&cargo, part)),
            );
        }
    }
}
