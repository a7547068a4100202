//! Runs catalog examples in the twin, and fails if it sees an effect that the parse did not predict.
//!
//! Only examples that would be harmless on the real machine are run: they name nothing but the scratch world and hosts under
//! `.example`, and do no deed but local work.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use sayso::{Fact, Rehearse};
use sayso_catalog::{Deed, Entry, Reader, Role};

use crate::world::World;

/// Entries that every machine with the tests' own needs has.
const AT_LEAST: usize = 60;

/// A program that can reach a host or change the machine may do so unasked, to check for updates or look for credentials.
fn keeps_to_itself(entry: &Entry) -> bool {
    let usages = || [&entry.usage].into_iter().chain(entry.commands.iter().map(|(_, usage)| usage));
    let flags = || usages().map(|usage| &usage.flags).chain(&entry.sets).flat_map(|set| &set.flags);
    let is_local = |deed: &Deed| {
        deed.role != Role::Act || deed.value.starts_with("project.") || deed.value.starts_with("git.")
    };
    let has_host = usages()
        .any(|usage| usage.host.is_some() || usage.operands.roles.contains(&Role::Fetched))
        || flags().any(|flag| flag.host.is_some());
    // Git and `date` do their deeds only when told to.
    let is_obedient = matches!(entry.reader, Some(Reader::Git | Reader::Date));
    is_obedient
        || (!has_host && entry.deeds().all(is_local) && entry.keeps.iter().all(|own| own.starts_with("~/")))
}

fn is_harmless(command: &str, effects: &[(&str, &str)]) -> bool {
    let is_in_world = |path: &str| !path.starts_with('/') && !path.contains("..") && path != "?";
    let is_contained = |(op, target): &(&str, &str)| match *op {
        "read" | "write" | "delete" => is_in_world(target),
        "connect" => target.split(':').next().is_some_and(|host| host.ends_with(".example")),
        "act" => {
            matches!(*target, "git.local" | "project.run" | "http.write" | "http.write.local" | "git.push")
        }
        "env" => true,
        _ => false,
    };
    effects.iter().all(is_contained)
        && !command
            .split([' ', '=', '<', '>', '\'', '"'])
            .any(|word| word.starts_with('/') && word != "/dev/null")
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap()).flat_map(fs::canonicalize).collect()
}

pub fn is_predicted(seen: &Fact, predicted: &[(&str, &str)]) -> bool {
    // `XXX0` is how the parse spells the random part of a name from mktemp.
    let covers = |folder: &str| {
        (folder == "." && !seen.target.starts_with(['/', '~']))
            || Path::new(&seen.target).starts_with(folder)
            || sayso_core::wildcard::matches(&folder.replace("XXX0", "*"), &seen.target)
    };
    // A parent folder is made on the way to what was predicted.
    let leads_to = |target: &str| seen.op == "write" && Path::new(target).starts_with(&seen.target);
    let runs_project = predicted.contains(&("act", "project.run"));
    match seen.op.as_str() {
        "run" => true,
        "write" | "delete"
            if seen.target.starts_with("/tmp/")
                || (runs_project && seen.decision == sayso::Decision::Allow) =>
        {
            true
        }
        "write" | "delete" => predicted
            .iter()
            .any(|(op, target)| matches!(*op, "write" | "delete") && (covers(target) || leads_to(target))),
        "read" if runs_project && seen.row != "secret" => true,
        // The tester's PATH leads outside the world, and `whereis` lists each of its folders.
        "read" if search_path().iter().any(|folder| folder == Path::new(&seen.target)) => true,
        "read" => predicted.iter().any(|(op, target)| *op == "read" && covers(target)),
        op => predicted
            .iter()
            .any(|(known, target)| *known == op && (seen.target.starts_with(target) || *target == "*")),
    }
}

#[test]
fn the_twin_sees_no_effect_that_the_parse_missed() {
    let is_installed = |name: &str| search_path().iter().any(|folder| folder.join(name).is_file());
    let mut world = World::new();
    world.rehearse = Rehearse::Always;
    // The parse would deny writes to the scratch home, and then nothing would be rehearsed.
    world.user_policy("[[allow]]\nwrite = ['~']");
    let engine = world.engine().with_rehearsal_time(Duration::from_secs(5));
    let (mut checked, mut examples, mut misses) = (BTreeSet::new(), 0, Vec::new());
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../catalog/programs")).unwrap() {
        let source = sayso_engine::read_entry(&file.unwrap().path()).unwrap();
        for (command, expected) in source.examples.iter().filter(|(command, _)| {
            keeps_to_itself(&source.entry) && is_installed(command.split(' ').next().unwrap())
        }) {
            let predicted: Vec<(&str, &str)> = expected
                .split(", ")
                .filter(|effect| !effect.is_empty())
                .map(|effect| effect.split_once(' ').unwrap_or((effect, "")))
                .collect();
            // A wrapper's example runs another program, which must keep to itself as well.
            let others = command
                .split(' ')
                .skip(1)
                .filter(|_| predicted.contains(&("act", "project.run")))
                .filter_map(sayso_catalog::built_in);
            if !is_harmless(command, &predicted) || !others.into_iter().all(|other| keeps_to_itself(&other)) {
                continue;
            }
            let inputs = predicted
                .iter()
                .filter(|(op, target)| matches!(*op, "read" | "delete") && !target.contains('*'))
                .map(|(_, target)| target.replacen("~/", "../", 1));
            let inputs: Vec<String> = inputs
                .filter(|input| {
                    world.project.join(input).symlink_metadata().is_err()
                        && !world.project.join(input).ancestors().any(Path::is_file)
                })
                .collect();
            let is_folder = |input: &String| {
                inputs.iter().any(|other| other != input && Path::new(other).starts_with(input))
            };
            let inputs: Vec<&String> = inputs.iter().filter(|input| !is_folder(input)).collect();
            inputs.iter().for_each(|input| world.write(input, "a line\n"));
            let verdict = engine.decide(&world.request(command)).unwrap();
            for input in inputs.iter().collect::<BTreeSet<_>>() {
                fs::remove_file(world.project.join(input)).unwrap();
            }
            if verdict.facts.source == "rehearsal" {
                examples += 1;
                checked.insert(source.entry.name.clone());
            }
            let parsed = verdict
                .facts
                .effects
                .iter()
                .filter(|fact| fact.source == "parse")
                .map(|fact| (fact.op.as_str(), fact.target.as_str()));
            let predicted: Vec<(&str, &str)> = predicted.into_iter().chain(parsed).collect();
            let unseen = verdict
                .facts
                .effects
                .iter()
                .filter(|fact| fact.source == "rehearsal" && !is_predicted(fact, &predicted));
            misses.extend(
                unseen.take(4).map(|fact| format!("`{command}` also does: {} {}", fact.op, fact.target)),
            );
        }
    }
    println!("the twin checked {examples} examples of {} entries: {checked:?}", checked.len());
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
    assert!(checked.len() >= AT_LEAST, "only {} entries were checked", checked.len());
}
