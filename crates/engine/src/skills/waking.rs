//! The skills that a command brings into force by running a file of theirs.

use std::collections::BTreeSet;
use std::path::Path;

use sayso_catalog::Reader;
use sayso_core::machine::Files;
use sayso_core::{Effect, Judge, Op, path};
use sayso_sandbox::{Event, Report};
use sayso_skill::MANIFEST;

use super::{PBP_POLICY, POLICY};
use crate::resolved;

const MAX_PROGRAMS: usize = 2000;
const CODE: [&str; 13] = ["py", "pyc", "js", "mjs", "cjs", "ts", "rb", "pl", "pm", "php", "sh", "awk", "mk"];

/// The folders of skills that are not yet in force. With `loads_by_reading`, to read a `SKILL.md` is to load it.
pub fn woken_by_parse(
    effects: &[Effect],
    loads_by_reading: bool,
    judge: &Judge<'_>,
    files: &dyn Files,
) -> Vec<String> {
    let is_edited = |file: &str| effects.iter().any(|effect| effect.op == Op::Write && effect.target == file);
    let used = effects.iter().filter_map(|effect| match effect.op {
        // An installed program that the catalog knows has its words typed, and is no script.
        Op::Run if effect.typed.is_empty() || effect.doubt.is_some() => effect.other_path.as_deref(),
        Op::Read
            if loads_by_reading
                && !effect.names_only
                && path::name(&effect.target) == MANIFEST
                && !is_edited(&effect.target) =>
        {
            Some(&effect.target)
        }
        _ => None,
    });
    around(used.map(str::to_owned).collect(), judge, files)
}

/// The same, for what `command` started or imported in its turn.
pub fn woken_in_twin(command: &str, report: &Report, judge: &Judge<'_>, files: &dyn Files) -> Vec<String> {
    let is_code = |file: &&String| {
        path::name(file) == "Makefile"
            || file.rsplit_once('.').is_some_and(|(_, ending)| CODE.contains(&ending))
    };
    let read = report
        .attempts
        .iter()
        .filter_map(|attempt| if let Event::Read(file) = &attempt.event { Some(file) } else { None });
    // A linter reads all the code in the workspace, and uses none of it.
    let is_meant =
        |folder: &String| !judge.places.in_workspace(folder) || command.contains(path::name(folder));
    let imported = around(read.filter(is_code).cloned().collect(), judge, files).into_iter().filter(is_meant);
    let mut used = BTreeSet::new();
    let started = report.attempts.iter().filter_map(|attempt| match &attempt.event {
        Event::Run { program, arguments, cwd } => Some((program, arguments, cwd)),
        _ => None,
    });
    for (program, arguments, cwd) in started.take(MAX_PROGRAMS) {
        let name = path::name(program).trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
        let reader = sayso_catalog::built_in(name).and_then(|entry| entry.reader);
        used.insert(resolved(program.as_ref()));
        if matches!(reader, Some(Reader::Shell | Reader::Interpreter | Reader::Perl)) {
            // A module is named from the working folder too.
            let script = arguments
                .iter()
                .find(|word| !word.starts_with('-'))
                .filter(|_| !arguments.iter().any(|word| word == "-c"));
            used.extend(script.map(|script| resolved(&Path::new(cwd).join(script))));
        }
    }
    Vec::from_iter(BTreeSet::from_iter(imported.chain(around(used, judge, files))))
}

fn around(used: BTreeSet<String>, judge: &Judge<'_>, files: &dyn Files) -> Vec<String> {
    let places = judge.places;
    let holds = |folder: &str, name: &str| files.node(&path::join(folder, name)).is_some();
    let is_installed = |folder: &str| {
        path::ancestors(folder).any(|at| {
            path::name(at).starts_with("skill")
                && path::parent(at).is_some_and(|above| path::name(above).starts_with('.'))
        })
    };
    // A skill that is being written in the workspace is part of the project, until it has a policy or is installed.
    let is_skill = |folder: &&str| {
        holds(folder, MANIFEST)
            && !places
                .roots
                .iter()
                .chain([&places.home])
                .chain(&places.temporary)
                .any(|place| path::is_within(place, folder))
            && (!places.in_workspace(folder)
                || is_installed(folder)
                || holds(folder, POLICY)
                || holds(folder, PBP_POLICY))
            && !judge.policy.skills().any(|skill| skill.folder.as_deref() == Some(folder))
    };
    let folders: BTreeSet<&str> = used.iter().flat_map(|file| path::ancestors(file).skip(1)).collect();
    folders.into_iter().filter(is_skill).map(str::to_owned).collect()
}
