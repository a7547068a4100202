//! The repository's packages that a change reaches through their dependencies.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::files::{Files, Side, own_format};
use crate::formats::{Ecosystem, Format, is_lock_file};
use crate::graph::Graph;
use crate::{layout, vendored};

/// One side's manifests.
struct Manifests<'a> {
    all: Vec<(Ecosystem, &'a str)>,
    directories: HashSet<(Ecosystem, &'a str)>,
}

pub fn find(files: &Files<'_>) -> Vec<String> {
    let sides = [Side::Base, Side::Head].map(|side| (side, Manifests::among(files.snapshot(side).paths())));
    let mut touched: BTreeMap<Ecosystem, BTreeSet<&str>> = BTreeMap::new();
    for file in files.change.files {
        for (path, (_, manifests)) in [&file.old, &file.new].into_iter().zip(&sides) {
            for (ecosystem, directory) in path.iter().flat_map(|path| manifests.shipping(path)) {
                touched.entry(ecosystem).or_default().insert(directory);
            }
        }
    }
    let mut names = Vec::new();
    for (ecosystem, directories) in touched {
        let mut manifests: Vec<(Side, &str)> = sides
            .iter()
            .flat_map(|(side, manifests)| manifests.all.iter().map(move |(of, path)| (*of, *side, *path)))
            .filter_map(|(of, side, path)| (of == ecosystem).then_some((side, path)))
            .collect();
        if !manifests.iter().any(|(_, path)| files.is_touched(path)) {
            manifests.retain(|(side, _)| *side == Side::Head);
        }
        // A lone package has no consumers, so nothing need be read.
        let packages: HashSet<_> = manifests.iter().map(|(_, path)| layout::directory(path)).collect();
        if packages.len() > 1 {
            names.extend(Graph::new(files, ecosystem, &manifests).dependents(&directories));
        }
    }
    names
}

impl<'a> Manifests<'a> {
    fn among(paths: &'a [String]) -> Self {
        let all: Vec<_> = paths.iter().filter_map(|path| Some((describes(path)?, path.as_str()))).collect();
        Self { directories: all.iter().map(|(of, path)| (*of, layout::directory(path))).collect(), all }
    }

    /// The nearest package, and the nearest in the file's own language, if they ship the file.
    fn shipping<'p>(&self, path: &'p str) -> Vec<(Ecosystem, &'p str)> {
        let mut around = layout::ancestors(path)
            .flat_map(|directory| Ecosystem::ALL.map(|ecosystem| (ecosystem, directory)))
            .filter(|package| self.directories.contains(package))
            .peekable();
        let nearest = around.peek().map(|(_, directory)| *directory);
        let mut language = Ecosystem::of_source(path);
        let mut owners: Vec<_> = around
            .filter(|(of, directory)| {
                language.take_if(|it| it == of).is_some() || Some(*directory) == nearest
            })
            .collect();
        // A package's lock file does not bind its dependents.
        owners.retain(|(_, directory)| {
            let inside = path.strip_prefix(directory).unwrap_or(path).trim_start_matches('/');
            layout::is_shipped(inside) && !is_lock_file(path)
        });
        owners
    }
}

/// The ecosystem in which `path` describes one of the project's real packages.
fn describes(path: &str) -> Option<Ecosystem> {
    const NAMES: &[&str] = &[
        "Cargo.toml",
        "package.json",
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "requirements.txt",
        "Pipfile",
        "go.mod",
    ];
    if !NAMES.contains(&layout::file_name(path)) || vendored::is_vendored(path) {
        return None;
    }
    // `packages/test` may be a real package, but what lies under `tests/` serves the tests.
    let serves_tests = layout::directory(layout::directory(path)).split('/').any(layout::is_test_directory);
    let format = own_format(path)?;
    let is_aside = format == Format::Requirements && !layout::is_shipped(path);
    (!serves_tests && !is_aside).then(|| format.ecosystem())
}
