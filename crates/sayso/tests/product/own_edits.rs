//! Rewriting a tracked file that only the agent has edited.

use serde_json::json;

use crate::hook::event;
use crate::world::World;

const FILE: &str = "src/util.py";

/// The hook's answer. The harness's part is played if that is `allow`, or always if the person `agrees`.
fn write(world: &World, file: &str, content: &str, agrees: bool) -> String {
    let call = world.send(event(
        world,
        "Write",
        json!({ "file_path": world.project.join(file), "content": content }),
    ));
    let answer = call.answer["permissionDecision"].as_str().unwrap().to_owned();
    if answer == "allow" || agrees {
        world.write(file, content);
        call.report_end();
    }
    answer
}

fn edit(world: &World, file: &str, old: &str, new: &str) {
    let input = json!({ "file_path": world.project.join(file), "old_string": old, "new_string": new });
    world.send(event(world, "Edit", input)).expect("allow");
    world.write(file, world.read(file).unwrap().replace(old, new));
}

#[test]
fn the_agent_rewrites_its_own_edits_unasked() {
    let world = World::new();
    edit(&world, FILE, "double", "twice");
    assert_eq!(write(&world, FILE, "def thrice(n): ...\n", false), "allow");
    assert_eq!(write(&world, FILE, "def halve(n): ...\n", false), "allow");
    for command in [
        "echo pass > src/util.py && git commit -qm Pass src/util.py",
        "python3 -c \"open('src/util.py', 'w').write('pass')\"",
    ] {
        world.call(command).expect("allow");
    }
}

#[test]
fn a_persons_edit_before_between_or_after_still_asks() {
    let world = World::new();
    edit(&world, "src/wip.py", "draft", "sketch");
    assert_eq!(write(&world, "src/wip.py", "pass\n", false), "ask");

    edit(&world, FILE, "double", "twice");
    world.sh("echo '# mine' >> src/util.py");
    assert_eq!(write(&world, FILE, "pass\n", false), "ask");
    edit(&world, FILE, "twice", "thrice");
    assert_eq!(write(&world, FILE, "# mine\n", true), "ask");
    assert_eq!(write(&world, FILE, "pass\n", false), "ask");
}

#[test]
fn another_session_a_removal_and_a_discard_still_ask() {
    let world = World::new();
    edit(&world, FILE, "double", "twice");
    world.expect("ask    echo pass > src/util.py");
    for command in [
        "rm src/util.py",
        "git checkout -- src/util.py",
        "mv src/wip.py src/util.py; echo x > src/util.py",
        "python3 -c \"import os; os.system('git show HEAD:src/util.py > src/util.py')\"",
    ] {
        world.call(command).expect("ask");
    }
}
