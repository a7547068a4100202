//! The scripts in a skill's folder, and how each is started.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Listing;

const INTERPRETERS: [(&str, &str); 14] = [
    ("sh", "bash"),
    ("bash", "bash"),
    ("py", "python3"),
    ("js", "node"),
    ("mjs", "node"),
    ("cjs", "node"),
    ("rb", "ruby"),
    ("pl", "perl"),
    ("php", "php"),
    ("ts", "tsx"),
    ("mts", "tsx"),
    ("zsh", "zsh"),
    ("ps1", "pwsh"),
    ("lua", "lua"),
];
/// Other people's code, which runs only if a script calls it.
const VENDORED: [&str; 4] = ["node_modules", "site-packages", ".venv", "__pycache__"];

pub struct Script {
    /// From the skill's folder.
    pub path: String,
    /// It has no arguments.
    pub command: String,
}

pub fn scripts(listing: &Listing) -> Vec<Script> {
    let own = listing.paths().filter(|path| !path.split('/').any(|name| VENDORED.contains(&name)));
    let script = |path: &str| {
        let file = listing.folder().join(path);
        let words = starter(&file)?.into_iter().chain([file.to_str()?.to_owned()]).collect::<Vec<_>>();
        Some(Script {
            path: path.to_owned(),
            command: shlex::try_join(words.iter().map(String::as_str)).ok()?,
        })
    };
    own.filter(|path| !path.ends_with(".d.ts")).filter_map(script).collect()
}

/// The words before the file's name. A compiled program has none.
fn starter(file: &Path) -> Option<Vec<String>> {
    let mut start = Vec::new();
    File::open(file).and_then(|file| file.take(256).read_to_end(&mut start)).ok()?;
    let start = String::from_utf8_lossy(&start);
    match start.strip_prefix("#!").and_then(|rest| rest.lines().next()) {
        _ if start.starts_with("\x7fELF") => Some(Vec::new()),
        Some(line) if line.trim_start().starts_with('/') => {
            let words = line.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S");
            Some(words.map(str::to_owned).collect())
        }
        _ => INTERPRETERS
            .iter()
            .find(|(kind, _)| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)))
            .map(|(_, program)| vec![(*program).to_owned()]),
    }
}
