//! The programs that a rehearsal started. The twin cannot see that a push would force or that `sudo` would work, but the catalog can.

use std::collections::HashSet;

use sayso_catalog::{Entry, Reader, Role};
use sayso_core::{Effect, Op, Request, path};

use super::{Rehearsal, Seen};
use crate::EngineError;

/// This many calls are read by their entries. After them, as many again of the programs that can do an unseen act.
const MAX_READ: usize = 500;

#[derive(Default)]
pub struct Started {
    read: usize,
    /// By entry, the subcommands that an earlier one runs as its own steps. That one was judged for them.
    steps: HashSet<(String, String)>,
}

/// The others show in the files and connections that the twin does see.
fn is_unseen_act(act: &str) -> bool {
    !act.starts_with("project.") && !matches!(act, "git.local" | "remote.run")
}

fn may_act_unseen(entry: &Entry) -> bool {
    entry.reader == Some(Reader::Git)
        || entry.deeds().any(|deed| deed.role == Role::Act && is_unseen_act(&deed.value))
}

impl Started {
    /// `by` holds the files that the starting process came from.
    fn is_step(&mut self, entry: &Entry, arguments: &[String], by: &[String]) -> bool {
        let step = |name: &String| (entry.name.clone(), name.clone());
        let own = entry
            .steps
            .iter()
            .filter(|(starter, _)| arguments.contains(starter))
            .flat_map(|(_, steps)| steps);
        self.steps.extend(own.map(step));
        by.iter().any(|starter| path::name(starter) == entry.name)
            && arguments.first().is_some_and(|first| self.steps.contains(&step(first)))
    }
}

impl Rehearsal<'_, '_> {
    pub(super) fn add_program(
        &self,
        program: &str,
        arguments: &[String],
        cwd: &str,
        by: &[String],
        started: &mut Started,
        seen: &mut Seen,
    ) -> Result<(), EngineError> {
        let name = path::name(program);
        let entry = sayso_catalog::built_in(name);
        if entry.as_ref().is_some_and(|entry| started.is_step(entry, arguments, by)) {
            return Ok(());
        }
        let typed: Vec<String> = [name.to_owned()].into_iter().chain(arguments.iter().cloned()).collect();
        let command = shlex::try_join(typed.iter().map(String::as_str)).unwrap_or_default();
        seen.effects.push(Effect {
            typed,
            other_path: Some(program.to_owned()),
            ..Effect::new(Op::Run, name)
        });

        if !entry
            .is_some_and(|entry| !entry.twin_sees_all && (started.read < MAX_READ || may_act_unseen(&entry)))
        {
            return Ok(());
        }
        started.read += 1;
        if started.read > 2 * MAX_READ {
            seen.doubts.push("it starts too many programs to read them all".to_owned());
            return Ok(());
        }
        let effects = self.engine.read(&Request::bash(command, cwd), self.machine, self.judge)?.effects;
        let is_unseen =
            |effect: &Effect| effect.op == Op::Env || (effect.op == Op::Act && is_unseen_act(&effect.target));
        seen.effects.extend(effects.into_iter().filter(is_unseen));
        Ok(())
    }
}
