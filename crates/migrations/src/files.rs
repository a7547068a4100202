//! What a file's path says of its part in a migration.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use sayso_core::change::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Sql,
    Down,
    /// A whole schema, such as `structure.sql`.
    Dump,
    Code,
    /// A numbered migration in a language that is not read.
    Foreign,
}

const SQL: &[&str] = &["sql", "psql", "pgsql", "mysql", "ddl"];
const CODE: &[&str] = &["rb", "py", "js", "cjs", "mjs", "ts", "php"];
const FOREIGN: &[&str] = &["go", "java", "kt", "cs", "exs", "rs", "xml", "yaml", "yml", "fizz", "cql", "sh"];
const DOWN: &[&str] = &["down", "downs", "downgrade", "rollback", "rollbacks", "revert", "undo"];
const FIXTURES: &[&str] = &["testdata", "fixtures", "__fixtures__", "__tests__"];
const TESTS: &[&str] = &["test", "tests", "spec"];

/// Tells the roles of one snapshot's files. It lists them only when a name alone is in doubt.
pub struct Names<'a> {
    snapshot: &'a dyn Snapshot,
    /// Each SQL file without its extension, and how many files share each folder and version.
    index: OnceCell<(HashSet<String>, HashMap<String, usize>)>,
}

impl<'a> Names<'a> {
    pub fn new(snapshot: &'a dyn Snapshot) -> Self {
        Self { snapshot, index: OnceCell::new() }
    }

    pub fn role(&self, path: &str) -> Option<Role> {
        let path = path.to_lowercase();
        let (folder, stem, extension) = parts(&path)?;
        let is_migration = is_among_migrations(&path);
        let is_numbered = !version(stem).is_empty();
        let is_test = stem.starts_with("test_")
            || ["_test", ".test", "_spec", ".spec"].iter().any(|end| stem.ends_with(end));
        // Below the migrations, `test` may be the name of a database, and `add_ab_test` is a migration.
        if folder.split('/').any(|name| FIXTURES.contains(&name))
            || folder.split('/').take_while(|name| !holds_migrations(name)).any(|name| TESTS.contains(&name))
            || is_test && !is_numbered && !is_migration
        {
            return None;
        }
        if !SQL.contains(&extension) {
            let is_alembic = extension == "py" && name_of(folder) == "versions";
            let has_digit = stem.contains(|char: char| char.is_ascii_digit());
            return if CODE.contains(&extension) && (is_alembic || is_migration && has_digit) {
                Some(Role::Code)
            } else {
                (FOREIGN.contains(&extension)
                    && is_migration
                    && is_numbered
                    && !is_test
                    && !stem.ends_with(".designer"))
                .then_some(Role::Foreign)
            };
        }
        let is_dump = matches!(stem, "structure" | "schema" | "dump")
            || stem.ends_with("_structure")
            || stem.ends_with("-schema");
        Some(if is_dump && !is_numbered && version(name_of(folder)).is_empty() {
            Role::Dump
        } else if self.is_down(folder, stem) {
            Role::Down
        } else {
            Role::Sql
        })
    }

    fn is_down(&self, folder: &str, stem: &str) -> bool {
        let is_flyway = |letter| {
            stem.strip_prefix(letter).is_some_and(|rest| rest.starts_with(is_digit) && rest.contains("__"))
        };
        if DOWN.contains(&name_of(folder)) || is_flyway('u') {
            return true;
        }
        if is_flyway('v') || stem.ends_with(".up") {
            return false;
        }
        if DOWN.contains(&stem) || stem.split('.').skip(1).any(|part| DOWN.contains(&part)) {
            return true;
        }
        // `004_scale_down` is a down migration only beside the one that it undoes.
        let ending = stem.rsplit_once(['_', '-']).filter(|(_, word)| DOWN.contains(word));
        let opening = stem.split_once(['_', '-']).filter(|(word, _)| DOWN.contains(word));
        let Some((rest, word)) = ending.or(opening.map(|(word, rest)| (rest, word))) else { return false };
        let is_bare = version(rest) == rest;
        if is_bare && (word == "down" || ending.is_none()) {
            return true;
        }
        let (stems, versions) = self.index.get_or_init(|| index(self.snapshot));
        ["", "_up", "-up", ".up", "_upgrade"].iter().any(|up| stems.contains(&format!("{folder}/{rest}{up}")))
            || is_bare && versions.get(&format!("{folder}/{rest}")).is_some_and(|count| *count > 1)
    }
}

fn index(snapshot: &dyn Snapshot) -> (HashSet<String>, HashMap<String, usize>) {
    let (mut stems, mut versions) = (HashSet::new(), HashMap::new());
    for path in snapshot.paths().iter().map(|path| path.to_lowercase()) {
        if let Some((folder, stem, _)) = parts(&path).filter(|(.., extension)| SQL.contains(extension)) {
            stems.insert(format!("{folder}/{stem}"));
            *versions.entry(format!("{folder}/{}", version(stem))).or_default() += 1;
        }
    }
    (stems, versions)
}

pub fn is_among_migrations(path: &str) -> bool {
    parent(path).to_lowercase().split('/').any(holds_migrations)
}

pub fn is_numbered(path: &str) -> bool {
    !version(name_of(path)).is_empty()
}

fn holds_migrations(folder: &str) -> bool {
    folder.contains("migrat")
        || matches!(folder, "alembic" | "changelog" | "evolutions" | "flyway" | "drizzle")
}

/// The folder whose migrations run in one series. Diesel and Prisma give each a folder of its own below it.
pub fn folder(path: &str) -> &str {
    let own = parent(path);
    if version(name_of(own)).is_empty() { own } else { parent(own) }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// A key that puts `V2` before `V10`, and `V1__` before `V1_1__`.
pub fn natural_order(path: &str) -> Vec<(usize, Vec<u8>)> {
    let path = path.replace("__", " ");
    let runs = path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        let bytes: Vec<u8> = run.iter().copied().skip_while(|byte| *byte == b'0').collect();
        (if run.iter().all(u8::is_ascii_digit) { bytes.len() } else { usize::MAX }, bytes)
    })
    .collect()
}

fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn parts(path: &str) -> Option<(&str, &str, &str)> {
    name_of(path).rsplit_once('.').map(|(stem, extension)| (parent(path), stem, extension))
}

/// The digits that open a name, after a `v` or an `m`.
fn version(name: &str) -> &str {
    name.strip_prefix(['v', 'V', 'm'])
        .unwrap_or(name)
        .split(|char| !is_digit(char))
        .next()
        .unwrap_or_default()
}

fn is_digit(char: char) -> bool {
    char.is_ascii_digit()
}
