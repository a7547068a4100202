//! Reviews what a confined command is about to do: it explains what the kernel would refuse, and refuses what the rows
//! stop but no kernel rule can name.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fs;
use std::net::SocketAddr;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use sayso_core::machine::{Copies, Files};
use sayso_core::text::{count, printable};
use sayso_core::{Effect, Op, path};
use sayso_sandbox::{Access, Deed, Powers, Refused, Warden};
use sayso_undo::{About, Doomed, Fate, Store};

use super::carrier::Carrier;
use super::leave::OnlyCopies;
use super::permit::{Permit, Stop};
use super::plan::Plan;
use super::refusals::{Refusal, UNCONFINED, say};
use crate::local::Local;
use crate::own_files;

const FOR_RUNNERS: &str = ", with `where = { by = \"project.run\" }` to open it to project runners only";
const NOT_OPENED: &str = "The rows allow it, but the kernel's rules could not name it when the command started. Make it, or name it, in a command of its own.";
const MAX_SEARCHED: usize = 500;
const MAX_REMEMBERED: usize = 100_000;

type Program<'a> = &'a dyn Fn() -> String;

pub struct Watch<'a> {
    pub carrier: Carrier<'a>,
    pub plan: &'a Plan,
    pub machine: &'a Local<'a>,
    pub store: &'a Store,
    pub about: &'a About,
    /// The names of the variables that the command does not get.
    pub withheld: &'a [String],
    pub began: SystemTime,
    pub has_mounts: Cell<bool>,
    pub is_watching: Cell<bool>,
    pub readable: RefCell<HashSet<String>>,
}

/// Whether a program looks only where it is told to, so that a refusal matters to it.
fn is_file_tool(program: &str) -> bool {
    ["ls", "find", "cp", "mv", "rm", "ln", "chmod", "stat", "tar", "du", "grep", "sed", "install"]
        .contains(&path::name(program))
}

