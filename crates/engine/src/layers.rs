//! Loads the policy in force.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use sayso_core::policy::{MAX_BYTES, Origin, Policy, PolicyError, Sheet};

use crate::{Engine, EngineError, Workspace};

/// Where a project keeps its policy, from the top of its work tree.
pub const PROJECT_POLICY: &str = ".sayso/policy.toml";

macro_rules! compiled {
    ($name:literal) => {
        postcard::from_bytes::<Sheet>(include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}

/// The sheets of a built-in profile, the one it extends first.
pub fn profile(name: &str) -> Result<Vec<Sheet>, EngineError> {
    let base = compiled!("coding-agent")?;
    Ok(match name {
        "read-only" => vec![base, compiled!("read-only")?],
        "strict" => vec![base, compiled!("strict")?],
        _ => vec![base],
    })
}

pub fn every_skill() -> Result<Sheet, EngineError> {
    Ok(compiled!("every-skill")?)
}

/// Reads a TOML or PBP policy.
pub fn read_policy(file: &Path) -> Result<Sheet, EngineError> {
    Ok(Sheet::read(&file.to_string_lossy(), &policy_bytes(file)?)?)
}

pub fn policy_bytes(file: &Path) -> Result<Vec<u8>, PolicyError> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|cause| {
        PolicyError::new(&file.to_string_lossy(), None, cause, "check the path and its permissions")
    })
}

/// A policy that may be absent. A link to nowhere, or a pipe that would hang, is a fault rather than no policy.
fn read_if_present(file: &Path) -> Result<Option<Sheet>, EngineError> {
    let is_absent =
        |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    if fs::symlink_metadata(file).is_err_and(|error| is_absent(&error)) {
        return Ok(None);
    }
    if fs::metadata(file).is_ok_and(|metadata| !metadata.is_file()) {
        return Err(PolicyError::new(
            &file.to_string_lossy(),
            None,
            "it is not a regular file",
            "replace or remove it",
        )
        .into());
    }
    read_policy(file).map(Some)
}

impl Engine {
    pub fn policy(&self, workspace: &Workspace) -> Result<Policy, EngineError> {
        Ok(self.policy_and_shared_rows(workspace)?.0)
    }

    pub(crate) fn policy_and_shared_rows(
        &self,
        workspace: &Workspace,
    ) -> Result<(Policy, Vec<String>), EngineError> {
        self.layers(workspace, read_if_present, false)
    }

    /// With `project` in place of the project's file, and trusted.
    pub fn policy_with(&self, workspace: &Workspace, project: Option<Sheet>) -> Result<Policy, EngineError> {
        Ok(self.layers(workspace, |_| Ok(project), true)?.0)
    }

    fn layers(
        &self,
        workspace: &Workspace,
        read_project: impl FnOnce(&Path) -> Result<Option<Sheet>, EngineError>,
        trusts_any: bool,
    ) -> Result<(Policy, Vec<String>), EngineError> {
        let own = match &self.policy_file {
            Some(file) => Some(read_policy(file)?),
            None => read_if_present(&self.folders.user_policy())?,
        };
        let (organisation, shared) = self.organisation()?.unzip();
        let (mut files, mut ceilings) = (Vec::from_iter(own), Vec::from_iter(organisation));
        // What an organisation's profile adds to the default one is all asks and denies.
        if let Some(name) = ceilings.first().and_then(|sheet| sheet.extends.clone()) {
            ceilings.extend(profile(&name)?.into_iter().skip(1));
        }
        if let Some(project) = read_project(&Path::new(&workspace.top).join(PROJECT_POLICY))? {
            let is_trusted = self.policy_file.is_none()
                && (trusts_any || workspace.project.trusted.contains(&project.hash));
            match is_trusted {
                _ if files.iter().any(|file| file.hash == project.hash) => {}
                true => files.push(project),
                false => ceilings.push(project),
            }
        }
        Ok((layered(files, ceilings)?, shared.unwrap_or_default()))
    }
}

/// `files` on the profile that they extend.
pub fn layered(files: Vec<Sheet>, mut ceilings: Vec<Sheet>) -> Result<Policy, EngineError> {
    let base = profile(Policy::profile_of(&files))?;
    // A PBP policy is a whole allow-list, so a profile's extra asks and denies could not outrank its rows.
    if files.iter().any(|file| file.origin == Origin::Pbp) {
        ceilings.extend(base.iter().skip(1).cloned());
    }
    Ok(Policy::new(base, files, ceilings))
}
