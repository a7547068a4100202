//! What a path's names say about the file.

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Empty for the project's top.
pub fn directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

/// The directories that hold `path`, nearest first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory(path)), |inner| (!inner.is_empty()).then(|| directory(inner)))
}

pub fn join(directory: &str, relative: &str) -> String {
    let mut names = Vec::new();
    for name in directory.split('/').chain(relative.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// Made up for a test, and often broken on purpose.
pub fn is_fixture(path: &str) -> bool {
    const NAMES: &[&str] =
        &["fixture", "fixtures", "__fixtures__", "test-fixtures", "testdata", "test-data", "test_data"];
    directory(path).split('/').any(|name| NAMES.contains(&name))
}

pub fn is_test_directory(name: &str) -> bool {
    matches!(name, "test" | "tests" | "__tests__" | "e2e")
}

/// Whether a package's dependents can be affected by this file, given from the package's directory.
pub fn is_shipped(path: &str) -> bool {
    // Deeper down, these can be modules: `django/test`, `src/docs`.
    const AT_TOP: &[&str] = &[
        "test",
        "e2e",
        "bench",
        "benches",
        "benchmarks",
        "example",
        "examples",
        "doc",
        "docs",
        "fixtures",
        ".github",
        ".changeset",
        ".vscode",
    ];
    const ANYWHERE: &[&str] =
        &["tests", "__tests__", "__snapshots__", "__fixtures__", "__mocks__", "testdata"];
    const NOTES: &[&str] = &["README", "CHANGELOG", "CONTRIBUTING", "LICENSE", "LICENCE"];
    let (directory, name) = (directory(path), file_name(path));
    let is_aside = directory.split('/').next().is_some_and(|top| AT_TOP.contains(&top))
        || directory.split('/').any(|name| ANYWHERE.contains(&name));
    let is_test = [".test.", ".spec.", "_test.go", "_test.py"].iter().any(|mark| name.contains(mark))
        || (name.starts_with("test_") && name.ends_with(".py"))
        || matches!(name, "conftest.py" | "tests.rs" | ".gitignore");
    let is_note = NOTES.iter().any(|note| name.starts_with(note))
        || name.eq_ignore_ascii_case("readme.md")
        || (directory.is_empty() && name.ends_with(".md"));
    !(is_aside || is_test || is_note)
}
