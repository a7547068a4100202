//! What Sayso says of itself.

use std::fs;

use crate::world::{World, finish};

#[test]
fn every_verb_has_a_man_page_and_an_example_in_its_help() {
    let world = World::new();
    assert_eq!(world.sayso(&["man", "pages"]).code, 0);
    let pages = Vec::from_iter(
        fs::read_dir(world.project.join("pages"))
            .unwrap()
            .map(|page| page.unwrap().file_name().into_string().unwrap()),
    );
    assert!(pages.contains(&"sayso-gate-check.1".to_owned()), "{pages:?}");
    let lacking = pages.iter().filter(|page| {
        let verb = Vec::from_iter(page.trim_end_matches(".1").split('-').skip(1));
        let help = world.sayso(&[&verb[..], &["--help"]].concat()).stdout;
        !help.split_once("\nExample").is_some_and(|(_, examples)| {
            examples.contains(&["sayso"].iter().chain(&verb).copied().collect::<Vec<_>>().join(" "))
        })
    });
    assert_eq!(Vec::from_iter(lacking), [""; 0]);
}

#[test]
fn bash_completes_a_verb() {
    let world = World::new();
    world.write("completions", world.sayso(&["completions", "bash"]).stdout);
    let script =
        ". ./completions; COMP_WORDS=(sayso gate ch) COMP_CWORD=2; _sayso sayso ch gate; echo $COMPREPLY";
    assert_eq!(finish(world.command("bash").args(["-c", script]), b"").stdout, "check\n");
}

#[test]
fn colour_is_for_a_terminal_that_wants_it() {
    let world = World::new();
    for verb in ["decide ls", "--help"] {
        let is_coloured = |script: &str| {
            let driver =
                ["-c", crate::terminal::DRIVER, "", "", "sh", "-c", script, env!("CARGO_BIN_EXE_sayso")];
            finish(world.command("python3").env("TERM", "xterm").args(driver), b"").stdout.contains('\u{1b}')
        };
        let scripts = [format!("$0 {verb}"), format!("NO_COLOR=1 $0 {verb}"), format!("$0 {verb} | cat")];
        assert_eq!(scripts.map(|script| is_coloured(&script)), [true, false, false], "{verb}");
    }
}

#[test]
fn the_readmes_commands_work() {
    let (world, readme) = (World::new(), include_str!("../../../../README.md"));
    // The harness that `install` finds.
    world.write("../.claude/settings.json", "{}");
    let in_blocks =
        readme.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    let commands = Vec::from_iter(
        in_blocks.filter(|line| line.starts_with("sayso ")).map(|line| shlex::split(line).unwrap()),
    );
    assert!(commands.len() >= 3);
    for words in commands {
        let ran = world.sayso(&Vec::from_iter(words.iter().skip(1).map(String::as_str)));
        assert!(ran.code == 0 || ran.stdout.starts_with("deny: "), "{words:?}: {}{}", ran.stdout, ran.stderr);
    }
    for mention in readme.split('`').filter(|span| span.starts_with("sayso ")) {
        let words = shlex::split(mention).unwrap();
        let verb = words.iter().skip(1).map(String::as_str).take_while(|word| *word != "--");
        assert_eq!(world.sayso(&Vec::from_iter(verb.chain(["--help"]))).code, 0, "{mention}");
    }
}
