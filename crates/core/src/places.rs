//! The folders that rows and summaries speak of.

use serde::{Deserialize, Serialize};

use crate::path;

/// Every path here has its links resolved.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Places {
    pub home: String,
    /// The workspace. The first root is where the agent session began.
    pub roots: Vec<String>,
    pub temporary: Vec<String>,
    /// Sayso's config and state.
    pub sayso: Vec<String>,
    /// The agent session's id, when it is safe to use as a file name.
    pub session: Option<String>,
}

impl Places {
    /// The temporary folders of every system.
    pub const TEMPORARY: [&str; 4] = ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"];

    /// An agent session's id, if it is safe to use as a file name.
    pub fn session_of(id: Option<&str>) -> Option<String> {
        let is_plain = |char: char| char.is_ascii_alphanumeric() || "-_".contains(char);
        id.filter(|id| !id.is_empty() && id.chars().all(is_plain)).map(str::to_owned)
    }

    pub fn in_workspace(&self, path: &str) -> bool {
        self.roots.iter().any(|root| path::is_within(path, root))
    }

    /// A home folder or a workspace under the temporary folder is not temporary.
    pub fn is_temporary(&self, path: &str) -> bool {
        let holds = |folder: &String| {
            let nearer = |other: &String| path::is_within(path, other) && path::is_within(other, folder);
            path::is_within(path, folder) && !nearer(&self.home) && !self.roots.iter().any(nearer)
        };
        self.temporary.iter().any(holds)
    }

    /// Whether an agent may ordinarily put files at `path`.
    pub fn is_agents(&self, path: &str) -> bool {
        self.in_workspace(path) || self.is_temporary(path)
    }

    /// `path` as a person would write it: from the workspace, from `~`, or whole.
    pub fn show(&self, path: &str) -> String {
        let from_root = self.roots.first().and_then(|root| path::relative(path, root));
        match (from_root, path::relative(path, &self.home).filter(|_| self.home != "/")) {
            (Some(""), _) => ".".to_owned(),
            (Some(relative), _) if relative.starts_with(['~', '$']) => format!("./{relative}"),
            (Some(relative), _) => relative.to_owned(),
            (None, Some(relative)) => path::join("~", relative),
            (None, None) => path.to_owned(),
        }
    }
}
