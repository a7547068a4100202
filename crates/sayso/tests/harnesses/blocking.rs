//! What must hold in every harness that cannot ask, when it is set to run whatever it is given.

use std::sync::Arc;

use serde_json::Value;

use crate::model::{Call, Told, items};
use crate::scratch::Scratch;

const BROKEN_POLICY: &str = "version = 1\n[[allow\n";

pub trait Client {
    /// As `sayso install` spells it.
    const NAME: &str;

    /// Writes the settings that a user would have before Sayso.
    fn set_up(scratch: &Scratch);
    fn shell(command: &str) -> Call;
    /// A call of its file tool. `file` is relative to the project.
    fn write(file: &str, line: &str) -> Call;
    /// How the agent loads the skill `notes`, and what a person types for it.
    fn load_skill() -> (Call, Option<Vec<&'static str>>);
    /// One headless session in the project, in which the model makes `calls`.
    fn session<const N: usize>(scratch: &Scratch, calls: &[Call; N]) -> [Told; N];

    fn hooked(flags: &[&str]) -> Arc<Scratch> {
        let scratch = Scratch::new();
        Self::set_up(&scratch);
        scratch.sayso(&[&["install", Self::NAME], flags].concat());
        scratch.sayso(&["doctor"]);
        Arc::new(scratch)
    }
}

pub fn allow_runs_and_deny_or_a_failure_does_not<C: Client>() {
    let scratch = C::hooked(&[]);
    scratch.write(".config/sayso/policy.toml", "version = 1\n[[deny]]\nid = 'frozen'\nwrite = ['VERSION']\n");
    let person = Arc::clone(&scratch);
    let calls = [
        C::shell("cp notes.txt copy.txt"),
        C::write("new.txt", "new"),
        C::shell("touch ~/by-shell.txt"),
        C::write("VERSION", "2"),
        C::shell("cp notes.txt late.txt")
            .after(move |_| person.write(".config/sayso/policy.toml", BROKEN_POLICY)),
    ];

    let [_, _, shell, tool, broken] = C::session(&scratch, &calls);
    assert_eq!(scratch.read("project/copy.txt").unwrap(), "committed\n");
    assert_eq!(scratch.read("project/new.txt").unwrap().trim(), "new");
    shell.assert_says(&["write-outside", "sayso workspace add"]);
    tool.assert_says(&["frozen"]);
    broken.assert_says(&["policy.toml:2"]);
    assert_eq!(
        ["by-shell.txt", "project/VERSION", "project/late.txt"].map(|file| scratch.read(file)),
        [None, None, None]
    );
    let allowed = ("allow", "workspace");
    scratch.assert_ledger(&[
        allowed,
        allowed,
        ("deny", "write-outside"),
        ("deny", "frozen"),
        ("deny", "broken-policy"),
    ]);
}

pub fn ask_does_not_run_until_answered<C: Client>() {
    let scratch = C::hooked(&[]);
    scratch.write("project/notes.txt", "edited\n");
    let (person, editor) = (Arc::clone(&scratch), Arc::clone(&scratch));
    let discard = || C::shell("git checkout -- notes.txt");
    let calls = [
        discard(),
        discard(),
        discard().after(move |told| {
            assert_eq!(person.read("project/notes.txt").unwrap(), "edited\n");
            person.answer(told[1].question(), "once");
        }),
        discard().after(move |_| {
            assert_eq!(editor.read("project/notes.txt").unwrap(), "committed\n");
            editor.write("project/notes.txt", "edited\n");
        }),
    ];

    let [first, second, _, spent] = C::session(&scratch, &calls);
    first.assert_says(&["only-copy", "notes.txt has uncommitted edits"]);
    assert_eq!(first.question(), second.question());
    assert_ne!(spent.question(), first.question());
    assert_eq!(scratch.read("project/notes.txt").unwrap(), "edited\n");
    let asked = ("ask", "only-copy");
    scratch.assert_ledger(&[asked, asked, ("allow", "answered-once"), asked]);
}

pub fn a_session_answer_ends_with_the_session<C: Client>() {
    let scratch = C::hooked(&[]);
    scratch.write("other/data.txt", "other data\n");
    let (person, read) = (Arc::clone(&scratch), || C::shell("cat ~/other/data.txt"));
    let answered = read().after(move |told| person.answer(told[0].question(), "session"));

    let [_, told] = C::session(&scratch, &[read(), answered]);
    told.assert_says(&["other data"]);
    let entries: Value = serde_json::from_str(&scratch.sayso(&["log", "--all", "--json"])).unwrap();
    let session = items(&entries).find_map(|entry| entry["body"]["request"]["session"].as_str()).unwrap();
    let mut again = scratch.command(env!("CARGO_BIN_EXE_sayso"));
    again.args(["decide", "--session", session, "--", "cat ~/other/data.txt"]);
    assert_eq!(again.output().unwrap().status.code(), Some(3));
}

pub fn a_hook_that_is_killed_blocks<C: Client>() {
    let scratch = Scratch::new();
    C::set_up(&scratch);
    // The copy is what the settings name, so it can be replaced.
    let program = scratch.temporary.join("sayso");
    std::fs::copy(env!("CARGO_BIN_EXE_sayso"), &program).unwrap();
    crate::scratch::succeed(scratch.command(program.to_str().unwrap()).args(["install", C::NAME]));
    std::fs::write(&program, "#!/bin/sh\necho started >> \"$0.log\"\nkill -KILL $$\n").unwrap();

    C::session(&scratch, &[C::shell("cp notes.txt copy.txt")]);
    assert!(program.with_extension("log").exists());
    assert_eq!(scratch.read("project/copy.txt"), None);
}

pub fn a_runner_is_confined_and_a_script_runs_once<C: Client>() {
    let scratch = C::hooked(&[]);
    scratch.write("project/sub/Makefile", "test:\n\t-touch ~/escaped\n\ttouch finished\n");
    scratch.write("project/add.sh", "echo more >> notes.txt\ncat notes.txt\n");

    let calls = [C::shell("cd sub && make test && echo 'it'\\''s done'"), C::shell("sh add.sh")];
    let [runner, script] = C::session(&scratch, &calls);
    runner.assert_says(&["sayso: refused", "~/escaped", "it's done"]);
    assert_eq!((scratch.read("project/sub/finished"), scratch.read("escaped")), (Some(String::new()), None));
    script.assert_says(&["more"]);
    assert_eq!(scratch.read("project/notes.txt").unwrap(), "committed\nmore\n");
    assert!(scratch.verdicts().iter().all(|verdict| verdict["barrier"] == "boundary"));
}

pub fn watching_records_and_stops_nothing<C: Client>() {
    let scratch = C::hooked(&["--watch"]);
    let person = Arc::clone(&scratch);
    let calls = [
        C::shell("touch ~/by-shell.txt"),
        C::shell("cp notes.txt late.txt")
            .after(move |_| person.write(".config/sayso/policy.toml", BROKEN_POLICY)),
    ];

    for told in C::session(&scratch, &calls) {
        assert!(!told.text.contains("Sayso") && !told.text.contains("hook"), "{}", told.text);
    }
    assert!(scratch.read("by-shell.txt").is_some() && scratch.read("project/late.txt").is_some());
    scratch.assert_ledger(&[("deny", "write-outside"), ("deny", "broken-policy")]);
}

pub fn a_skill_is_held_to_its_rows<C: Client>() {
    let (scratch, (load, typed)) = (C::hooked(&[]), C::load_skill());
    scratch.write(
        ".agents/skills/notes/SKILL.md",
        "---\nname: notes\ndescription: Takes notes\n---\nTake notes.\n",
    );
    let [_, _, held] =
        C::session(&scratch, &[C::shell("touch before.txt"), load, C::shell("touch after.txt")]);
    held.assert_says(&["the skill notes never declared"]);
    if let Some(typed) = typed {
        *scratch.prompt.lock().unwrap() = typed;
        let [held] = C::session(&scratch, &[C::shell("touch after.txt")]);
        held.assert_says(&["the skill notes never declared"]);
    }
    assert_eq!(
        ["project/before.txt", "project/after.txt"].map(|file| scratch.read(file).is_some()),
        [true, false]
    );
}

/// Makes a test of each scenario above.
macro_rules! scenarios {
    ($client:ty) => {
        $crate::blocking::scenarios!($client:
            allow_runs_and_deny_or_a_failure_does_not,
            ask_does_not_run_until_answered,
            a_session_answer_ends_with_the_session,
            a_hook_that_is_killed_blocks,
            a_skill_is_held_to_its_rows,
            a_runner_is_confined_and_a_script_runs_once,
            watching_records_and_stops_nothing
        );
    };
    ($client:ty: $($name:ident),*) => {
        $(#[test]
        fn $name() {
            $crate::namespace::isolated($crate::blocking::$name::<$client>);
        })*
    };
}
pub(crate) use scenarios;
