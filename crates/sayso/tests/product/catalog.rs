//! The catalog's examples, and a user's own entries.

use crate::world::World;

#[test]
fn every_built_in_example_holds() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../catalog/programs");
    let files: Vec<String> =
        std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path().display().to_string()).collect();
    assert!(files.len() >= 300);
    let arguments: Vec<&str> =
        ["catalog", "check"].into_iter().chain(files.iter().map(String::as_str)).collect();
    let ran = World::new().sayso(&arguments);
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn the_manuals_entry_works_as_a_users_own() {
    let world = World::new();
    world.expect("deny   shipit lint");
    let entry =
        include_str!("../../../../docs/catalog.md").split("```").nth(1).unwrap().trim_start_matches("toml");
    world.write(world.state.join("catalog/shipit.toml"), format!("\u{feff}{}", entry.replace('\n', "\r\n")));
    assert_eq!(world.sayso(&["catalog", "check"]).code, 0);
    world.expect(
        "
        allow  shipit lint src
        ask    shipit lint -o notes.txt
        ask    shipit upload README.md
        opaque shipit frobnicate",
    );
}

#[test]
fn a_users_entry_corrects_a_built_in_one() {
    let world = World::new();
    world.expect("opaque sort --frobnicate README.md");
    let built_in = world.sayso(&["catalog", "show", "sort"]).stdout;
    world.write(
        world.state.join("catalog/sort.toml"),
        built_in.replace("[flags]", "[flags]\n\"--frobnicate\" = {}"),
    );
    world.expect("allow  sort --frobnicate README.md");
}

#[test]
fn a_broken_entry_blocks_its_program_and_names_the_line() {
    let world = World::new();
    world.write(world.state.join("catalog/ls.toml"), "describes = 'ls'\nswitchs = '-l'\n");
    let ran = world.sayso(&["decide", "ls"]);
    assert_eq!(ran.code, 2);
    assert!(["ls.toml", "line 2", "switchs"].iter().all(|word| ran.stderr.contains(word)), "{}", ran.stderr);
    assert_eq!(world.sayso(&["doctor"]).code, 1);
}
