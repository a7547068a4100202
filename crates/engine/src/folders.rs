//! Where config and state live.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::EngineError;

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Folders {
    pub home: PathBuf,
    pub config: PathBuf,
    pub state: PathBuf,
}

impl Folders {
    /// XDG's folders on every system, or `SAYSO_HOME` for both.
    pub fn from_environment() -> Result<Self, EngineError> {
        let absolute = |name: &str| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let home = env::home_dir().filter(|home| home.is_absolute()).ok_or(EngineError::NoHome)?;
        match env::var_os("SAYSO_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => Ok(Self::in_one(home, Path::new(&folder))),
            None => Ok(Self {
                config: absolute("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("sayso"),
                state: absolute("XDG_STATE_HOME").unwrap_or_else(|| home.join(".local/state")).join("sayso"),
                home,
            }),
        }
    }

    pub fn in_one(home: PathBuf, folder: &Path) -> Self {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        Self { home, config: folder.clone(), state: folder }
    }

    pub fn user_policy(&self) -> PathBuf {
        self.config.join("policy.toml")
    }

    pub fn user_catalog(&self) -> PathBuf {
        self.config.join("catalog")
    }
}
