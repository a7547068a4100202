//! What holds each row while a command is confined.

use std::fs;
use std::os::unix::fs::MetadataExt;

use sayso_core::policy::{Conditions, Policy, Row, covers_path, fixed_paths};
use sayso_core::text::printable;
use sayso_core::{Decision, Op, Places, path, wildcard};
use sayso_sandbox::{Access, Powers, is_kernels};
use serde::Serialize;

use super::Leave;
use super::permit::Permit;
use super::plan::Plan;
use super::survey;

/// Ordered from the weakest, so that a row is held as far as its `min`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Held {
    /// The row decides verdicts, and nothing holds it while the command runs.
    No,
    /// Some of it rests on the watch, which a program that races its own calls can beat, or on nothing.
    Partly,
    Yes,
}

#[derive(Debug, Serialize)]
pub struct Hold {
    pub held: Held,
    pub by: Vec<&'static str>,
}

const VERDICT: &str = "the verdict alone";

/// Says what would hold each row for a project runner here.
pub struct Holder {
    leave: Leave,
    plan: Plan,
    pub powers: Powers,
}

impl Holder {
    pub fn new(policy: &Policy, places: &Places) -> Self {
        let leave = Leave { places: places.clone(), runs_project: true, runs_code: true, ..Leave::default() };
        let plan = Plan::new(&Permit::new(policy, &leave, &|| None));
        Self { leave, plan, powers: sayso_sandbox::powers(true) }
    }

    pub fn hold(&self, row: &Row) -> Hold {
        hold(row, &self.leave.places, &self.plan, &self.powers)
    }
}

fn hold(row: &Row, places: &Places, plan: &Plan, powers: &Powers) -> Hold {
    let parts: Vec<_> = row
        .patterns
        .iter()
        .map(|(op, pattern)| hold_pattern(row, *op, pattern, places, plan, powers))
        .collect();
    let mut by = Vec::new();
    for (_, holder) in &parts {
        by.extend((!by.contains(holder)).then_some(*holder));
    }
    let levels = || parts.iter().map(|(held, _)| *held);
    let held = levels().min().filter(|least| Some(*least) == levels().max()).unwrap_or(Held::Partly);
    Hold { held, by }
}

fn hold_pattern(
    row: &Row,
    op: Op,
    pattern: &str,
    places: &Places,
    plan: &Plan,
    powers: &Powers,
) -> (Held, &'static str) {
    let watched = |what| if powers.watches { (Held::Partly, what) } else { (Held::No, VERDICT) };
    let Conditions { undo, opaque, max_bytes, max_per_session, .. } = row.conditions;
    let is_blind = undo.is_some() || opaque == Some(true) || max_bytes.is_some() || max_per_session.is_some();
    // The row also answers for what an allow row beneath it leaves out.
    let is_fully_ruled = || {
        let is_beneath = |except: &str| {
            except.starts_with("**")
                || fixed_paths(except, places).iter().any(|file| covers_path(pattern, file, places))
        };
        let exceptions =
            plan.exceptions.iter().filter(|(own, except)| *own == op && !row.guard && is_beneath(except));
        let mut patterns = exceptions.map(|(_, except)| except.as_str()).chain([pattern]);
        patterns.all(|pattern| is_ruled(op, pattern, places, plan, powers))
    };
    match op {
        _ if !powers.files || is_blind => (Held::No, VERDICT),
        Op::Write if row.conditions.is_append_only() => {
            (Held::Partly, "mounts and the watch, except on a file that the verdict saw the command add to")
        }
        Op::Read | Op::Write if row.decision == Decision::Allow => (Held::Yes, "Landlock"),
        Op::Read if plan.has_write_only && !row.guard && matches!(pattern, "/" | "~") => {
            (Held::Partly, "Landlock, and the watch where a row allows only writing")
        }
        Op::Read | Op::Write if is_fully_ruled() => match powers.has_namespaces() {
            true => (Held::Yes, "Landlock and mounts"),
            false if op == Op::Read => (Held::Yes, "Landlock"),
            false => (Held::Partly, "Landlock, which does not cover modes and times"),
        },
        Op::Read | Op::Write if powers.has_namespaces() && powers.watches => {
            (Held::Partly, "mounts on the paths found at the start, and the watch for the rest")
        }
        Op::Read | Op::Write if powers.has_namespaces() => {
            (Held::Partly, "mounts on the paths found at the start")
        }
        Op::Read | Op::Write | Op::Delete => watched("the watch"),
        Op::Run if plan.limits_programs && row.id == "files.exec" => (Held::Yes, "Landlock"),
        Op::Run => watched("the watch"),
        Op::Connect if !powers.has_namespaces() && (!powers.ports || !powers.watches) => {
            (Held::Partly, "the proxy, which a direct connection can avoid")
        }
        Op::Connect if !powers.sockets && (pattern == "*" || pattern.starts_with("unix:")) => {
            (Held::Partly, "the proxy, and the watch for Unix sockets")
        }
        Op::Connect if pattern.starts_with("unix:") => (Held::Yes, "Landlock"),
        Op::Connect if powers.has_namespaces() => (Held::Yes, "a network namespace and the proxy"),
        Op::Connect => (Held::Yes, "Landlock and the proxy"),
        Op::Listen if powers.has_namespaces() => (Held::Yes, "a network namespace"),
        Op::Listen => watched("the watch"),
        Op::Env => (Held::Yes, "the command's environment"),
        Op::Act if pattern == "privilege" && row.decision != Decision::Allow => (Held::Yes, "no_new_privs"),
        Op::Act if pattern == "process.signal" && powers.signals => (Held::Yes, "Landlock"),
        Op::Act | Op::Tool => (Held::No, VERDICT),
    }
}

