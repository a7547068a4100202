//! A kill while a change is applied or taken back loses nothing.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::world::World;

/// The moments to kill at, by the ending of a temporary file that is then beside the real ones.
const MOMENTS: [&str; 2] = [".new", ".old"];

/// A world and a script that changes 2000 of its files. Most are empty, which spares the disk.
fn crowded() -> (World, &'static str) {
    let world = World::new();
    world.bash("mkdir many; cd many; touch {1..1000}; for n in {1..50}; do echo old $n > $n; done").exits(0);
    world.sh("git add many; git commit -qm Many");
    let command =
        world.script("cd many; for n in {1..50}; do echo new >> $n; done; rm {51..1000}; touch {1001..2000}");
    (world, command)
}

/// False if the program got past the moment first, which a busy machine can bring about.
fn kill_at(world: &World, arguments: &[&str], moment: &str) -> bool {
    let has_come = || {
        let mut files = fs::read_dir(world.project.join("many")).unwrap().flatten();
        files.any(|file| file.file_name().to_string_lossy().ends_with(moment))
    };
    let mut child = world.program(arguments).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() && !has_come() {}
    child.kill().unwrap();
    child.wait().unwrap().signal().is_some() && has_come()
}

fn until_a_kill_lands(trial: impl Fn(&str) -> bool) {
    for moment in MOMENTS {
        assert!((0..10).any(|_| trial(moment)), "no kill landed among the {moment} files");
    }
}

#[test]
fn a_killed_apply_is_all_or_nothing_once_the_next_run_has_started() {
    let (world, command) = crowded();
    let before = world.tree();
    world.bash(command).exits(0);
    let after = world.tree();
    world.sh("git clean -fq many; git checkout -q many");
    until_a_kill_lands(|moment| {
        let has_landed = kill_at(&world, &["run", "--", command], moment);
        let next = world.run("true").exits(0);
        assert!(!has_landed || next.stderr.starts_with("sayso: "), "the recovery was silent");
        if world.tree() != before {
            assert!(world.tree() == after, "half a change is left: {}", next.stderr);
            world.sayso(&["undo"]).exits(0);
            assert!(world.tree() == before, "the finished change was not taken back");
        }
        has_landed
    });
}

#[test]
fn a_killed_undo_is_completed_by_the_next_which_goes_no_further() {
    let (world, command) = crowded();
    world.write("earlier.sh", "touch earlier");
    world.run("sh earlier.sh").exits(0);
    let before = world.tree();
    until_a_kill_lands(|moment| {
        world.run(command).exits(0);
        let has_landed = kill_at(&world, &["undo"], moment);
        // An undo that escaped the kill is not repeated, since that would rightly go further.
        if has_landed || world.tree() != before {
            world.sayso(&["undo"]).exits(0);
        }
        assert!(world.tree() == before, "killed among the {moment} files");
        has_landed
    });
}
