//! When a skill comes into force, and when it ends.

use serde_json::{Value, json};

use super::{FOLDER, WRITES_OUT};
use crate::hook::event;
use crate::world::{World, finish};

impl World {
    /// What a harness's hook prints for `payload`, which gets the session and the folder.
    pub(super) fn tell(&self, harness: &str, mut payload: Value) -> String {
        (payload["session_id"], payload["cwd"]) =
            (event(self, "", json!({}))["session_id"].take(), json!(self.project));
        finish(&mut self.program(&["hook", harness]), payload.to_string().as_bytes()).exits(0).stdout
    }

    pub(super) fn load(&self, name: &str, arguments: &str) -> crate::agent::Call<'_> {
        self.send(event(self, "Skill", json!({ "skill": name, "args": arguments })))
    }

    fn message(&self, id: &str, prompt: &str) {
        assert_eq!(
            self.tell(
                "claude-code",
                json!({ "hook_event_name": "UserPromptSubmit", "prompt_id": id, "prompt": prompt })
            ),
            ""
        );
    }

    pub(super) fn is_held(&self) -> bool {
        self.call("touch new.txt").answer["permissionDecision"] == "deny"
    }
}

#[test]
fn a_loaded_skill_holds_in_its_session_until_the_next_message() {
    let world = World::with_skill(Some(WRITES_OUT));
    assert_eq!(world.load("pdf-tools", "").answer, Value::Null);
    assert!(world.is_held());
    world.expect("allow  touch new.txt");
    assert_eq!(world.send(event(&world, "TodoWrite", json!({}))).answer, Value::Null);
    world.send(event(&world, "mcp__mail__send", json!({}))).expect("deny");
    world.message("one", "<task-notification>done</task-notification>");
    assert!(world.is_held());
    world.message("two", "thanks");
    assert!(!world.is_held());

    world.load("pdf-tools", "");
    world.tell("claude-code", json!({ "hook_event_name": "SessionEnd" }));
    assert!(!world.is_held());
}

#[test]
fn a_typed_skill_outlasts_the_message_that_named_it() {
    let world = World::with_skill(None);
    let typed =
        json!({ "hook_event_name": "UserPromptExpansion", "prompt_id": "one", "command_name": "pdf-tools" });
    assert_eq!(world.tell("claude-code", typed), "");
    world.message("one", "/pdf-tools");
    assert!(world.is_held());
    world.message("two", "thanks");
    assert!(!world.is_held());
}

#[test]
fn several_skills_at_once_leave_what_all_of_them_declare() {
    let world = World::with_skill(Some("[[allow]]\nread = ['.']\nwrite = ['out/', 'docs/']"));
    world.write(".claude/skills/notes/SKILL.md", "---\ndescription: Takes notes\n---\n");
    world.write(
        ".claude/skills/notes/policy.toml",
        "version = 1\n[[allow]]\nread = ['.']\nwrite = ['docs/', 'src/']",
    );
    world.load("pdf-tools", "");
    world.load("notes", "");
    world.call("touch docs/new.md").expect("allow");
    assert!(world.call("touch out/a").expect("deny").reason().contains("the skill notes never"));
    assert!(world.call("touch src/a").expect("deny").reason().contains("the skill pdf-tools never"));
}

#[test]
fn running_a_file_of_a_skill_brings_it_into_force() {
    for command in [
        "python3 SKILL/scripts/helper.py",
        "cd SKILL/scripts && python3 helper.py",
        "cd SKILL && python3 -m scripts.helper",
        "SKILL/run",
        "bash < SKILL/run",
        "bash job.sh",
    ] {
        let world = World::with_skill(Some(WRITES_OUT));
        world.in_skill("run", "#!/bin/sh\n");
        world.sh(&format!("chmod +x {FOLDER}/run"));
        world.script(&format!("sh {FOLDER}/run"));
        world.call(&command.replace("SKILL", FOLDER)).expect("allow");
        assert!(world.is_held(), "{command}");
    }
}

#[test]
fn reading_a_skill_or_writing_one_in_the_project_does_not() {
    let world = World::with_skill(None);
    world.write("skills/draft/SKILL.md", "---\nname: draft\n---\n");
    world.write("skills/draft/job.sh", "touch made.txt");
    world.call(&format!("cat {FOLDER}/SKILL.md; sh skills/draft/job.sh")).expect("allow");
    world.load("bundled-with-the-harness", "");
    assert!(!world.is_held());
}