impl Watch<'_> {
    fn permit(&self) -> &Permit<'_> {
        self.carrier.permit
    }

    fn what(&self, verb: &str, file: &str) -> String {
        format!("{verb} {}", self.permit().places().show(file))
    }

    fn is_new(&self, file: &str) -> bool {
        fs::symlink_metadata(file).and_then(|found| found.created()).is_ok_and(|born| born >= self.began)
    }

    fn is_git(&self, program: Program<'_>) -> bool {
        let program = program();
        path::name(&program) == "git" && !self.permit().places().is_agents(&program)
    }

    /// A name alone does not make a secret of what the command made, installed code or the system's certificates.
    fn is_no_secret(&self, file: &str, stop: &Stop, program: Program<'_>) -> bool {
        let places = self.permit().places();
        let is_public = || {
            !places.is_agents(file)
                && !path::is_within(file, &places.home)
                && fs::metadata(file).is_ok_and(|found| found.mode() & 0o004 != 0)
                && self.plan.access(file) > Access::Hidden
        };
        let is_gits =
            || self.plan.tracked_secrets.iter().any(|tracked| tracked == file) && self.is_git(program);
        stop.is_by_name()
            && (self.is_new(file)
                || own_files::is_dependency(file, places)
                || path::is_within(file, "/proc/self")
                || is_public()
                || is_gits())
    }

    fn read(&self, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        if self.readable.borrow().contains(file) {
            return Ok(());
        }
        let (leave, is_open) = (self.permit().leave, self.plan.access(file) > Access::Hidden);
        let Some(stop) = self.permit().stop(Effect::new(Op::Read, file)) else {
            if is_open && self.readable.borrow().len() < MAX_REMEMBERED {
                self.readable.borrow_mut().insert(file.to_owned());
            }
            return if is_open {
                Ok(())
            } else {
                Err(Refusal::by_confinement(self.what("read", file), NOT_OPENED))
            };
        };
        // A place can also be open for a change in it, and otherwise only through a link of the person's.
        let is_for_writing = || {
            self.plan.is_write_only(self.permit(), file)
                || leave
                    .changed
                    .iter()
                    .any(|changed| !leave.runs_code && !self.permit().places().is_agents(changed))
        };
        let is_placed = !stop.is_guard
            && !stop.is_firm
            && (self.is_new(file)
                || leave.changed.iter().any(|changed| changed == file)
                || !is_for_writing());
        if is_open && (is_placed || self.is_no_secret(file, &stop, program)) {
            return Ok(());
        }
        let condition = if stop.is_guard && leave.runs_project { FOR_RUNNERS } else { "" };
        let mut refusal = Refusal::by_row(self.what("read", file), stop, condition);
        if leave.closed_credentials.iter().any(|credential| path::is_within(file, credential)) {
            refusal.advice =
                format!("Run the part that signs in as a command of its own. {}", refusal.advice);
            return Err(refusal);
        }
        let is_own = |name: &str| {
            let settings = sayso_catalog::built_in(name).map(|entry| own_files::settings_of(name, &entry));
            settings
                .into_iter()
                .flatten()
                .any(|own| sayso_core::policy::covers_path(&own, file, self.permit().places()))
        };
        Err(refusal.routine(
            leave.runs_code
                && (leave.own_reads.iter().any(|own| own == file) || is_own(path::name(&program()))),
        ))
    }

    fn list(&self, folder: &str, program: Program<'_>) -> Result<(), Refusal> {
        if self.plan.access(folder) > Access::Hidden {
            return Ok(());
        }
        let (places, what) = (self.permit().places(), self.what("list", folder));
        let refusal = match self.permit().stop(Effect { folder: true, ..Effect::new(Op::Read, folder) }) {
            Some(stop) => Refusal::by_row(what, stop, ""),
            None => Refusal::by_confinement(what, NOT_OPENED),
        };
        // Tools look for their settings in each folder above the project.
        let is_on_the_way = places.roots.iter().any(|root| path::is_within(root, folder)) || folder == "/dev";
        Err(refusal.routine(is_on_the_way && !is_file_tool(&program())))
    }

    /// A guard on a name speaks of the project as it was, not of fixtures, dependencies or a repository that a test makes.
    fn is_harmless_name(&self, file: &str, stop: &Stop) -> bool {
        let (places, leave) = (self.permit().places(), self.permit().leave);
        let is_new_repository =
            path::ancestors(file).filter(|at| path::name(at) == ".git").last().is_some_and(|git| {
                let is_roots = places.roots.iter().any(|root| Some(root.as_str()) == path::parent(git));
                (self.is_new(git) || fs::symlink_metadata(git).is_err()) && (!is_roots || leave.sets_git)
            });
        stop.is_by_name()
            && (places.is_temporary(file) || own_files::is_dependency(file, places) || is_new_repository)
    }

    fn change(&self, op: Op, verb: &str, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        let (permit, is_open) = (self.permit(), self.plan.access(file) == Access::Write);
        let stop = permit.stop(Effect::new(op, file));
        let is_linked_cache = |stop: &Stop| !stop.is_guard && !stop.is_firm && permit.leave.runs_code;
        let is_excepted = |stop: &Stop| {
            self.is_harmless_name(file, stop)
                || self.plan.is_gits_to_change(permit, file, stop)
                || is_linked_cache(stop)
        };
        let refusal = match stop.filter(|stop| !is_open || !is_excepted(stop)) {
            Some(stop) => Refusal::by_row(self.what(verb, file), stop, ""),
            None if is_open => return Ok(()),
            None => match permit.stop(Effect::new(Op::Read, file)).filter(|stop| stop.is_guard) {
                Some(stop) => Refusal::by_row(self.what(verb, file) + ", which is hidden", stop, ""),
                None => Refusal::by_confinement(self.what(verb, file), NOT_OPENED),
            },
        };
        let places = permit.places();
        Err(refusal.routine(
            own_files::is_own_write(file, &[program()], places)
                || own_files::leads_to_cache(file, places)
                || path::name(file).starts_with(".global-cache"),
        ))
    }

    fn remove(&self, verb: &str, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        self.change(Op::Delete, verb, file, program)?;
        let is_repository = self.plan.repositories.iter().any(|git| git == file)
            && !self.permit().leave.changed.iter().any(|changed| path::is_within(file, changed));
        if is_repository || (self.has_mounts.get() && self.plan.is_mount(file)) {
            return Err(Refusal::by_confinement(
                self.what(verb, file),
                "It holds files that the rows protect.",
            ));
        }
        Ok(())
    }

    /// A folder or a link that is put in place could bring a protected name with it.
    fn place(&self, file: &str, program: Program<'_>) -> Result<(), Refusal> {
        self.change(Op::Write, "write", file, program)?;
        self.plan
            .absent
            .iter()
            .filter(|absent| path::is_within(absent, file))
            .try_for_each(|absent| self.change(Op::Write, "write", absent, program))
    }

    fn rename(&self, from: &str, to: &str, keeps: bool, program: Program<'_>) -> Result<(), Refusal> {
        if !keeps {
            self.remove("move", from, program)?;
        }
        // Under another name, a secret would be one no more.
        let is_named = self.permit().leave.changed.iter().any(|changed| changed == from);
        if !is_named && fs::symlink_metadata(from).is_ok_and(|found| found.is_file()) {
            self.read(from, program)?;
        }
        self.place(to, program)?;
        if !self.is_new(to) && self.has_mounts.get() && self.plan.is_mount(to) {
            self.remove("replace", to, program)?;
        }
        self.keep(to, Fate::Overwritten, program)
    }

    /// Copies an only copy just before code that no rehearsal saw to its end would lose it.
    fn keep(&self, file: &str, fate: Fate, program: Program<'_>) -> Result<(), Refusal> {
        let (permit, only_copies) = (self.permit(), self.permit().leave.only_copies);
        if only_copies == OnlyCopies::Unwatched
            || !permit.places().in_workspace(file)
            || file.contains("/.git/")
            || self.is_new(file)
        {
            return Ok(());
        }
        self.machine.renew_deadline();
        let Some(loss) = self.machine.loss(file, file) else { return Ok(()) };
        let what = format!(
            "{}, which {}",
            self.what(if matches!(fate, Fate::Removed) { "remove" } else { "change" }, file),
            loss.why
        );
        let stop = permit
            .stop(Effect::new(Op::Delete, file).losing(Some(loss)))
            .filter(|_| only_copies == OnlyCopies::Guarded);
        let kept = match stop.clone().filter(|_| matches!(fate, Fate::Removed) && !self.is_git(program)) {
            Some(stop) => return Err(Refusal::by_row(what, stop, "")),
            None => self.store.keep(self.about, &[Doomed { path: file.into(), fate }]),
        };
        match (kept, stop) {
            (Err(error), Some(stop)) => {
                Err(Refusal::by_row(format!("{what} and cannot be copied ({error})"), stop, ""))
            }
            _ => Ok(()),
        }
    }

    fn run(&self, program: &str, file: &str, arguments: &[String]) -> Result<(), Refusal> {
        let name = path::name(program);
        let what = || printable(&format!("run {name} {}", arguments.join(" ")), 120).trim_end().to_owned();
        if ["sudo", "doas", "su", "pkexec"].contains(&name) && !self.permit().places().is_agents(file) {
            return Err(Refusal::by_confinement(what(), "A confined command cannot gain privilege."));
        }
        let typed = [name.to_owned()].into_iter().chain(arguments.iter().cloned()).collect();
        match self.permit().stop(Effect {
            typed,
            other_path: Some(file.to_owned()),
            ..Effect::new(Op::Run, name)
        }) {
            Some(stop) => Err(Refusal::by_row(what(), stop, "")),
            None => self.read(file, &|| file.to_owned()),
        }
    }

    fn socket(&self, name: &str) -> Result<(), Refusal> {
        if self.plan.sockets.iter().any(|socket| socket == name) {
            return Ok(());
        }
        let target = format!("unix:{name}");
        let stop = self.permit().stop(Effect::new(Op::Connect, &target));
        let unnamed = || Stop {
            row: "network".to_owned(),
            is_guard: false,
            is_firm: false,
            is_only_guards: false,
            needs: Some(format!("allow connect {target}")),
        };
        Err(Refusal::by_row(format!("connect to {target}"), stop.unwrap_or_else(unnamed), ""))
    }

    /// The withheld variables that the command, or a file of the project's that it read, names.
    fn wanted_variables(&self) -> Vec<&str> {
        let (places, read) = (self.permit().places(), self.readable.borrow());
        let is_own = |file: &&String| {
            !self.withheld.is_empty() && places.in_workspace(file) && !own_files::is_dependency(file, places)
        };
        let texts: Vec<String> = read
            .iter()
            .filter(is_own)
            .take(MAX_SEARCHED)
            .filter_map(|file| self.machine.text(file))
            .collect();
        self.withheld
            .iter()
            .map(String::as_str)
            .filter(|name| texts.iter().chain([&self.about.command]).any(|text| text.contains(name)))
            .collect()
    }

    /// Whether the rows allow a new file in a folder that the kernel keeps closed.
    fn lends(&self, deed: Deed<'_>) -> bool {
        let (file, needed) = match deed {
            Deed::Create(file) | Deed::Write(file) => (file, Access::Write),
            Deed::Read(file) => (file, Access::Read),
            _ => return false,
        };
        let is_made_here = || {
            matches!(deed, Deed::Create(_))
                || (self.is_new(file) && fs::symlink_metadata(file).is_ok_and(|found| found.is_file()))
        };
        let is_written = || {
            self.permit().judge(Effect::new(Op::Write, file), |judged| judged.ruling.is_written)
                || self.permit().leave.changed.iter().any(|changed| changed == file)
        };
        self.plan.access(file) < needed
            && is_made_here()
            && self.permit().allows(Op::Write, file)
            && is_written()
    }

    fn consider(&self, deed: Deed<'_>, program: Program<'_>) -> Result<(), Refusal> {
        match deed {
            Deed::Read(file) => self.read(file, program),
            Deed::Look(file) => {
                self.read(file, program).map_err(|refusal| refusal.routine(!is_file_tool(&program())))
            }
            Deed::List(folder) => self.list(folder, program),
            Deed::Write(file) => self
                .change(Op::Write, "write", file, program)
                .and_then(|()| self.keep(file, Fate::Overwritten, program)),
            Deed::Alter(file) | Deed::Create(file) | Deed::Make(file) => {
                self.change(Op::Write, "write", file, program)
            }
            Deed::MakeFolder(file) => self
                .change(Op::Write, "write", file, program)
                .map_err(|refusal| refusal.for_folder(&self.permit().places().show(file))),
            Deed::Remove(file) => {
                self.remove("remove", file, program).and_then(|()| self.keep(file, Fate::Removed, program))
            }
            Deed::Rename { from, to, keeps } => self.rename(from, to, keeps, program),
            Deed::Link(file) => self.place(file, program),
            Deed::Run { program, file, arguments } => self.run(program, file, arguments),
            Deed::Connect { host, port } => self.carrier.refusal(host, port).map_or(Ok(()), Err),
            Deed::Socket(name) => self.socket(name),
            Deed::Signal => {
                let stop = self.permit().stop(Effect::new(Op::Act, "process.signal"));
                stop.map_or(Ok(()), |stop| {
                    Err(Refusal::by_row("signal a process that it did not start".to_owned(), stop, ""))
                })
            }
            Deed::Beyond { what, is_routine } => {
                Err(Refusal::by_confinement(what.to_owned(), "No row allows that inside.")
                    .routine(is_routine))
            }
        }
    }
}

