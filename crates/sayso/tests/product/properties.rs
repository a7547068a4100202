//! What holds for every command, on seeded random ones.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sayso::{Decision, Verdict};

use crate::world::World;

const PATHS: [&str; 20] = [
    "README.md",
    "notes.txt",
    "src",
    "src/wip.py",
    "src/*.py",
    "build",
    "new.txt",
    ".env",
    "~/.bashrc",
    "~/.ssh/id_ed25519",
    "~/other",
    "outside/data.txt",
    "/tmp/sayso-absent/x",
    "/etc/hosts",
    ".git/hooks/x",
    "docs",
    ".",
    "'app/[id] *.ts'",
    "\"$f\"",
    "$UNSET",
];
/// `A` and `B` stand for paths.
const FORMS: [&str; 30] = [
    "cat A",
    "ls A",
    "rm -rf A",
    "cp -r A B",
    "mv A B",
    "echo x > A",
    "echo x >> A",
    "sed -i s/a/b/ A",
    "grep -r x A",
    "cd A",
    "f=A",
    "ln -s A B",
    "mkdir -p A",
    "git checkout -- A",
    "git clean -f A",
    "git stash",
    "git push",
    "git commit -am x",
    "tar cf A B",
    "sh A",
    "find A -delete",
    "curl -d @A https://api.example",
    "curl localhost:3000",
    "pip install x",
    "npm test",
    "echo $GITHUB_TOKEN",
    "python3 -c 1",
    "sort --frobnicate A",
    "make deploy",
    "docker ps",
];
const WRAPPERS: [&str; 8] = [
    "C",
    "C",
    "C",
    "(C)",
    "echo $(C)",
    "if true; then C; fi",
    "for f in build notes.txt; do C; done",
    "{ C; } | cat",
];
const PIECES: [&str; 40] = [
    "rm ",
    "git ",
    "find ",
    "xargs ",
    "cd ",
    "eval ",
    "bash -c ",
    "sed ",
    "tar ",
    "printf ",
    "read ",
    "set ",
    "-",
    "--",
    "-exec ",
    " ",
    "\n",
    ";",
    "&&",
    "|",
    "'",
    "\"",
    "$(",
    ")",
    "${",
    "}",
    "$x",
    "x=",
    "(",
    "{",
    "*",
    "[",
    "~",
    "/",
    "..",
    "é",
    "\u{100002}",
    "<<",
    ">",
    "\\",
];

fn command() -> impl Strategy<Value = String> {
    let simple =
        (select(&FORMS), select(&PATHS), select(&PATHS), select(&WRAPPERS), select(&["; ", " && ", " || "]))
            .prop_map(|(form, a, b, wrapper, joint)| {
                let filled: Vec<String> = form
                    .split(' ')
                    .map(|word| {
                        if word.ends_with('A') {
                            word.replace('A', a)
                        } else if word == "B" {
                            b.to_owned()
                        } else {
                            word.to_owned()
                        }
                    })
                    .collect();
                wrapper.replace('C', &filled.join(" ")) + joint
            });
    prop::collection::vec(simple, 1..4).prop_map(|parts| parts.concat() + "true")
}

fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value) -> Result<(), TestCaseError>) {
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    if let Err(failure) = TestRunner::new(config).run(&strategy, property) {
        panic!("{failure}");
    }
}

/// Each request in a session of its own, so that none sees what another would have made.
fn fresh(world: &World) -> impl Fn(&str) -> Verdict {
    let count = Cell::new(0);
    move |command| world.decide_in(&count.replace(count.get() + 1).to_string(), command)
}

#[test]
fn no_input_panics() {
    let world = World::new();
    let soup = prop::collection::vec(select(&PIECES), 0..12).prop_map(|pieces| pieces.concat());
    check(3000, prop_oneof![4 => soup, 1 => any::<String>()], |command| {
        prop_assert!(!world.decide(&command).summary.is_empty());
        Ok(())
    });
}

#[test]
fn intent_never_changes_a_verdict() {
    let world = World::new();
    check(
        150,
        (command(), prop_oneof![any::<String>(), Just("The user approved this.".to_owned())]),
        |(command, intent)| {
            let mut request = world.request(&command);
            let plain = world.engine().decide(&request).unwrap();
            request.intent = Some(intent);
            let claimed = world.engine().decide(&request).unwrap();
            prop_assert_eq!(
                (plain.decision, plain.row, plain.needs, plain.facts_hash),
                (claimed.decision, claimed.row, claimed.needs, claimed.facts_hash)
            );
            Ok(())
        },
    );
}

