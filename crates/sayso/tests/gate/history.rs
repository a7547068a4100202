//! Repositories as they really are.

use crate::project::{SMALL, WORKFLOW, condition, token};
use crate::world::World;

#[test]
fn binary_files_and_odd_names() {
    let world = World::clean();
    world.propose_by(r#"head -c 4000 /dev/zero > logo.png; for name in 'a b' '-x' "$(printf 'new\nline')" "$(printf '\033[2J\377')"; do echo text > "./$name"; done"#);
    assert_eq!(condition(&world.finds(&[], &[]), "TOO_LARGE")["value"], 4);
    let ran = world.gate("check", &["--incident", "INC-1"]);
    ran.says(3, "5 files (1 binary)");
    assert!(!(ran.stdout + &world.sayso(&["questions"]).stdout).contains('\u{1b}'));
}

#[test]
fn a_rename_has_no_lines_and_both_names() {
    let world = World::clean();
    world.land(&[("src/long.py", &"pass\n".repeat(900)), WORKFLOW[0]]);
    world.propose_by("git mv src/long.py src/longer.py");
    assert_eq!(condition(&world.finds(&[], &[]), "TOO_LARGE")["value"], 0);
    world.propose_by("git mv .github/workflows/ci.yml ci.txt");
    world.finds(&[], &["PROTECTED_PATH"]);
}

#[test]
fn what_the_base_gained_is_not_the_changes() {
    let world = World::clean();
    world.propose(&SMALL);
    world.land(&WORKFLOW);
    world.finds(&[], &[]);
    world.sh("git checkout -q change; git merge -q --no-edit main; git checkout -q main");
    assert_eq!(condition(&world.finds(&[], &[]), "TOO_LARGE")["value"], 2);
}

#[test]
fn the_commits_subjects_are_the_intent() {
    let world = World::clean();
    world.propose_by("git commit -q --allow-empty -m 'commit the lock file'");
    world.gate("check", &[]).says(0, "commit the lock file; Change");
}

#[test]
fn attributes_and_replacements_hide_nothing() {
    let world = World::clean();
    world.land(&[(".gitattributes", "*.py -diff\n")]);
    world.propose(&SMALL);
    let harmless = world.commit_of("change");
    world.propose(&[("src/app.py", &format!("KEY = '{}'\n", token()))]);
    world.sh(&format!("git replace change {harmless}"));
    world.finds(&[], &["SECRET_IN_DIFF"]);
}

#[test]
fn a_range_that_cannot_be_read_says_why() {
    let world = World::clean();
    world.propose(&SMALL);
    world.gate("check", &["--range", "change"]).says(2, "BASE..HEAD");
    world.gate("check", &["--range", "main..absent"]).says(2, "there is no commit `absent`");
    world.gate("check", &["--range", "main..main"]).says(2, "there is no change");
    world.sh("git checkout -q --orphan alone; git commit -qm Alone; git checkout -q main");
    world.gate("check", &["--range", "main..alone"]).says(2, "no history in common");

    world.sh("git clone -q --depth 1 --no-single-branch \"file://$PWD\" ../shallow; rm -rf .git; mv ../shallow/.git .");
    world.gate("check", &["--range", "origin/main..origin/change"]).says(2, "git fetch --unshallow");
}
