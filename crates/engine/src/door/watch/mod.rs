//! Reviews what a confined command is about to do: it explains what the kernel would refuse, and refuses what the rows
//! stop but no kernel rule can name.

mod changes;
mod reads;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fs;
use std::net::SocketAddr;
use std::time::SystemTime;

use sayso_core::machine::Files;
use sayso_core::text::{count, printable};
use sayso_core::{Effect, Op, path};
use sayso_sandbox::{Deed, Powers, Refused, Warden};
use sayso_undo::{About, Fate, Store};

use super::carrier::Carrier;
use super::permit::{Permit, Stop};
use super::plan::Plan;
use super::refusals::{Refusal, UNCONFINED, say};
use crate::local::Local;
use crate::own_files;

const NOT_OPENED: &str = "The rows allow it, but the kernel's rules could not name it when the command started. Make it, or name it, in a command of its own.";
const MAX_SEARCHED: usize = 500;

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
            Some(stop) => Err(Refusal::by_row(what(), stop)),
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
            skill: None,
            needs: Some(format!("allow connect {target}")),
        };
        Err(Refusal::by_row(format!("connect to {target}"), stop.unwrap_or_else(unnamed)))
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
            Deed::Signal { is_probe } => {
                let stop = self.permit().stop(Effect::new(Op::Act, "process.signal"));
                stop.map_or(Ok(()), |stop| {
                    Err(Refusal::by_row("signal a process that it did not start".to_owned(), stop)
                        .routine(is_probe))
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
