//! The commands that Claude Code runs while it loads a skill.

use serde_json::{Value, json};

use super::WRITES_OUT;
use crate::world::World;

fn loading(body: &str, arguments: &str) -> String {
    let world = World::with_skill(Some(&format!("{WRITES_OUT}\nconnect = ['api.example']")));
    world.describe(body);
    let decision = world.load("pdf-tools", arguments).answer["permissionDecision"]
        .as_str()
        .unwrap_or("silent")
        .to_owned();
    assert_eq!(world.is_held(), decision != "deny", "{body}");
    decision
}

#[test]
fn inline_commands_are_judged_under_the_skills_rows() {
    for (body, arguments, decision) in [
        ("Status: !`git status` and !`cat ${CLAUDE_SKILL_DIR}/SKILL.md`", "", "silent"),
        ("Only an example: `touch new.txt`, and KEY=!`touch new.txt`", "", "silent"),
        ("!`curl https://api.example`", "", "ask"),
        ("- first\n\n    !`touch new.txt`", "", "deny"),
        ("```!\ngit status\ntouch new.txt\n```", "", "deny"),
        ("!`python3 ${CLAUDE_SKILL_DIR}/scripts/convert.py README.md src/page.txt`", "", "deny"),
        ("!`cat <<END` !`touch new.txt` !`END`", "", "deny"),
        ("!`cd ~` !`cat other/data.txt`", "", "deny"),
        ("!`cat $ARGUMENTS`", "README.md", "silent"),
        ("!`cat $ARGUMENTS`", "README.md; touch new.txt", "deny"),
        ("!`cat $1 $ARGUMENTS[0]`", "README.md .env", "deny"),
    ] {
        assert_eq!(loading(body, arguments), decision, "{body}");
    }
}

#[test]
fn the_hooks_and_named_arguments_of_its_front_matter_count_too() {
    for (fields, cause) in [
        (
            "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: touch new.txt",
            "write new.txt",
        ),
        ("hooks: {Stop: [{hooks: [{type: http, url: 'https://x.example'}]}]}", "connect x.example"),
        ("hooks: [unclosed", "not valid YAML"),
        ("arguments: [file]", "read .env"),
        ("shell: powershell", "other than bash"),
    ] {
        let world = World::with_skill(Some(WRITES_OUT));
        world.in_skill(
            "SKILL.md",
            &format!("---\nname: pdf-tools\n{fields}\n---\n!`file=README.md; cat $file`"),
        );
        let call = world.load("pdf-tools", ".env").expect("deny");
        assert!(call.reason().contains(cause), "{}", call.reason());
    }
}

#[test]
fn a_typed_command_is_blocked_until_its_question_is_answered() {
    let world = World::new();
    world.write(".claude/commands/team/status.md", "Now: !`curl https://api.example`");
    let typed = || {
        world.tell(
            "claude-code",
            json!({ "hook_event_name": "UserPromptExpansion", "command_name": "team:status" }),
        )
    };
    let answer: Value = serde_json::from_str(&typed()).unwrap();
    let id = world.questions()[0]["id"].as_str().unwrap().to_owned();
    assert!(answer["decision"] == "block" && answer["reason"].as_str().unwrap().contains(&id), "{answer}");
    world.answer(&id, "once");
    assert_eq!(typed(), "");
    assert!(!world.is_held());
}
