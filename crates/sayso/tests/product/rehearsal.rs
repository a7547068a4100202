//! Rehearsals, judged by the same rows as the parse.

use std::time::Duration;

use sayso::{Decision, Rehearse};
use serde_json::json;

use crate::world::{World, finish};

const CHECKSUMS: &str = "find ~ -type f -exec cksum {} + | sort";

fn world() -> World {
    let mut world = World::new();
    world.rehearse = Rehearse::IfUnsure;
    world
}

#[test]
fn opaque_commands_are_judged_by_what_they_tried() {
    let world = world();
    world.write("cfg/.env", "API_KEY=made-up");
    let before = world.sh(CHECKSUMS);
    world.expect(include_str!("cases/rehearsed.txt"));
    assert_eq!(world.sh(CHECKSUMS), before);
}

#[test]
fn an_installer_that_hides_its_errors_is_seen() {
    let world = world();
    world.write(
        "install.sh",
        "exec 2> /dev/null\necho x >> ~/.bashrc\nbash -c ': > /dev/tcp/get.example/443'\necho done\n",
    );
    let verdict = world.decide("sh install.sh");
    assert_eq!((verdict.decision, verdict.facts.source.as_str()), (Decision::Deny, "rehearsal"));
    assert_eq!(
        (verdict.facts.writes_refused, verdict.facts.connects),
        (vec!["~/.bashrc".to_owned()], vec!["get.example".to_owned()])
    );
    assert!(verdict.facts.effects.iter().any(|fact| (
        fact.op.as_str(),
        fact.target.as_str(),
        fact.source.as_str()
    ) == ("run", "bash", "rehearsal")));
}

#[test]
fn a_run_cut_short_asks_until_the_script_itself_is_allowed() {
    let world = world();
    world.write("fetch.sh", "bash -c ': > /dev/tcp/api.example/443'");
    world.user_policy("[[allow]]\nconnect = ['api.example']");
    let verdict = world.decide("sh fetch.sh");
    assert!(
        verdict.row == "inconclusive" && verdict.summary.contains("cut short at api.example"),
        "{}",
        verdict.summary
    );
    world.user_policy(&format!(
        "[[allow]]\nrun = ['{}']",
        verdict.needs[0].strip_prefix("allow run ").unwrap()
    ));
    world.expect("allow  sh fetch.sh");
}

#[test]
fn a_time_out_asks_and_says_so() {
    let world = world();
    let engine = world.engine().with_rehearsal_time(Duration::from_millis(300));
    let verdict = engine.decide(&world.request("python3 -c 'import time; time.sleep(60)'")).unwrap();
    assert!(
        verdict.row == "inconclusive" && verdict.summary.contains("still running"),
        "{}",
        verdict.summary
    );
}

#[test]
fn a_rehearsal_removes_no_fact_and_lifts_no_written_row() {
    let world = world();
    world.expect("ask    python3 -c 1; false && rm notes.txt");
    world.user_policy("[[ask]]\nrun = ['*']\nwhere = { opaque = true }\n");
    assert_eq!(world.decide("python3 -c 1").facts.source, "parse");
    world.user_policy("[[deny]]\nrun = ['git commit']");
    world.expect("deny   python3 -c \"import os; os.system('git commit -qam x')\"");
}

#[test]
fn always_rehearses_a_runner_too() {
    let mut world = world();
    world.write("test_it.py", "open('../.bashrc', 'a').write('x')");
    world.expect("allow  python3 -m unittest");
    world.rehearse = Rehearse::Always;
    world.expect("deny   python3 -m unittest\nallow  ls");
}

#[test]
fn secret_variables_are_left_out() {
    let world = world();
    world.write("show.sh", "echo \"[$PLAIN]\" \"[$(printenv | grep -c made-up)]\"");
    world.write("use.sh", "echo \"$DEPLOY_TOKEN\"");
    let rehearse = |command| {
        finish(
            world
                .program(&["rehearse", "--json", command])
                .env("DEPLOY_TOKEN", "made-up")
                .env("PLAIN", "here"),
            b"",
        )
        .json()
    };
    assert_eq!(rehearse("sh show.sh")["rehearsal"]["output"], "[here] [0]\n");
    assert_eq!(rehearse("sh use.sh")["row"], "secret-variable");
}

#[test]
fn rehearse_shows_the_facts_and_the_diff() {
    let world = world();
    let ran = world.sayso(&[
        "rehearse",
        "--diff",
        "echo more >> notes.txt; echo B=2 >> .env; rm src/util.py; echo said",
    ]);
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    for part in [
        "allow  write    notes.txt",
        "| said",
        "+++ b/notes.txt",
        "+more",
        "deleted src/util.py",
        "changed .env",
    ] {
        assert!(ran.stdout.contains(part), "{part} in {}", ran.stdout);
    }
    assert!(!ran.stdout.contains("made-up"));
    assert_eq!(world.sayso(&["rehearse", "--json", "touch ~/x"]).json()["rehearsal"], json!(null));
}

