//! Runs a command under the kernel's rules.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use sayso_core::machine::Git;
use sayso_core::policy::{Policy, fixed_paths};
use sayso_core::{Decision, Op, Request, path, wildcard};
use sayso_sandbox::Confinement;
use sayso_undo::About;

use super::carrier::Carrier;
use super::enter::failed;
use super::permit::Permit;
use super::plan::Plan;
use super::refusals::Refusals;
use super::watch::Watch;
use super::{FUNCTIONS, Leave, Outcome, shell_state};
use crate::local::Local;
use crate::record::command_of;
use crate::{Engine, EngineError, variables};

/// File times come from a clock that can lag by one tick.
const CLOCK_SLACK: Duration = Duration::from_millis(4);

impl Engine {
    pub(super) fn run_confined(
        &self,
        request: &Request,
        policy: &Policy,
        leave: &Leave,
        about: &About,
    ) -> Result<Outcome, EngineError> {
        let policy = &*with_uncounted_rows_spent(policy, leave);
        let machine =
            Local::new(&self.folders.home, &leave.places, &policy.lists, None, false, self.deadline);
        let mut permit =
            Permit::new(policy, leave, &|| machine.branch(&crate::resolved(request.cwd.as_ref())));
        let functions =
            env::var(FUNCTIONS).ok().filter(|functions| !functions.is_empty() && !leave.functions.is_empty());
        // The agent's shell names this file, so it can open nothing but a program.
        let is_program = |file: &String| {
            fs::metadata(file).is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
                && starts_as_program(file)
        };
        permit.own_reads.extend(
            functions
                .as_ref()
                .and_then(|_| env::var(&leave.functions_program).ok())
                .filter(is_program)
                .map(|file| crate::resolved(file.as_ref())),
        );
        let lent = make_folders(&permit);
        let plan = Plan::new(&permit);
        let (withheld, mut environment): (Vec<_>, Vec<(OsString, OsString)>) = env::vars_os()
            .filter(|(name, _)| !variables::names_proxy(&name.to_string_lossy()))
            .partition(|(name, value)| {
                name != FUNCTIONS && permit.withholds(&name.to_string_lossy(), &value.to_string_lossy())
            });
        let added = leave
            .runs_code
            .then_some(variables::NO_UPDATE_CHECK)
            .into_iter()
            .chain(variables::settings_under(policy));
        environment.extend(added.map(|(name, value)| (name.into(), value.into())));
        let prelude =
            functions.map(|_| format!("eval \"${FUNCTIONS}\"; unset {FUNCTIONS}; ")).unwrap_or_default();
        let script = prelude
            + &shell_state::script(command_of(request).unwrap_or_default(), request, leave.keeps_shell);
        let mut report = leave
            .keeps_shell
            .then(tempfile::tempfile)
            .transpose()
            .map_err(failed("make a temporary file"))?;
        let confinement = Confinement {
            command: &shell_state::command_line(&script, request).map_err(failed("start a shell"))?,
            cwd: &request.cwd,
            environment: &environment,
            paths: &plan.rules,
            links: &plan.links,
            reports_looks: plan.covers_folders(&leave.places),
            limits_programs: plan.limits_programs,
            sockets: &plan.sockets,
            ports: &plan.ports,
            may_signal_others: permit.allows(Op::Act, "process.signal"),
            memory_bytes: policy.limits.memory_mb.map(|megabytes| megabytes.get().saturating_mul(1 << 20)),
            processes: policy.limits.processes.map(Into::into),
            shell_state: report.as_ref(),
        };
        let watch = Watch {
            carrier: Carrier { permit: &permit, refusals: &Refusals::new(self, &about.id, &request.cwd) },
            plan: &plan,
            machine: &machine,
            store: &self.undo_store(Some(policy)),
            about,
            withheld: &withheld
                .iter()
                .map(|(name, _)| name.to_string_lossy().into_owned())
                .collect::<Vec<_>>(),
            began: SystemTime::now() - CLOCK_SLACK,
            has_mounts: false.into(),
            is_watching: false.into(),
            readable: Default::default(),
        };
        let code = sayso_sandbox::confine(&confinement, &watch);
        lent.iter().for_each(|folder| _ = fs::remove_dir(folder));
        let code = code.map_err(failed("confine the command"))?;
        let mut state = Vec::new();
        if let Some(report) = &mut report {
            report
                .rewind()
                .and_then(|()| report.take(4 << 20).read_to_end(&mut state))
                .map_err(failed("read the shell's state"))?;
        }
        let given = |name: &str| {
            environment
                .iter()
                .find(|(own, _)| own == name)
                .map(|(_, value)| value.to_string_lossy().into_owned())
        };
        Ok(Outcome::Ran { code, resume: shell_state::resume(&state, leave, &request.cwd, &given) })
    }
}

/// A program could not make its own folder inside, nor one that a row names, and fails clearly if this does. Gives those
/// that were made in the workspace, the innermost first, to be removed if they stay empty.
fn make_folders(permit: &Permit<'_>) -> Vec<String> {
    let (leave, has_skills) = (permit.leave, permit.policy.has_skills());
    let named = permit
        .named(Op::Write)
        .filter(|pattern| pattern.ends_with('/') && !wildcard::is_pattern(pattern) && leave.runs_code)
        .flat_map(|pattern| fixed_paths(pattern, &leave.places));
    let folders = named
        .filter(|folder| has_skills || !leave.places.is_agents(folder))
        .chain(leave.own_folders.iter().cloned());
    let mut lent = Vec::new();
    for folder in folders.filter(|folder| permit.allows(Op::Write, folder)) {
        let missing = path::ancestors(&folder)
            .take_while(|at| leave.places.is_agents(at) && fs::symlink_metadata(at).is_err());
        lent.extend(missing.map(str::to_owned));
        _ = fs::create_dir_all(&folder);
    }
    lent.sort_by(|a, b| b.cmp(a));
    lent
}

/// Confined code must not use a limited row that no verdict counted.
fn with_uncounted_rows_spent<'a>(policy: &'a Policy, leave: &Leave) -> Cow<'a, Policy> {
    let mut spent = Cow::Borrowed(policy);
    for row in policy.rows().filter(|row| row.decision == Decision::Allow && !leave.counted.contains(&row.id))
    {
        if let Some(most) = row.conditions.max_per_session {
            spent.to_mut().uses.insert(row.id.clone(), most);
        }
    }
    spent
}

fn starts_as_program(file: &str) -> bool {
    let mut magic = [0; 4];
    fs::File::open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF"
}