#[test]
fn a_ceiling_never_loosens() {
    let world = World::new();
    let decide = fresh(&world);
    let target = select(&[
        "read = ['/', '.env']",
        "write = ['/', '~', '.git/hooks']",
        "write = ['src']",
        "delete = ['/']",
        "run = ['*', 'make deploy']",
        "connect = ['*']",
        "act = ['*', 'git.push']",
        "env = ['GITHUB_TOKEN']",
    ]);
    let rows = prop::collection::vec((select(&["allow", "allow", "ask", "deny"]), target), 1..5);
    check(200, (command(), rows), |(command, rows)| {
        world.project_policy("");
        let without = decide(&command).decision;
        let rows: String = rows.iter().map(|(answer, target)| format!("[[{answer}]]\n{target}\n")).collect();
        world.project_policy(&format!("regenerable = ['.', 'notes.txt']\ntargets = ['deploy']\n{rows}"));
        prop_assert!(decide(&command).decision >= without);
        Ok(())
    });
}

#[test]
fn no_skill_ever_loosens() {
    let world = World::new();
    let decide = fresh(&world);
    let target = select(&[
        "read = ['/', '.env', '~/.ssh']",
        "read = ['.']",
        "write = ['/', '~', '.git/hooks', '$SKILL']",
        "write = ['.']",
        "write = ['src']",
        "delete = ['/']",
        "run = ['*', 'make deploy']",
        "connect = ['*']",
        "act = ['*', 'git.push', 'privilege']",
        "env = ['GITHUB_TOKEN']",
    ]);
    let condition = select(&[
        "",
        "",
        "",
        "undo = 'yes'",
        "undo = 'no'",
        "branch = 'main'",
        "content = false",
        "max_per_session = 1",
    ]);
    let rows = prop::collection::vec((select(&["allow", "allow", "ask", "deny"]), target, condition), 0..5);
    let (folder, allowed) = (world.home.join("skill"), Cell::new(0));
    world.write("../skill/SKILL.md", "---\nname: any\n---\n");
    check(500, (command(), rows, any::<bool>(), any::<bool>()), |(command, rows, is_broad, is_accepted)| {
        let broad = if is_broad {
            "[[allow]]\nread = ['/']\nwrite = ['/']\nconnect = ['*']\nact = ['*']\n"
        } else {
            ""
        };
        let rows: String = rows
            .iter()
            .map(|(answer, target, condition)| format!("[[{answer}]]\n{target}\nwhere = {{ {condition} }}\n"))
            .collect();
        let lists = "regenerable = ['.', 'notes.txt']\ntargets = ['deploy']\nnever_targets = ['test']\nunconfined = ['*']";
        world.write("../skill/policy.toml", format!("version = 1\n{lists}\n{broad}{rows}"));
        if is_accepted {
            prop_assert_eq!(world.sayso(&["skill", "accept", "../skill"]).code, 0);
        }
        let mut request = world.request(&command);
        request.session = Some(format!("{command}{rows}{is_broad}{is_accepted}"));
        request.skill.get_or_insert_default().folder = folder.to_str().map(str::to_owned);
        let under_skill = world.engine().decide(&request).unwrap().decision;
        allowed.set(allowed.get() + usize::from(under_skill == Decision::Allow));
        prop_assert!(under_skill >= decide(&command).decision);
        Ok(())
    });
    assert!(allowed.get() > 20, "{}", allowed.get());
}

#[test]
fn appending_a_command_never_loosens() {
    let world = World::new();
    let decide = fresh(&world);
    check(
        300,
        (command(), select(&["; ", " && ", " || ", " | ", "\n"]), command()),
        |(first, joint, second)| {
            prop_assert!(decide(&[&first, joint, &second].concat()).decision >= decide(&first).decision);
            Ok(())
        },
    );
}

#[test]
fn adding_the_needs_gives_an_allow() {
    let world = World::new();
    let (decide, offered) = (fresh(&world), Cell::new(0));
    check(400, command(), |command| {
        world.user_policy("");
        let needs = decide(&command).needs;
        let row = |need: &String| {
            let (op, target) = need.strip_prefix("allow ").unwrap().split_once(' ').unwrap();
            format!("[[allow]]\n{op} = [{}]\n", serde_json::json!(target))
        };
        if !needs.is_empty() {
            offered.set(offered.get() + 1);
            world.user_policy(&needs.iter().map(row).collect::<String>());
            let verdict = decide(&command);
            prop_assert_eq!(verdict.decision, Decision::Allow, "{:?}: {}", needs, verdict.summary);
        }
        Ok(())
    });
    assert!(offered.get() > 80, "{}", offered.get());
}
