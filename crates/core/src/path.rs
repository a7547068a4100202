//! Absolute paths as text, with no `.`, `..` or trailing slash.

/// `path` relative to `folder`: empty for the folder itself, `None` outside it.
pub fn relative<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `folder` or lies beneath it.
pub fn is_within(path: &str, folder: &str) -> bool {
    relative(path, folder).is_some()
}

/// Appends a relative path, which may be empty.
pub fn join(folder: &str, relative: &str) -> String {
    if relative.is_empty() {
        folder.to_owned()
    } else {
        [folder.trim_end_matches('/'), "/", relative].concat()
    }
}

/// The folder that holds `path`; `None` for `/`.
pub fn parent(path: &str) -> Option<&str> {
    let (parent, name) = path.rsplit_once('/')?;
    (!name.is_empty()).then_some(if parent.is_empty() { "/" } else { parent })
}

/// `path` and each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

/// The last name in any path.
pub fn name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Resolves `path` against `folder` by its text alone.
pub fn absolute(folder: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { folder };
    let mut names = Vec::new();
    for name in start.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}
