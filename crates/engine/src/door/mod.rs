//! The door: where Sayso starts a command itself, so that the kernel holds the rows.
//!
//! While a request is judged, the `Porter` decides whether it is confined and with what [`Leave`]. The command then
//! goes through at once, or later with a `Ticket`. Either its rehearsal's result is applied, or it runs under a
//! `Plan` of path rules, with a `Watch` that explains each refusal.

mod candidates;
mod carrier;
mod confined;
mod enter;
mod holding;
mod index;
mod leave;
mod once;
mod permit;
mod plan;
mod porter;
mod refusals;
mod repositories;
pub(crate) mod shell_state;
mod survey;
mod ticket;
mod watch;

use sayso_core::Decision;
use sayso_shell::Reading;
use sayso_undo::{Doomed, Edit};

pub use enter::{Outcome, unanswered};
pub use holding::{Held, Hold, Holder, lacks};
pub use leave::Leave;
pub use once::changed_meanwhile;
pub(crate) use permit::is_withheld;
pub(crate) use porter::Porter;
pub(crate) use repositories::is_trusted;
use ticket::Ticket;

use crate::EngineError;

/// The variable in which a rewritten call passes the functions of its shell.
pub const FUNCTIONS: &str = "SAYSO_FUNCTIONS";

/// How a request comes to the door.
pub struct Door<'a> {
    pub confines: Confines,
    /// This process will start the command, so a rehearsal can have its streams.
    pub is_here: bool,
    /// The command belongs to a shell that lives on, and must keep its folder and exports.
    pub has_shell: bool,
    /// The caller asks to go without confinement, which is a person's to allow.
    pub wants_unconfined: bool,
    /// The harness's own answer and rule for a command that a rewrite would hide from it.
    pub harness_rule: Option<HarnessRule<'a>>,
    pub stand_ins: StandIns<'a>,
    /// The harness can type into the command while it runs, with no hook.
    pub takes_typing: bool,
    /// The harness has no event for loading a skill: its agent reads the `SKILL.md`.
    pub loads_skills_by_reading: bool,
}

/// Programs that a harness's shell defines as functions.
#[derive(Clone, Copy, Default)]
pub struct StandIns<'a> {
    pub names: &'a [&'a str],
    /// The variable that names the program which they start.
    pub variable: &'a str,
}

pub type HarnessRule<'a> = &'a dyn Fn(&Deeds<'_>) -> Result<Option<(Decision, String)>, EngineError>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Confines {
    Always,
    /// Project runners, opaque parts, and searches that pass over a secret.
    IfNeeded,
    /// The harness cannot rewrite the command.
    Never,
}

/// What the parse found, in the terms of a harness's rules.
pub struct Deeds<'a> {
    pub programs: &'a [Vec<String>],
    pub reads: &'a [String],
    pub writes: &'a [String],
}

/// How a command that was not denied goes on.
pub struct Admission {
    /// `None` if it runs as it is.
    pub leave: Option<Leave>,
    /// The rehearsal's changes, if they can stand for the real run's.
    edits: Option<Vec<Edit>>,
    /// What to copy before it runs.
    doomed: Vec<Doomed>,
    /// Everything that a yes to this verdict lets through.
    stops: Vec<String>,
}

impl Door<'_> {
    /// For a command that this process starts, with no harness around it.
    pub fn here() -> Self {
        Self {
            confines: Confines::Always,
            is_here: true,
            has_shell: false,
            wants_unconfined: false,
            harness_rule: None,
            stand_ins: StandIns::default(),
            takes_typing: false,
            loads_skills_by_reading: false,
        }
    }

    pub(crate) fn keeps_shell(&self, command: &str, reading: &Reading) -> bool {
        self.has_shell && shell_state::may_change(command, reading)
    }
}