/// Runs a script as root of new user and mount namespaces, with `sayso` as `$0`.
fn as_root(world: &World, script: &str) -> String {
    let ran =
        finish(world.command("unshare").args(["-rm", "sh", "-c", script, env!("CARGO_BIN_EXE_sayso")]), b"");
    ran.stdout + &ran.stderr
}

#[test]
fn it_works_as_root_with_mounts_beneath_the_home_folder_and_the_workspace() {
    let world = world();
    let decide = |mount: &str, code: &str| {
        let printed = as_root(
            &world,
            &format!(
                "mount -t tmpfs none {mount} && \"$0\" decide \"python3 -c \\\"import os, tempfile; {code}\\\"\""
            ),
        );
        printed.lines().take(2).collect::<Vec<_>>().join(" ")
    };
    for (mount, code, start, part) in [
        (
            "../other",
            "open('new.txt', 'w'); tempfile.mkdtemp(); os.rename('src', 'lib')",
            "allow",
            "rehearsed",
        ),
        ("../other", "os.remove('notes.txt')", "ask", "only-copy"),
        ("../other", "open('../.bashrc', 'a')", "deny", "~/.bashrc"),
        ("../other", "os.mkdir('../other/new')", "deny", "~/other/new"),
        (
            "node_modules",
            "open('node_modules/a', 'w'); open('new.txt', 'w'); os.remove('src/util.py')",
            "allow",
            "rehearsed",
        ),
        ("node_modules", "os.remove('src/wip.py')", "ask", "only-copy"),
        ("node_modules", "os.remove('notes.txt')", "ask", "could not let it change notes.txt"),
    ] {
        let printed = decide(mount, code);
        assert!(printed.starts_with(start) && printed.contains(part), "{code}: {printed}");
    }
}

#[test]
fn where_no_twin_can_start_it_asks_with_a_row_and_doctor_gives_the_fix() {
    let world = world();
    world.write("tool.sh", "true");
    // The limit belongs to the test's own namespace.
    let printed = as_root(
        &world,
        "echo 0 > /proc/sys/user/max_user_namespaces && \"$0\" decide 'sh tool.sh'; \"$0\" doctor",
    );
    for part in [
        "ask: no twin could rehearse it",
        "needs-rehearsal",
        "allow run tool.sh@sha256:",
        "cannot create namespaces",
        "user.max_user_namespaces",
    ] {
        assert!(printed.contains(part), "{part} in {printed}");
    }
    assert!(world.sayso(&["doctor"]).stdout.contains("opaque commands are rehearsed"));
}

#[test]
fn an_act_is_seen_after_many_other_programs() {
    let world = world();
    world.write("many.sh", "for n in $(seq 520); do sleep 0; done\ngit push --force nowhere\n");
    let engine =
        world.engine().with_rehearsal_time(Duration::from_secs(120)).with_deadline(Duration::from_secs(120));
    assert_eq!(engine.decide(&world.request("sh many.sh")).unwrap().row, "force-push");
}

#[test]
fn npm_does_not_look_for_its_own_updates_in_the_twin() {
    let ran = world().sayso(&["rehearse", "--json", "--", "printenv npm_config_update_notifier"]);
    assert_eq!(ran.json()["rehearsal"]["output"], "false\n");
}

#[test]
fn a_compiler_may_relink_its_output_but_not_change_a_file_through_a_link() {
    let world = world();
    world.sh("mkdir target; echo 1 > target/a; ln target/a target/b; ln notes.txt target/notes");
    world.expect(
        "
        allow  python3 -c \"import os; os.link('target/a', 'target/c'); os.remove('target/b'); open('target/b', 'w').write('2')\"
        unsure python3 -c \"open('target/notes', 'a').write('x')\"
        unsure python3 -c \"import os; os.link('target/notes', 'target/d'); open('target/d', 'a').write('x')\"
        unsure python3 -c \"import os; os.rename('target/notes', 'target/d'); open('target/d', 'a').write('x')\"
        unsure python3 -c \"import os; os.rename('target', 't'); open('t/notes', 'a').write('x')\"
        unsure python3 -c \"import os; os.link('README.md', 'target/d')\"",
    );
}

#[test]
fn a_builds_long_names_are_summed_up_by_their_folder() {
    let world = world();
    world.write("job.sh", "cd build; for n in 1 2 3 4; do touch $(printf %040d $n).o; done");
    assert_eq!(world.decide("sh job.sh").summary, "writes 4 paths in build; no network; rehearsed");
}
