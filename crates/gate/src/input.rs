//! Text from files that CI or a person wrote.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

const MAX_FILE: u64 = 256 << 20;

/// `-` is the standard input.
pub fn read(file: &Path) -> Result<String> {
    let (name, mut bytes) = (file.display(), Vec::new());
    let too_large = || format!("{name} is over 256 MiB");
    ensure!(!file.metadata().is_ok_and(|known| known.len() > MAX_FILE), too_large());
    let read = match file == Path::new("-") {
        true => io::stdin().take(MAX_FILE + 1).read_to_end(&mut bytes),
        false => File::open(file).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes)),
    };
    read.with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= MAX_FILE, too_large());
    Ok(decoded(&bytes).0.into_owned())
}

/// The text, and whether any of it was damaged. A BOM gives the encoding, and is dropped.
pub(crate) fn decoded(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text, is_damaged)
}
