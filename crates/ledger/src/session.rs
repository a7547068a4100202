//! What an agent session did: where it began, and which files it made, moved or edited.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::error::{InFile, LedgerError, check_version, if_present};
use crate::folder::{create_private, private_file};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const PRUNED_EVERY: Duration = Duration::from_secs(24 * 60 * 60);

/// A file of JSON lines: a header, then a line for each verdict that made or moved files.
pub struct Session {
    file: File,
    path: PathBuf,
    pub began: SystemTime,
    /// The working folder of the session's first request.
    pub cwd: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    v: u32,
    began: SystemTime,
    cwd: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SessionFiles {
    pub at: SystemTime,
    /// Patterns for the paths that the session was about to create.
    pub created: Vec<String>,
    /// Where it moved only copies to.
    pub sheltered: Vec<String>,
    /// The rows that count the action against a limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counted: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<SessionEdit>,
}

/// A change whose whole result was known beforehand, by the hashes of the file's text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SessionEdit {
    pub file: String,
    pub before: String,
    pub after: String,
}

impl Session {
    /// Opens the session `id`, which begins in `cwd` if it is new.
    pub fn open(state: &Path, id: &str, cwd: &str) -> Result<Self, LedgerError> {
        let folder = state.join("sessions");
        let path = crate::record::file_for(&folder, id, "jsonl");
        let open = || private_file().append(true).open(&path);
        let file = match if_present(open()).in_file(&path)? {
            Some(file) => file,
            None => create_private(&folder).and_then(|()| open()).in_file(&path)?,
        };
        // A kill can tear a line, so the first whole header counts.
        let found = BufReader::new(&file)
            .lines()
            .map_while(Result::ok)
            .find_map(|line| serde_json::from_str::<Header>(&line).ok());
        let header = match found {
            Some(header) => header,
            None => {
                let header = Header { v: crate::VERSION, began: SystemTime::now(), cwd: cwd.to_owned() };
                append(&file, &header).in_file(&path)?;
                prune(&folder).in_file(&folder)?;
                header
            }
        };
        check_version(header.v, &path)?;
        Ok(Self { file, path, began: header.began, cwd: header.cwd })
    }

    pub fn record(&self, files: &SessionFiles) -> Result<(), LedgerError> {
        if files.created.is_empty()
            && files.sheltered.is_empty()
            && files.counted.is_empty()
            && files.edits.is_empty()
        {
            return Ok(());
        }
        append(&self.file, files).in_file(&self.path)
    }

    /// Keeps out everyone else who locks it, until this is dropped.
    pub fn lock(&self) -> Result<(), LedgerError> {
        self.file.lock().in_file(&self.path)
    }

    pub fn files(&self) -> Result<Vec<SessionFiles>, LedgerError> {
        (&self.file).rewind().in_file(&self.path)?;
        let lines =
            BufReader::new(&self.file).split(b'\n').collect::<Result<Vec<_>, _>>().in_file(&self.path)?;
        Ok(lines.iter().filter_map(|line| serde_json::from_slice(line).ok()).collect())
    }
}

/// One write, which starts its own line in case the last was torn.
fn append(mut file: &File, record: &impl Serialize) -> std::io::Result<()> {
    file.write_all(format!("\n{}", serde_json::to_string(record)?).as_bytes())
}

/// Forgets sessions that have long been idle.
fn prune(folder: &Path) -> std::io::Result<()> {
    let is_older = |path: &Path, age| {
        let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
        modified.ok().map(|modified| SystemTime::now().duration_since(modified).is_ok_and(|idle| idle > age))
    };
    let marker = folder.join("pruned");
    if is_older(&marker, PRUNED_EVERY) == Some(false) {
        return Ok(());
    }
    File::create(&marker)?.set_modified(SystemTime::now())?;
    for item in fs::read_dir(folder)? {
        let path = item?.path();
        if is_older(&path, KEPT_FOR) == Some(true) {
            if_present(fs::remove_file(path))?;
        }
    }
    Ok(())
}
