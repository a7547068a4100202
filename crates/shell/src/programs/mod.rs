//! Programs other than builtins: which one a name means, and what its catalog entry says it does.

mod arguments;
mod call;
mod network;
mod output;
mod package_script;
mod resolve;
mod roles;
mod runner;
mod wrapped;

use sayso_catalog::{Entry, Reader};
use sayso_core::{Effect, Op};

pub use call::{Call, Given};

use crate::flow::Failure;
use crate::scene::Use;
use crate::shell::Shell;
use crate::state::State;

/// How many arguments a `run` row can see.
const TYPED_WORDS: usize = 64;

fn typed(name: &str, arguments: &[String]) -> Vec<String> {
    [name.to_owned()].into_iter().chain(arguments.iter().take(TYPED_WORDS).cloned()).collect()
}

impl Shell<'_> {
    /// Follows a program that the catalog knows. Like any process, it cannot change the shell but only files.
    pub fn run_entry(&mut self, entry: &Entry, location: &str, arguments: &[String]) -> Failure {
        let (before, was_in_tools) = (self.state.clone(), self.in_project_tools);
        let arguments = crate::readers::prepared(entry, arguments, self.scene.bsd);
        let call = Call::parse(entry, &arguments, &self.holes);
        let name =
            if entry.name.starts_with("python-m-") { &entry.name } else { sayso_core::path::name(location) };
        self.record(Effect {
            typed: typed(name, &arguments),
            other_path: Some(location.to_owned()),
            ..Effect::new(Op::Run, &call.words)
        });
        let (mut is_assumed_to_succeed, connects, installs) = (false, self.connects, self.installs);
        if call.only_asks_for_help() {
            self.print_unknown();
        } else {
            for unknown in &call.unknown {
                match &unknown.flag {
                    Some(flag) => self.opaque(&format!("{} {flag}", call.words), &unknown.why),
                    None => self.opaque_inline(&unknown.why),
                }
            }
            let printed_before = self.output.len();
            self.is_only_local = None;
            self.apply_roles(&call);
            match entry.reader {
                Some(reader) => self.run_reader(reader, &call),
                None if self.output.len() == printed_before => self.print_as_promised(&call),
                None => {}
            }
            is_assumed_to_succeed =
                matches!(entry.reader, Some(Reader::Mkdir | Reader::Mktemp | Reader::Move | Reader::Remove));
        }
        let used = Use {
            entry: entry.name.clone(),
            location: location.to_owned(),
            connects: self.connects > connects,
            installs: self.installs > installs,
        };
        if !self.reading.uses.contains(&used) {
            self.reading.uses.push(used);
        }
        self.in_project_tools = was_in_tools;
        let certain = std::mem::take(&mut self.state.certain);
        self.state = State { certain, ..before.clone() };
        (!is_assumed_to_succeed).then_some(before)
    }
}
