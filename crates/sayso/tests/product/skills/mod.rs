//! Skills: their ceiling, their hash, when they are in force, and `sayso skill`.

mod ceiling;
mod folder;
mod loading;
mod sessions;
mod verbs;

use sayso::{Decision, Rehearse, Verdict};

use crate::world::World;

/// From the project.
const FOLDER: &str = "../.claude/skills/pdf-tools";
const WRITES_OUT: &str = "[[allow]]\nread = ['.']\nwrite = ['out/']";
const CONVERT: &str = "import os, sys, tempfile, helper
with tempfile.TemporaryDirectory() as scratch: open(scratch + '/page', 'w').close()
text = open(sys.argv[1]).read()
os.makedirs(os.path.dirname(sys.argv[2]), exist_ok=True)
open(sys.argv[2], 'w').write(text)
";

impl World {
    /// With the skill `pdf-tools` installed for Claude Code. Its scripts touch only this world.
    fn with_skill(rows: Option<&str>) -> Self {
        let mut world = Self::new();
        world.rehearse = Rehearse::IfUnsure;
        world.describe("Converts files.");
        world.in_skill("scripts/convert.py", CONVERT);
        world.in_skill("scripts/helper.py", "pass\n");
        rows.inspect(|rows| world.in_skill("policy.toml", &format!("version = 1\n{rows}\n")));
        world
    }

    fn in_skill(&self, file: &str, content: &str) {
        self.write(format!("{FOLDER}/{file}"), content);
    }

    fn describe(&self, body: &str) {
        self.in_skill(
            "SKILL.md",
            &format!("---\nname: pdf-tools\ndescription: Converts files\n---\n{body}\n"),
        );
    }

    fn skill_folder(&self) -> String {
        self.home.join(".claude/skills/pdf-tools").to_str().unwrap().to_owned()
    }

    /// `$SKILL` in `command` is the skill's folder.
    fn under_skill(&self, command: &str) -> Verdict {
        let mut request = self.request(&command.replace("$SKILL", &self.skill_folder()));
        request.skill.get_or_insert_default().folder = Some(self.skill_folder());
        self.engine().decide(&request).unwrap()
    }

    /// Checks lines of an answer and a command. `skill` is a deny that names the skill.
    #[track_caller]
    fn expect_under_skill(&self, table: &str) {
        for (answer, command) in table.lines().filter_map(|line| line.trim().split_once(' ')) {
            let verdict = self.under_skill(command.trim());
            let is_skills = verdict.decision == Decision::Deny
                && verdict.summary.contains("the skill pdf-tools never declared");
            assert_eq!(
                if is_skills { "skill" } else { verdict.decision.as_str() },
                answer,
                "{command}: {}",
                verdict.summary
            );
            assert_eq!(is_skills, !verdict.skill_delta.is_empty(), "{command}");
        }
    }
}
