//! `sayso trust` and `sayso workspace`: what a person says about one repository.

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use sayso_core::Decision;
use sayso_engine::{Engine, PROJECT_POLICY, read_policy, resolved};
use sayso_ledger::Project;
use serde_json::{Value, json};

use super::output::Output;
use super::policy::show::row_lines;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso trust ~/project")]
pub struct TrustArguments {
    /// A folder of the project, or its policy file [default: this folder]
    path: Option<PathBuf>,
    /// Take back all trust in this project's policies
    #[arg(long)]
    revoke: bool,
}

#[derive(Subcommand)]
pub enum WorkspaceVerb {
    /// Print the workspace's roots
    #[command(after_help = "Example:\n  sayso workspace list --json")]
    List,
    /// Let this project's agents work in another folder too
    #[command(after_help = "Example:\n  sayso workspace add ../shared-library")]
    Add { folder: PathBuf },
    /// Take an added folder out again
    #[command(after_help = "Example:\n  sayso workspace remove ../shared-library")]
    Remove { folder: PathBuf },
}

pub fn trust(arguments: &TrustArguments, output: Output) -> Result<ExitCode> {
    let engine = super::engine()?;
    let given = arguments.path.as_deref().unwrap_or(Path::new("."));
    let given = given.canonicalize().with_context(|| format!("cannot find {}", given.display()))?;
    let folder =
        if given.ends_with(PROJECT_POLICY) { given.ancestors().nth(2).unwrap_or(&given) } else { &given };
    ensure!(folder.is_dir(), "{} is neither a project's folder nor its {PROJECT_POLICY}", given.display());
    let mut workspace = engine.workspace(&resolved(folder), &[])?;
    let file = Path::new(&workspace.top).join(PROJECT_POLICY);
    if arguments.revoke {
        workspace.project.trusted.clear();
        save(&engine, &workspace.project, "trust", json!({ "revoked": true }))?;
        output.print(
            &json!({ "file": file, "trusted": false }),
            [format!("{} can now only narrow.", file.display())],
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(file.exists(), "there is no {}; `sayso policy init` writes one", file.display());
    let sheet = read_policy(&file)?;
    if !workspace.project.trusted.contains(&sheet.hash) {
        workspace.project.trusted = vec![sheet.hash.clone()];
        save(&engine, &workspace.project, "trust", json!({ "policy": sheet.hash }))?;
    }
    let mut lines = vec![format!("Trusted {} as {}. An edit needs new trust.", file.display(), sheet.hash)];
    lines.extend(sheet.extends.iter().map(|profile| format!("  extends {profile}")));
    lines.extend(sheet.rows.iter().filter(|row| row.decision == Decision::Allow).flat_map(row_lines));
    output.print(&json!({ "file": file, "trusted": true, "hash": sheet.hash }), lines)?;
    Ok(ExitCode::SUCCESS)
}

pub fn workspace(verb: Option<WorkspaceVerb>, output: Output) -> Result<ExitCode> {
    let (engine, here) = (super::engine()?, super::working_folder()?);
    let mut workspace = engine.workspace(&here, &[])?;
    match verb {
        None | Some(WorkspaceVerb::List) => {}
        Some(WorkspaceVerb::Add { folder }) => {
            ensure!(folder.is_dir(), "{} is not a folder", folder.display());
            let folder = resolved(&folder.canonicalize()?);
            ensure!(
                !sayso_core::path::is_within(&workspace.places.home, &folder),
                "{folder} holds the whole home folder; add a folder inside it"
            );
            if !workspace.project.added.contains(&folder) {
                workspace.project.added.push(folder.clone());
                save(&engine, &workspace.project, "workspace", json!({ "added": folder }))?;
            }
        }
        Some(WorkspaceVerb::Remove { folder }) => {
            let folder = resolved(&path::absolute(folder)?);
            ensure!(workspace.project.added.contains(&folder), "{folder} was not added to this workspace");
            workspace.project.added.retain(|added| *added != folder);
            save(&engine, &workspace.project, "workspace", json!({ "removed": folder }))?;
        }
    }
    let roots = engine.workspace(&here, &[])?.places.roots;
    let none =
        roots.is_empty().then(|| "There is no workspace here: it is never the whole home folder.".to_owned());
    output.print(
        &json!({ "roots": roots, "added": workspace.project.added }),
        roots.iter().cloned().chain(none),
    )?;
    Ok(ExitCode::SUCCESS)
}

/// What widens an agent's reach is recorded like a verdict.
pub fn save(engine: &Engine, project: &Project, kind: &str, change: Value) -> Result<()> {
    engine.note(kind, &json!({ "repository": project.repository, "change": change }))?;
    Ok(project.save(&engine.folders.state)?)
}
