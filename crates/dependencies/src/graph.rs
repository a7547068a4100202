//! Which of one ecosystem's packages in the repository depend on which, before a change or after it.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::files::{Files, Side};
use crate::formats::Ecosystem;
use crate::layout;
use crate::listing::{Origin, Role};

/// A package is known by its directory.
pub struct Graph<'a> {
    numbers: HashMap<&'a str, usize>,
    packages: Vec<Package<'a>>,
}

#[derive(Default)]
struct Package<'a> {
    directory: &'a str,
    name: Option<String>,
    dependents: BTreeSet<usize>,
}

impl<'a> Graph<'a> {
    /// The base's manifests come first, so that a renamed package goes by its new name.
    pub fn new(files: &Files<'_>, ecosystem: Ecosystem, manifests: &[(Side, &'a str)]) -> Self {
        let mut graph = Self { numbers: HashMap::new(), packages: Vec::new() };
        let mut named: HashMap<String, BTreeSet<usize>> = HashMap::new();
        let mut patched = HashSet::new();
        for (side, path) in manifests {
            let number = graph.add(layout::directory(path));
            let listing = &files.read(*side, path).listing;
            if let Some((name, package)) = listing.name.as_ref().zip(graph.packages.get_mut(number)) {
                named.entry(name.clone()).or_default().insert(number);
                package.name = Some(name.clone());
            }
            let patches = listing.entries.iter().filter(|it| it.role == Role::Override && it.is_local());
            patched.extend(patches.map(|entry| entry.name.clone()));
        }
        for (side, path) in manifests {
            let directory = layout::directory(path);
            let dependent = graph.add(directory);
            for entry in files.read(*side, path).listing.entries.iter().filter(|it| it.role == Role::Shipped)
            {
                // A catalog holds only versions, so npm's need not be read.
                let inherited =
                    (ecosystem == Ecosystem::Cargo).then(|| files.inherited(*side, path, entry)).flatten();
                let (top, entry) = inherited.as_ref().map_or((directory, entry), |(top, entry)| (top, entry));
                let by_path = match &entry.origin {
                    Origin::Path(path) => graph.numbers.get(layout::join(top, path).as_str()).copied(),
                    _ => None,
                };
                // Cargo alone never prefers a neighbour to the registry unless told to.
                let by_name = ecosystem != Ecosystem::Cargo || patched.contains(&entry.name);
                let namesakes = named.get(&entry.name).filter(|_| by_name && by_path.is_none());
                for number in by_path.iter().chain(namesakes.into_iter().flatten()) {
                    if let Some(package) = graph.packages.get_mut(*number) {
                        package.dependents.insert(dependent);
                    }
                }
            }
        }
        graph
    }

    fn add(&mut self, directory: &'a str) -> usize {
        *self.numbers.entry(directory).or_insert_with(|| {
            self.packages.push(Package { directory, ..Package::default() });
            self.packages.len() - 1
        })
    }

    /// A touched package is listed if it depends on another, or a trifling edit to it would hide it.
    pub fn dependents(&self, directories: &BTreeSet<&str>) -> Vec<String> {
        let mut found = BTreeSet::new();
        for start in directories.iter().filter_map(|directory| self.numbers.get(directory)) {
            let Some(touched) = self.packages.get(*start) else { continue };
            let mut unseen: Vec<_> = self.packages.iter().map(Some).collect();
            let mut waiting = vec![touched];
            while let Some(package) = waiting.pop() {
                waiting
                    .extend(package.dependents.iter().filter_map(|number| unseen.get_mut(*number)?.take()));
                if package.label() != touched.label() {
                    found.insert(package.label());
                }
            }
        }
        found.into_iter().map(str::to_owned).collect()
    }
}

impl Package<'_> {
    fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(if self.directory.is_empty() { "." } else { self.directory })
    }
}
