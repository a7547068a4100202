//! Runs a catalog entry's examples in an empty, imaginary workspace.

use std::collections::BTreeSet;

use sayso_catalog::{Entry, Source};
use sayso_core::machine::{Change, Copies, Files, Git, Kind, Node, Strays, Unknown};
use sayso_core::policy::Lists;
use sayso_core::{DoubtKind, Effect, Loss, Op, Places, path};

use crate::scene::{Catalog, Scene};

const HOME: &str = "/home/user";
const WORKSPACE: &str = "/home/user/project";

/// An example whose effects are not those that its entry lists.
#[derive(Debug, thiserror::Error)]
#[error("`{command}` should give \"{expected}\" but gives \"{found}\"")]
pub struct Mismatch {
    command: String,
    expected: String,
    found: String,
}

/// Each effect of `command`, as an example spells it. `own` gives entries in place of the built-in ones.
pub fn effects_of(command: &str, lists: &Lists, own: &dyn Fn(&str) -> Option<Entry>) -> BTreeSet<String> {
    let places = Places {
        home: HOME.to_owned(),
        roots: vec![WORKSPACE.to_owned()],
        temporary: vec!["/tmp".to_owned()],
        ..Places::default()
    };
    let catalog = Catalog::new(own);
    let scene = Scene {
        machine: &Empty,
        places: &places,
        lists,
        catalog: &catalog,
        cwd: WORKSPACE,
        zsh: false,
        bsd: false,
        follows_branch: false,
        secret_names: &[],
        is_refused: &|_| false,
    };
    crate::read_command(command, &scene)
        .effects
        .iter()
        .filter_map(|effect| described(effect, &places))
        .collect()
}

/// Checks each example of `source`, with that entry in place of any built-in one.
pub fn check(source: &Source, lists: &Lists) -> Vec<Mismatch> {
    let own = |name: &str| {
        (name == source.entry.name || source.aliases.iter().any(|alias| alias == name))
            .then(|| source.entry.clone())
    };
    let mismatch = |(command, expected): &(String, String)| {
        let found = effects_of(command, lists, &own);
        let wanted: BTreeSet<String> = expected
            .split(',')
            .map(|effect| effect.trim().to_owned())
            .filter(|effect| !effect.is_empty())
            .collect();
        (found != wanted).then(|| Mismatch {
            command: command.clone(),
            expected: expected.clone(),
            found: Vec::from_iter(found).join(", "),
        })
    };
    source.examples.iter().filter_map(mismatch).collect()
}

fn described(effect: &Effect, places: &Places) -> Option<String> {
    match (effect.doubt_kind(), effect.op) {
        (Some(DoubtKind::Opaque), _) => Some("opaque".to_owned()),
        (Some(DoubtKind::Unreadable | DoubtKind::TooLarge), _) => Some("unreadable".to_owned()),
        (Some(DoubtKind::Unresolved), op) => Some(format!("{} ?", op.as_str())),
        (None, Op::Run) => None,
        (None, op) if op.is_path() => Some(format!("{} {}", op.as_str(), places.show(&effect.target))),
        (None, op) => Some(format!("{} {}", op.as_str(), effect.target)),
    }
}

/// A machine with three folders, no files, and a remote at `git.example`.
struct Empty;

impl Files for Empty {
    fn node(&self, path: &str) -> Option<Node> {
        (path::is_within(WORKSPACE, path) || path == "/tmp").then_some(Node::Folder)
    }

    fn list(&self, _: &str) -> Result<Vec<(String, Kind)>, Unknown> {
        Ok(Vec::new())
    }

    fn text(&self, _: &str) -> Option<String> {
        None
    }

    fn digest(&self, _: &str) -> Option<String> {
        None
    }

    fn variable(&self, name: &str) -> Option<String> {
        [("HOME", HOME), ("PATH", "/usr/bin")]
            .into_iter()
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value.to_owned())
    }

    fn out_of_time(&self) -> bool {
        false
    }
}

impl Copies for Empty {
    fn is_regenerable(&self, _: &str) -> bool {
        false
    }

    fn looks_disposable(&self, _: &str) -> bool {
        false
    }

    fn loss(&self, _: &str, _: &str) -> Option<Loss> {
        None
    }
}

impl Git for Empty {
    fn changes(&self, _: &str, _: &[String]) -> Result<Vec<Change>, Unknown> {
        Ok(Vec::new())
    }

    fn strays(&self, _: &str, _: &[String], _: Strays) -> Result<Vec<String>, Unknown> {
        Ok(Vec::new())
    }

    fn tracked(&self, _: &str, _: &[String]) -> Result<Vec<String>, Unknown> {
        Ok(Vec::new())
    }

    fn files_of(&self, _: &str, _: &str) -> Result<Vec<String>, Unknown> {
        Ok(Vec::new())
    }

    fn is_revision(&self, _: &str, name: &str) -> bool {
        matches!(name, "main" | "HEAD")
    }

    fn stash_count(&self, _: &str) -> Result<usize, Unknown> {
        Ok(0)
    }

    fn commits_only_on(&self, _: &str, _: &[String], _: Option<&str>) -> Result<usize, Unknown> {
        Ok(0)
    }

    fn branch(&self, _: &str) -> Option<String> {
        Some("main".to_owned())
    }

    fn remote_urls(&self, _: &str, remote: Option<&str>, _: bool) -> Vec<String> {
        Vec::from_iter(
            remote.is_none_or(|remote| remote == "origin").then(|| "https://git.example/app.git".to_owned()),
        )
    }

    fn remotes(&self, _: &str) -> Vec<String> {
        vec!["origin".to_owned()]
    }
}