/// Whether the kernel's rules stop everything that a path pattern could ever cover.
fn is_ruled(op: Op, pattern: &str, places: &Places, plan: &Plan, powers: &Powers) -> bool {
    let needed = if op == Op::Read { Access::Read } else { Access::Write };
    let access =
        |file: &str| if powers.has_namespaces() { plan.access(file) } else { plan.access_by_landlock(file) };
    let is_wild = wildcard::is_pattern(pattern);
    let is_closed = |spelled: &String| {
        // A wildcard could come to match any name in its folder.
        let fixed = path::ancestors(spelled).find(|at| !is_wild || !wildcard::is_pattern(at)).unwrap_or("/");
        let file = crate::resolved(fixed.as_ref());
        let is_open_beneath = is_wild
            && plan.rules.iter().any(|rule| rule.access >= needed && path::is_within(&rule.path, &file));
        // A link in a writable folder can be replaced by a file.
        let is_replaceable = file != fixed
            && fs::symlink_metadata(fixed).is_ok_and(|found| found.is_symlink())
            && access(path::parent(fixed).unwrap_or("/")) == Access::Write;
        let is_unmounted = is_kernels(&file) && plan.access_by_landlock(&file) >= needed;
        access(&file) < needed && !is_open_beneath && !is_replaceable && !is_unmounted
    };
    !survey::is_by_name(pattern) && fixed_paths(pattern, places).iter().all(is_closed)
}

/// What is missing for full confinement, if anything.
pub fn lacks(powers: &Powers) -> Option<String> {
    if !powers.files {
        return Some("this system has no Landlock, so nothing is confined".to_owned());
    }
    let no_watch = (!powers.watches).then(|| "another sandbox is watching this process, or the kernel is older than 5.19, so refusals cannot be explained".to_owned());
    let no_namespaces =
        powers.no_namespaces.as_ref().map(|cause| format!("there are no namespaces here ({cause})"));
    no_namespaces.into_iter().chain(no_watch).reduce(|first, second| format!("{first}, and {second}"))
}

/// The line that a run starts with when it is held by less than usual.
pub(super) fn notice(permit: &Permit<'_>, plan: &Plan, powers: &Powers) -> Option<String> {
    // Only the machine's own root owns this folder, whatever number a namespace gives it.
    let owner = |file: &str| fs::metadata(file).ok().map(|found| found.uid());
    let is_exempt = permit.policy.limits.processes.is_some() && owner("/proc/self") == owner("/proc/sys");
    let limit = if is_exempt {
        " The limit on processes is not held, since the kernel exempts root from it."
    } else {
        ""
    };
    let Some(lack) = lacks(powers) else {
        return is_exempt.then(|| format!("sayso:{}", limit.replacen("The", "the", 1)));
    };
    let full = Powers { no_namespaces: None, watches: true, ..powers.clone() };
    let is_weaker = |row: &&Row| {
        let (now, usual) =
            (hold(row, permit.places(), plan, powers), hold(row, permit.places(), plan, &full));
        row.decision != Decision::Allow
            && (now.held < usual.held || (now.held == Held::Partly && now.by != usual.by))
    };
    let weaker: Vec<&str> = permit.policy.rows().filter(is_weaker).map(|row| row.id.as_str()).collect();
    let holds = match (powers.has_namespaces(), powers.ports) {
        (true, _) => "Landlock, mounts and the proxy still hold files and hosts",
        (false, true) => "Landlock still holds files outside the workspace and direct connections",
        (false, false) => "Landlock still holds files outside the workspace",
    };
    let rows = if weaker.is_empty() {
        String::new()
    } else {
        format!(" These rows are held only in part, or not at all: {}.", weaker.join(", "))
    };
    Some(format!(
        "sayso: {}",
        printable(
            &format!("{lack}. {holds}.{rows}{limit} `sayso policy show` says what holds each row."),
            1000
        )
    ))
}
