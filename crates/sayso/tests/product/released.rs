//! What each release stored opens whole. `released/write.sh` adds a release's state; one that is there is never replaced.

use std::fs;

use crate::world::{World, finish};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/released");
/// Each command, and a part of what it must print. None rests on how old the state is.
const READINGS: [(&str, &str); 12] = [
    ("sayso log verify --json | jq \".ok and .entries == $(cat ../entries)\"", "true"),
    ("sayso undo --list", "sh job.sh"),
    ("sayso decide 'curl https://trusted.example https://learned.example'", "allow:"),
    ("sayso policy learned", "allow connect learned.example"),
    ("person answer $(cat ../question) add-row", "allow connect open.example"),
    ("sayso decide --skill ../skill ls", "allow:"),
    ("person answer $(cat ../decision) once; sayso decision list", "approved"),
    ("sayso gate check $(cat ../change) --json || true", "\"id\":\"C-1\""),
    ("sayso token list", "reviewer"),
    ("sayso process show $(cat ../run)", "amount: 1.10"),
    ("sayso process cancel $(cat ../run) --reason Old", "The run is cancelled"),
    ("sayso log verify --json", "\"ok\":true"),
];

#[test]
fn each_releases_state_opens_whole() {
    let files = fs::read_dir(FOLDER).unwrap().map(|file| file.unwrap().path());
    let releases = Vec::from_iter(files.filter(|file| file.extension().is_some_and(|ending| ending == "gz")));
    assert!(!releases.is_empty());
    for release in releases {
        let world = World::new();
        world.sh(&format!("mkdir kept; tar -C kept --touch -xzf '{}'", release.display()));
        world.write("kept/terminal.py", include_str!("../door/programs/terminal.py"));
        for (command, expected) in READINGS {
            let script = format!("person() {{ python3 ../terminal.py '' '' sayso \"$@\"; }}; {command}");
            let mut inside = world.command(&format!("{FOLDER}/home.sh"));
            let ran = finish(
                inside.arg(env!("CARGO_BIN_EXE_sayso")).arg(world.project.join("kept")).arg(script),
                b"",
            );
            assert!(
                ran.code == 0 && ran.stdout.contains(expected),
                "{release:?}: {command}: {}{}",
                ran.stdout,
                ran.stderr
            );
        }
    }
}
