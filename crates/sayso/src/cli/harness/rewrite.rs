//! The shell text that takes a hook's command through the door.

use std::path::Path;

use anyhow::{Context, Result};
use sayso_core::path;
use sayso_core::text::single_quoted;
use sayso_engine::door::{FUNCTIONS, Leave};

/// An agent's own call of `sayso run`, which the hook treats as the command inside it.
pub struct DoorCall {
    pub command: String,
    pub is_unconfined: bool,
}

/// Any other use of the verb stays a person's.
pub fn door_call(text: &str) -> Option<DoorCall> {
    let words = text
        .get(..text.floor_char_boundary(4096))
        .filter(|start| start.contains("sayso run "))
        .and_then(|_| shlex::split(text))?;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words.as_slice() {
        [program, "run", flags @ .., command]
            if path::name(program) == "sayso" && !command.starts_with('-') =>
        {
            let is_known = flags.iter().all(|flag| matches!(*flag, "--" | "--unconfined"));
            is_known.then(|| DoorCall {
                command: (*command).to_owned(),
                is_unconfined: flags.contains(&"--unconfined"),
            })
        }
        _ => None,
    }
}

pub fn through_door(ticket: &Path, command: &str, leave: &Leave) -> Result<String> {
    let program = std::env::current_exe().context("cannot tell where sayso is")?;
    let word = |file: &Path| {
        Ok::<_, anyhow::Error>(
            shlex::try_quote(file.to_str().context("a path of Sayso's is not UTF-8")?)?.into_owned(),
        )
    };
    let functions = match leave.functions() {
        [] => String::new(),
        names => format!("{FUNCTIONS}=$(typeset -f {}; :) ", names.join(" ")),
    };
    let call = format!(
        "{functions}{} run --ticket {} -- {}",
        word(&program)?,
        word(ticket)?,
        single_quoted(command)
    );
    // The command's output goes round the substitution, which takes only what Sayso writes to descriptor 3.
    Ok(if leave.keeps_shell() {
        format!("{{ eval \"$({call} 3>&1 >&4 4>&-; echo \"(exit $?)\")\"; }} 4>&1")
    } else {
        call
    })
}
