//! The hash of a skill's folder, and what a changed or faulty folder gets.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use super::{FOLDER, WRITES_OUT};
use crate::world::World;

fn hash(world: &World) -> String {
    world.sayso(&["skill", "hash", FOLDER]).exits(0).stdout
}

#[test]
fn the_hash_is_the_documented_one() {
    let world = World::with_skill(None);
    world.in_skill("scripts-a b/é.md", "text");
    world.sh(&format!("cd {FOLDER}; chmod 744 scripts/helper.py; mkdir empty; git init -q"));
    let docs = include_str!("../../../../../docs/skills.md");
    let recipe = docs
        .split("```sh\n")
        .find_map(|block| block.split("```").next().filter(|code| code.contains("sha256sum")));
    let printed = world.bash(&format!("cd {FOLDER}\n{}", recipe.unwrap())).exits(0).stdout;
    assert_eq!(hash(&world), format!("sha256:{}\n", &printed[..64]));
}

#[test]
fn paths_content_and_the_executable_bit_count_and_nothing_else_does() {
    for (change, counts) in [
        ("printf x >> SKILL.md", true),
        ("touch .hidden", true),
        ("mv scripts/helper.py scripts/Helper.py", true),
        ("chmod +x scripts/helper.py", true),
        ("ln -s scripts/helper.py link", true),
        ("touch -d @1000 SKILL.md; chmod 600 SKILL.md; mkdir empty", false),
        ("cd ..; cp -r pdf-tools copy; rm -r pdf-tools; mv copy pdf-tools", false),
    ] {
        let world = World::with_skill(None);
        let before = hash(&world);
        world.sh(&format!("cd {FOLDER}; {change}"));
        assert_eq!(hash(&world) != before, counts, "{change}");
    }
}

#[test]
fn one_changed_byte_voids_its_rows_until_a_person_accepts() {
    let world = World::with_skill(Some(WRITES_OUT));
    world.expect_under_skill("allow  mkdir out");
    world.in_skill("scripts/helper.py", "pasS\n");
    world.expect_under_skill("skill  mkdir out\nallow  cat README.md");
    assert!(world.under_skill("mkdir out").hook.permission_decision_reason.contains("has changed"));
    world.call(&format!("sayso skill accept {FOLDER}")).expect("deny");
    world.sayso(&["skill", "accept", FOLDER]).exits(0);
    world.expect_under_skill("allow  mkdir out");
    world.in_skill("scripts/helper.py", "pass\n");
    world.expect_under_skill("skill  mkdir out");
}

#[test]
fn an_unchanged_folder_is_not_hashed_again_and_a_disguised_change_is_noticed() {
    let world = World::with_skill(Some(WRITES_OUT));
    // A folder is remembered only once its files are two seconds old.
    sleep(Duration::from_millis(2100));
    world.expect_under_skill("allow  mkdir out");
    let record = fs::read_dir(world.state.join("skills/seen")).unwrap().next().unwrap().unwrap().path();
    let mut seen: Value = serde_json::from_slice(&fs::read(&record).unwrap()).unwrap();
    (seen["hash"], seen["trusted"]) = ("sha256:remembered".into(), "sha256:remembered".into());
    fs::write(&record, seen.to_string()).unwrap();
    world.expect_under_skill("allow  mkdir out");

    world.sh(&format!("cd {FOLDER}; touch -r SKILL.md ~/then; printf C | dd of=SKILL.md bs=1 seek=33 conv=notrunc; touch -r ~/then SKILL.md"));
    sleep(Duration::from_millis(2100));
    world.expect_under_skill("skill  mkdir out");
}

#[test]
fn a_faulty_skill_gets_its_cause_named_and_the_narrowest_default() {
    for (damage, cause) in [
        ("rm SKILL.md", "SKILL.md: it is missing"),
        ("echo 'Just words' > SKILL.md", "no front matter"),
        ("printf -- '---\\nname: a\\ndescription: use when: x\\n---\\n' > SKILL.md", "line 3"),
        ("printf '\\377\\376' > SKILL.md", "UTF-8"),
        ("echo '[[alow]]' >> policy.toml", "policy.toml:5"),
        ("echo '{}' > policy.json", "keep one"),
        ("ln -s ~/.ssh/id_ed25519 key", "leaves the skill's folder"),
        ("ln -s ../../../.ssh scripts/up", "leaves the skill's folder"),
        ("ln -s . here; ln -s here/../x scripts/../out", "leaves the skill's folder"),
        ("mkfifo pipe", "neither a file"),
        ("truncate -s 20G huge", "at most 128 MiB"),
        ("seq 10001 | xargs touch", "at most 10,000 files"),
    ] {
        let world = World::with_skill(Some(WRITES_OUT));
        world.sh(&format!("cd {FOLDER}; {damage}"));
        let decide = |command| world.sayso(&["decide", "--skill", FOLDER, "--", command]);
        assert!(decide("mkdir out").exits(1).complains(cause).stdout.contains(cause), "{damage}");
        decide("cat README.md").exits(0);
        world.sayso(&["skill", "inspect", FOLDER]).exits(2).complains(cause);
    }
}

#[test]
fn files_as_windows_saves_them_mean_the_same() {
    let world = World::with_skill(None);
    world.in_skill("SKILL.md", "\u{feff}\r\n---\r\nname: pdf-tools\r\n--- \r\n");
    world.in_skill("Policy.TOML", &format!("\u{feff}version = 1\n{WRITES_OUT}").replace('\n', "\r\n"));
    world.expect_under_skill("allow  mkdir out\nskill  mkdir other");
}

#[test]
fn pointing_a_link_at_other_files_is_a_change() {
    let world = World::with_skill(Some(super::WRITES_OUT));
    world.sh("cd ../.claude/skills; mv pdf-tools ../one; cp -r ../one ../two; echo '# more' >> ../two/policy.toml; ln -s ../one pdf-tools");
    world.expect_under_skill("allow mkdir out");
    world.sh("cd ../.claude/skills; ln -sfn ../two pdf-tools");
    world.expect_under_skill("skill mkdir out");
    assert!(
        world
            .sayso(&["skill", "accept", super::FOLDER, "--allow", "write gen/"])
            .exits(2)
            .stderr
            .contains("has changed")
    );
}
