//! Looks names up in git's index. Running git to ask would double the cost of confinement.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sayso_core::path;

use crate::workspace::git_folder;

/// An entry's times, owner and size, which come before its object's name.
const STAT: usize = 40;
const HASH_LENGTHS: [usize; 2] = [20, 32];
const IS_EXTENDED: u16 = 0x4000;
const NAME_LENGTH: u16 = 0xfff;

/// Which of `files` the work tree at `top` tracks.
pub fn tracked<'f>(top: &str, files: &[&'f str]) -> Vec<&'f str> {
    let mut wanted: Vec<(&str, &str)> =
        files.iter().filter_map(|file| Some((path::relative(file, top)?, *file))).collect();
    wanted.sort_unstable();
    let index = path::join(&git_folder(top), "index");
    if wanted.is_empty() || !Path::new(&index).is_file() {
        return Vec::new();
    }
    // The index does not say how long its hashes are, but only one length gives names that fit their flags.
    HASH_LENGTHS.into_iter().find_map(|length| listed(&index, length, &wanted).ok()).unwrap_or_default()
}

fn bytes<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

/// Entries are sorted, so the reading stops after the last wanted name.
fn listed<'f>(index: &str, hash_length: usize, mut wanted: &[(&str, &'f str)]) -> io::Result<Vec<&'f str>> {
    let mut reader = BufReader::with_capacity(32 << 10, File::open(index)?);
    let [.., version] = bytes::<8>(&mut reader)?;
    let (mut found, mut name) = (Vec::new(), Vec::new());
    for _ in 0..u32::from_be_bytes(bytes(&mut reader)?) {
        reader.seek_relative((STAT + hash_length) as i64)?;
        let flags = u16::from_be_bytes(bytes(&mut reader)?);
        let more_flags = if flags & IS_EXTENDED == 0 { 0 } else { bytes::<2>(&mut reader)?.len() };
        // Version 4 gives how much to drop from the end of the name before.
        let dropped = if version == 4 { offset(&mut reader)? } else { name.len() };
        name.truncate(name.len().saturating_sub(dropped));
        reader.read_until(0, &mut name)?;
        name.pop();
        if name.is_empty() || name.len().min(NAME_LENGTH.into()) != usize::from(flags & NAME_LENGTH) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        if version != 4 {
            reader.seek_relative(7 - ((STAT + hash_length + 2 + more_flags + name.len()) % 8) as i64)?;
        }
        while let [(next, file), rest @ ..] = wanted
            && next.as_bytes() <= name.as_slice()
        {
            found.extend((next.as_bytes() == name).then_some(*file));
            wanted = rest;
        }
        if wanted.is_empty() {
            break;
        }
    }
    Ok(found)
}

fn offset(reader: &mut impl Read) -> io::Result<usize> {
    let mut value = 0_usize;
    loop {
        let [byte] = bytes(reader)?;
        value |= usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Ok(value);
        }
        value = value.wrapping_add(1) << 7;
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    fn every_form_of_the_index_gives_the_same_names() -> Result<(), Box<dyn std::error::Error>> {
        for (hash, version) in [("sha1", 2), ("sha1", 3), ("sha1", 4), ("sha256", 2), ("sha256", 4)] {
            let folder = tempfile::tempdir()?;
            let script = format!(
                "git init -q --object-format={hash}; long=$(printf %0200d 0); mkdir -p a/$long web; touch .env a/$long/k.pem a/b a/later web/.env web/.env.local
                git add .env a/$long a/b web/.env; [ {version} = 2 ] || git add -N a/later; git update-index --index-version {version}"
            );
            let made = Command::new("sh")
                .args(["-ec", &script])
                .env("HOME", folder.path())
                .current_dir(&folder)
                .status()?;
            assert!(made.success());
            let top = folder.path().to_string_lossy();
            let [first, untracked, last] =
                [".env", "web/.env.local", "web/.env"].map(|name| format!("{top}/{name}"));
            assert_eq!(
                super::tracked(&top, &[&untracked, &last, &first]),
                [&first, &last],
                "{hash} {version}"
            );
        }
        Ok(())
    }
}