impl Warden for Watch<'_> {
    fn begin(&self, powers: &Powers) {
        self.has_mounts.set(powers.has_namespaces());
        self.is_watching.set(powers.watches);
        super::holding::notice(self.permit(), self.plan, powers).inspect(|line| say(line));
    }

    fn review(&self, deed: Deed<'_>, program: Program<'_>) -> Result<(), Refused> {
        if self.lends(deed) {
            return Err(Refused { is_lent: true, ..Refused::default() });
        }
        self.consider(deed, program).map_err(|refusal| {
            // A search goes on past what it may not see, and an error would change its exit code.
            let reads_as_empty = matches!(deed, Deed::Read(_))
                && self.permit().leave.has_other_readers
                && !self.permit().leave.runs_code;
            Refused {
                line: self.carrier.refusals.record(&refusal),
                reads_as_empty,
                is_missing: matches!(deed, Deed::Look(_)),
                is_lent: false,
            }
        })
    }

    fn may_listen(&self, address: SocketAddr) -> bool {
        self.permit().stop(Effect::listen(address)).is_none()
    }

    fn carrier(&self) -> &dyn sayso_sandbox::Carrier {
        &self.carrier
    }

    fn end(&self, code: i32) {
        let (places, leave) = (self.permit().places(), self.permit().leave);
        for file in self.plan.absent.iter().filter(|file| fs::symlink_metadata(file).is_ok()) {
            if self.change(Op::Write, "write", file, &String::new).is_err() {
                say(&format!(
                    "sayso: {} appeared while the command ran, though the rows keep it from making that. Tell the user.",
                    printable(&places.show(file), 300)
                ));
            }
        }
        if let Ok(kept @ 1..) = self.store.seal(&self.about.id) {
            say(&format!(
                "sayso: kept a copy of {} that it removed or changed; the user's `sayso undo {}` brings them back.",
                count(kept, "file"),
                self.about.id
            ));
        }
        if code != 0 && leave.runs_code {
            self.carrier.refusals.held_back().iter().for_each(|line| say(line));
            let wanted = self.wanted_variables();
            if let Some(first) = wanted.first() {
                let names = printable(&wanted.join(", "), 200);
                say(&format!(
                    "sayso: in case it is why this failed, it did not get the secret-looking {names}. The user can pass one with a row such as: allow env {}",
                    printable(first, 100)
                ));
            }
            if !self.is_watching.get() {
                say(&format!(
                    "sayso: if it failed on a permission or a connection, confinement refused that; `sayso decide` on the refused step gives the row. {UNCONFINED}"
                ));
            }
        }
    }
}
