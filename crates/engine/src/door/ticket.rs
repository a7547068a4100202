//! A ticket carries a hook's verdict to the door. It lies in Sayso's state, which the agent can neither read nor write,
//! under a name that only the signing key could give its content, and the first use removes it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sayso_core::{Decision, Request, hash};
use sayso_sandbox::Output;
use sayso_undo::About;
use serde::{Deserialize, Serialize};

use super::{Leave, once};
use crate::questions::Recheck;
use crate::record::command_of;
use crate::{Engine, EngineError, Folders, spool};

const VERSION: u32 = 1;
/// Calls wait their turn behind others.
const ALLOW_LASTS: Duration = Duration::from_secs(60 * 60);
const NAME_LENGTH: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    v: u32,
    expires: SystemTime,
    folders: Folders,
    pub(super) request: Request,
    pub(super) policy: String,
    pub(super) about: About,
    pub(super) leave: Leave,
    pub(super) stops: Vec<String>,
    /// Present if a person was asked.
    #[serde(default)]
    pub(super) recheck: Option<Recheck>,
    /// Present if the rehearsal's changes wait in the undo store.
    pub(super) rehearsal: Option<once::Result>,
    /// The lengths of the rehearsal's output and shell state, which follow the ticket's line.
    lengths: (usize, usize),
}

fn name_of(engine: &Engine, content: &[u8]) -> Result<String, EngineError> {
    let signature = engine.signer()?.sign(format!("ticket {}", hash::of_bytes(content)).as_bytes());
    Ok(hash::of_bytes(signature.as_bytes()).chars().rev().take(NAME_LENGTH).collect())
}

impl Ticket {
    pub(super) fn new(
        engine: &Engine,
        request: &Request,
        verdict: &sayso_core::Verdict,
        about: About,
        leave: Leave,
        stops: Vec<String>,
    ) -> Self {
        let lasts = if verdict.decision == Decision::Allow { ALLOW_LASTS } else { spool::KEPT_FOR };
        let (folders, request, policy) = (engine.folders.clone(), request.clone(), verdict.policy.clone());
        Self {
            v: VERSION,
            expires: SystemTime::now() + lasts,
            folders,
            request,
            policy,
            about,
            leave,
            stops,
            recheck: None,
            rehearsal: None,
            lengths: (0, 0),
        }
    }

    pub(super) fn issue(mut self, engine: &Engine, output: &Output) -> Result<PathBuf, EngineError> {
        self.lengths = (output.bytes.len(), output.shell_state.len());
        let content =
            [serde_json::to_vec(&self)?.as_slice(), b"\n", &output.bytes, &output.shell_state].concat();
        let file = engine.folders.state.join("tickets").join(name_of(engine, &content)?);
        let written = spool::put(&file, &content);
        written.map(|()| file).map_err(|cause| EngineError::Io { what: "write the command's ticket", cause })
    }

    /// Uses up the ticket in `file`, or says why it does not admit `command` in `cwd`.
    pub(super) fn redeem(
        file: &Path,
        command: &str,
        cwd: &str,
    ) -> Result<(Engine, Self, Output), &'static str> {
        let is_small_file = fs::metadata(file).is_ok_and(|found| found.is_file() && found.len() < 1 << 27);
        let content = is_small_file
            .then(|| fs::read(file).ok())
            .flatten()
            .ok_or("its ticket was used already, or never issued")?;
        let forged = "its ticket is not one that Sayso issued";
        let (line, rest) = content
            .iter()
            .position(|byte| *byte == b'\n')
            .and_then(|end| Some((content.get(..end)?, content.get(end + 1..)?)))
            .ok_or(forged)?;
        let ticket: Self =
            serde_json::from_slice(line).ok().filter(|ticket: &Self| ticket.v == VERSION).ok_or(forged)?;
        let (engine, folder) = (Engine::new(ticket.folders.clone()), ticket.folders.state.join("tickets"));
        if file.parent() != Some(&folder)
            || name_of(&engine, &content).is_ok_and(|name| file != folder.join(name))
            || engine.signer().is_err()
        {
            return Err(forged);
        }
        match () {
            () if command_of(&ticket.request) != Some(command) => {
                return Err("its ticket is for another command");
            }
            () if crate::resolved(ticket.request.cwd.as_ref()) != crate::resolved(cwd.as_ref()) => {
                return Err("it was decided for another folder");
            }
            () if SystemTime::now() > ticket.expires => return Err("its ticket has expired"),
            () => {}
        }
        // Inside another sandbox the state can be read-only. The hook still refuses an agent that names a ticket.
        if fs::remove_file(file).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Err("its ticket was used already");
        }
        spool::sweep(&folder).ok();
        let (bytes, shell_state) = rest.split_at_checked(ticket.lengths.0).ok_or(forged)?;
        let output = ticket
            .rehearsal
            .as_ref()
            .map(|result| result.output(bytes.to_vec(), shell_state.to_vec()))
            .unwrap_or_default();
        Ok((engine, ticket, output))
    }
}
