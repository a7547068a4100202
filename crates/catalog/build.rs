//! Compiles `programs/*.toml` into a sorted table, so that a lookup decodes one entry and parses no TOML.

#[expect(dead_code, reason = "the build only encodes entries")]
#[path = "src/entry.rs"]
mod entry;
#[path = "src/source.rs"]
mod source;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=programs");
    let mut paths =
        fs::read_dir("programs")?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();

    let (mut encoded, mut texts, mut index) = (Vec::new(), String::new(), BTreeMap::new());
    for path in paths {
        let name = path.file_stem().and_then(|stem| stem.to_str()).ok_or("a file name is not UTF-8")?;
        let text = fs::read_to_string(&path)?;
        let source = source::read(name, &text).map_err(|error| format!("{}: {error}", path.display()))?;
        if source.examples.is_empty() {
            return Err(format!("{} has no examples", path.display()).into());
        }
        let starts = (encoded.len(), texts.len());
        encoded.extend(postcard::to_stdvec(&source.entry)?);
        texts.push_str(&text);
        for name in source.aliases.into_iter().chain([name.to_owned()]) {
            if index.insert(name.clone(), (starts.0, starts.1, texts.len())).is_some() {
                return Err(format!("{}: another entry already has the name {name}", path.display()).into());
            }
        }
    }

    // Offsets rather than references: a table of pointers would be relocated at every start.
    let (mut names, mut table) = (String::new(), String::new());
    for (name, (entry, text_start, text_end)) in index {
        let name = names.len()..{
            names.push_str(&name);
            names.len()
        };
        writeln!(table, "Slot {{ name: {name:?}, entry: {entry}, text: {text_start}..{text_end} }},")?;
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("slots.rs"), format!("&[{table}]"))?;
    fs::write(out.join("names.txt"), names)?;
    fs::write(out.join("entries.bin"), encoded)?;
    Ok(fs::write(out.join("texts.txt"), texts)?)
}