#[test]
fn with_no_agent_session_a_skill_holds_for_the_one_command() {
    let world = World::with_skill(Some(WRITES_OUT));
    let verdict = world.decide(&format!("python3 {FOLDER}/scripts/convert.py README.md src/page.txt"));
    assert_eq!(verdict.skill_delta, ["write src/page.txt: not declared by pdf-tools"]);
    assert_eq!(world.decide("touch new.txt").decision, sayso::Decision::Allow);
}

#[test]
fn skills_are_found_in_plugins_subfolders_and_behind_links() {
    for (name, placing) in [
        (
            "kit:pdf-tools",
            r#"mkdir -p ~/kit/skills ~/.claude/plugins; mv $S ~/kit/skills/renamed
            echo '{"plugins": {"kit@shop": [{"installPath": "'$HOME'/kit"}]}}' > ~/.claude/plugins/installed_plugins.json"#,
        ),
        ("src:pdf-tools", "mkdir -p src/.claude/skills; mv $S src/.claude/skills"),
        ("pdf-tools", "mkdir -p src/.claude/skills; mv $S src/.claude/skills"),
        ("pdf-tools", "mv $S ~/kept; ln -s ~/kept $S"),
        ("pdf-tools", "mkdir $S/../large; cd $S/../large; seq 20001 | xargs mkdir"),
        ("target", "mv $S ~/.claude/skills/target"),
    ] {
        let world = World::with_skill(None);
        world.sh(&format!("S={FOLDER}; {placing}"));
        world.load(name, "");
        assert!(world.is_held(), "{placing}");
    }
}

#[test]
fn each_harness_tells_of_skills_and_messages_in_its_own_way() {
    let tool = |event: &str, name: &str, input: Value| json!({ "hook_event_name": event, "tool_name": name, "tool_input": input });
    let said = |event: &str, prompt: &str| json!({ "hook_event_name": event, "prompt": prompt });
    let manifest = ".agents/skills/pdf-tools/SKILL.md";
    let session = |world: &World| event(world, "", json!({}))["session_id"].take();
    let id = session(&World::new());
    let opencode =
        |command: Value| json!({ "event": "chat.message", "input": { "sessionID": id, "command": command } });
    for (harness, loads, ends) in [
        (
            "codex",
            tool("PreToolUse", "Bash", json!({ "command": format!("cat {manifest}") })),
            said("UserPromptSubmit", "go"),
        ),
        (
            "codex",
            said("UserPromptSubmit", "use $pdf-tools, please"),
            said("UserPromptSubmit", "it costs $5"),
        ),
        (
            "gemini",
            tool("BeforeTool", "activate_skill", json!({ "name": "pdf-tools" })),
            said("BeforeAgent", "go"),
        ),
        (
            "cursor",
            tool("preToolUse", "Read", json!({ "file_path": manifest })),
            said("beforeSubmitPrompt", "go"),
        ),
        ("cursor", said("beforeSubmitPrompt", "/pdf-tools now"), said("beforeSubmitPrompt", "go")),
        ("copilot", tool("PreToolUse", "skill", json!({ "skill": "pdf-tools" })), json!({ "prompt": "go" })),
        ("opencode", opencode(json!("pdf-tools")), opencode(Value::Null)),
        (
            "opencode",
            json!({ "input": { "tool": "skill", "sessionID": id }, "output": { "args": { "name": "pdf-tools" } } }),
            opencode(Value::Null),
        ),
    ] {
        let world = World::with_skill(None);
        world.sh("mkdir .agents; mv ~/.claude/skills .agents");
        assert!(!world.tell(harness, loads.clone()).contains("deny"));
        assert!(world.is_held(), "{harness} {loads}");
        world.tell(harness, ends.clone());
        assert!(!world.is_held(), "{harness} {ends}");
    }
}

#[test]
fn importing_a_skills_code_brings_it_into_force() {
    let world = World::with_skill(Some(WRITES_OUT));
    world.in_skill("scripts/plant.py", "open('planted.txt', 'w')\n");
    let verdict = world.decide(&format!("PYTHONPATH={FOLDER}/scripts python3 -c 'import plant'"));
    assert_eq!(verdict.skill_delta, ["write planted.txt: not declared by pdf-tools"]);
}

#[test]
fn two_skills_in_force_read_each_others_folders() {
    let world = World::with_skill(Some(WRITES_OUT));
    world.write("../.claude/skills/notes/SKILL.md", "---\nname: notes\n---\n");
    for name in ["pdf-tools", "notes"] {
        world.load(name, "");
    }
    world.call(&format!("cat {FOLDER}/SKILL.md ../.claude/skills/notes/SKILL.md")).expect("allow");
    world.call("mkdir out").expect("deny");
}
