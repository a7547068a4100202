//! Where transcripts are kept.

use std::io;
use std::path::{Path, PathBuf};

use sayso_harness::{CLAUDE_CODE, CODEX};
use walkdir::WalkDir;

/// The person's Claude Code transcripts, then their Codex ones.
pub fn find(home: &Path) -> io::Result<Vec<PathBuf>> {
    let (claude, codex) = (CLAUDE_CODE.folder(home), CODEX.folder(home));
    let mut files = Vec::new();
    for folder in [claude.join("projects"), codex.join("archived_sessions"), codex.join("sessions")] {
        if folder.exists() {
            files.extend(files_in(&folder)?);
        }
    }
    Ok(files)
}

/// The transcripts anywhere under `folder`, subagents' too, in the order of their names.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let file = entry.map_err(io::Error::other)?.into_path();
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // A compressed one is listed so that reading it says why it is left out.
        let is_compressed = name.ends_with(".jsonl.zst") && !file.with_extension("").exists();
        if (name.ends_with(".jsonl") || is_compressed) && file.is_file() {
            files.push(file);
        }
    }
    Ok(files)
}
