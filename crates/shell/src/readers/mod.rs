//! Code for programs that a table cannot describe. Each runs after the roles of its catalog entry.

mod apply_patch;
mod archive;
mod files;
mod find;
mod finder;
mod launchers;
mod names;
mod patch;
mod remote;
mod text;

use sayso_catalog::{Entry, Reader};

pub use finder::Finder;

use crate::programs::Call;
use crate::shell::Shell;

/// Rewrites the few spellings that the flag parser does not know.
pub fn prepared(entry: &Entry, arguments: &[String], bsd: bool) -> Vec<String> {
    match entry.reader {
        Some(Reader::Tar) => archive::with_dashes(arguments),
        Some(Reader::Sed) if bsd => text::with_attached_suffix(arguments),
        _ => arguments.to_vec(),
    }
}

impl Shell<'_> {
    pub fn run_reader(&mut self, reader: Reader, call: &Call<'_>) {
        match reader {
            Reader::Basename => return self.basename(call),
            Reader::Cat => return self.cat(call),
            Reader::Date => return self.date(call),
            Reader::Dirname => return self.dirname(call),
            Reader::Env => return self.env(call),
            Reader::Find => return self.find(&call.operands),
            Reader::Git => return self.git(call),
            Reader::Mkdir => return self.mkdir(call),
            Reader::Touch => self.touch(call),
            Reader::Mktemp => return self.mktemp(call),
            Reader::Shell => return self.shell(call),
            Reader::Which => return self.locate_programs(&call.operands, call.flags.is_empty()),
            Reader::Xargs => return self.xargs(call),
            Reader::ApplyPatch => self.apply_patch_program(call),
            Reader::Awk => self.awk(call),
            Reader::Compress => self.compress(call),
            Reader::Copy => self.copy(call, false),
            Reader::Curl => self.curl(call),
            Reader::Dd => self.dd(call),
            Reader::Interpreter => self.interpreter(call),
            Reader::Jq => self.jq(call),
            Reader::Link => self.ln(call),
            Reader::Move => self.copy(call, true),
            Reader::Patch => self.patch(call),
            Reader::Perl => self.perl(call),
            Reader::Remove => {
                call.operands.iter().for_each(|path| self.delete(path, call.has("-r -R --recursive")))
            }
            Reader::Rsync => self.rsync(call),
            Reader::Sed => self.sed(call),
            Reader::Tar => self.tar(call),
        }
        self.print_unknown();
    }
}
